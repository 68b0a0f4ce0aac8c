// Cuts a grid into tiles of rows. Each Cut function gives false where its kind of tile does not suit.
#ifndef ROW_TILING_H
#define ROW_TILING_H

#include "grid_tiling.h"

namespace op_utils {

constexpr uint64_t ROW_SCRATCH = 64 + 8; // a reduction folds each row to a repeat, and that to a block

inline uint64_t ColumnsThatFit(const GridBudget& budget, uint64_t buffers)
{
    return std::min(budget.ubBytes / budget.Element(buffers), MAX_TILE_COLUMNS);
}

inline void SetRowTile(Grid& grid, uint64_t rows, uint64_t columns, uint64_t pitch, uint64_t buffers)
{
    grid.tileRows = rows;
    grid.tileColumns = columns;
    grid.pitch = pitch;
    grid.buffers = buffers;
    grid.tileLength = RoundUp(rows * pitch, REPEAT_LENGTH);
    grid.resultLength = RoundUp(rows, REPEAT_LENGTH);
    grid.scratchLength = RoundUp(rows, 8) * ROW_SCRATCH;
    grid.tiles = grid.batches * CeilDiv(grid.rows, rows);
}

// As many rows of this width as fit, in equal tiles.
inline void StackRows(Grid& grid, const GridBudget& budget, uint64_t columns, uint64_t buffers)
{
    const uint64_t pitch = RoundUp(columns, budget.need.block);
    const uint64_t fit = OrOne(budget.ubBytes / (pitch * budget.Element(buffers) + budget.need.result + 4 * ROW_SCRATCH));
    const uint64_t strips = CeilDiv(OrOne(grid.columns), columns);
    const uint64_t share = std::min(grid.rows, CeilDiv(grid.batches * grid.rows * strips, budget.cores));
    SetRowTile(grid, TileShare(share, pitch, std::min(fit, MaxTileRows(grid)), 1), columns, pitch, buffers);
    grid.tiles *= strips;
}

// A row that fits UB stays whole, also where the queues then have one buffer only.
inline bool CutWholeRows(Grid& grid, const GridBudget& budget)
{
    const uint64_t pitch = RoundUp(OrOne(grid.columns), budget.need.block);
    const uint64_t buffers = pitch <= ColumnsThatFit(budget, budget.buffers) ? budget.buffers : 1;
    if (pitch > ColumnsThatFit(budget, buffers)) {
        return false;
    }
    StackRows(grid, budget, OrOne(grid.columns), buffers);
    return true;
}

} // namespace op_utils

#endif // ROW_TILING_H
