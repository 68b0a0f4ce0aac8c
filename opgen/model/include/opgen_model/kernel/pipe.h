// TPipe, its queues and buffers, and synchronisation between the pipes of one core.
#pragma once

#include "tensor.h"

namespace AscendC {

// The source pipe is the high digit and the waiting pipe the low one, in the order of opgen_model::Pipe.
// clang-format off
enum class HardEvent : uint8_t {
    S_V = 0x01, S_MTE2 = 0x02, S_MTE3 = 0x03,
    V_S = 0x10, V_V = 0x11, V_MTE2 = 0x12, V_MTE3 = 0x13, V_M = 0x14, V_MTE1 = 0x15,
    MTE2_S = 0x20, MTE2_V = 0x21, MTE2_MTE3 = 0x23, MTE2_M = 0x24, MTE2_MTE1 = 0x25, MTE2_FIX = 0x26,
    MTE3_S = 0x30, MTE3_V = 0x31, MTE3_MTE2 = 0x32, MTE3_MTE1 = 0x35,
    M_S = 0x40, M_V = 0x41, M_MTE2 = 0x42, M_MTE1 = 0x45, M_FIX = 0x46,
    MTE1_V = 0x51, MTE1_MTE2 = 0x52, MTE1_MTE3 = 0x53, MTE1_M = 0x54, MTE1_FIX = 0x56,
    FIX_S = 0x60, FIX_MTE2 = 0x62, FIX_MTE3 = 0x63, FIX_M = 0x64, FIX_MTE1 = 0x65, FIX_FIX = 0x66,
    MAX = 0x00,
};
// clang-format on
using TEventID = int8_t;
using TBufHandle = uint8_t*;

namespace Std {
template <typename... Types>
class tuple;
}

} // namespace AscendC

namespace opgen_model {
constexpr Pipe Source(AscendC::HardEvent event) { return static_cast<Pipe>(static_cast<int>(event) >> 4); }
constexpr Pipe Waiter(AscendC::HardEvent event) { return static_cast<Pipe>(static_cast<int>(event) & 15); }

// A TQue names one end of its way, and these give both.
constexpr Position Upstream(Position position)
{
    switch (position) {
        case Position::A2: return Position::A1;
        case Position::B2:
        case Position::C2PIPE2GM: return Position::B1;
        case Position::C2: return Position::C1;
        case Position::A1:
        case Position::B1:
        case Position::C1:
        case Position::VECIN: return Position::GM;
        default: return position;
    }
}

constexpr Position Downstream(Position position)
{
    return position == Position::CO1 ? Position::CO2 : position == Position::VECOUT ? Position::GM : position;
}

// Where the buffers of a queue are.
constexpr Position Home(Position from, Position to) { return GetPhyType(to) == Memory::GM ? from : to; }

// What the toolkit takes for a TQueConfig only tunes its scalar code, but for a loop of queues.
template <auto config>
constexpr bool IsLoopQueue()
{
    if constexpr (std::is_pointer_v<decltype(config)>) {
        return config->enableLoopQueue;
    } else {
        return false;
    }
}

} // namespace opgen_model

