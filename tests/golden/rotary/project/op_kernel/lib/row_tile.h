// The tiles of the rows schedule: whole rows, or a part of rows that are too long. Each row gives one result.
#ifndef ROW_TILE_H
#define ROW_TILE_H

#include "tile.h"

namespace op_tiles {

struct RowTile : Tile {
    static constexpr bool PACKED = false;

    // Tiles are numbered down the rows first, so that what belongs to the columns changes seldom.
    __aicore__ inline RowTile(const Grid& all, const LocalTensor<float>& buffer, uint64_t index, uint64_t number = 0)
        : Tile{&all, buffer, number}
    {
        const uint64_t down = DivideUp(all.rows, all.tileRows);
        const uint64_t stacks = DivideUp(all.batches, all.tileBatches);
        row = index % down * all.tileRows;
        batch = index / down % stacks * all.tileBatches;
        column = (index / down / stacks + part) * all.tileColumns;
        rows = Least(all.tileRows, Least(all.tileBatches, all.batches - batch) * all.rows - row);
        columns = Least(all.tileColumns, all.columns - column);
        count = WholeRepeats((rows - 1) * pitch + columns);
        results = WholeRepeats(rows);
        firstResult = batch * all.rows + row;
        offset = firstResult * all.columns + column;
    }

    __aicore__ inline Bursts Elements() const
    {
        return {columns, rows, grid->columns, pitch};
    }
};

} // namespace op_tiles

#endif // ROW_TILE_H
