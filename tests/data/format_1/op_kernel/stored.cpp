// The kernel of Stored.
#include "kernel_operator.h"
#include "stored_tiling.h"

using namespace AscendC;

constexpr uint8_t BUFFER_NUM = 2; // while one tile is computed, the next is already being copied
constexpr uint32_t COMPARE_LENGTH = 128; // comparisons only work on whole repeats of 256 bytes

// Unlike DataCopy, DataCopyPad counts bytes, so it stops exactly at the end of a tensor.
template <typename Element>
__aicore__ inline DataCopyExtParams OneBurst(uint32_t length)
{
    return {1, static_cast<uint32_t>(length * sizeof(Element)), 0, 0, 0};
}

template <typename T>
class KernelStored {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const StoredTilingData& tiling, TPipe& pipe)
    {
        tiling_ = tiling; // an edit by hand
        const uint64_t start = static_cast<uint64_t>(GetBlockIdx()) * tiling.coreLength;
        const uint64_t rest = tiling.totalLength - start;
        length_ = rest < tiling.coreLength ? rest : tiling.coreLength;
        xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x) + start, length_);
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y) + start, length_);

        pipe.InitBuffer(xQueue_, BUFFER_NUM, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, BUFFER_NUM, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(mask0Buf_, tiling.tileLength / 8);
        if constexpr (IsSameType<T, half>::value) {
            pipe.InitBuffer(xWideBuf_, tiling.tileLength * sizeof(float));
            pipe.InitBuffer(yWideBuf_, tiling.tileLength * sizeof(float));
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
    // y = where(x > 0, x, x * slope)
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& x, uint32_t count)
    {
        const LocalTensor<uint8_t> mask0 = mask0Buf_.Get<uint8_t>();
        CompareScalar(mask0, x, 0.0f, CMPMODE::GT, count); // x > 0
        Muls(y, x, tiling_.slope, count); // x * slope
        PipeBarrier<PIPE_V>();
        Select(y, mask0, x, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
    }

    __aicore__ inline void CopyIn(uint64_t offset, uint32_t length)
    {
        LocalTensor<T> xLocal = xQueue_.AllocTensor<T>();
        DataCopyPad(xLocal, xGm_[offset], OneBurst<T>(length), DataCopyPadExtParams<T>());
        xQueue_.EnQue(xLocal);
    }

    __aicore__ inline void Compute(uint32_t length)
    {
        // The lanes past `length` compute on leftovers, and are never copied out.
        const uint32_t count = (length + COMPARE_LENGTH - 1) / COMPARE_LENGTH * COMPARE_LENGTH;
        LocalTensor<T> xLocal = xQueue_.DeQue<T>();
        LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
        if constexpr (IsSameType<T, float>::value) {
            Formula(yLocal, xLocal, count);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            const LocalTensor<float> yWide = yWideBuf_.Get<float>();
            Cast(xWide, xLocal, RoundMode::CAST_NONE, count);
            PipeBarrier<PIPE_V>();
            Formula(yWide, xWide, count);
            PipeBarrier<PIPE_V>();
            Cast(yLocal, yWide, RoundMode::CAST_RINT, count);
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

    StoredTilingData tiling_;
    uint64_t length_; // of this core's share
    GlobalTensor<T> xGm_;
    GlobalTensor<T> yGm_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TBuf<TPosition::VECCALC> mask0Buf_;
    TBuf<TPosition::VECCALC> xWideBuf_;
    TBuf<TPosition::VECCALC> yWideBuf_;
};

extern "C" __global__ __aicore__ void stored(GM_ADDR x, GM_ADDR y, GM_ADDR /* workspace */, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(StoredTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelStored<DTYPE_X> kernel;
    kernel.Init(x, y, tilingData, pipe);
    kernel.Process();
}
