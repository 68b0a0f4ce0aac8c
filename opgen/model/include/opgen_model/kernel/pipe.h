// TPipe, its queues and buffers, and synchronisation between the pipes of one core.
#pragma once

#include "tensor.h"

namespace AscendC {

// The source pipe is the high digit and the waiting pipe the low one, in the order of opgen_model::Pipe.
// clang-format off
enum class HardEvent {
    S_V = 0x01, S_MTE2 = 0x02, S_MTE3 = 0x03,
    V_S = 0x10, V_V = 0x11, V_MTE2 = 0x12, V_MTE3 = 0x13,
    MTE2_S = 0x20, MTE2_V = 0x21, MTE2_MTE3 = 0x23,
    MTE3_S = 0x30, MTE3_V = 0x31, MTE3_MTE2 = 0x32,
};
// clang-format on
using TEventID = int8_t;

} // namespace AscendC

namespace opgen_model {
constexpr Pipe Source(AscendC::HardEvent event) { return static_cast<Pipe>(static_cast<int>(event) >> 4); }
constexpr Pipe Waiter(AscendC::HardEvent event) { return static_cast<Pipe>(static_cast<int>(event) & 15); }
} // namespace opgen_model

namespace AscendC {

template <TPosition from, TPosition to, int32_t depth, auto config = 0>
class TQueBind {
public:
    template <typename T>
    LocalTensor<T> AllocTensor(OPGEN_SITE)
    {
        return LocalTensor<T>(opgen_model::Allocate(id, site));
    }
    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor, OPGEN_SITE)
    {
        opgen_model::Enqueue(id, tensor.at, site);
        return true;
    }
    template <typename T>
    LocalTensor<T> DeQue(OPGEN_SITE)
    {
        return LocalTensor<T>(opgen_model::Dequeue(id, site));
    }
    template <typename T>
    void FreeTensor(LocalTensor<T>& tensor, OPGEN_SITE)
    {
        opgen_model::Release(id, tensor.at, site);
    }
    bool VacantInQue() { return GetTensorCountInQue() < depth; }
    bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
    int32_t GetTensorCountInQue() { return opgen_model::QueuedCount(id); }
    bool HasIdleBuffer() { return opgen_model::IdleCount(id) > 0; }

    int id = -1;
};

template <TPosition position, int32_t depth, auto config = 0>
class TQue : public TQueBind<position, position, depth, config> {};

template <TPosition position = TPosition::VECCALC>
class TBuf {
public:
    template <typename T>
    LocalTensor<T> Get(OPGEN_SITE)
    {
        return LocalTensor<T>(opgen_model::ViewBuffer(id, 0, -1, site));
    }
    template <typename T>
    LocalTensor<T> Get(uint32_t length, OPGEN_SITE)
    {
        return GetWithOffset<T>(length, 0, site);
    }
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t length, uint32_t byteOffset, OPGEN_SITE)
    {
        return LocalTensor<T>(opgen_model::ViewBuffer(id, byteOffset, length * static_cast<int64_t>(sizeof(T)), site));
    }

    int id = -1;
};

class TPipe {
public:
    TPipe(OPGEN_SITE)
    {
        opgen_model::OpenPipe(site);
        current = this;
    }
    TPipe(const TPipe&) = delete;
    ~TPipe() { Destroy(); }
    void Destroy()
    {
        if (current == this) {
            opgen_model::ClosePipe();
            current = nullptr;
        }
    }
    void Reset(OPGEN_SITE) { opgen_model::ResetPipe(site); }

    template <TPosition from, TPosition to, int32_t depth, auto config>
    bool InitBuffer(TQueBind<from, to, depth, config>& queue, int64_t buffers, int64_t bytes, OPGEN_SITE)
    {
        // A binding that names GM is the plain queue of its other end.
        constexpr auto head = static_cast<opgen_model::Position>(from == TPosition::GM ? to : from);
        constexpr auto tail = static_cast<opgen_model::Position>(to == TPosition::GM ? from : to);
        queue.id = opgen_model::InitQueue(head, tail, depth, buffers, bytes, site);
        return true;
    }
    template <TPosition position>
    bool InitBuffer(TBuf<position>& buffer, int64_t bytes, OPGEN_SITE)
    {
        buffer.id = opgen_model::InitBuffer(static_cast<opgen_model::Position>(position), bytes, site);
        return true;
    }

    TEventID FetchEventID(HardEvent event, OPGEN_SITE)
    {
        return opgen_model::FindEvent(opgen_model::Source(event), opgen_model::Waiter(event), false, site);
    }
    template <HardEvent event>
    TEventID FetchEventID(OPGEN_SITE)
    {
        return FetchEventID(event, site);
    }
    template <HardEvent event>
    TEventID AllocEventID(OPGEN_SITE)
    {
        return opgen_model::FindEvent(opgen_model::Source(event), opgen_model::Waiter(event), true, site);
    }
    template <HardEvent event>
    void ReleaseEventID(TEventID id, OPGEN_SITE)
    {
        opgen_model::ReleaseEvent(opgen_model::Source(event), opgen_model::Waiter(event), id, site);
    }

    static inline thread_local TPipe* current = nullptr; // each core is a thread
};

template <HardEvent event>
void SetFlag(int32_t id, OPGEN_SITE)
{
    opgen_model::SetEvent(opgen_model::Source(event), opgen_model::Waiter(event), id, site);
}

template <HardEvent event>
void WaitFlag(int32_t id, OPGEN_SITE)
{
    opgen_model::WaitEvent(opgen_model::Source(event), opgen_model::Waiter(event), id, site);
}

} // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return AscendC::TPipe::current; }

inline void pipe_barrier(pipe_t pipe, OPGEN_SITE)
{
    pipe == PIPE_ALL ? opgen_model::BarrierAll() : opgen_model::Barrier(static_cast<opgen_model::Pipe>(pipe), site);
}

inline void set_flag(pipe_t from, pipe_t to, int32_t id, OPGEN_SITE)
{
    opgen_model::SetEvent(static_cast<opgen_model::Pipe>(from), static_cast<opgen_model::Pipe>(to), id, site);
}

inline void wait_flag(pipe_t from, pipe_t to, int32_t id, OPGEN_SITE)
{
    opgen_model::WaitEvent(static_cast<opgen_model::Pipe>(from), static_cast<opgen_model::Pipe>(to), id, site);
}

namespace AscendC {

template <pipe_t pipe>
void PipeBarrier(OPGEN_SITE)
{
    pipe_barrier(pipe, site);
}

} // namespace AscendC
