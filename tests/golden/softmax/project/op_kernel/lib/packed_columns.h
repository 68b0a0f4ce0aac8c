// The tile for few columns: several whole batches, whose results fill whole blocks, or rows of one batch.
#ifndef PACKED_COLUMNS_H
#define PACKED_COLUMNS_H

#include "column_tile.h"
#include "fold.h"
#include "gather_table.h"

namespace op_tiles {

// Its pitch is that of its results. Three tables end the scratch buffer.
struct PackedColumns : ColumnTile {
    static constexpr bool PACKED = true;

    __aicore__ inline PackedColumns(const Grid& all, const LocalTensor<float>& buffer, uint64_t index,
        uint64_t number = 0)
        : ColumnTile(all, buffer, index, number)
    {
        count = WholeRepeats(batches * rows * width);
    }

    __aicore__ inline Bursts Elements() const
    {
        return {batches * rows * width};
    }

    __aicore__ inline Bursts Results() const
    {
        return {batches * width};
    }

    // Where rows end on blocks and batches are many, strides are faster than Gather: a call takes a row of each batch.
    __aicore__ inline bool Strided() const
    {
        return width % BLOCK == 0 && pitch >= 4 * LANES;
    }

    __aicore__ inline Tile RowOfEach() const
    {
        Tile each = {grid, scratch, part, rows * width};
        each.rows = batches;
        each.columns = width;
        return each;
    }

    __aicore__ inline static void BuildTables(const Grid& grid, LocalTensor<float> scratch, bool results,
        bool positions)
    {
        const int32_t pitch = static_cast<int32_t>(grid.pitch);
        const int32_t rows = static_cast<int32_t>(grid.tileRows);
        const int32_t columns = static_cast<int32_t>(grid.tileColumns);
        const int32_t batch = rows * columns;
        const uint32_t count = static_cast<uint32_t>(grid.tileLength);
        const LocalTensor<float> tables = scratch[grid.scratchLength - 3 * count];

        if (grid.tileBatches == 1) {
            Tabulate(tables, BLOCK * pitch, {{1, 1}, {pitch, columns - pitch}}, scratch);
        } else {
            Tabulate(tables, count, {{1, 1}, {columns, batch - columns}, {pitch, columns - pitch * rows}}, scratch);
        }
        if (results) {
            Tabulate(tables[count], count, {{1, 1}, {columns, -columns}, {batch, columns}}, scratch);
        }
        if (positions) {
            Tabulate(tables[2 * count], count, {{columns, 1}, {batch, -rows}}, scratch);
        }
    }

    LocalTensor<float> turnTable = scratch[grid->scratchLength - 3 * grid->tileLength]; // puts batches side by side
    LocalTensor<float> resultTable = turnTable[grid->tileLength]; // gives each element's result
    LocalTensor<float> positionTable = resultTable[grid->tileLength]; // and its row
};

// One batch is first folded to 8 rows, since every 8 start on a block.
template <Op OP, typename T>
__aicore__ inline void FoldColumns(const LocalTensor<T>& y, LocalTensor<T> x, const PackedColumns& tile)
{
    if (tile.Strided()) {
        const Strides results = {1, BLOCK, tile.width / BLOCK};
        Clear<OP>(y, tile.pitch);
        for (uint32_t row = 0; row < tile.rows; ++row) {
            ApplyStrided<OP>(y, results, x[row * tile.width], y, results, tile.RowOfEach());
        }
        return;
    }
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
    LookUp(turned, x, tile.turnTable, rows * pitch);
    Halve<OP>(y, turned, rows, pitch, turned);
}

template <typename T>
__aicore__ inline void SpreadColumns(const LocalTensor<T>& y, const LocalTensor<T>& results, const PackedColumns& tile)
{
    LookUp(y, results, tile.resultTable, tile.count);
}

template <Op OP, typename T>
__aicore__ inline void ApplyToColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results,
    const PackedColumns& tile)
{
    if (const uint32_t blocks = tile.width / BLOCK; tile.Strided()) {
        for (uint32_t at = 0; at < tile.rows * tile.width; at += tile.width) {
            ApplyStrided<OP>(y[at], {1, BLOCK, tile.rows * blocks}, x[at], results, {1, BLOCK, blocks},
                tile.RowOfEach());
        }
        return;
    }
    SpreadColumns(tile.scratch.ReinterpretCast<T>(), results, tile);
    Apply<OP>(y, x, tile.scratch.ReinterpretCast<T>(), static_cast<int32_t>(tile.count));
    PipeBarrier<PIPE_V>();
}

template <typename T>
__aicore__ inline void Repeat(const LocalTensor<T>& y, const PackedColumns& tile)
{
    PipeBarrier<PIPE_V>();
    DataCopy(tile.scratch.ReinterpretCast<T>(), y, WholeRepeats(tile.rows));
    PipeBarrier<PIPE_V>();
    LookUp(y, tile.scratch.ReinterpretCast<T>(), tile.positionTable, tile.count);
}

} // namespace op_tiles

#endif // PACKED_COLUMNS_H
