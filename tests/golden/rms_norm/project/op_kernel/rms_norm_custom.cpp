// RmsNormCustom: Scales each row by the inverse of its root mean square, which is also an output.
#include "kernel_operator.h"
#include "lib/box_operand.h"
#include "lib/box_reducer.h"
#include "lib/keep.h"
#include "lib/passes.h"
#include "lib/row_broadcast.h"
#include "lib/row_reduce.h"
#include "lib/row_repeat.h"
#include "lib/row_tile.h"
#include "rms_norm_custom_tiling.h"

using namespace AscendC;
using namespace op_tiles;
using namespace box_operand;
using namespace box_reducer;

template <typename T>
class KernelRmsNormCustomRows {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd, GM_ADDR workspace,
        const RmsNormCustomTilingData& tiling, TPipe& pipe)
    {
        tiling_ = tiling;
        xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
        gammaGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(gamma));
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
        rstdGm_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(rstd));
        exchange_.slots.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(workspace));
        const Grid& grid = tiling_.grid;
        // Where the tensors outgrow L2, what is read once would only push the rest out of it.
        if (grid.parts == 1 && grid.batches * grid.rows * grid.columns * 2 * sizeof(T) > 192 * 1024 * 1024) {
            xGm_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
        }

        const uint8_t buffers = static_cast<uint8_t>(grid.buffers);
        pipe.InitBuffer(gammaKeptBuf_, grid.tileLength * sizeof(float) + 256); // the gap puts the rest in other banks
        pipe.InitBuffer(xQueue_, buffers, grid.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, buffers, grid.tileLength * sizeof(T));
        pipe.InitBuffer(rstdQueue_, buffers, grid.resultLength * sizeof(float));
        pipe.InitBuffer(total0Buf_, grid.resultLength * sizeof(float));
        pipe.InitBuffer(result0Buf_, grid.resultLength * sizeof(float));
        if constexpr (!IsSameType<T, float>::value) {
            pipe.InitBuffer(xWideBuf_, grid.tileLength * sizeof(float));
            pipe.InitBuffer(yWideBuf_, grid.tileLength * sizeof(float));
        }
        pipe.InitBuffer(scratch_, grid.scratchLength * sizeof(float));
    }

    __aicore__ inline void Process()
    {
        const Grid& grid = tiling_.grid;
        const Range tiles = OwnTiles(grid);
        for (uint64_t index = tiles.begin; index < tiles.end; ++index) {
            const RowTile tile(grid, scratch_.Get<float>(), index);
            if (index == tiles.begin) {
                Keep(gammaKeptBuf_, xQueue_, gammaGm_[tile.column], tile.columns, tile);
            }
            CopyIn(xQueue_, xGm_[tile.offset], tile.Elements());
            Compute(tile);
            CopyOut(yGm_[tile.offset], yQueue_, tile.Elements());
            CopyOut(rstdGm_[tile.firstResult], rstdQueue_, Bursts{tile.rows});
        }
    }

    // For rows that are longer than a tile. What needs a total waits for the next pass over their parts.
    __aicore__ inline void ProcessInPasses()
    {
        const Grid& grid = tiling_.grid;
        const Range tiles = OwnTiles(grid);
        const Range parts = OwnParts(grid);
        for (uint64_t index = tiles.begin; index < tiles.end; ++index) {
            for (uint64_t part = parts.begin; part < parts.end; ++part) {
                const RowTile tile(grid, scratch_.Get<float>(), index, part);
                CopyIn(xQueue_, xGm_[tile.offset], tile.Elements());
                ComputePass1(tile);
            }
            for (uint64_t part = parts.begin; part < parts.end; ++part) {
                const RowTile tile(grid, scratch_.Get<float>(), index, part);
                Keep(gammaKeptBuf_, xQueue_, gammaGm_[tile.column], tile.columns, tile);
                CopyIn(xQueue_, xGm_[tile.offset], tile.Elements());
                ComputePass2(tile);
                CopyOut(yGm_[tile.offset], yQueue_, tile.Elements());
                CopyOut(rstdGm_[tile.firstResult], rstdQueue_, tile.part == 0 ? Bursts{tile.rows} : Bursts{0});
            }
        }
    }