namespace AscendC {

// A queue of depth 0 keeps no order: its calls name the tensor.
template <TPosition from, TPosition to, int32_t depth, auto config = 0>
class TQueBind {
public:
    template <typename T>
    LocalTensor<T> AllocTensor(OPGEN_SITE)
    {
        static_assert(depth != 0, "a queue of depth 0 takes the tensor as an argument");
        return LocalTensor<T>(opgen_model::Allocate(id, site));
    }
    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor, OPGEN_SITE)
    {
        static_assert(depth == 0, "only a queue of depth 0 takes the tensor as an argument");
        tensor.at = opgen_model::Allocate(id, site);
    }
    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor, OPGEN_SITE)
    {
        opgen_model::Enqueue(id, tensor.at, nullptr, site);
        return true;
    }
    template <TPosition source, TPosition target, typename T>
    bool EnQue(const LocalTensor<T>& tensor, OPGEN_SITE)
    {
        const opgen_model::Route route = opgen_model::RouteOf(source, target);
        opgen_model::Enqueue(id, tensor.at, &route, site);
        return true;
    }
    template <typename T>
    LocalTensor<T> DeQue(OPGEN_SITE)
    {
        static_assert(depth != 0, "a queue of depth 0 takes the tensor as an argument");
        return LocalTensor<T>(opgen_model::Dequeue(id, nullptr, site));
    }
    void DeQue(OPGEN_SITE) { opgen_model::Dequeue(id, nullptr, site); }
    template <TPosition source, TPosition target, typename T>
    LocalTensor<T> DeQue(OPGEN_SITE)
    {
        const opgen_model::Route route = opgen_model::RouteOf(source, target);
        return LocalTensor<T>(opgen_model::Dequeue(id, &route, site));
    }
    template <typename T>
    void DeQue(LocalTensor<T>& tensor, OPGEN_SITE)
    {
        static_assert(depth == 0, "only a queue of depth 0 takes the tensor as an argument");
        opgen_model::memory::DequeueInPlace(id, tensor.at, site);
    }
    template <typename T>
    void FreeTensor(LocalTensor<T>& tensor, OPGEN_SITE)
    {
        opgen_model::Release(id, tensor.at, site);
    }
    void FreeAllEvent(OPGEN_SITE) { opgen_model::memory::AwaitFreedBuffers(id, site); }
    bool VacantInQue() { return GetTensorCountInQue() < depth; }
    bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
    int32_t GetTensorCountInQue() { return opgen_model::QueuedCount(id); }
    bool HasIdleBuffer() { return opgen_model::IdleCount(id) > 0; }

    // For a pool of the kernel's own making.
    void InitStartBufHandle(TBufHandle, uint8_t, uint32_t)
    {
        id = opgen_model::memory::OpenEmptyQueue(from, to, depth);
    }
    template <typename Pool>
    void InitBufHandle(Pool* pool, uint32_t, TBufHandle, uint32_t address, uint32_t bytes, OPGEN_SITE)
    {
        opgen_model::memory::PlaceBuffer(pool->opgenPool.id, id, opgen_model::Home(from, to), address, bytes, site);
    }

    int id = -1;
};

template <TPosition position, int32_t depth, auto config = 0>
class TQue : public TQueBind<opgen_model::Upstream(position), opgen_model::Downstream(position), depth, config> {};

template <TPosition position, int32_t depth = 1, auto config = 0>
using TSCM = TQueBind<position, TPosition::TSCM, depth, config>;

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
        return LocalTensor<T>(opgen_model::ViewBuffer(id, byteOffset, opgen_model::BytesOf<T>(length), site));
    }

    // It answers a queue's calls too, and orders nothing.
    template <typename T>
    LocalTensor<T> AllocTensor(OPGEN_SITE)
    {
        return Get<T>(site);
    }
    template <typename T>
    LocalTensor<T> DeQue(OPGEN_SITE)
    {
        return Get<T>(site);
    }
    template <typename T>
    void EnQue(const LocalTensor<T>&)
    {
    }
    template <typename T>
    void FreeTensor(LocalTensor<T>&)
    {
    }

    void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) {}
    template <typename Pool>
    void InitBufHandle(Pool* pool, uint32_t, TBufHandle, uint32_t address, uint32_t bytes, OPGEN_SITE)
    {
        id = opgen_model::memory::PlaceBuffer(pool->opgenPool.id, -1, position, address, bytes, site);
    }

    int id = -1;
};

class TPipe {
public:
    TPipe(OPGEN_SITE) { Init(site); }
    TPipe(const TPipe&) = delete;
    ~TPipe() { Destroy(); }
    void Init(OPGEN_SITE)
    {
        open_ ? opgen_model::ResetPipe(site) : opgen_model::OpenPipe(site);
        open_ = true;
        current = this;
    }
    void Destroy() { Close(true); }
    void DestroyWithoutPipeAll() { Close(false); }
    void Reset(OPGEN_SITE) { opgen_model::ResetPipe(site); }

