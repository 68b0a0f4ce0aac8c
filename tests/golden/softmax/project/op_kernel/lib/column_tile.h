// The tiles of the columns schedule: a strip of whole columns, or a part of one. Each column gives one result.
#ifndef COLUMN_TILE_H
#define COLUMN_TILE_H

#include "tile.h"

namespace op_tiles {

// Small batches lie side by side in one tile, and all of its pitch counts as its columns.
struct ColumnTile : Tile {
    static constexpr bool PACKED = false;

    __aicore__ inline ColumnTile(const Grid& all, const LocalTensor<float>& buffer, uint64_t index, uint64_t number = 0)
        : Tile{&all, buffer, number}
    {
        const uint64_t strips = DivideUp(all.columns, all.tileColumns);
        batch = index / strips * all.tileBatches;
        row = part * all.tileRows;
        column = index % strips * all.tileColumns;
        batches = Least(all.tileBatches, all.batches - batch);
        rows = Least(all.tileRows, all.rows - row);
        width = Least(all.tileColumns, all.columns - column);
        columns = pitch;
        count = WholeRepeats(rows * pitch);
        results = WholeRepeats(pitch);
        firstResult = batch * all.columns + column;
        offset = (batch * all.rows + row) * all.columns + column;
    }

    __aicore__ inline Bursts Elements() const
    {
        return {width, rows, grid->columns, pitch, batches, grid->rows * grid->columns, BatchPitch()};
    }

    __aicore__ inline Bursts Results() const
    {
        return {width, batches, grid->columns, BatchPitch()};
    }

    __aicore__ inline uint32_t BatchPitch() const
    {
        return static_cast<uint32_t>(pitch / grid->tileBatches);
    }

    uint32_t batches = 0;
    uint32_t width = 0; // of each
};

} // namespace op_tiles

#endif // COLUMN_TILE_H
