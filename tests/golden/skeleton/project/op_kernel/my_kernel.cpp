// MyKernel: Without `compute`, the kernel is a copy pipeline with one marked place for the maths.
#include "kernel_operator.h"
#include "my_kernel_math.h"
#include "my_kernel_tiling.h"

using namespace AscendC;
using namespace my_kernel_math;

constexpr uint8_t BUFFER_NUM = 2; // while one tile is computed, the next is already being copied

// Unlike DataCopy, DataCopyPad counts bytes, so it stops exactly at the end of a tensor.
template <typename Element>
__aicore__ inline DataCopyExtParams OneBurst(uint32_t length)
{
    return {1, static_cast<uint32_t>(length * sizeof(Element)), 0, 0, 0};
}

template <typename T>
class KernelMyKernel {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const MyKernelTilingData& tiling, TPipe& pipe)
    {
        tiling_ = tiling;
        const uint64_t start = static_cast<uint64_t>(GetBlockIdx()) * tiling.coreLength;
        const uint64_t rest = tiling.totalLength - start;
        length_ = rest < tiling.coreLength ? rest : tiling.coreLength;
        xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x) + start, length_);
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y) + start, length_);

        pipe.InitBuffer(xQueue_, BUFFER_NUM, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, BUFFER_NUM, tiling.tileLength * sizeof(T));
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
        LocalTensor<T> xLocal = xQueue_.AllocTensor<T>();
        DataCopyPad(xLocal, xGm_[offset], OneBurst<T>(length), DataCopyPadExtParams<T>());
        xQueue_.EnQue(xLocal);
    }

    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<T> xLocal = xQueue_.DeQue<T>();
        LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();

        // TODO: the maths goes here. These placeholders give each output a copy of an input, or zeros.
        // Count any UB buffer that you add in OWN_UB_BYTES_PER_ELEMENT, in the host code.
        CopyTile(yLocal, xLocal, count);

        yQueue_.EnQue(yLocal);
        xQueue_.FreeTensor(xLocal);
    }

    __aicore__ inline void CopyOut(uint64_t offset, uint32_t length)
    {
        LocalTensor<T> yLocal = yQueue_.DeQue<T>();
        DataCopyPad(yGm_[offset], yLocal, OneBurst<T>(length));
        yQueue_.FreeTensor(yLocal);
    }

    MyKernelTilingData tiling_;
    uint64_t length_; // of this core's share
    GlobalTensor<T> xGm_;
    GlobalTensor<T> yGm_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
};

extern "C" __global__ __aicore__ void my_kernel(GM_ADDR x, GM_ADDR y, GM_ADDR /* workspace */, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(MyKernelTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelMyKernel<DTYPE_X> kernel;
    kernel.Init(x, y, tilingData, pipe);
    kernel.Process();
}
