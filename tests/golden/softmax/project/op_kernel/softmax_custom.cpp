// SoftmaxCustom: Softmax along any axis, at any row length.
#include "kernel_operator.h"
#include "lib/column_broadcast.h"
#include "lib/column_reduce.h"
#include "lib/column_tile.h"
#include "lib/packed_columns.h"
#include "lib/packed_rows.h"
#include "lib/passes.h"
#include "lib/row_broadcast.h"
#include "lib/row_reduce.h"
#include "lib/row_tile.h"
#include "softmax_custom_tiling.h"

using namespace AscendC;
using namespace op_tiles;

// Tiling picks one of the classes below by its key. Each has the formula, so a change to that belongs in them all.

// The last dims are reduced, so each row gives one result.
template <typename T, typename TileType>
class KernelSoftmaxCustomRows {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, const SoftmaxCustomTilingData& tiling,
        TPipe& pipe)
    {
        tiling_ = tiling;
        xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
        exchange_.slots.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(workspace));

        const Grid& grid = tiling_.grid;
#if __CCE_AICORE__ == 220
        // Where the tensors outgrow L2, what is read once would only push the rest out of it.
        if (grid.parts == 1 && grid.batches * grid.rows * grid.columns * 2 * sizeof(T) > 192 * 1024 * 1024) {
            xGm_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
        }
#endif
        const uint8_t buffers = static_cast<uint8_t>(grid.buffers);
        pipe.InitBuffer(xQueue_, buffers, grid.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, buffers, grid.tileLength * sizeof(T));
        pipe.InitBuffer(total0Buf_, grid.resultLength * sizeof(float));
        pipe.InitBuffer(total1Buf_, grid.resultLength * sizeof(float));
        pipe.InitBuffer(result0Buf_, grid.resultLength * sizeof(float));
        if constexpr (!IsSameType<T, float>::value) {
            pipe.InitBuffer(xWideBuf_, grid.tileLength * sizeof(float));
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
            CopyIn(xQueue_, xGm_[tile.offset], tile.Elements());
            Compute(tile);
            CopyOut(yGm_[tile.offset], yQueue_, tile.Elements());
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
                CopyIn(xQueue_, xGm_[tile.offset], tile.Elements());
                ComputePass2(tile);
            }
            for (uint64_t part = parts.begin; part < parts.end; ++part) {
                const TileType tile(grid, scratch_.Get<float>(), index, part);
                CopyIn(xQueue_, xGm_[tile.offset], tile.Elements());
                ComputePass3(tile);
                CopyOut(yGm_[tile.offset], yQueue_, tile.Elements());
            }
        }
    }

