// Signals between cores, other than SyncAll.
#pragma once

#include "pipe.h"
#include "system.h"

namespace opgen_model::signals {

struct Group {
    Global words;
    int64_t arriving, waiting;
};

void SetFlag(int mode, Pipe pipe, int64_t id, Site site);
void WaitFlag(int64_t id, Site site);
void Post(Global word, Local work, Site site);
void Collect(Global word, Local work, Site site);
void PrepareTurns(Global words, Local work, Site site);
void AwaitTurn(Global words, Local work, Site site);
void PassTurn(Global words, Local work, Site site);
void Arrive(const Group& group, int64_t index, Site site);
void AwaitArrivals(const Group& group, int64_t index, Site site);

inline Global WordOf(const AscendC::GlobalTensor<int32_t>& words, bool vectorOnly, int64_t block, int64_t event)
{
    return words[((vectorOnly ? 1 : 2) * BlockCount() * event + block) * 8].at;
}

} // namespace opgen_model::signals

// The message holds the mode in bits 4 and 5, and the flag in bits 8 to 11.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message, OPGEN_SITE)
{
    if (pipe == PIPE_ALL) {
        opgen_model::NotModelled(site, "a cross-core flag on PIPE_ALL");
    }
    opgen_model::signals::SetFlag(message >> 4 & 3, opgen_model::PipeOf(pipe), message >> 8 & 15, site);
}

inline void wait_flag_dev(int64_t id, OPGEN_SITE) { opgen_model::signals::WaitFlag(id, site); }
inline void set_ffts_base_addr(uint64_t) {}

namespace AscendC {

inline uint16_t GetffstMsg(uint16_t mode, uint16_t id) { return 1 | (mode & 3) << 4 | (id & 15) << 8; }
inline void SetSyncBaseAddr(uint64_t) {}

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(int64_t id, OPGEN_SITE)
{
    if (pipe == PIPE_ALL) {
        opgen_model::NotModelled(site, "a cross-core flag on PIPE_ALL");
    }
    opgen_model::signals::SetFlag(mode, opgen_model::PipeOf(pipe), id, site);
}

template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(int64_t id, OPGEN_SITE)
{
    opgen_model::signals::WaitFlag(id, site);
}

template <pipe_t pipe>
void NotifyEvent(int64_t id, OPGEN_SITE)
{
    CrossCoreSetFlag<2, pipe>(id, site);
}

inline void WaitEvent(int64_t id, OPGEN_SITE) { CrossCoreWaitFlag(id, site); }

#define OPGEN_WORDS const GlobalTensor<int32_t>&words, const LocalTensor<int32_t>&work
#define OPGEN_MAILBOX(Name, Function) \
    template <bool isAivOnly = true> \
    void Name(OPGEN_WORDS, int32_t block, int32_t event, OPGEN_SITE) \
    { \
        if (!opgen_model::OnCubeCore()) { \
            opgen_model::signals::Function( \
                opgen_model::signals::WordOf(words, isAivOnly, block, event), work.at, site); \
        } \
    }
#define OPGEN_TURNS(Name, Function) \
    inline void Name(OPGEN_WORDS, OPGEN_SITE) \
    { \
        if (!opgen_model::OnCubeCore()) { \
            opgen_model::signals::Function(words.at, work.at, site); \
        } \
    }
OPGEN_MAILBOX(IBSet, Post)
OPGEN_MAILBOX(IBWait, Collect)
OPGEN_TURNS(InitDetermineComputeWorkspace, PrepareTurns)
OPGEN_TURNS(WaitPreBlock, AwaitTurn)
OPGEN_TURNS(NotifyNextBlock, PassTurn)
#undef OPGEN_TURNS
#undef OPGEN_MAILBOX
#undef OPGEN_WORDS

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

template <PipeMode mode>
class GroupBarrier {
    static_assert(mode == PipeMode::MTE3_MODE, "GroupBarrier has only MTE3_MODE");

public:
    GroupBarrier(uint8_t* workspace, uint32_t arriving, uint32_t waiting)
        : group_{opgen_model::Locate(workspace), arriving, waiting}
    {
    }
    void Arrive(uint32_t index, OPGEN_SITE)
    {
        if (!opgen_model::OnCubeCore()) {
            opgen_model::signals::Arrive(group_, index, site);
        }
    }
    void Wait(uint32_t index, OPGEN_SITE)
    {
        if (!opgen_model::OnCubeCore()) {
            opgen_model::signals::AwaitArrivals(group_, index, site);
        }
    }
    uint64_t GetWorkspaceLen() const
    {
        return 512 * (group_.arriving > group_.waiting ? group_.arriving : group_.waiting);
    }

private:
    opgen_model::signals::Group group_;
};

// These act only where a graph joins operators into one kernel.
template <pipe_t vectorPipe = PIPE_MTE3, pipe_t cubePipe = PIPE_ALL>
void SetNextTaskStart()
{
}
inline void WaitPreTaskEnd() {}

} // namespace AscendC