private:
    // rstd = rsqrt(mean(x * x, axis=-1, keepdims=True) + epsilon)
    // y = x * rstd * gamma
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& rstd,
        const LocalTensor<float>& x, const LocalTensor<float>& gamma, const RowTile& tile)
    {
        const LocalTensor<float> rowSum = total0Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        Mul(y, x, x, tile.count); // x * x
        PipeBarrier<PIPE_V>();
        RowSum(rowSum, y, tile); // the sum for mean(x * x, axis=-1, keepdims=True)
        Duplicate(rstd, tiling_.grid.reducedCount, tile.results);
        PipeBarrier<PIPE_V>();
        Div(rstd, rowSum, rstd, tile.results); // mean(x * x, axis=-1, keepdims=True)
        PipeBarrier<PIPE_V>();
        Adds(rstd, rstd, tiling_.epsilon, tile.results); // mean(x * x, axis=-1, keepdims=True) + epsilon
        PipeBarrier<PIPE_V>();
        Sqrt(rstd, rstd, tile.results);
        Duplicate(result0, 1.0f, tile.results);
        PipeBarrier<PIPE_V>();
        Div(rstd, result0, rstd, tile.results);
        PipeBarrier<PIPE_V>();
        MulRows(y, x, rstd, tile); // x * rstd
        Mul(y, y, gamma, tile.count);
    }

    __aicore__ inline void Compute(const RowTile& tile)
    {
        if constexpr (IsSameType<T, float>::value) {
            LocalTensor<T> xLocal = xQueue_.DeQue<T>();
            LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
            LocalTensor<float> rstdLocal = rstdQueue_.AllocTensor<float>();
            Formula(yLocal, rstdLocal, xLocal, gammaKeptBuf_.Get<T>(), tile);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
            yQueue_.EnQue(yLocal);
            rstdQueue_.EnQue(rstdLocal);
            xQueue_.FreeTensor(xLocal);
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            const LocalTensor<float> yWide = yWideBuf_.Get<float>();
            Widen<T>(xWide, xQueue_, tile.count);
            PipeBarrier<PIPE_V>();
            LocalTensor<float> rstdLocal = rstdQueue_.AllocTensor<float>();
            Formula(yWide, rstdLocal, xWide, gammaKeptBuf_.Get<float>(), tile);
            PipeBarrier<PIPE_V>();
            Narrow<T>(yQueue_, yWide, tile.count);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
            rstdQueue_.EnQue(rstdLocal);
        }
    }

    // Pass 1 gives mean(x * x, axis=-1, keepdims=True).
    __aicore__ inline void Pass1(const LocalTensor<float>& x, const RowTile& tile)
    {
        const LocalTensor<float> rowSum = total0Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        Mul(x, x, x, tile.count); // x * x
        PipeBarrier<PIPE_V>();
        RowSum(result0, x, tile);
        Accumulate<Op::ADD>(rowSum, result0, exchange_, tile); // the sum for mean(x * x, axis=-1, keepdims=True)
    }

    __aicore__ inline void ComputePass1(const RowTile& tile)
    {
        if constexpr (IsSameType<T, float>::value) {
            LocalTensor<T> xLocal = xQueue_.DeQue<T>();
            Pass1(xLocal, tile);
            xQueue_.FreeTensor(xLocal);
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            Widen<T>(xWide, xQueue_, tile.count);
            PipeBarrier<PIPE_V>();
            Pass1(xWide, tile);
        }
    }

    // Pass 2 gives y and rstd.
    __aicore__ inline void Pass2(const LocalTensor<float>& y, const LocalTensor<float>& rstd,
        const LocalTensor<float>& x, const LocalTensor<float>& gamma, const RowTile& tile)
    {
        const LocalTensor<float> rowSum = total0Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        Duplicate(rstd, tiling_.grid.reducedCount, tile.results);
        PipeBarrier<PIPE_V>();
        Div(rstd, rowSum, rstd, tile.results); // mean(x * x, axis=-1, keepdims=True)
        PipeBarrier<PIPE_V>();
        Adds(rstd, rstd, tiling_.epsilon, tile.results); // mean(x * x, axis=-1, keepdims=True) + epsilon
        PipeBarrier<PIPE_V>();
        Sqrt(rstd, rstd, tile.results);
        Duplicate(result0, 1.0f, tile.results);
        PipeBarrier<PIPE_V>();
        Div(rstd, result0, rstd, tile.results);
        PipeBarrier<PIPE_V>();
        MulRows(y, x, rstd, tile); // x * rstd
        Mul(y, y, gamma, tile.count);
    }

    __aicore__ inline void ComputePass2(const RowTile& tile)
    {
        if constexpr (IsSameType<T, float>::value) {
            LocalTensor<T> xLocal = xQueue_.DeQue<T>();
            LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
            LocalTensor<float> rstdLocal = rstdQueue_.AllocTensor<float>();
            Pass2(yLocal, rstdLocal, xLocal, gammaKeptBuf_.Get<T>(), tile);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
            yQueue_.EnQue(yLocal);
            rstdQueue_.EnQue(rstdLocal);
            xQueue_.FreeTensor(xLocal);
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            Widen<T>(xWide, xQueue_, tile.count);
            PipeBarrier<PIPE_V>();
            LocalTensor<float> rstdLocal = rstdQueue_.AllocTensor<float>();
            Pass2(xWide, rstdLocal, xWide, gammaKeptBuf_.Get<float>(), tile);
            PipeBarrier<PIPE_V>();
            Narrow<T>(yQueue_, xWide, tile.count);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
            rstdQueue_.EnQue(rstdLocal);
        }
    }

    RmsNormCustomTilingData tiling_;
    GlobalTensor<T> xGm_;
    GlobalTensor<T> gammaGm_;
    GlobalTensor<T> yGm_;
    GlobalTensor<float> rstdGm_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TQue<TPosition::VECOUT, 1> rstdQueue_;
    TBuf<TPosition::VECCALC> gammaKeptBuf_;
    TBuf<TPosition::VECCALC> total0Buf_;
    TBuf<TPosition::VECCALC> result0Buf_;
    TBuf<TPosition::VECCALC> xWideBuf_;
    TBuf<TPosition::VECCALC> yWideBuf_;
    TBuf<TPosition::VECCALC> scratch_;
    Exchange exchange_;
};

