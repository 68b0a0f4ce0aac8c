// What every stage's class is built on: its queues, and the tiles of one core in the order that it visits them.
#ifndef STAGE_WALK_H
#define STAGE_WALK_H

#include "stage.h"
#include "tile.h"

namespace op_stages {

using namespace AscendC;
using op_tiles::BLOCK;
using op_tiles::BLOCK_BYTES;
using op_tiles::DivideUp;
using op_tiles::LANES;
using op_tiles::Least;
using Bytes = LocalTensor<uint8_t>;

__aicore__ inline bool Has(uint32_t dims, uint32_t k)
{
    return (dims >> k & 1) != 0;
}

// Where the share of this number starts.
__aicore__ inline uint64_t Share(uint64_t total, uint32_t number, uint32_t shares)
{
    return total / shares * number + Least(number, total % shares);
}

// The second pipe of the event waits for all that the first has been given.
template <HardEvent EVENT>
__aicore__ inline void Await()
{
    const TEventID id = GetTPipePtr()->FetchEventID(EVENT);
    SetFlag<EVENT>(id);
    WaitFlag<EVENT>(id);
}

// Planes of rows, a pitch apart. Padding computes on leftovers, and is never reduced or copied out.
struct Tile {
    // Whether the passes before this one are complete.
    __aicore__ inline bool Reached(uint32_t pass) const
    {
        return step >= pass * passLength;
    }

    __aicore__ inline bool Starts(uint32_t pass) const
    {
        return step == pass * passLength;
    }

    __aicore__ inline bool InPass(uint32_t pass) const
    {
        return Reached(pass) && step <= (pass + 1) * passLength;
    }

    uint64_t origin[MAX_STAGE_DIMS];
    uint32_t size[TILE_DIMS];
    uint32_t count; // for a vector call on all of it
    uint32_t results; // and on its results
    uint64_t step; // within its group. A pass starts on the tile that ended the one before, which is still in UB
    uint64_t passLength; // in steps: one less than this core's parts
    uint32_t member;
    bool idle; // the core has no group left, and only joins the others' SyncAll
    bool trial = false; // this pass of a scan only finds totals, and nothing is written
};

class Stage {
public:
    __aicore__ inline const StageTiling& Tiling() const
    {
        return *stage_;
    }

    __aicore__ inline Bytes Scratch()
    {
        return scratch_.Get<uint8_t>();
    }

    // For an input that has no tile of its own.
    __aicore__ inline void WorkInQueue()
    {
        worksInQueue_ = true;
    }

protected:
    // False where this core has nothing to do.
    __aicore__ inline bool Begin(const StageTiling& stage)
    {
        const uint32_t core = static_cast<uint32_t>(GetBlockIdx());
        if (stage.cores == 0 || (core >= stage.cores && stage.members == 1)) {
            return false;
        }
        stage_ = &stage;
        const uint32_t teams = stage.cores / stage.members;
        const bool spare = core >= stage.cores;
        group_ = spare ? 0 : Share(stage.groups, core / stage.members, teams);
        ownEnd_ = spare ? 0 : Share(stage.groups, core / stage.members + 1, teams);
        end_ = stage.members > 1 ? group_ + DivideUp<uint64_t>(stage.groups, teams) : ownEnd_;
        tile_.member = core % stage.members;
        firstPart_ = Share(stage.parts, tile_.member, stage.members);
        StartGroup();
        Locate();
        return true;
    }

    // The buffers before these and those after them lie in different banks, so a call reads one of each at full speed.
    __aicore__ inline void InitQueues(TPipe& pipe)
    {
        pipe.InitBuffer(gap_, BANK_ROW_BYTES / 2);
        if (stage_->inputBytes > 0) {
            pipe.InitBuffer(inQueue_, static_cast<uint8_t>(stage_->buffers), stage_->inputBytes);
        }
        if (stage_->outputBytes > 0) {
            pipe.InitBuffer(outQueue_, static_cast<uint8_t>(stage_->buffers), stage_->outputBytes);
        }
        pipe.InitBuffer(scratch_, stage_->scratchBytes);
    }

    // Where every input has been taken to a tile of its own, as 16-bit floats are, the next copy overlaps the formula.
    __aicore__ inline void FreeBeforeFormula(Bytes& inputs)
    {
        if (!worksInQueue_) {
            inQueue_.FreeTensor(inputs);
        }
    }

    __aicore__ inline void FreeAfterFormula(Bytes& inputs)
    {
        if (worksInQueue_) {
            inQueue_.FreeTensor(inputs);
        }
    }

    __aicore__ inline bool More() const
    {
        return group_ < end_;
    }

    __aicore__ inline void Next()
    {
        if (tile_.step++ == stage_->passes * tile_.passLength) {
            ++group_;
            StartGroup();
        }
        Locate();
    }

    __aicore__ inline void StartGroup()
    {
        tile_.step = 0;
        tile_.idle = group_ >= ownEnd_;
        tile_.passLength = tile_.idle ? 0 : Share(stage_->parts, tile_.member + 1, stage_->members) - firstPart_ - 1;
    }

    __aicore__ inline void Locate()
    {
        const StageTiling& stage = *stage_;
        uint64_t group = group_;
        uint64_t part = firstPart_ + tile_.step % (tile_.passLength + 1);
        for (uint32_t i = 0; i < stage.rank; ++i) {
            const uint32_t k = stage.order[i];
            const uint64_t extent = k < TILE_DIMS ? stage.extents[k] : 1;
            tile_.origin[k] = 0;
            if (stage.dims[k] > extent) {
                const uint64_t tiles = DivideUp(stage.dims[k], extent);
                uint64_t& index = Has(stage.reducedDims, k) ? part : group;
                tile_.origin[k] = index % tiles * extent;
                index /= tiles;
            }
            if (k < TILE_DIMS) {
                tile_.size[k] = Least(extent, stage.dims[k] - tile_.origin[k]);
            }
        }
        const uint32_t rows = tile_.size[2] > 1 ? tile_.size[2] * stage.extents[1] : tile_.size[1];
        tile_.count = op_tiles::WholeRepeats(rows * stage.pitch);
        tile_.results = stage.resultLength;
    }

    const StageTiling* stage_;
    Tile tile_;
    TQue<TPosition::VECIN, 1> inQueue_; // all inputs lie side by side in one buffer, however many there are
    TQue<TPosition::VECOUT, 1> outQueue_;
    uint64_t group_ = 0;

private:
    TBuf<TPosition::VECCALC> gap_;
    TBuf<TPosition::VECCALC> scratch_;
    uint64_t ownEnd_;
    uint64_t end_ = 0; // where cores share groups, all take as many turns, since each turn has its SyncAll
    uint64_t firstPart_;
    bool worksInQueue_ = false;
};

// Hands UB to a stage that needs nothing of this one.
__aicore__ inline void NextStage(TPipe& pipe)
{
    PipeBarrier<PIPE_ALL>();
    pipe.Reset();
}

// The same, once all cores have finished the stages so far.
__aicore__ inline void AwaitStages(TPipe& pipe)
{
    NextStage(pipe);
#if __CCE_AICORE__ != 300 // ascend310b has one core
    if (GetBlockNum() > 1) {
        SyncAll();
    }
#endif
}

} // namespace op_stages

#endif // STAGE_WALK_H
