// AddRmsNormCustom: Adds a residual, and scales each row of the sum by the inverse of its root mean square.
#include "add_rms_norm_custom_tiling.h"
#include "kernel_operator.h"
#include "lib/stage_input.h"
#include "lib/stage_output.h"
#include "lib/stage_reducer.h"

using namespace AscendC;
using namespace op_stages;

// A group of several tiles takes 2 passes. Formula runs on each tile from its start, and returns at the first total
// that is not complete. A group that is one tile runs straight through.
template <typename T>
class KernelAddRmsNormCustom : public Stage {
public:
    __aicore__ inline explicit KernelAddRmsNormCustom(const AddRmsNormCustomTilingData& tiling) : tiling_(tiling)
    {
    }

    __aicore__ inline void Init(GM_ADDR x1, GM_ADDR x2, GM_ADDR gamma, GM_ADDR beta, GM_ADDR y, GM_ADDR x,
        GM_ADDR workspace, TPipe& pipe)
    {
        const StageTiling& stage = tiling_.stage;
        if (!Begin(stage)) {
            return;
        }
        x1In_.Init(x1, tiling_.x1, *this, pipe);
        InitQueues(pipe); // those above and those below lie in different banks
        x2In_.Init(x2, tiling_.x2, *this, pipe);
        gammaIn_.Init(gamma, tiling_.gamma, *this, pipe);
        betaIn_.Init(beta, tiling_.beta, *this, pipe);
        yOut_.Init(y, tiling_.y, *this, pipe);
        xOut_.Init(x, tiling_.x, *this, pipe);
        pipe.InitBuffer(total0Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(total1Buf_, stage.resultLength * sizeof(float));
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
    // x = x1 + x2
    // y = x * rsqrt(mean(x * x, axis=-1, keepdims=True) + eps) * gamma
    // y = y + beta if beta is not None else y
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& x,
        const LocalTensor<float>& x1, const LocalTensor<float>& x2, const LocalTensor<float>& gamma,
        const LocalTensor<float>& beta, const Tile& tile)
    {
        const LocalTensor<float> sum0 = total0Buf_.Get<float>();
        const LocalTensor<float> rsqrtOfGroup = total1Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        const LocalTensor<float> result1 = result1Buf_.Get<float>();
        Add(x, x1, x2, tile.count);
        if (tile.InPass(0)) {
            PipeBarrier<PIPE_V>();
            Mul(y, x, x, tile.count); // x * x
            PipeBarrier<PIPE_V>();
            reducer_.Fold<Op::ADD>(sum0, y, /* pass: */ 0, tile); // the sum for mean(x * x, axis=-1, keepdims=True)
        }
        if (!tile.Reached(1)) {
            return;
        }
        if (tile.Starts(1)) {
            Duplicate(result0, tiling_.stage.reducedCount, tile.results);
            PipeBarrier<PIPE_V>();
            Div(result0, sum0, result0, tile.results); // mean(x * x, axis=-1, keepdims=True)
            PipeBarrier<PIPE_V>();
            Adds(result0, result0, tiling_.eps, tile.results); // mean(x * x, axis=-1, keepdims=True) + eps
            PipeBarrier<PIPE_V>();
            Sqrt(result0, result0, tile.results);
            Duplicate(result1, 1.0f, tile.results);
            PipeBarrier<PIPE_V>();
            Div(rsqrtOfGroup, result1, result0, tile.results); // rsqrt(mean(x * x, axis=-1, keepdims=True) + eps)
        }
        PipeBarrier<PIPE_V>();
        reducer_.Apply<Op::MUL>(y, x, rsqrtOfGroup, tile); // x * rsqrt(mean(x * x, axis=-1, keepdims=True ...
        Mul(y, y, gamma, tile.count);
        if (tiling_.hasBeta) {
            PipeBarrier<PIPE_V>();
            Add(y, y, beta, tile.count); // y + beta
        }
    }

    __aicore__ inline void CopyIn(const Tile& tile)
    {
        const Bytes inputs = inQueue_.AllocTensor<uint8_t>();
        x1In_.Load(inputs, tile);
        x2In_.Load(inputs, tile);
        gammaIn_.Load(inputs, tile);
        betaIn_.Load(inputs, tile);
        inQueue_.EnQue(inputs);
    }

    __aicore__ inline void Compute(const Tile& tile)
    {
        Bytes inputs = inQueue_.DeQue<uint8_t>();
        const auto x1 = x1In_.Take(inputs, tile);
        const auto x2 = x2In_.Take(inputs, tile);
        const auto gamma = gammaIn_.Take(inputs, tile);
        const auto beta = betaIn_.Take(inputs, tile);
        FreeBeforeFormula(inputs);
        const Bytes outputs = outQueue_.AllocTensor<uint8_t>();
        const auto y = yOut_.Take(outputs, x1);
        const auto x = xOut_.Take(outputs, x2);
        Formula(y, x, x1, x2, gamma, beta, tile);
        PipeBarrier<PIPE_V>();
        yOut_.Put(outputs, tile);
        xOut_.Put(outputs, tile);
        outQueue_.EnQue(outputs);
        FreeAfterFormula(inputs);
    }

    __aicore__ inline void CopyOut(const Tile& tile)
    {
        Bytes outputs = outQueue_.DeQue<uint8_t>();
        yOut_.Store(outputs, tile);
        xOut_.Store(outputs, tile);
        outQueue_.FreeTensor(outputs);
    }

    const AddRmsNormCustomTilingData& tiling_;
    Input<T> x1In_;
    Input<T> x2In_;
    Input<T> gammaIn_;
    Input<T> betaIn_;
    Output<T> yOut_;
    Output<T> xOut_;
    Reducer reducer_;
    TBuf<TPosition::VECCALC> total0Buf_;
    TBuf<TPosition::VECCALC> total1Buf_;
    TBuf<TPosition::VECCALC> result0Buf_;
    TBuf<TPosition::VECCALC> result1Buf_;
};

extern "C" __global__ __aicore__ void add_rms_norm_custom(GM_ADDR x1, GM_ADDR x2, GM_ADDR gamma, GM_ADDR beta,
    GM_ADDR y, GM_ADDR x, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); // as SyncAll needs
    REGISTER_TILING_DEFAULT(AddRmsNormCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelAddRmsNormCustom<DTYPE_X1> kernel(tilingData);
    kernel.Init(x1, x2, gamma, beta, y, x, workspace, pipe);
    kernel.Process();
}