    template <TPosition from, TPosition to, int32_t depth, auto config>
    bool InitBuffer(TQueBind<from, to, depth, config>& queue, int64_t buffers, int64_t bytes, OPGEN_SITE)
    {
        if constexpr (opgen_model::IsLoopQueue<config>()) {
            opgen_model::NotModelled(site, "a TQueConfig with enableLoopQueue");
        }
        opgen_model::AllocateFrom(this, site);
        queue.id = opgen_model::InitQueue(from, to, depth, buffers, bytes, site);
        return true;
    }
    template <TPosition position>
    bool InitBuffer(TBuf<position>& buffer, int64_t bytes, OPGEN_SITE)
    {
        opgen_model::AllocateFrom(this, site);
        buffer.id = opgen_model::InitBuffer(position, bytes, site);
        return true;
    }
    // Each tuple is the address and the length of one buffer.
    template <TPosition from, TPosition to, int32_t depth, auto config, typename... Addresses, typename... Lengths>
    bool InitBuffer(TQueBind<from, to, depth, config>& queue, const Std::tuple<Addresses, Lengths>&... places)
    {
        using namespace opgen_model;
        queue.id = memory::OpenEmptyQueue(from, to, depth);
        (memory::PlaceBuffer(-1, queue.id, Home(from, to), places.head, places.tail.head, {}), ...);
        return true;
    }
    template <typename Pool>
    bool InitBufPool(Pool& pool, int64_t bytes, OPGEN_SITE)
    {
        pool.Attach(opgen_model::memory::OpenPool(nullptr, nullptr, Pool::poolPos, bytes, Pool::bufIDSize, site));
        return true;
    }
    template <typename Pool, typename Shared, typename = decltype(Shared::poolPos)>
    bool InitBufPool(Pool& pool, int64_t bytes, Shared& shared, OPGEN_SITE)
    {
        pool.Attach(
            opgen_model::memory::OpenPool(nullptr, &shared.opgenPool.id, Pool::poolPos, bytes, Pool::bufIDSize, site));
        return true;
    }
    template <TPosition position, typename T>
    LocalTensor<T> GetAbsAddr(int32_t address, int32_t length, OPGEN_SITE) const
    {
        return LocalTensor<T>(position, address, length, site);
    }

    // Spilling to GM. An extent is a count of elements or a DataCopyParams; more_copies.h has SpillTile.
    template <typename T>
    void InitSpmBuffer(const GlobalTensor<T>& space, int32_t bytes)
    {
        opgen_model::memory::SetSpillSpace(space.at, bytes);
    }
    template <typename T, typename Extent>
    void WriteSpmBuffer(const LocalTensor<T>& tile, const Extent& extent, int32_t offset = 0, OPGEN_SITE)
    {
        SpillTile(tile, extent, offset, true, site);
    }
    template <typename T, typename Extent>
    void ReadSpmBuffer(const LocalTensor<T>& tile, const Extent& extent, int32_t offset = 0, OPGEN_SITE)
    {
        SpillTile(tile, extent, offset, false, site);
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

private:
    void Close(bool drain)
    {
        if (open_) {
            opgen_model::ClosePipe(this, drain);
            open_ = false;
        }
    }

    bool open_ = false;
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
    pipe == PIPE_ALL ? opgen_model::BarrierAll({"PipeBarrier", site})
                     : opgen_model::Barrier(opgen_model::PipeOf(pipe), site);
}

inline void set_flag(pipe_t from, pipe_t to, int32_t id, OPGEN_SITE)
{
    opgen_model::SetEvent(opgen_model::PipeOf(from), opgen_model::PipeOf(to), id, site);
}

inline void wait_flag(pipe_t from, pipe_t to, int32_t id, OPGEN_SITE)
{
    opgen_model::WaitEvent(opgen_model::PipeOf(from), opgen_model::PipeOf(to), id, site);
}

namespace AscendC {

using ::GetTPipePtr;

template <pipe_t pipe>
void PipeBarrier(OPGEN_SITE)
{
    pipe_barrier(pipe, site);
}

} // namespace AscendC
