// CrossEntropyCustom: The cross entropy of each row of scores with its class. A row whose class is `ignore` gives 0.
#include "cross_entropy_custom_math.h"
#include "cross_entropy_custom_tiling.h"
#include "kernel_operator.h"
#include "lib/stage_index.h"
#include "lib/stage_input.h"
#include "lib/stage_output.h"
#include "lib/stage_reducer.h"

using namespace AscendC;
using namespace op_stages;
using namespace cross_entropy_custom_math;

// A group of several tiles takes 2 passes. Formula runs on each tile from its start, and returns at the first total
// that is not complete. A group that is one tile runs straight through.
template <typename T>
class KernelCrossEntropyCustom : public Stage {
public:
    __aicore__ inline explicit KernelCrossEntropyCustom(const CrossEntropyCustomTilingData& tiling) : tiling_(tiling)
    {
    }

    __aicore__ inline void Init(GM_ADDR x, GM_ADDR t, GM_ADDR loss, GM_ADDR workspace, TPipe& pipe)
    {
        const StageTiling& stage = tiling_.stage;
        if (!Begin(stage)) {
            return;
        }
        InitQueues(pipe);
        tIn_.Init(t, tiling_.t, *this, pipe);
        xIn_.Init(x, tiling_.x, *this, pipe);
        xTakenIn_.Init(x, tiling_.xTaken, t, tiling_.xTakenIndices, *this, pipe);
        lossOut_.Init(loss, tiling_.loss, *this, pipe);
        pipe.InitBuffer(total0Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(total1Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(total2Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(result0Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(result1Buf_, stage.resultLength * sizeof(float));
        pipe.InitBuffer(mask0Buf_, stage.tileLength / 8);
        pipe.InitBuffer(mask1Buf_, stage.tileLength / 8);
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
    // loss = where(t == ignore, 0, logsumexp(x, axis=-1) - take_along_axis(x, t[:, None], axis=-1)[:, 0])
    // After its last use, x serves as a work buffer.
    __aicore__ inline void Formula(const LocalTensor<float>& loss, const LocalTensor<int64_t>& t,
        const LocalTensor<float>& x, const LocalTensor<float>& xTaken, const Tile& tile)
    {
        const LocalTensor<float> max0 = total0Buf_.Get<float>();
        const LocalTensor<float> sum1 = total1Buf_.Get<float>();
        const LocalTensor<float> whereOfGroup = total2Buf_.Get<float>();
        const LocalTensor<int32_t> result0 = result0Buf_.Get<int32_t>();
        const LocalTensor<int32_t> result1 = result1Buf_.Get<int32_t>();
        const LocalTensor<uint8_t> mask0 = mask0Buf_.Get<uint8_t>();
        const LocalTensor<uint8_t> mask1 = mask1Buf_.Get<uint8_t>();
        reducer_.Fold<Op::MAX>(max0, x, /* pass: */ 0, tile); // max(x)
        if (!tile.Reached(1)) {
            return;
        }
        if (tile.Starts(1)) {
            Abs(loss, max0, tile.results);
            PipeBarrier<PIPE_V>();
            CompareScalar(mask0, loss, __builtin_inff(), CMPMODE::EQ, tile.results); // isinf(max(x))
            PipeBarrier<PIPE_V>();
            MaskNot(mask0, mask0, tile.results);
            PipeBarrier<PIPE_V>();
            // where(isinf(max(x)), 0.0, max(x))
            Select(whereOfGroup, mask0, max0, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, tile.results);
        }
        PipeBarrier<PIPE_V>();
        reducer_.Apply<Op::SUB>(x, x, whereOfGroup, tile); // x - where(isinf(max(x)), 0.0, max(x))
        Exp(x, x, tile.count); // exp(x - where(isinf(max(x)), 0.0, max(x)))
        PipeBarrier<PIPE_V>();
        reducer_.Fold<Op::ADD>(sum1, x, /* pass: */ 1, tile); // sum(exp(x - where(isinf(max(x)), 0.0, max(x))))
        if (!tile.Reached(2)) {
            return;
        }
        TakeWord(result0, t, Word::HIGH, tile.results);
        TakeWord(result1, t, Word::LOW, tile.results);
        PipeBarrier<PIPE_V>();
        CompareScalar(mask0, result0, static_cast<int32_t>(tiling_.ignore >> 32), CMPMODE::EQ, tile.results);
        CompareScalar(mask1, result1, static_cast<int32_t>(tiling_.ignore), CMPMODE::EQ, tile.results);
        PipeBarrier<PIPE_V>();
        MaskAnd(mask0, mask0, mask1, tile.results); // t == ignore
        Ln(loss, sum1, tile.results); // log(sum(exp(x - where(isinf(max(x)), 0.0, ma ...
        PipeBarrier<PIPE_V>();
        Add(loss, loss, whereOfGroup, tile.results); // logsumexp(x, axis=-1)
        PipeBarrier<PIPE_V>();
        Sub(loss, loss, xTaken, tile.results); // logsumexp(x, axis=-1) - take_along_axis(x, t ...
        MaskNot(mask0, mask0, tile.results);
        PipeBarrier<PIPE_V>();
        Select(loss, mask0, loss, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, tile.results);
    }

    __aicore__ inline void CopyIn(const Tile& tile)
    {
        const Bytes inputs = inQueue_.AllocTensor<uint8_t>();
        tIn_.Load(inputs, tile);
        xIn_.Load(inputs, tile);
        xTakenIn_.Load(inputs, tile);
        inQueue_.EnQue(inputs);
    }

    __aicore__ inline void Compute(const Tile& tile)
    {
        Bytes inputs = inQueue_.DeQue<uint8_t>();
        const auto t = tIn_.Take(inputs, tile);
        const auto x = xIn_.Take(inputs, tile);
        const auto xTaken = xTakenIn_.Take(inputs, tile);
        FreeBeforeFormula(inputs);
        const Bytes outputs = outQueue_.AllocTensor<uint8_t>();
        const auto loss = lossOut_.Take(outputs);
        Formula(loss, t, x, xTaken, tile);
        PipeBarrier<PIPE_V>();
        lossOut_.Put(outputs, tile);
        outQueue_.EnQue(outputs);
        FreeAfterFormula(inputs);
    }

    __aicore__ inline void CopyOut(const Tile& tile)
    {
        Bytes outputs = outQueue_.DeQue<uint8_t>();
        lossOut_.Store(outputs, tile);
        outQueue_.FreeTensor(outputs);
    }

    const CrossEntropyCustomTilingData& tiling_;
    Input<int64_t> tIn_;
    Input<T> xIn_;
    Gathered<T, int64_t> xTakenIn_;
    Output<float> lossOut_;
    Reducer reducer_;
    TBuf<TPosition::VECCALC> total0Buf_;
    TBuf<TPosition::VECCALC> total1Buf_;
    TBuf<TPosition::VECCALC> total2Buf_;
    TBuf<TPosition::VECCALC> result0Buf_;
    TBuf<TPosition::VECCALC> result1Buf_;
    TBuf<TPosition::VECCALC> mask0Buf_;
    TBuf<TPosition::VECCALC> mask1Buf_;
};

extern "C" __global__ __aicore__ void cross_entropy_custom(GM_ADDR x, GM_ADDR t, GM_ADDR loss, GM_ADDR workspace,
    GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); // as SyncAll needs
    REGISTER_TILING_DEFAULT(CrossEntropyCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelCrossEntropyCustom<DTYPE_X> kernel(tilingData);
    kernel.Init(x, t, loss, workspace, pipe);
    kernel.Process();
}
