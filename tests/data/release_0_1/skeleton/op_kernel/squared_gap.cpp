// SquaredGap: The squared difference of two tensors.
#include "kernel_operator.h"
#include "squared_gap_math.h"
#include "squared_gap_tiling.h"

using namespace AscendC;
using namespace squared_gap_math;

constexpr uint8_t BUFFER_NUM = 2; // while one tile is computed, the next is already being copied

// Unlike DataCopy, DataCopyPad counts bytes, so it stops exactly at the end of a tensor.
template <typename Element>
__aicore__ inline DataCopyExtParams OneBurst(uint32_t length)
{
    return {1, static_cast<uint32_t>(length * sizeof(Element)), 0, 0, 0};
}

class KernelSquaredGap {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR z, GM_ADDR y, const SquaredGapTilingData& tiling, TPipe& pipe)
    {
        tiling_ = tiling;
        const uint64_t start = static_cast<uint64_t>(GetBlockIdx()) * tiling.coreLength;
        const uint64_t rest = tiling.totalLength - start;
        length_ = rest < tiling.coreLength ? rest : tiling.coreLength;
        xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x) + start, length_);
        zGm_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(z) + start, length_);
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y) + start, length_);

        pipe.InitBuffer(xQueue_, BUFFER_NUM, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(zQueue_, BUFFER_NUM, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(yQueue_, BUFFER_NUM, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(gapBuf_, tiling.tileLength * sizeof(float));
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
    __aicore__ inline void CopyIn(uint64_t offset, uint32_t length)
    {
        LocalTensor<float> xLocal = xQueue_.AllocTensor<float>();
        DataCopyPad(xLocal, xGm_[offset], OneBurst<float>(length), DataCopyPadExtParams<float>());
        xQueue_.EnQue(xLocal);
        LocalTensor<float> zLocal = zQueue_.AllocTensor<float>();
        DataCopyPad(zLocal, zGm_[offset], OneBurst<float>(length), DataCopyPadExtParams<float>());
        zQueue_.EnQue(zLocal);
    }

    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<float> xLocal = xQueue_.DeQue<float>();
        LocalTensor<float> zLocal = zQueue_.DeQue<float>();
        LocalTensor<float> yLocal = yQueue_.AllocTensor<float>();

        const LocalTensor<float> gap = gapBuf_.Get<float>();
        Sub(gap, xLocal, zLocal, count);
        PipeBarrier<PIPE_V>();
        Mul(yLocal, gap, gap, count);
        PipeBarrier<PIPE_V>();

        yQueue_.EnQue(yLocal);
        xQueue_.FreeTensor(xLocal);
        zQueue_.FreeTensor(zLocal);
    }

    __aicore__ inline void CopyOut(uint64_t offset, uint32_t length)
    {
        LocalTensor<float> yLocal = yQueue_.DeQue<float>();
        DataCopyPad(yGm_[offset], yLocal, OneBurst<float>(length));
        yQueue_.FreeTensor(yLocal);
    }

    SquaredGapTilingData tiling_;
    uint64_t length_; // of this core's share
    GlobalTensor<float> xGm_;
    GlobalTensor<float> zGm_;
    GlobalTensor<float> yGm_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECIN, 1> zQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TBuf<TPosition::VECCALC> gapBuf_;
};

extern "C" __global__ __aicore__ void squared_gap(GM_ADDR x, GM_ADDR z, GM_ADDR y, GM_ADDR /* workspace */,
    GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(SquaredGapTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelSquaredGap kernel;
    kernel.Init(x, z, y, tilingData, pipe);
    kernel.Process();
}
