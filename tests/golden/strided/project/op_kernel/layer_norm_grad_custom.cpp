// LayerNormGradCustom: The gradients of layer normalisation, from the mean and the inverse deviation that its forward
// pass kept.
#include "kernel_operator.h"
#include "layer_norm_grad_custom_tiling.h"
#include "lib/stage_input.h"
#include "lib/stage_output.h"
#include "lib/stage_reducer.h"
#include "lib/stage_rows.h"

using namespace AscendC;
using namespace op_stages;

// n = (x - mu) * rstd
// g = dy * gamma
// dx = rstd * (g - mean(g, axis=-1, keepdims=True) - n * mean(g * n, axis=-1, keepdims=True))
// dgamma = sum(dy * n, axis=0)

// Stage 1 gives dx.
// A group of several tiles takes 2 passes. Formula runs on each tile from its start, and returns at the first total
// that is not complete. A group that is one tile runs straight through.
template <typename T>
class KernelLayerNormGradCustomStage1 : public Stage {
public:
    __aicore__ inline explicit KernelLayerNormGradCustomStage1(const LayerNormGradCustomTilingData& tiling) : tiling_(tiling)
    {
    }

    __aicore__ inline void Init(GM_ADDR dy, GM_ADDR x, GM_ADDR mu, GM_ADDR rstd, GM_ADDR gamma, GM_ADDR dx,
        GM_ADDR workspace, TPipe& pipe)
    {
        const StageTiling& stage = tiling_.stage1;
        if (!Begin(stage)) {
            return;
        }
        dyIn_.Init(dy, tiling_.stage1Dy, *this, pipe);
        InitQueues(pipe); // those above and those below lie in different banks
        xIn_.Init(x, tiling_.stage1X, *this, pipe);
        muIn_.Init(mu, tiling_.stage1Mu, *this, pipe);
        rstdIn_.Init(rstd, tiling_.stage1Rstd, *this, pipe);
        gammaIn_.Init(gamma, tiling_.stage1Gamma, *this, pipe);
        dxOut_.Init(dx, tiling_.stage1Dx, *this, pipe);
        pipe.InitBuffer(total0Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(total1Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(total2Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(total3Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(result0Buf_, stage.resultLength * sizeof(float));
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
    // n = (x - mu) * rstd
    // g = dy * gamma
    // dx = rstd * (g - mean(g, axis=-1, keepdims=True) - n * mean(g * n, axis=-1, keepdims=True))
    // After its last use, dy or x serves as a work buffer.
    __aicore__ inline void Formula(const LocalTensor<float>& dx, const LocalTensor<float>& x,
        const LocalTensor<float>& mu, const LocalTensor<float>& rstd, const LocalTensor<float>& dy,
        const LocalTensor<float>& gamma, const Tile& tile)
    {
        const LocalTensor<float> sum0 = total0Buf_.Get<float>();
        const LocalTensor<float> sum1 = total1Buf_.Get<float>();
        const LocalTensor<float> meanOfGroup = total2Buf_.Get<float>();
        const LocalTensor<float> mean2OfGroup = total3Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        reducer_.Apply<Op::SUB>(dx, x, mu, tile); // x - mu
        reducer_.Apply<Op::MUL>(dx, dx, rstd, tile); // n
        Mul(dy, dy, gamma, tile.count); // g
        PipeBarrier<PIPE_V>();
        Mul(x, dy, dx, tile.count); // g * n
        reducer_.Fold<Op::ADD>(sum0, dy, /* pass: */ 0, tile); // the sum for mean(g, axis=-1, keepdims=True)
        PipeBarrier<PIPE_V>();
        reducer_.Fold<Op::ADD>(sum1, x, /* pass: */ 0, tile); // the sum for mean(g * n, axis=-1, keepdims=True)
        if (!tile.Reached(1)) {
            return;
        }
        if (tile.Starts(1)) {
            Duplicate(result0, tiling_.stage1.reducedCount, tile.results);
            PipeBarrier<PIPE_V>();
            Div(meanOfGroup, sum0, result0, tile.results); // mean(g, axis=-1, keepdims=True)
            PipeBarrier<PIPE_V>();
            Duplicate(result0, tiling_.stage1.reducedCount, tile.results);
            PipeBarrier<PIPE_V>();
            Div(mean2OfGroup, sum1, result0, tile.results); // mean(g * n, axis=-1, keepdims=True)
        }
        reducer_.Apply<Op::SUB>(dy, dy, meanOfGroup, tile); // g - mean(g, axis=-1, keepdims=True)
        reducer_.Apply<Op::MUL>(dx, dx, mean2OfGroup, tile); // n * mean(g * n, axis=-1, keepdims=True)
        Sub(dx, dy, dx, tile.count); // g - mean(g, axis=-1, keepdims=True) - n * me ...
        PipeBarrier<PIPE_V>();
        reducer_.Apply<Op::MUL>(dx, dx, rstd, tile);
    }

    __aicore__ inline void CopyIn(const Tile& tile)
    {
        const Bytes inputs = inQueue_.AllocTensor<uint8_t>();
        xIn_.Load(inputs, tile);
        muIn_.Load(inputs, tile);
        rstdIn_.Load(inputs, tile);
        dyIn_.Load(inputs, tile);
        gammaIn_.Load(inputs, tile);
        inQueue_.EnQue(inputs);
    }

    __aicore__ inline void Compute(const Tile& tile)
    {
        Bytes inputs = inQueue_.DeQue<uint8_t>();
        const auto x = xIn_.Take(inputs, tile);
        const auto mu = muIn_.Take(inputs, tile);
        const auto rstd = rstdIn_.Take(inputs, tile);
        const auto dy = dyIn_.Take(inputs, tile);
        const auto gamma = gammaIn_.Take(inputs, tile);
        FreeBeforeFormula(inputs);
        const Bytes outputs = outQueue_.AllocTensor<uint8_t>();
        const auto dx = dxOut_.Take(outputs);
        Formula(dx, x, mu, rstd, dy, gamma, tile);
        PipeBarrier<PIPE_V>();
        dxOut_.Put(outputs, tile);
        outQueue_.EnQue(outputs);
        FreeAfterFormula(inputs);
    }

    __aicore__ inline void CopyOut(const Tile& tile)
    {
        Bytes outputs = outQueue_.DeQue<uint8_t>();
        dxOut_.Store(outputs, tile);
        outQueue_.FreeTensor(outputs);
    }

    const LayerNormGradCustomTilingData& tiling_;
    Input<T> xIn_;
    Input<float> muIn_;
    Input<float> rstdIn_;
    Input<T> dyIn_;
    Input<T> gammaIn_;
    Output<T> dxOut_;
    Reducer reducer_;
    TBuf<TPosition::VECCALC> total0Buf_;
    TBuf<TPosition::VECCALC> total1Buf_;
    TBuf<TPosition::VECCALC> total2Buf_;
    TBuf<TPosition::VECCALC> total3Buf_;
    TBuf<TPosition::VECCALC> result0Buf_;
};

// Stage 2 gives dgamma.
template <typename T>
class KernelLayerNormGradCustomStage2 : public Stage {
public:
    __aicore__ inline explicit KernelLayerNormGradCustomStage2(const LayerNormGradCustomTilingData& tiling) : tiling_(tiling)
    {
    }

    __aicore__ inline void Init(GM_ADDR dy, GM_ADDR x, GM_ADDR mu, GM_ADDR rstd, GM_ADDR dgamma, GM_ADDR workspace,
        TPipe& pipe)
    {
        const StageTiling& stage = tiling_.stage2;
        if (!Begin(stage)) {
            return;
        }
        xIn_.Init(x, tiling_.stage2X, *this, pipe);
        InitQueues(pipe); // those above and those below lie in different banks
        muIn_.Init(mu, tiling_.stage2Mu, *this, pipe);
        rstdIn_.Init(rstd, tiling_.stage2Rstd, *this, pipe);
        dyIn_.Init(dy, tiling_.stage2Dy, *this, pipe);
        dgammaOut_.Init(dgamma, tiling_.stage2Dgamma, *this, pipe);
        pipe.InitBuffer(total0Buf_, stage.resultLength * sizeof(float));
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
    // n = (x - mu) * rstd
    // dgamma = sum(dy * n, axis=0)
    // After its last use, x serves as a work buffer.
    __aicore__ inline void Formula(const LocalTensor<float>& dgamma, const LocalTensor<float>& x,
        const RowValues<float>& mu, const RowValues<float>& rstd, const LocalTensor<float>& dy, const Tile& tile)
    {
        const LocalTensor<float> sum0 = total0Buf_.Get<float>();
        ByRows<Op::SUB>(x, x, mu, tile); // x - mu
        PipeBarrier<PIPE_V>();
        ByRows<Op::MUL>(x, x, rstd, tile); // n
        PipeBarrier<PIPE_V>();
        Mul(x, dy, x, tile.count); // dy * n
        PipeBarrier<PIPE_V>();
        reducer_.Fold<Op::ADD>(sum0, x, /* pass: */ 0, tile); // dgamma
        if (!tile.Reached(1)) {
            return;
        }
        Muls(dgamma, sum0, 1.0f, tile.results);
    }

    __aicore__ inline void CopyIn(const Tile& tile)
    {
        const Bytes inputs = inQueue_.AllocTensor<uint8_t>();
        xIn_.Load(inputs, tile);
        muIn_.Load(inputs, tile);
        rstdIn_.Load(inputs, tile);
        dyIn_.Load(inputs, tile);
        inQueue_.EnQue(inputs);
    }

    __aicore__ inline void Compute(const Tile& tile)
    {
        Bytes inputs = inQueue_.DeQue<uint8_t>();
        const auto x = xIn_.Take(inputs, tile);
        const auto mu = muIn_.TakeRows(inputs, tile);
        const auto rstd = rstdIn_.TakeRows(inputs, tile);
        const auto dy = dyIn_.Take(inputs, tile);
        FreeBeforeFormula(inputs);
        const Bytes outputs = outQueue_.AllocTensor<uint8_t>();
        const auto dgamma = dgammaOut_.Take(outputs);
        Formula(dgamma, x, mu, rstd, dy, tile);
        PipeBarrier<PIPE_V>();
        dgammaOut_.Put(outputs, tile);
        outQueue_.EnQue(outputs);
        FreeAfterFormula(inputs);
    }

    __aicore__ inline void CopyOut(const Tile& tile)
    {
        Bytes outputs = outQueue_.DeQue<uint8_t>();
        dgammaOut_.Store(outputs, tile);
        outQueue_.FreeTensor(outputs);
    }

    const LayerNormGradCustomTilingData& tiling_;
    Input<T> xIn_;
    Input<float> muIn_;
    Input<float> rstdIn_;
    Input<T> dyIn_;
    Output<float> dgammaOut_;
    Reducer reducer_;
    TBuf<TPosition::VECCALC> total0Buf_;
};

extern "C" __global__ __aicore__ void layer_norm_grad_custom(GM_ADDR dy, GM_ADDR x, GM_ADDR mu, GM_ADDR rstd,
    GM_ADDR gamma, GM_ADDR dx, GM_ADDR dgamma, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); // as SyncAll needs
    REGISTER_TILING_DEFAULT(LayerNormGradCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    { // Stage 1 gives dx.
        KernelLayerNormGradCustomStage1<DTYPE_DY> kernel(tilingData);
        kernel.Init(dy, x, mu, rstd, gamma, dx, workspace, pipe);
        kernel.Process();
    }
    NextStage(pipe);
    { // Stage 2 gives dgamma.
        KernelLayerNormGradCustomStage2<DTYPE_DY> kernel(tilingData);
        kernel.Init(dy, x, mu, rstd, dgamma, workspace, pipe);
        kernel.Process();
    }
}
