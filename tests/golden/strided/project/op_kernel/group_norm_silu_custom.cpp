// GroupNormSiluCustom: Normalises each group of a sample's channels, and applies SiLU.
#include "group_norm_silu_custom_math.h"
#include "group_norm_silu_custom_tiling.h"
#include "kernel_operator.h"
#include "lib/stage_input.h"
#include "lib/stage_output.h"
#include "lib/stage_reducer.h"

using namespace AscendC;
using namespace op_stages;
using namespace group_norm_silu_custom_math;

// A group of several tiles takes 3 passes. Formula runs on each tile from its start, and returns at the first total
// that is not complete. A group that is one tile runs straight through.
template <typename T>
class KernelGroupNormSiluCustom : public Stage {
public:
    __aicore__ inline explicit KernelGroupNormSiluCustom(const GroupNormSiluCustomTilingData& tiling) : tiling_(tiling)
    {
    }

    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, TPipe& pipe)
    {
        const StageTiling& stage = tiling_.stage;
        if (!Begin(stage)) {
            return;
        }
        gIn_.Init(x, tiling_.g, *this, pipe);
        InitQueues(pipe); // those above and those below lie in different banks
        yOut_.Init(y, tiling_.y, *this, pipe);
        pipe.InitBuffer(tmp0Buf_, stage.tileLength * sizeof(float));
        pipe.InitBuffer(total0Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(total1Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(total2Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(total3Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(result0Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(result1Buf_, stage.resultLength * sizeof(float));
        reducer_.Init(workspace, *this);
    }

    __aicore__ inline void Process()
    {
        for (; More(); Next()) {
            CopyIn(tile_);
            Compute(tile_);
            CopyOut(tile_);
        }
    }

private:
    // g = x.reshape(N, groups, -1)
    // y = silu(((g - g.mean(-1, keepdims=True)) * rsqrt(g.var(-1, keepdims=True) + eps)).reshape(x.shape))
    // After its last use, g serves as a work buffer.
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& g, const Tile& tile)
    {
        const LocalTensor<float> tmp0 = tmp0Buf_.Get<float>();
        const LocalTensor<float> sum0 = total0Buf_.Get<float>();
        const LocalTensor<float> sum1 = total1Buf_.Get<float>();
        const LocalTensor<float> meanOfGroup = total2Buf_.Get<float>();
        const LocalTensor<float> rsqrtOfGroup = total3Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        const LocalTensor<float> result1 = result1Buf_.Get<float>();
        reducer_.Fold<Op::ADD>(sum0, g, /* pass: */ 0, tile); // the sum for g.mean(-1, keepdims=True)
        if (!tile.Reached(1)) {
            return;
        }
        if (tile.Starts(1)) {
            Duplicate(result0, tiling_.stage.reducedCount, tile.results);
            PipeBarrier<PIPE_V>();
            Div(meanOfGroup, sum0, result0, tile.results); // g.mean(-1, keepdims=True)
        }
        PipeBarrier<PIPE_V>();
        reducer_.Apply<Op::SUB>(y, g, meanOfGroup, tile); // g - g.mean(-1, keepdims=True)
        if (tile.InPass(1)) {
            Mul(g, y, y, tile.count); // (g - g.mean(-1, keepdims=True)) * (g - g.mea ...
            PipeBarrier<PIPE_V>();
            reducer_.Fold<Op::ADD>(sum1, g, /* pass: */ 1, tile); // the sum for g.var(-1, keepdims=True)
        }
        if (!tile.Reached(2)) {
            return;
        }
        if (tile.Starts(2)) {
            Duplicate(result0, tiling_.stage.reducedCount, tile.results);
            PipeBarrier<PIPE_V>();
            Div(result0, sum1, result0, tile.results); // g.var(-1, keepdims=True)
            PipeBarrier<PIPE_V>();
            Adds(result0, result0, tiling_.eps, tile.results); // g.var(-1, keepdims=True) + eps
            PipeBarrier<PIPE_V>();
            Sqrt(result0, result0, tile.results);
            Duplicate(result1, 1.0f, tile.results);
            PipeBarrier<PIPE_V>();
            Div(rsqrtOfGroup, result1, result0, tile.results); // rsqrt(g.var(-1, keepdims=True) + eps)
        }
        PipeBarrier<PIPE_V>();
        reducer_.Apply<Op::MUL>(y, y, rsqrtOfGroup, tile); // (g - g.mean(-1, keepdims=True)) * rsqrt(g.va ...
        VecSigmoid(g, y, tmp0, tile.count); // sigmoid(reshape(...))
        PipeBarrier<PIPE_V>();
        Mul(y, y, g, tile.count);
    }

    __aicore__ inline void CopyIn(const Tile& tile)
    {
        const Bytes inputs = inQueue_.AllocTensor<uint8_t>();
        gIn_.Load(inputs, tile);
        inQueue_.EnQue(inputs);
    }

    __aicore__ inline void Compute(const Tile& tile)
    {
        Bytes inputs = inQueue_.DeQue<uint8_t>();
        const auto g = gIn_.Take(inputs, tile);
        FreeBeforeFormula(inputs);
        const Bytes outputs = outQueue_.AllocTensor<uint8_t>();
        const auto y = yOut_.Take(outputs);
        Formula(y, g, tile);
        PipeBarrier<PIPE_V>();
        yOut_.Put(outputs, tile);
        outQueue_.EnQue(outputs);
        FreeAfterFormula(inputs);
    }

    __aicore__ inline void CopyOut(const Tile& tile)
    {
        Bytes outputs = outQueue_.DeQue<uint8_t>();
        yOut_.Store(outputs, tile);
        outQueue_.FreeTensor(outputs);
    }

    const GroupNormSiluCustomTilingData& tiling_;
    Input<T> gIn_;
    Output<T> yOut_;
    Reducer reducer_;
    TBuf<TPosition::VECCALC> tmp0Buf_;
    TBuf<TPosition::VECCALC> total0Buf_;
    TBuf<TPosition::VECCALC> total1Buf_;
    TBuf<TPosition::VECCALC> total2Buf_;
    TBuf<TPosition::VECCALC> total3Buf_;
    TBuf<TPosition::VECCALC> result0Buf_;
    TBuf<TPosition::VECCALC> result1Buf_;
};

extern "C" __global__ __aicore__ void group_norm_silu_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); // as SyncAll needs
    REGISTER_TILING_DEFAULT(GroupNormSiluCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelGroupNormSiluCustom<DTYPE_X> kernel(tilingData);
    kernel.Init(x, y, workspace, pipe);
    kernel.Process();
}