private:
    // e = exp(x - max(x, axis=dim, keepdims=True))
    // y = e / sum(e, axis=dim, keepdims=True)
    // Compute may pass one buffer as both y and x.
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& x, const TileType& tile)
    {
        const LocalTensor<float> rowMax = total0Buf_.Get<float>();
        const LocalTensor<float> rowSum = total1Buf_.Get<float>();
        RowMax(rowMax, x, tile); // max(x, axis=dim, keepdims=True)
        SubRows(y, x, rowMax, tile); // x - max(x, axis=dim, keepdims=True)
        Exp(y, y, tile.count); // e
        PipeBarrier<PIPE_V>();
        RowSum(rowSum, y, tile); // sum(e, axis=dim, keepdims=True)
        DivRows(y, y, rowSum, tile);
    }

    __aicore__ inline void Compute(const TileType& tile)
    {
        if constexpr (IsSameType<T, float>::value) {
            LocalTensor<T> xLocal = xQueue_.DeQue<T>();
            LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
            Formula(yLocal, xLocal, tile);
            yQueue_.EnQue(yLocal);
            xQueue_.FreeTensor(xLocal);
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            Widen<T>(xWide, xQueue_, tile.count);
            PipeBarrier<PIPE_V>();
            Formula(xWide, xWide, tile);
            Narrow<T>(yQueue_, xWide, tile.count);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        }
    }

    // Pass 1 gives max(x, axis=dim, keepdims=True).
    __aicore__ inline void Pass1(const LocalTensor<float>& x, const TileType& tile)
    {
        const LocalTensor<float> rowMax = total0Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        RowMax(result0, x, tile);
        Accumulate<Op::MAX>(rowMax, result0, exchange_, tile); // max(x, axis=dim, keepdims=True)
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

    // Pass 2 gives sum(e, axis=dim, keepdims=True).
    __aicore__ inline void Pass2(const LocalTensor<float>& x, const TileType& tile)
    {
        const LocalTensor<float> rowMax = total0Buf_.Get<float>();
        const LocalTensor<float> rowSum = total1Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        SubRows(x, x, rowMax, tile); // x - max(x, axis=dim, keepdims=True)
        Exp(x, x, tile.count); // e
        PipeBarrier<PIPE_V>();
        RowSum(result0, x, tile);
        Accumulate<Op::ADD>(rowSum, result0, exchange_, tile); // sum(e, axis=dim, keepdims=True)
    }

    __aicore__ inline void ComputePass2(const TileType& tile)
    {
        if constexpr (IsSameType<T, float>::value) {
            LocalTensor<T> xLocal = xQueue_.DeQue<T>();
            Pass2(xLocal, tile);
            xQueue_.FreeTensor(xLocal);
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            Widen<T>(xWide, xQueue_, tile.count);
            PipeBarrier<PIPE_V>();
            Pass2(xWide, tile);
        }
    }

    // Pass 3 gives y.
    __aicore__ inline void Pass3(const LocalTensor<float>& y, const LocalTensor<float>& x, const TileType& tile)
    {
        const LocalTensor<float> rowMax = total0Buf_.Get<float>();
        const LocalTensor<float> rowSum = total1Buf_.Get<float>();
        SubRows(y, x, rowMax, tile); // x - max(x, axis=dim, keepdims=True)
        Exp(y, y, tile.count); // e
        PipeBarrier<PIPE_V>();
        DivRows(y, y, rowSum, tile);
    }

    __aicore__ inline void ComputePass3(const TileType& tile)
    {
        if constexpr (IsSameType<T, float>::value) {
            LocalTensor<T> xLocal = xQueue_.DeQue<T>();
            LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
            Pass3(yLocal, xLocal, tile);
            yQueue_.EnQue(yLocal);
            xQueue_.FreeTensor(xLocal);
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            Widen<T>(xWide, xQueue_, tile.count);
            PipeBarrier<PIPE_V>();
            Pass3(xWide, xWide, tile);
            Narrow<T>(yQueue_, xWide, tile.count);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        }
    }

    SoftmaxCustomTilingData tiling_;
    GlobalTensor<T> xGm_;
    GlobalTensor<T> yGm_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TBuf<TPosition::VECCALC> total0Buf_;
    TBuf<TPosition::VECCALC> total1Buf_;
    TBuf<TPosition::VECCALC> result0Buf_;
    TBuf<TPosition::VECCALC> xWideBuf_;
    TBuf<TPosition::VECCALC> scratch_;
    Exchange exchange_;
};

// Other dims follow the reduced ones, so each column of a batch gives one result.
template <typename T, typename TileType>
class KernelSoftmaxCustomColumns {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, const SoftmaxCustomTilingData& tiling,
        TPipe& pipe)
    {
        tiling_ = tiling;
        xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
        yGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
        exchange_.slots.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(workspace));

        const Grid& grid = tiling_.grid;
#if __CCE_AICORE__ == 220
        // Where the tensors outgrow L2, what is read once would only push the rest out of it.
        if (grid.parts == 1 && grid.batches * grid.rows * grid.columns * 2 * sizeof(T) > 192 * 1024 * 1024) {
            xGm_.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
        }
