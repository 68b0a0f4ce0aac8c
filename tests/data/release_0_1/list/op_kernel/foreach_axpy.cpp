// Copyright Example Ltd. Licensed under the Apache License, Version 2.0.
// ForeachAxpy: Adds a multiple of each member of one list to the same member of another.
#include "foreach_axpy_tiling.h"
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

using namespace AscendC;

constexpr uint8_t BUFFER_NUM = 2; // while one tile is computed, the next is already being copied
constexpr uint64_t ALIGN_LENGTH = 512; // as in tiling

// Unlike DataCopy, DataCopyPad counts bytes, so it stops exactly at the end of a tensor.
template <typename Element>
__aicore__ inline DataCopyExtParams OneBurst(uint32_t length)
{
    return {1, static_cast<uint32_t>(length * sizeof(Element)), 0, 0, 0};
}

class KernelForeachAxpy {
public:
    __aicore__ inline explicit KernelForeachAxpy(const ForeachAxpyTilingData& tiling) : tiling_(tiling)
    {
    }

    __aicore__ inline void Init(GM_ADDR x, GM_ADDR g, GM_ADDR y, TPipe& pipe)
    {
        xList_.Init(reinterpret_cast<__gm__ void*>(x));
        gList_.Init(reinterpret_cast<__gm__ void*>(g));
        yList_.Init(reinterpret_cast<__gm__ void*>(y));

        const ForeachAxpyTilingData& tiling = tiling_;
        pipe.InitBuffer(xQueue_, BUFFER_NUM, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(gQueue_, BUFFER_NUM, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(yQueue_, BUFFER_NUM, tiling.tileLength * sizeof(float));
    }

    // The members count as lying end to end, each padded to ALIGN_LENGTH, and each core takes an equal stretch.
    __aicore__ inline void Process()
    {
        const uint64_t start = static_cast<uint64_t>(GetBlockIdx()) * tiling_.coreLength;
        const uint64_t end = start + tiling_.coreLength;
        uint64_t first = 0; // where the member starts
        for (uint32_t member = 0; member < tiling_.members && first < end; ++member) {
            const uint64_t length = tiling_.lengths[member];
            ProcessMember(member, start > first ? start - first : 0, end - first < length ? end - first : length);
            first += (length + ALIGN_LENGTH - 1) / ALIGN_LENGTH * ALIGN_LENGTH;
        }
    }

private:
    // y = x + g * alpha
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& x,
        const LocalTensor<float>& g, uint32_t count)
    {
        Muls(y, g, tiling_.alpha, count); // g * alpha
        PipeBarrier<PIPE_V>();
        Add(y, x, y, count);
    }

    __aicore__ inline void ProcessMember(uint32_t member, uint64_t start, uint64_t end)
    {
        if (start < end) {
            Open(member);
        }
        for (uint64_t offset = start; offset < end; offset += tiling_.tileLength) {
            const uint64_t rest = end - offset;
            const uint32_t length = rest < tiling_.tileLength ? static_cast<uint32_t>(rest) : tiling_.tileLength;
            CopyIn(offset, length);
            Compute(length);
            CopyOut(offset, length);
        }
    }

    __aicore__ inline void Open(uint32_t member)
    {
        xGm_.SetGlobalBuffer(xList_.GetDataPtr<float>(member), tiling_.lengths[member]);
        gGm_.SetGlobalBuffer(gList_.GetDataPtr<float>(member), tiling_.lengths[member]);
        yGm_.SetGlobalBuffer(yList_.GetDataPtr<float>(member), tiling_.lengths[member]);
    }

    __aicore__ inline void CopyIn(uint64_t offset, uint32_t length)
    {
        LocalTensor<float> xLocal = xQueue_.AllocTensor<float>();
        DataCopyPad(xLocal, xGm_[offset], OneBurst<float>(length), DataCopyPadExtParams<float>());
        xQueue_.EnQue(xLocal);
        LocalTensor<float> gLocal = gQueue_.AllocTensor<float>();
        DataCopyPad(gLocal, gGm_[offset], OneBurst<float>(length), DataCopyPadExtParams<float>());
        gQueue_.EnQue(gLocal);
    }

    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<float> xLocal = xQueue_.DeQue<float>();
        LocalTensor<float> gLocal = gQueue_.DeQue<float>();
        LocalTensor<float> yLocal = yQueue_.AllocTensor<float>();
        Formula(yLocal, xLocal, gLocal, count);
        PipeBarrier<PIPE_V>(); // gradient clipping will follow here
        yQueue_.EnQue(yLocal);
        xQueue_.FreeTensor(xLocal);
        gQueue_.FreeTensor(gLocal);
    }

    __aicore__ inline void CopyOut(uint64_t offset, uint32_t length)
    {
        LocalTensor<float> yLocal = yQueue_.DeQue<float>();
        DataCopyPad(yGm_[offset], yLocal, OneBurst<float>(length));
        yQueue_.FreeTensor(yLocal);
    }

    const ForeachAxpyTilingData& tiling_;
    ListTensorDesc xList_;
    ListTensorDesc gList_;
    ListTensorDesc yList_;
    GlobalTensor<float> xGm_;
    GlobalTensor<float> gGm_;
    GlobalTensor<float> yGm_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECIN, 1> gQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
};

extern "C" __global__ __aicore__ void foreach_axpy(GM_ADDR x, GM_ADDR g, GM_ADDR y, GM_ADDR /* workspace */,
    GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ForeachAxpyTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelForeachAxpy kernel(tilingData);
    kernel.Init(x, g, y, pipe);
    kernel.Process();
}
