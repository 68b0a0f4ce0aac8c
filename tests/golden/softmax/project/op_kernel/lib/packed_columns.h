// The tile for few columns: several whole batches, whose results fill whole blocks, or rows of one batch.
#ifndef PACKED_COLUMNS_H
#define PACKED_COLUMNS_H

#include "column_tile.h"
#include "fold.h"
#include "gather_table.h"

namespace op_tiles {

// Its pitch is that of its results.
struct PackedColumns : ColumnTile {
    static constexpr bool PACKED = true;
    static constexpr bool ROW_RESULTS = false;

    __aicore__ inline PackedColumns(const Grid& all, const LocalTensor<float>& buffer, uint64_t index,
        uint64_t number = 0)
        : ColumnTile(all, buffer, index, number)
    {
        count = WholeRepeats(batches * rows * width);
        positions = count;
    }

    __aicore__ inline Bursts Elements() const
    {
        return {batches * rows * width};
    }

    __aicore__ inline Bursts Results() const
    {
        return {batches * width};
    }

    __aicore__ inline static void BuildTables(const Grid& grid, const LocalTensor<float>& scratch)
    {
        const int32_t pitch = static_cast<int32_t>(grid.pitch);
        const int32_t rows = static_cast<int32_t>(grid.tileRows);
        const int32_t columns = static_cast<int32_t>(grid.tileColumns);
        const int32_t batch = rows * columns;
        const uint32_t count = static_cast<uint32_t>(grid.positionLength);

        if (grid.tileBatches == 1) {
            Tabulate(scratch, grid.foldTable, BLOCK * pitch, {{1, 1}, {pitch, columns - pitch}});
        } else {
            Tabulate(scratch, grid.foldTable, count,
                {{1, 1}, {columns, batch - columns}, {pitch, columns - pitch * rows}});
        }
        Tabulate(scratch, grid.resultTable, count, {{1, 1}, {columns, -columns}, {batch, columns}});
        Tabulate(scratch, grid.positionTable, count, {{columns, 1}, {batch, -rows}});
    }
};

// Gather puts the batches side by side. One batch is first folded to 8 rows, since every 8 start on a block.
template <Op OP, typename T>
__aicore__ inline void FoldColumns(const LocalTensor<T>& y, LocalTensor<T> x, const PackedColumns& tile)
{
    const uint32_t pitch = tile.pitch;
    const LocalTensor<T> turned = tile.scratch.ReinterpretCast<T>();
    uint32_t rows = tile.rows;
    if (tile.grid->tileBatches == 1 && rows > BLOCK) {
        const LocalTensor<T> eight = turned[BLOCK * pitch];
        Halve<OP>(eight, x, rows / BLOCK, BLOCK * tile.width, eight[BLOCK * pitch]);
        if (const int32_t rest = rows % BLOCK * tile.width; rest > 0) {
            Apply<OP>(eight, x[rows * tile.width - rest], eight, rest);
            PipeBarrier<PIPE_V>();
        }
        x = eight;
        rows = BLOCK;
    }
    LookUp(turned, x, tile.grid->foldTable, rows * pitch, tile);
    Halve<OP>(y, turned, rows, pitch, turned);
}

template <Op OP, typename T>
__aicore__ inline void ApplyToRows(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> values, const PackedColumns& tile)
{
    ApplyPacked<OP, false>(y, x, values, tile);
}

template <Op OP, typename T>
__aicore__ inline void ApplyToColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> values,
    const PackedColumns& tile)
{
    ApplyPacked<OP, true>(y, x, values, tile);
}

} // namespace op_tiles

#endif // PACKED_COLUMNS_H
