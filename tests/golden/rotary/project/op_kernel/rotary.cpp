// Rotary: Rotary position embedding. Each token's cos and sin are looked up in a cache.
#include "kernel_operator.h"
#include "lib/by_hand.h"
#include "lib/column_broadcast.h"
#include "lib/fetch.h"
#include "lib/row_broadcast.h"
#include "lib/row_reduce.h"
#include "lib/row_tile.h"
#include "rotary_tiling.h"

using namespace AscendC;
using namespace op_tiles;

template <typename T>
class KernelRotary {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR position, GM_ADDR cache, GM_ADDR y, const RotaryTilingData& tiling,
        TPipe& pipe)
    {
        tiling_ = tiling;
        xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
        positionGm_.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(position));
        cacheGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(cache));
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));

        const Grid& grid = tiling_.grid;
        const uint8_t buffers = static_cast<uint8_t>(grid.buffers);
        pipe.InitBuffer(xQueue_, buffers, grid.tileLength * sizeof(T));
        InitWide<T>(pipe, xWideBuf_, grid.tileLength);
        pipe.InitBuffer(yQueue_, buffers, grid.tileLength * sizeof(T));
        InitWide<T>(pipe, yWideBuf_, grid.tileLength);
        pipe.InitBuffer(fetchQueue_, buffers, FETCH_BYTES);
        pipe.InitBuffer(tmp0Buf_, grid.tileLength * sizeof(float));
        pipe.InitBuffer(result0Buf_, grid.resultLength * sizeof(float));
        pipe.InitBuffer(result1Buf_, grid.resultLength * sizeof(float));
        pipe.InitBuffer(result2Buf_, grid.resultLength * sizeof(float));
        pipe.InitBuffer(result3Buf_, grid.resultLength * sizeof(float));
        pipe.InitBuffer(scratch_, grid.scratchLength * sizeof(float));
    }

    __aicore__ inline void Process()
    {
        const Grid& grid = tiling_.grid;
        const Range tiles = OwnTiles(grid);
        for (uint64_t index = tiles.begin; index < tiles.end; ++index) {
            const RowTile tile(grid, scratch_.Get<float>(), index);
            CopyIn(xQueue_, xGm_[tile.offset], tile.Elements());
            Compute(tile);
            CopyOut(yGm_[tile.offset], yQueue_, tile.Elements());
        }
    }

private:
    // The maths of one tile, which is `tile.rows` whole rows of `tile.columns` elements, from row `tile.row` on.
    // All its rows are of the batch `tile.batch`.
    // - x: rows that lie `tile.pitch` apart. A call on all of them takes `tile.count`
    // - position: the batch's value
    // - cacheGm_: all `tiling_.cacheLength` elements, in GM
    // - y: rows that lie `tile.pitch` apart. A call on all of them takes `tile.count`
    // - tmp0Buf_: yours, floats for a whole tile
    // - result0Buf_ to result3Buf_: yours, a float for each row
    // For more buffers, see `work_buffers` in the spec.
    // Fetch(ub, fetchQueue_, gm[offset], length) brings elements from GM, and ValueAt(gm, offset) reads one.
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& x, int32_t position,
        const RowTile& tile)
    {
        // TODO: the maths goes here. Any placeholders below give an output a copy of an input, or zeros.
        // lib/ has RowSum, RowMax, SubRows, MulColumns and their like, as in `RowSum(sums, x, tile)`.
        CopyTile(y, x, tile.count);
    }

    __aicore__ inline void Compute(const RowTile& tile)
    {
        const int32_t position = ValueAt(positionGm_, tile.batch);
        LocalTensor<T> xLocal = xQueue_.DeQue<T>();
        LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
        const LocalTensor<float> x = Widened(xLocal, xWideBuf_, tile.count);
        const LocalTensor<float> y = WidePlace(yLocal, yWideBuf_);
        PipeBarrier<PIPE_V>();
        Formula(y, x, position, tile);
        PipeBarrier<PIPE_V>();
        NarrowInto(yLocal, y, tile.count);
        yQueue_.EnQue(yLocal);
        xQueue_.FreeTensor(xLocal);
    }

    RotaryTilingData tiling_;
    GlobalTensor<T> xGm_;
    GlobalTensor<int32_t> positionGm_;
    GlobalTensor<T> cacheGm_;
    GlobalTensor<T> yGm_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TBuf<TPosition::VECCALC> xWideBuf_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TBuf<TPosition::VECCALC> yWideBuf_;
    TQue<TPosition::VECIN, 1> fetchQueue_;
    TBuf<TPosition::VECCALC> tmp0Buf_;
    TBuf<TPosition::VECCALC> result0Buf_;
    TBuf<TPosition::VECCALC> result1Buf_;
    TBuf<TPosition::VECCALC> result2Buf_;
    TBuf<TPosition::VECCALC> result3Buf_;
    TBuf<TPosition::VECCALC> scratch_; // for the functions that take a tile
};

extern "C" __global__ __aicore__ void rotary(GM_ADDR x, GM_ADDR position, GM_ADDR cache, GM_ADDR y,
    GM_ADDR /* workspace */, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(RotaryTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelRotary<DTYPE_X> kernel;
    kernel.Init(x, position, cache, y, tilingData, pipe);
    kernel.Process();
}