#endif
        const uint8_t buffers = static_cast<uint8_t>(grid.buffers);
        pipe.InitBuffer(xQueue_, buffers, grid.tileLength * sizeof(T));
        pipe.InitBuffer(yQueue_, buffers, grid.tileLength * sizeof(T));
        pipe.InitBuffer(total0Buf_, grid.resultLength * sizeof(float));
        pipe.InitBuffer(total1Buf_, grid.resultLength * sizeof(float));
        pipe.InitBuffer(result0Buf_, grid.resultLength * sizeof(float));
        if constexpr (!IsSameType<T, float>::value) {
            pipe.InitBuffer(xWideBuf_, grid.tileLength * sizeof(float));
        }
        pipe.InitBuffer(scratch_, grid.scratchLength * sizeof(float));
        if constexpr (TileType::PACKED) {
            TileType::BuildTables(grid, scratch_.Get<float>(), /* results: */ true, /* positions: */ false);
        }
    }

    __aicore__ inline void Process()
    {
        const Grid& grid = tiling_.grid;
        const Range tiles = OwnTiles(grid);
        for (uint64_t index = tiles.begin; index < tiles.end; ++index) {
            const TileType tile(grid, scratch_.Get<float>(), index);
            CopyIn(xQueue_, xGm_[tile.offset], tile.Elements());
            Compute(tile);
            CopyOut(yGm_[tile.offset], yQueue_, tile.Elements());
        }
    }

    // For columns that are longer than a tile. What needs a total waits for the next pass over their parts.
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
                CopyIn(xQueue_, xGm_[tile.offset], tile.Elements());
                ComputePass2(tile);
            }
            for (uint64_t part = parts.begin; part < parts.end; ++part) {
                const TileType tile(grid, scratch_.Get<float>(), index, part);
                CopyIn(xQueue_, xGm_[tile.offset], tile.Elements());
                ComputePass3(tile);
                CopyOut(yGm_[tile.offset], yQueue_, tile.Elements());
            }
        }
    }

private:
    // e = exp(x - max(x, axis=dim, keepdims=True))
    // y = e / sum(e, axis=dim, keepdims=True)
    // Compute may pass one buffer as both y and x.
    __aicore__ inline void Formula(const LocalTensor<float>& y, const LocalTensor<float>& x, const TileType& tile)
    {
        const LocalTensor<float> columnMax = total0Buf_.Get<float>();
        const LocalTensor<float> columnSum = total1Buf_.Get<float>();
        ColumnMax(columnMax, x, tile); // max(x, axis=dim, keepdims=True)
        SubColumns(y, x, columnMax, tile); // x - max(x, axis=dim, keepdims=True)
        Exp(y, y, tile.count); // e
        PipeBarrier<PIPE_V>();
        ColumnSum(columnSum, y, tile); // sum(e, axis=dim, keepdims=True)
        DivColumns(y, y, columnSum, tile);
    }

    __aicore__ inline void Compute(const TileType& tile)
    {
        if constexpr (IsSameType<T, float>::value) {
            LocalTensor<T> xLocal = xQueue_.DeQue<T>();
            LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
            Formula(yLocal, xLocal, tile);
            yQueue_.EnQue(yLocal);
            xQueue_.FreeTensor(xLocal);
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            Widen<T>(xWide, xQueue_, tile.count);
            PipeBarrier<PIPE_V>();
            Formula(xWide, xWide, tile);
            Narrow<T>(yQueue_, xWide, tile.count);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        }
    }

    // Pass 1 gives max(x, axis=dim, keepdims=True).
    __aicore__ inline void Pass1(const LocalTensor<float>& x, const TileType& tile)
    {
        const LocalTensor<float> columnMax = total0Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        ColumnMax(result0, x, tile);
        Accumulate<Op::MAX>(columnMax, result0, exchange_, tile); // max(x, axis=dim, keepdims=True)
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

    // Pass 2 gives sum(e, axis=dim, keepdims=True).
    __aicore__ inline void Pass2(const LocalTensor<float>& x, const TileType& tile)
    {
        const LocalTensor<float> columnMax = total0Buf_.Get<float>();
        const LocalTensor<float> columnSum = total1Buf_.Get<float>();
        const LocalTensor<float> result0 = result0Buf_.Get<float>();
        SubColumns(x, x, columnMax, tile); // x - max(x, axis=dim, keepdims=True)
        Exp(x, x, tile.count); // e
        PipeBarrier<PIPE_V>();
        ColumnSum(result0, x, tile);
        Accumulate<Op::ADD>(columnSum, result0, exchange_, tile); // sum(e, axis=dim, keepdims=True)
    }

    __aicore__ inline void ComputePass2(const TileType& tile)
    {
        if constexpr (IsSameType<T, float>::value) {
            LocalTensor<T> xLocal = xQueue_.DeQue<T>();
            Pass2(xLocal, tile);
            xQueue_.FreeTensor(xLocal);
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            Widen<T>(xWide, xQueue_, tile.count);
            PipeBarrier<PIPE_V>();
            Pass2(xWide, tile);
        }
    }

    // Pass 3 gives y.
    __aicore__ inline void Pass3(const LocalTensor<float>& y, const LocalTensor<float>& x, const TileType& tile)
    {
        const LocalTensor<float> columnMax = total0Buf_.Get<float>();
        const LocalTensor<float> columnSum = total1Buf_.Get<float>();
        SubColumns(y, x, columnMax, tile); // x - max(x, axis=dim, keepdims=True)
        Exp(y, y, tile.count); // e
        PipeBarrier<PIPE_V>();
        DivColumns(y, y, columnSum, tile);
    }

    __aicore__ inline void ComputePass3(const TileType& tile)
    {
        if constexpr (IsSameType<T, float>::value) {
            LocalTensor<T> xLocal = xQueue_.DeQue<T>();
            LocalTensor<T> yLocal = yQueue_.AllocTensor<T>();
            Pass3(yLocal, xLocal, tile);
            yQueue_.EnQue(yLocal);
            xQueue_.FreeTensor(xLocal);
        } else {
            const LocalTensor<float> xWide = xWideBuf_.Get<float>();
            Widen<T>(xWide, xQueue_, tile.count);
            PipeBarrier<PIPE_V>();
            Pass3(xWide, xWide, tile);
            Narrow<T>(yQueue_, xWide, tile.count);
            PipeBarrier<PIPE_V>(); // the next tile reuses the work buffers
        }
    }

    SoftmaxCustomTilingData tiling_;
    GlobalTensor<T> xGm_;
    GlobalTensor<T> yGm_;
    TQue<TPosition::VECIN, 1> xQueue_;
    TQue<TPosition::VECOUT, 1> yQueue_;
    TBuf<TPosition::VECCALC> total0Buf_;
    TBuf<TPosition::VECCALC> total1Buf_;
    TBuf<TPosition::VECCALC> result0Buf_;
    TBuf<TPosition::VECCALC> xWideBuf_;
    TBuf<TPosition::VECCALC> scratch_;
    Exchange exchange_;
};

