// The tile for narrow rows. It holds a multiple of 8 of them.
#ifndef PACKED_ROWS_H
#define PACKED_ROWS_H

#include "fold.h"
#include "gather_table.h"
#include "row_tile.h"

namespace op_tiles {

struct PackedRows : RowTile {
    static constexpr bool PACKED = true;
    static constexpr bool ROW_RESULTS = true;

    __aicore__ inline PackedRows(const Grid& all, const LocalTensor<float>& buffer, uint64_t index)
        : RowTile(all, buffer, index)
    {
        positions = count;
    }

    __aicore__ inline static void BuildTables(const Grid& grid, const LocalTensor<float>& scratch)
    {
        const int32_t rows = static_cast<int32_t>(grid.tileRows);
        const int32_t columns = static_cast<int32_t>(grid.tileColumns);
        const uint32_t count = WholeRepeats(rows * columns);
        Tabulate(scratch, grid.foldTable, count, {{1, columns}, {rows, 1 - rows * columns}});
        Tabulate(scratch, grid.resultTable, count, {{columns, 1}});
        Tabulate(scratch, grid.positionTable, count, {{1, 1}, {columns, -columns}});
    }
};

// Gather turns the rows into columns.
template <Op OP, typename T>
__aicore__ inline void FoldRows(const LocalTensor<T>& y, const LocalTensor<T>& x, const PackedRows& tile)
{
    const LocalTensor<T> turned = tile.scratch.ReinterpretCast<T>();
    LookUp(turned, x, tile.grid->foldTable, tile.grid->tileRows * tile.columns, tile);
    Halve<OP>(y, turned, tile.columns, static_cast<int32_t>(tile.grid->tileRows), turned);
}

template <Op OP, typename T>
__aicore__ inline void ApplyToRows(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> values, const PackedRows& tile)
{
    ApplyPacked<OP, true>(y, x, values, tile);
}

template <Op OP, typename T>
__aicore__ inline void ApplyToColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> values, const PackedRows& tile)
{
    ApplyPacked<OP, false>(y, x, values, tile);
}

} // namespace op_tiles

#endif // PACKED_ROWS_H
