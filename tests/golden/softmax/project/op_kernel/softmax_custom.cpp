// SoftmaxCustom: Softmax along any axis, at any row length.
#include "kernel_operator.h"
#include "lib/box_operand.h"
#include "lib/box_reducer.h"
#include "softmax_custom_tiling.h"

using namespace AscendC;
using namespace box_operand;
using namespace box_reducer;

// Each reduction takes a pass over the boxes of a group. Formula runs on every box, from its start, and returns at the
// first total that is not complete. Where a group is one box, as when whole rows fit UB, it runs straight through.
template <typename T, Schedule SCHEDULE>
class KernelSoftmaxCustom {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, const SoftmaxCustomTilingData& tiling,
        TPipe& pipe)
    {
        tiling_ = tiling;
        const uint8_t buffers = static_cast<uint8_t>(tiling.boxes.buffers); // 2, unless one lets a whole row fit
        pipe.InitBuffer(xQueue_, buffers, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, buffers, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(total0Buf_, tiling.boxes.resultLength * sizeof(float));
        pipe.InitBuffer(total1Buf_, tiling.boxes.resultLength * sizeof(float));
        if constexpr (!IsSameType<T, float>::value) {
            pipe.InitBuffer(xWideBuf_, tiling.tileLength * sizeof(float));
            pipe.InitBuffer(yWideBuf_, tiling.tileLength * sizeof(float));
        }

        if (tiling.boxes.scratchLength > 0) {
            pipe.InitBuffer(scratch_, tiling.boxes.scratchLength * sizeof(float));
        }
        walk_.Init(tiling_.boxes);
        xIn_.Init(x, tiling_.boxes, tiling_.x, scratch_, pipe);
        yOut_.Init(y, tiling_.boxes, tiling_.y, tiling_.boxes.tileStrides, scratch_, pipe);
        reducer_.Init(workspace, tiling_.boxes, walk_, scratch_, pipe);
    }

    __aicore__ inline void Process()
    {
        for (; walk_.More(); walk_.Next()) {
            CopyIn(walk_.Current());
            Compute(walk_.Current());
            CopyOut(walk_.Current());
        }
        reducer_.Finish();
    }

private:
    // e = exp(x - max(x, axis=dim, keepdims=True))
    // y = e / sum(e, axis=dim, keepdims=True)
    // After its last use, x serves as a work buffer.
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& x, uint32_t count)
    {
        const LocalTensor<float> total0 = total0Buf_.Get<float>();
        const LocalTensor<float> total1 = total1Buf_.Get<float>();
        reducer_.template Reduce<Fold::MAX>(total0, x, 0); // max(x, axis=dim, keepdims=True)
        if (!reducer_.Completed(0)) {
            return;
        }
        reducer_.Spread(y, total0);
        Sub(y, x, y, count); // x - max(x, axis=dim, keepdims=True)
        PipeBarrier<PIPE_V>();
        Exp(y, y, count); // e
        PipeBarrier<PIPE_V>();
        reducer_.template Reduce<Fold::SUM>(total1, y, 1); // sum(e, axis=dim, keepdims=True)
        if (!reducer_.Completed(1)) {
            return;
        }
        reducer_.Spread(x, total1);
        Div(y, y, x, count);
    }

    __aicore__ inline void CopyIn(const Box& box)
    {
        LocalTensor<T> xLocal = xQueue_.AllocTensor<T>();
        xIn_.Load(xLocal, box);
        xQueue_.EnQue(xLocal);
    }

    __aicore__ inline void Compute(const Box& box)
    {
        // Padding computes on leftovers, and is never reduced or copied out.
        const uint32_t count = box.Reach(tiling_.boxes.tileStrides);
        LocalTensor<T> xLocal = xQueue_.DeQue<T>();
        LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
        xIn_.Expand(xLocal, box, count);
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
        yOut_.Collect(yLocal, box);
        yQueue_.EnQue(yLocal);
        xQueue_.FreeTensor(xLocal);
    }

    __aicore__ inline void CopyOut(const Box& box)
    {
        LocalTensor<T> yLocal = yQueue_.DeQue<T>();
        yOut_.Store(yLocal, box);
        yQueue_.FreeTensor(yLocal);
    }

    SoftmaxCustomTilingData tiling_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TBuf<TPosition::VECCALC> total0Buf_;
    TBuf<TPosition::VECCALC> total1Buf_;
    TBuf<TPosition::VECCALC> xWideBuf_;
    TBuf<TPosition::VECCALC> yWideBuf_;

    TBuf<TPosition::VECCALC> scratch_;
    BoxWalk walk_;
    BoxInput<T> xIn_;
    BoxOutput<T> yOut_;
    Reducer<SCHEDULE> reducer_;
};

extern "C" __global__ __aicore__ void softmax_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
#if __CCE_AICORE__ == 220 // the build for ascend310b takes no kernel type
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); // as SyncAll needs
#endif
    REGISTER_TILING_DEFAULT(SoftmaxCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    if (TILING_KEY_IS(0)) {
        KernelSoftmaxCustom<DTYPE_X, Schedule::ROWS> kernel;
        kernel.Init(x, y, workspace, tilingData, pipe);
        kernel.Process();
    } else if (TILING_KEY_IS(1)) {
        KernelSoftmaxCustom<DTYPE_X, Schedule::COLUMNS> kernel;
        kernel.Init(x, y, workspace, tilingData, pipe);
        kernel.Process();
    }
}
