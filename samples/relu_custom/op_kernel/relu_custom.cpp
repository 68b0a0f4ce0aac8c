// ReluCustom: Replaces negative values with zero.
#include "kernel_operator.h"
#include "relu_custom_tiling.h"

using namespace AscendC;

constexpr uint8_t BUFFER_NUM = 2; // while one tile is computed, the next is already being copied

// Unlike DataCopy, DataCopyPad counts bytes, so it stops exactly at the end of a tensor.
template <typename Element>
__aicore__ inline DataCopyExtParams OneBurst(uint32_t length)
{
    return {1, static_cast<uint32_t>(length * sizeof(Element)), 0, 0, 0};
}

template <typename T>
class KernelReluCustom {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const ReluCustomTilingData& tiling, TPipe& pipe)
    {
        tiling_ = tiling;
        const uint64_t start = static_cast<uint64_t>(GetBlockIdx()) * tiling.coreLength;
        const uint64_t rest = tiling.totalLength - start;
        length_ = rest < tiling.coreLength ? rest : tiling.coreLength;
        xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x) + start, length_);
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y) + start, length_);
#if __CCE_AICORE__ == 220
        // Where the tensors outgrow L2, what is read once would only push the rest out of it.
        if (tiling.totalLength * 2 * sizeof(T) > 192 * 1024 * 1024) {
            xGm_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
        }
#endif

        pipe.InitBuffer(xQueue_, BUFFER_NUM, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, BUFFER_NUM, tiling.tileLength * sizeof(T));
        if constexpr (IsSameType<T, bfloat16_t>::value) {
            pipe.InitBuffer(xWideBuf_, tiling.tileLength * sizeof(float));
        }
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
    // y = relu(x)
    // Compute may pass one buffer as both y and x.
    template <typename Num>
    __aicore__ inline void Formula(const LocalTensor<Num>& y, const LocalTensor<Num>& x, uint32_t count)
    {
        Relu(y, x, count);
    }

    __aicore__ inline void CopyIn(uint64_t offset, uint32_t length)
    {
        LocalTensor<T> xLocal = xQueue_.AllocTensor<T>();
        DataCopyPad(xLocal, xGm_[offset], OneBurst<T>(length), DataCopyPadExtParams<T>());
        xQueue_.EnQue(xLocal);
    }

    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<T> xLocal = xQueue_.DeQue<T>();
        LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
        if constexpr (!IsSameType<T, bfloat16_t>::value) {
            Formula(yLocal, xLocal, count);
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            Cast(xWide, xLocal, RoundMode::CAST_NONE, count);
            PipeBarrier<PIPE_V>();
            Formula(xWide, xWide, count);
            PipeBarrier<PIPE_V>();
            Cast(yLocal, xWide, RoundMode::CAST_RINT, count);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        }
        yQueue_.EnQue(yLocal);
        xQueue_.FreeTensor(xLocal);
    }

    __aicore__ inline void CopyOut(uint64_t offset, uint32_t length)
    {
        LocalTensor<T> yLocal = yQueue_.DeQue<T>();
        DataCopyPad(yGm_[offset], yLocal, OneBurst<T>(length));
        yQueue_.FreeTensor(yLocal);
    }

    ReluCustomTilingData tiling_;
    uint64_t length_; // of this core's share
    GlobalTensor<T> xGm_;
    GlobalTensor<T> yGm_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TBuf<TPosition::VECCALC> xWideBuf_;
};

extern "C" __global__ __aicore__ void relu_custom(GM_ADDR x, GM_ADDR y, GM_ADDR /* workspace */, GM_ADDR tiling)
{
#if __CCE_AICORE__ == 220 // the build for ascend310b takes no kernel type
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
#endif
    REGISTER_TILING_DEFAULT(ReluCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelReluCustom<DTYPE_X> kernel;
    kernel.Init(x, y, tilingData, pipe);
    kernel.Process();
}
