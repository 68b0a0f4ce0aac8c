// Copyright Example Ltd. Licensed under the Apache License, Version 2.0.
// SoftClip: limit * tanh(x / limit).
#include "kernel_operator.h"
#include "soft_clip_math.h"
#include "soft_clip_tiling.h"

using namespace AscendC;
using namespace soft_clip_math;

constexpr uint8_t BUFFER_NUM = 2; // while one tile is computed, the next is already being copied
constexpr uint32_t COMPARE_LENGTH = 128; // comparisons only work on whole repeats of 256 bytes

// Unlike DataCopy, DataCopyPad counts bytes, so it stops exactly at the end of a tensor.
template <typename Element>
__aicore__ inline DataCopyExtParams OneBurst(uint32_t length)
{
    return {1, static_cast<uint32_t>(length * sizeof(Element)), 0, 0, 0};
}

class KernelSoftClip final {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const SoftClipTilingData& tiling, TPipe& pipe)
    {
        tiling_ = tiling;
        const uint64_t start = static_cast<uint64_t>(GetBlockIdx()) * tiling.coreLength;
        const uint64_t rest = tiling.totalLength - start;
        length_ = rest < tiling.coreLength ? rest : tiling.coreLength;
        xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x) + start, length_);
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y) + start, length_);

        pipe.InitBuffer(xQueue_, BUFFER_NUM, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(yQueue_, BUFFER_NUM, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(tmp0Buf_, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(tmp1Buf_, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(mask0Buf_, tiling.tileLength / 8);
    }

    __aicore__ inline void Process()
    {
        for (uint64_t offset = 0; offset < length_; offset += tiling_.tileLength) {
            const uint64_t rest = length_ - offset;
            const uint32_t length = rest < tiling_.tileLength ? static_cast<uint32_t>(rest) : tiling_.tileLength;
            CopyIn(offset, length);
            Compute(length);
            CopyOut(offset, length);
        }
    }

private:
    // y = tanh(x / limit) * limit
    // After its last use, x serves as a work buffer.
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& x, uint32_t count)
    {
        const LocalTensor<float> tmp0 = tmp0Buf_.Get<float>();
        const LocalTensor<float> tmp1 = tmp1Buf_.Get<float>();
        const LocalTensor<uint8_t> mask0 = mask0Buf_.Get<uint8_t>();
        Duplicate(y, tiling_.limit, count);
        PipeBarrier<PIPE_V>();
        Div(y, x, y, count); // x / limit
        PipeBarrier<PIPE_V>();
        VecTanh(x, y, tmp0, tmp1, mask0, count); // tanh(x / limit)
        PipeBarrier<PIPE_V>();
        Muls(y, x, tiling_.limit, count);
    }

    __aicore__ inline void CopyIn(uint64_t offset, uint32_t length)
    {
        LocalTensor<float> xLocal = xQueue_.AllocTensor<float>();
        DataCopyPad(xLocal, xGm_[offset], OneBurst<float>(length), DataCopyPadExtParams<float>());
        xQueue_.EnQue(xLocal);
    }

    __aicore__ inline void Compute(uint32_t length)
    {
        // The lanes past `length` compute on leftovers, and are never copied out.
        const uint32_t count = (length + COMPARE_LENGTH - 1) / COMPARE_LENGTH * COMPARE_LENGTH;
        LocalTensor<float> xLocal = xQueue_.DeQue<float>();
        LocalTensor<float> yLocal = yQueue_.AllocTensor<float>();
        Formula(yLocal, xLocal, count);
        PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        // The gain stage reads this tile next.
        yQueue_.EnQue(yLocal);
        xQueue_.FreeTensor(xLocal);
    }

    __aicore__ inline void CopyOut(uint64_t offset, uint32_t length)
    {
        LocalTensor<float> yLocal = yQueue_.DeQue<float>();
        DataCopyPad(yGm_[offset], yLocal, OneBurst<float>(length));
        yQueue_.FreeTensor(yLocal);
    }

    SoftClipTilingData tiling_;
    uint64_t length_; // of this core's share
    GlobalTensor<float> xGm_;
    GlobalTensor<float> yGm_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TBuf<TPosition::VECCALC> tmp0Buf_;
    TBuf<TPosition::VECCALC> tmp1Buf_;
    TBuf<TPosition::VECCALC> mask0Buf_;
};

extern "C" __global__ __aicore__ void soft_clip(GM_ADDR x, GM_ADDR y, GM_ADDR /* workspace */, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(SoftClipTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelSoftClip kernel;
    kernel.Init(x, y, tilingData, pipe);
    kernel.Process();
}
