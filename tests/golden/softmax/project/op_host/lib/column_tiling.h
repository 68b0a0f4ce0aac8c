// Cuts a grid into strips of columns. Each Cut function gives false where its kind of tile does not suit.
#ifndef COLUMN_TILING_H
#define COLUMN_TILING_H

#include "grid_tiling.h"

namespace op_utils {

// The columns of a strip come in bursts of 256 bytes, or multiples of that.
inline uint64_t StripUnit(const GridBudget& budget)
{
    return 2 * BURST_BLOCKS * budget.need.block;
}

// The scratch buffer has half a tile, for folding, and a block for each row.
inline uint64_t WidthThatFits(const GridBudget& budget, uint64_t rows)
{
    const uint64_t left = budget.ubBytes - std::min(budget.ubBytes, rows * 32);
    return std::min(left / (rows * (budget.Element(budget.buffers) + 2) + budget.need.result), MAX_TILE_COLUMNS);
}

inline void SetColumnTile(Grid& grid, uint64_t batches, uint64_t rows, uint64_t columns, uint64_t pitch,
    uint64_t buffers)
{
    grid.tileBatches = batches;
    grid.tileRows = rows;
    grid.tileColumns = columns;
    grid.pitch = pitch;
    grid.buffers = buffers;
    grid.tileLength = RoundUp(rows * pitch, REPEAT_LENGTH);
    grid.resultLength = RoundUp(pitch, REPEAT_LENGTH);
    grid.scratchLength = rows / 2 * pitch + RoundUp(rows, 8) * 8;
    grid.tiles = CeilDiv(grid.batches, batches) * CeilDiv(grid.columns, columns);
}

// Short columns stay whole. Where all those of a batch fit with room to spare, a tile takes several batches.
inline bool CutWholeColumns(Grid& grid, const GridBudget& budget)
{
    const uint64_t rows = OrOne(grid.rows);
    const uint64_t padded = RoundUp(OrOne(grid.columns), budget.need.block);
    const uint64_t fit = rows > MaxTileRows(grid) ? 0 : WidthThatFits(budget, rows);
    if (fit < std::min(padded, StripUnit(budget))) {
        return false;
    }
    const uint64_t coresEach = OrOne(budget.cores / OrOne(grid.batches));
    if (padded <= StripUnit(budget) || (padded <= fit && coresEach == 1)) {
        const uint64_t batches = TileShare(CeilDiv(grid.batches, budget.cores), rows * padded, fit / padded, 1);
        SetColumnTile(grid, batches, rows, OrOne(grid.columns), batches * padded, budget.buffers);
    } else {
        const uint64_t width = TileShare(CeilDiv(grid.columns, coresEach), rows, fit, StripUnit(budget));
        SetColumnTile(grid, 1, rows, width, width, budget.buffers);
    }
    return true;
}

} // namespace op_utils

#endif // COLUMN_TILING_H