// Each reduction takes a pass over the boxes of a group. Formula runs on every box, from its start, and returns at the
// first total that is not complete. Where a group is one box, as when whole rows fit UB, it runs straight through.
template <typename T, Schedule SCHEDULE>
class KernelRmsNormCustom {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd, GM_ADDR workspace,
        const RmsNormCustomTilingData& tiling, TPipe& pipe)
    {
        tiling_ = tiling;
        const uint8_t buffers = static_cast<uint8_t>(tiling.boxes.buffers); // 2, unless one lets a whole row fit
        pipe.InitBuffer(xQueue_, buffers, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(gammaQueue_, buffers, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, buffers, tiling.tileLength * sizeof(T));
        pipe.InitBuffer(rstdQueue_, buffers, tiling.boxes.resultLength * sizeof(float));
        pipe.InitBuffer(total0Buf_, tiling.boxes.resultLength * sizeof(float));
        pipe.InitBuffer(result0Buf_, tiling.boxes.resultLength * sizeof(float));
        if constexpr (!IsSameType<T, float>::value) {
            pipe.InitBuffer(xWideBuf_, tiling.tileLength * sizeof(float));
            pipe.InitBuffer(gammaWideBuf_, tiling.tileLength * sizeof(float));
            pipe.InitBuffer(yWideBuf_, tiling.tileLength * sizeof(float));
        }

        if (tiling.boxes.scratchLength > 0) {
            pipe.InitBuffer(scratch_, tiling.boxes.scratchLength * sizeof(float));
        }
        walk_.Init(tiling_.boxes);
        xIn_.Init(x, tiling_.boxes, tiling_.x, scratch_, pipe);
        gammaIn_.Init(gamma, tiling_.boxes, tiling_.gamma, scratch_, pipe);
        yOut_.Init(y, tiling_.boxes, tiling_.y, tiling_.boxes.tileStrides, scratch_, pipe);
        rstdOut_.Init(rstd, tiling_.boxes, tiling_.rstd, tiling_.boxes.resultStrides, scratch_, pipe);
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
    // rstd = rsqrt(mean(x * x, axis=-1, keepdims=True) + epsilon)
    // y = x * rstd * gamma
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& rstd,
        const LocalTensor<float>& x, const LocalTensor<float>& gamma, uint32_t count, uint32_t results)
    {
        const LocalTensor<float> total0 = total0Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        Mul(y, x, x, count); // x * x
        PipeBarrier<PIPE_V>();
        reducer_.template Reduce<Fold::SUM>(total0, y, 0); // the sum for mean(x * x, axis=-1, keepdims=True)
        if (!reducer_.Completed(0)) {
            return;
        }
        Duplicate(rstd, tiling_.boxes.reducedCount, results);
        PipeBarrier<PIPE_V>();
        Div(rstd, total0, rstd, results); // mean(x * x, axis=-1, keepdims=True)
        PipeBarrier<PIPE_V>();
        Adds(rstd, rstd, tiling_.epsilon, results); // mean(x * x, axis=-1, keepdims=True) + epsilon
        PipeBarrier<PIPE_V>();
        Sqrt(rstd, rstd, results);
        Duplicate(result0, 1.0f, results);
        PipeBarrier<PIPE_V>();
        Div(rstd, result0, rstd, results);
        PipeBarrier<PIPE_V>();
        reducer_.Spread(y, rstd);
        Mul(y, x, y, count); // x * rstd
        PipeBarrier<PIPE_V>();
        Mul(y, y, gamma, count);
    }

    __aicore__ inline void CopyIn(const Box& box)
    {
        LocalTensor<T> xLocal = xQueue_.AllocTensor<T>();
        xIn_.Load(xLocal, box);
        xQueue_.EnQue(xLocal);
        LocalTensor<T> gammaLocal = gammaQueue_.AllocTensor<T>();
        gammaIn_.Load(gammaLocal, box);
        gammaQueue_.EnQue(gammaLocal);
    }

    __aicore__ inline void Compute(const Box& box)
    {
        // Padding computes on leftovers, and is never reduced or copied out.
        const uint32_t count = box.Reach(tiling_.boxes.tileStrides);
        const uint32_t results = box.Reach(tiling_.boxes.resultStrides);
        LocalTensor<T> xLocal = xQueue_.DeQue<T>();
        LocalTensor<T> gammaLocal = gammaQueue_.DeQue<T>();
        LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
        LocalTensor<float> rstdLocal = rstdQueue_.AllocTensor<float>();
        xIn_.Expand(xLocal, box, count);
        gammaIn_.Expand(gammaLocal, box, count);
        if constexpr (IsSameType<T, float>::value) {
            Formula(yLocal, rstdLocal, xLocal, gammaLocal, count, results);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            const LocalTensor<float> gammaWide = gammaWideBuf_.Get<float>();
            const LocalTensor<float> yWide = yWideBuf_.Get<float>();
            Cast(xWide, xLocal, RoundMode::CAST_NONE, count);
            Cast(gammaWide, gammaLocal, RoundMode::CAST_NONE, count);
            PipeBarrier<PIPE_V>();
            Formula(yWide, rstdLocal, xWide, gammaWide, count, results);
            PipeBarrier<PIPE_V>();
            Cast(yLocal, yWide, RoundMode::CAST_RINT, count);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        }
        yOut_.Collect(yLocal, box);
        rstdOut_.Collect(rstdLocal, box);
        yQueue_.EnQue(yLocal);
        rstdQueue_.EnQue(rstdLocal);
        xQueue_.FreeTensor(xLocal);
        gammaQueue_.FreeTensor(gammaLocal);
    }

    __aicore__ inline void CopyOut(const Box& box)
    {
        LocalTensor<T> yLocal = yQueue_.DeQue<T>();
        yOut_.Store(yLocal, box);
        yQueue_.FreeTensor(yLocal);
        LocalTensor<float> rstdLocal = rstdQueue_.DeQue<float>();
        rstdOut_.Store(rstdLocal, box);
        rstdQueue_.FreeTensor(rstdLocal);
    }

    RmsNormCustomTilingData tiling_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECIN, 1> gammaQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TQue<TPosition::VECOUT, 1> rstdQueue_;
    TBuf<TPosition::VECCALC> total0Buf_;
    TBuf<TPosition::VECCALC> result0Buf_;
    TBuf<TPosition::VECCALC> xWideBuf_;
    TBuf<TPosition::VECCALC> gammaWideBuf_;
    TBuf<TPosition::VECCALC> yWideBuf_;

    TBuf<TPosition::VECCALC> scratch_;
    BoxWalk walk_;
    BoxInput<T> xIn_;
    BoxInput<T> gammaIn_;
    BoxOutput<T> yOut_;
    BoxOutput<float> rstdOut_;
    Reducer<SCHEDULE> reducer_;
};

extern "C" __global__ __aicore__ void rms_norm_custom(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
    GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); // as SyncAll needs
    REGISTER_TILING_DEFAULT(RmsNormCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    if (TILING_KEY_IS(2)) {
        KernelRmsNormCustomRows<DTYPE_X> kernel;
        kernel.Init(x, gamma, y, rstd, workspace, tilingData, pipe);
        kernel.Process();
    } else if (TILING_KEY_IS(3)) {
        KernelRmsNormCustomRows<DTYPE_X> kernel;
        kernel.Init(x, gamma, y, rstd, workspace, tilingData, pipe);
        kernel.ProcessInPasses();
    } else if (TILING_KEY_IS(0)) { // any other shapes, in boxes
        KernelRmsNormCustom<DTYPE_X, Schedule::ROWS> kernel;
        kernel.Init(x, gamma, y, rstd, workspace, tilingData, pipe);
        kernel.Process();
    } else if (TILING_KEY_IS(1)) { // any other shapes, in boxes
        KernelRmsNormCustom<DTYPE_X, Schedule::COLUMNS> kernel;
        kernel.Init(x, gamma, y, rstd, workspace, tilingData, pipe);
        kernel.Process();
    }
}
