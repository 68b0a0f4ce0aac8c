// RotaryCacheCustom: Rotary position embedding. Each token's cos and sin are looked up in a cache.
#include "kernel_operator.h"
#include "lib/stage_index.h"
#include "lib/stage_input.h"
#include "lib/stage_output.h"
#include "rotary_cache_custom_tiling.h"

using namespace AscendC;
using namespace op_stages;

template <typename T>
class KernelRotaryCacheCustom : public Stage {
public:
    __aicore__ inline explicit KernelRotaryCacheCustom(const RotaryCacheCustomTilingData& tiling) : tiling_(tiling)
    {
    }

    __aicore__ inline void Init(GM_ADDR x, GM_ADDR positions, GM_ADDR cosCache, GM_ADDR sinCache, GM_ADDR y,
        TPipe& pipe)
    {
        const StageTiling& stage = tiling_.stage;
        if (!Begin(stage)) {
            return;
        }
        aIn_.Init(x, tiling_.a, *this, pipe);
        bIn_.Init(x, tiling_.b, *this, pipe);
        InitQueues(pipe); // those above and those below lie in different banks
        cIn_.Init(cosCache, tiling_.c, positions, tiling_.cIndices, *this, pipe);
        sIn_.Init(sinCache, tiling_.s, positions, tiling_.sIndices, *this, pipe);
        yOut_.Init(y, tiling_.y, *this, pipe);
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
    // a, b = split(x, 2, axis=-1)
    // c = cos_cache[positions][:, None]
    // s = sin_cache[positions][:, None]
    // y = concat([a * c - b * s, b * c + a * s], axis=-1)
    // After its last use, a serves as a work buffer.
    __aicore__ inline void Formula(const LocalTensor<float>& yPiece0, const LocalTensor<float>& yPiece1,
        const LocalTensor<float>& a, const LocalTensor<float>& b, const LocalTensor<float>& c,
        const LocalTensor<float>& s, const Tile& tile)
    {
        Mul(yPiece0, a, c, tile.count); // a * c
        Mul(yPiece1, b, s, tile.count); // b * s
        PipeBarrier<PIPE_V>();
        Sub(yPiece0, yPiece0, yPiece1, tile.count); // a * c - b * s
        PipeBarrier<PIPE_V>();
        Mul(yPiece1, b, c, tile.count); // b * c
        Mul(a, a, s, tile.count); // a * s
        PipeBarrier<PIPE_V>();
        Add(yPiece1, yPiece1, a, tile.count); // b * c + a * s
    }

    __aicore__ inline void CopyIn(const Tile& tile)
    {
        const Bytes inputs = inQueue_.AllocTensor<uint8_t>();
        aIn_.Load(inputs, tile);
        bIn_.Load(inputs, tile);
        cIn_.Load(inputs, tile);
        sIn_.Load(inputs, tile);
        inQueue_.EnQue(inputs);
    }

    __aicore__ inline void Compute(const Tile& tile)
    {
        Bytes inputs = inQueue_.DeQue<uint8_t>();
        const auto a = aIn_.Take(inputs, tile);
        const auto b = bIn_.Take(inputs, tile);
        const auto c = cIn_.Take(inputs, tile);
        const auto s = sIn_.Take(inputs, tile);
        FreeBeforeFormula(inputs);
        const Bytes outputs = outQueue_.AllocTensor<uint8_t>();
        const auto yPiece0 = yOut_.Take(outputs, 0);
        const auto yPiece1 = yOut_.Take(outputs, 1);
        Formula(yPiece0, yPiece1, a, b, c, s, tile);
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

    const RotaryCacheCustomTilingData& tiling_;
    Input<T> aIn_;
    Input<T> bIn_;
    Gathered<T, int64_t> cIn_;
    Gathered<T, int64_t> sIn_;
    Output<T, 2> yOut_;
};

extern "C" __global__ __aicore__ void rotary_cache_custom(GM_ADDR x, GM_ADDR positions, GM_ADDR cosCache,
    GM_ADDR sinCache, GM_ADDR y, GM_ADDR /* workspace */, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(RotaryCacheCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelRotaryCacheCustom<DTYPE_X> kernel(tilingData);
    kernel.Init(x, positions, cosCache, sinCache, y, pipe);
    kernel.Process();
}
