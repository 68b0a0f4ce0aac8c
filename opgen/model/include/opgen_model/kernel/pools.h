// TBufPool, the unallocated UB, and the rarer ways to configure a queue or to synchronise.
#pragma once

#include "pipe.h"

namespace opgen_model {

// What a TBufPool has in common with a pool of the kernel's own making.
struct PoolState {
    int id = -1;
    uint32_t address = 0;
    uint8_t buffers = 0;
};

} // namespace opgen_model

// The kernel's class then writes its own InitBuffer, from InitStartBufHandle and InitBufHandle. Handles mean nothing
// here.
#define EXTERN_IMPL_BUFPOOL(Pool, position, mostBuffers) \
public: \
    static constexpr ::AscendC::TPosition poolPos = position; \
    static constexpr int bufIDSize = mostBuffers; \
    __aicore__ ~Pool() { Reset(); } \
    __aicore__ void Attach(int pool) \
    { \
        opgenPool = {pool, static_cast<uint32_t>(::opgen_model::memory::PoolStart(pool))}; \
    } \
    __aicore__ void Init() { opgenPool = {}; } \
    __aicore__ void Reset(OPGEN_SITE) \
    { \
        ::opgen_model::memory::ResetPool(opgenPool.id, site); \
        opgenPool = {opgenPool.id}; \
    } \
    __aicore__::AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; } \
    __aicore__ void SetCurAddr(uint32_t address) { opgenPool.address = address; } \
    __aicore__ uint32_t GetCurAddr() { return opgenPool.address; } \
    __aicore__ void SetCurBufSize(uint8_t buffers) { opgenPool.buffers = buffers; } \
    __aicore__ uint8_t GetCurBufSize() { return opgenPool.buffers; } \
    ::opgen_model::PoolState opgenPool

namespace AscendC {

template <TPosition position, uint32_t mostBuffers = 4>
class TBufPool {
    static_assert(
        GetPhyType(position) == Hardware::UB || GetPhyType(position) == Hardware::L1, "a pool is in UB or L1");

public:
    static constexpr TPosition poolPos = position;
    static constexpr int bufIDSize = mostBuffers;

    ~TBufPool() { Reset(); }
    template <TPosition from, TPosition to, int32_t depth, auto config>
    bool InitBuffer(TQueBind<from, to, depth, config>& queue, int64_t buffers, int64_t bytes, OPGEN_SITE)
    {
        queue.id = opgen_model::memory::InitPoolQueue(opgenPool.id, from, to, depth, buffers, bytes, site);
        return true;
    }
    template <TPosition place>
    bool InitBuffer(TBuf<place>& buffer, int64_t bytes, OPGEN_SITE)
    {
        buffer.id = opgen_model::memory::InitPoolBuffer(opgenPool.id, place, bytes, site);
        return true;
    }
    template <typename Pool>
    bool InitBufPool(Pool& pool, int64_t bytes, OPGEN_SITE)
    {
        pool.Attach(opgen_model::memory::OpenPool(&opgenPool.id, nullptr, Pool::poolPos, bytes, Pool::bufIDSize, site));
        return true;
    }
    template <typename Pool, typename Shared, typename = decltype(Shared::poolPos)>
    bool InitBufPool(Pool& pool, int64_t bytes, Shared& shared, OPGEN_SITE)
    {
        return GetTPipePtr()->InitBufPool(pool, bytes, shared, site);
    }
    void Reset(OPGEN_SITE) { opgen_model::memory::ResetPool(opgenPool.id, site); }

    void Attach(int pool) { opgenPool.id = pool; }
    opgen_model::PoolState opgenPool;
};

template <typename T, TPosition position>
bool PopStackBuffer(LocalTensor<T>& tensor, OPGEN_SITE)
{
    if constexpr (GetPhyType(position) != Hardware::UB) {
        opgen_model::NotModelled(site, "PopStackBuffer outside UB");
    }
    tensor.at = opgen_model::PopStack(site);
    return true;
}

struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(bool nd2nz, bool nz2nd, bool scmBlockGroup, uint32_t bufferLen,
    uint32_t bufferNumber, uint32_t consumerSize, const TPosition consumers[], bool staticEventIds,
    bool loopQueue = false)
{
    TQueConfig config{
        nd2nz, nz2nd, scmBlockGroup, bufferLen, bufferNumber, consumerSize, {}, staticEventIds, loopQueue};
    for (uint32_t i = 0; i < consumerSize; ++i) {
        config.consumer[i] = consumers[i];
    }
    return config;
}

template <pipe_t from, pipe_t to>
class TQueSync {
    static_assert(from != to, "a flag goes from one pipe to another");

public:
    void SetFlag(int32_t id, OPGEN_SITE) { set_flag(from, to, id, site); }
    void WaitFlag(int32_t id, OPGEN_SITE) { wait_flag(from, to, id, site); }
};

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

// It orders the scalar unit's own accesses, which the model runs in order anyway.
template <MemDsbT>
void DataSyncBarrier()
{
}

} // namespace AscendC