extern "C" __global__ __aicore__ void softmax_custom(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
#if __CCE_AICORE__ == 220 // the build for ascend310b takes no kernel type
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); // as SyncAll needs
#endif
    REGISTER_TILING_DEFAULT(SoftmaxCustomTilingData);
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    if (TILING_KEY_IS(0)) { // rows
        KernelSoftmaxCustomRows<DTYPE_X, RowTile> kernel;
        kernel.Init(x, y, workspace, tilingData, pipe);
        kernel.Process();
    } else if (TILING_KEY_IS(1)) { // long rows
        KernelSoftmaxCustomRows<DTYPE_X, RowTile> kernel;
        kernel.Init(x, y, workspace, tilingData, pipe);
        kernel.ProcessInPasses();
    } else if (TILING_KEY_IS(2)) { // packed rows
        KernelSoftmaxCustomRows<DTYPE_X, PackedRows> kernel;
        kernel.Init(x, y, workspace, tilingData, pipe);
        kernel.Process();
    } else if (TILING_KEY_IS(3)) { // columns
        KernelSoftmaxCustomColumns<DTYPE_X, ColumnTile> kernel;
        kernel.Init(x, y, workspace, tilingData, pipe);
        kernel.Process();
    } else if (TILING_KEY_IS(4)) { // long columns
        KernelSoftmaxCustomColumns<DTYPE_X, ColumnTile> kernel;
        kernel.Init(x, y, workspace, tilingData, pipe);
        kernel.ProcessInPasses();
    } else if (TILING_KEY_IS(5)) { // packed columns
        KernelSoftmaxCustomColumns<DTYPE_X, PackedColumns> kernel;
        kernel.Init(x, y, workspace, tilingData, pipe);
        kernel.Process();
    } else if (TILING_KEY_IS(6)) { // long packed columns
        KernelSoftmaxCustomColumns<DTYPE_X, PackedColumns> kernel;
        kernel.Init(x, y, workspace, tilingData, pipe);
        kernel.ProcessInPasses();
    }
}
