// RmsNormCustom: Scales each row by the inverse of its root mean square, which is also an output.
#include "kernel_operator.h"
#include "lib/keep.h"
#include "lib/packed_rows.h"
#include "lib/passes.h"
#include "lib/row_broadcast.h"
#include "lib/row_reduce.h"
#include "lib/row_repeat.h"
#include "lib/row_tile.h"
#include "rms_norm_custom_tiling.h"

using namespace AscendC;
using namespace op_tiles;

// The last dims are reduced, so each row gives one result.
template <typename T, typename TileType>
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
        if constexpr (TileType::PACKED) {
            TileType::BuildTables(grid, scratch_.Get<float>());
        }
    }

    __aicore__ inline void Process()
    {
        const Grid& grid = tiling_.grid;
        const Range tiles = OwnTiles(grid);
        for (uint64_t index = tiles.begin; index < tiles.end; ++index) {
            const TileType tile(grid, scratch_.Get<float>(), index);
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
                const TileType tile(grid, scratch_.Get<float>(), index, part);
                CopyIn(xQueue_, xGm_[tile.offset], tile.Elements());
                ComputePass1(tile);
            }
            for (uint64_t part = parts.begin; part < parts.end; ++part) {
                const TileType tile(grid, scratch_.Get<float>(), index, part);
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
        const LocalTensor<float>& x, const LocalTensor<float>& gamma, const TileType& tile)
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

    __aicore__ inline void Compute(const TileType& tile)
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
    __aicore__ inline void Pass1(const LocalTensor<float>& x, const TileType& tile)
    {
        const LocalTensor<float> rowSum = total0Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        Mul(x, x, x, tile.count); // x * x
        PipeBarrier<PIPE_V>();
        RowSum(result0, x, tile);
        Accumulate<Op::ADD>(rowSum, result0, exchange_, tile); // the sum for mean(x * x, axis=-1, keepdims=True)
    }

    __aicore__ inline void ComputePass1(const TileType& tile)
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
        const LocalTensor<float>& x, const LocalTensor<float>& gamma, const TileType& tile)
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

    __aicore__ inline void ComputePass2(const TileType& tile)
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

extern "C" __global__ __aicore__ void rms_norm_custom(GM_ADDR x, GM_ADDR gamma, GM_ADDR y, GM_ADDR rstd,
    GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); // as SyncAll needs
    REGISTER_TILING_DEFAULT(RmsNormCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    if (TILING_KEY_IS(0)) { // rows
        KernelRmsNormCustomRows<DTYPE_X, RowTile> kernel;
        kernel.Init(x, gamma, y, rstd, workspace, tilingData, pipe);
        kernel.Process();
    } else if (TILING_KEY_IS(1)) { // long rows
        KernelRmsNormCustomRows<DTYPE_X, RowTile> kernel;
        kernel.Init(x, gamma, y, rstd, workspace, tilingData, pipe);
        kernel.ProcessInPasses();
    } else if (TILING_KEY_IS(2)) { // packed rows
        KernelRmsNormCustomRows<DTYPE_X, PackedRows> kernel;
        kernel.Init(x, gamma, y, rstd, workspace, tilingData, pipe);
        kernel.Process();
    }
}
