// The tile for narrow rows, of which it holds a multiple of 8. Two tables end the scratch buffer.
#ifndef PACKED_ROWS_H
#define PACKED_ROWS_H

#include "fold.h"
#include "gather_table.h"
#include "row_tile.h"

namespace op_tiles {

struct PackedRows : RowTile {
    static constexpr bool PACKED = true;

    __aicore__ inline PackedRows(const Grid& all, const LocalTensor<float>& buffer, uint64_t index)
        : RowTile(all, buffer, index)
    {
    }

    __aicore__ inline static void BuildTables(const Grid& grid, const LocalTensor<float>& scratch)
    {
        const int32_t rows = static_cast<int32_t>(grid.tileRows);
        const int32_t columns = static_cast<int32_t>(grid.tileColumns);
        const uint32_t count = static_cast<uint32_t>(grid.tileLength);

        Tabulate(scratch[grid.scratchLength - count], count, {{1, columns}, {rows, 1 - rows * columns}}, scratch);
        Tabulate(scratch[grid.scratchLength - 2 * count], count, {{columns, 1}}, scratch);
    }

    LocalTensor<float> turnTable = scratch[grid->scratchLength - grid->tileLength]; // makes each row a column
    LocalTensor<float> resultTable = scratch[grid->scratchLength - 2 * grid->tileLength]; // gives each element's row
};

template <Op OP, typename T>
__aicore__ inline void FoldRows(const LocalTensor<T>& y, const LocalTensor<T>& x, const PackedRows& tile)
{
    const LocalTensor<T> turned = tile.scratch.ReinterpretCast<T>();
    const uint32_t rows = static_cast<uint32_t>(tile.grid->tileRows);
    LookUp(turned, x, tile.turnTable, rows * tile.columns);
    Halve<OP>(y, turned, tile.columns, rows, turned);
}

template <typename T>
__aicore__ inline void SpreadRows(const LocalTensor<T>& y, const LocalTensor<T>& results, const PackedRows& tile)
{
    LookUp(y, results, tile.resultTable, tile.count);
}

template <Op OP, typename T>
__aicore__ inline void ApplyToRows(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const PackedRows& tile)
{
    SpreadRows(tile.scratch.ReinterpretCast<T>(), results, tile);
    Apply<OP>(y, x, tile.scratch.ReinterpretCast<T>(), static_cast<int32_t>(tile.count));
    PipeBarrier<PIPE_V>();
}

} // namespace op_tiles

#endif // PACKED_ROWS_H
