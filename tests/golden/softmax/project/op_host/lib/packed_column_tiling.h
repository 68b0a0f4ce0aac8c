// Columns that together are shorter than a burst are packed.
#ifndef PACKED_COLUMN_TILING_H
#define PACKED_COLUMN_TILING_H

#include "column_tiling.h"
#include "pass_tiling.h"

namespace op_utils {

constexpr uint64_t FOLDING_ROWS = 32; // the work space in which one batch is folded, in pitches

// For each element, with work space and three tables.
inline uint64_t PackedBytes(const GridBudget& budget)
{
    return budget.Element(budget.buffers) + 4 * sizeof(float);
}

// The elements that a packed tile of one batch may have, or 0 if the grid is not to be packed.
inline uint64_t PackedLength(const Grid& grid, const GridBudget& budget)
{
    if (grid.columns >= BURST_BLOCKS * budget.need.block || grid.batches * grid.rows * grid.columns == 0) {
        return 0;
    }
    const uint64_t others = REPEAT_LENGTH * (budget.need.result + 4 * budget.cores); // its results, and shared totals
    const uint64_t fit = (budget.ubBytes - std::min(budget.ubBytes, others)) / PackedBytes(budget);
    return fit < FOLDING_ROWS * RoundUp(grid.columns, 8) ? 0 : std::min(fit, MAX_PACKED_LENGTH);
}

inline void SetPackedTile(Grid& grid, const GridBudget& budget, uint64_t batches, uint64_t rows)
{
    SetColumnTile(grid, batches, rows, grid.columns, RoundUp(batches * grid.columns, 8), budget.buffers);
    const uint64_t least = batches == 1 ? FOLDING_ROWS * grid.pitch : 0;
    grid.tileLength = RoundUp(std::max(batches * rows * grid.columns, least), REPEAT_LENGTH);
    grid.resultLength += REPEAT_LENGTH; // the padding of a tile looks up results too
    grid.scratchLength = std::max(grid.tileLength, grid.sharingCores * REPEAT_LENGTH) + 3 * grid.tileLength;
}

inline bool CutPackedColumns(Grid& grid, const GridBudget& budget)
{
    const uint64_t batch = grid.rows * grid.columns;
    if (batch == 0 || batch > PackedLength(grid, budget)) {
        return false;
    }
    const uint64_t step = 8 / std::min<uint64_t>(grid.columns & (~grid.columns + 1), 8); // whose results fill blocks
    const uint64_t fit = budget.ubBytes / (batch * PackedBytes(budget) + grid.columns * budget.need.result);
    const uint64_t most = std::min({fit, MAX_PACKED_LENGTH / batch, step == 1 ? MaxTileRows(grid) : fit});
    const uint64_t share = CeilDiv(grid.batches, budget.cores);
    SetPackedTile(grid, budget, most < step || share == 1 ? 1 : TileShare(share, batch, most, step), grid.rows);
    return true;
}

inline bool CutLongPackedColumns(Grid& grid, const GridBudget& budget)
{
    const uint64_t length = PackedLength(grid, budget);
    if (length == 0 || grid.columns % budget.need.block == 0) { // such rows are one burst as they are
        return false;
    }
    const uint64_t cores = SharingCores(budget.cores, grid.batches, grid.rows * grid.columns);
    SetPackedTile(grid, budget, 1, CutParts(grid, grid.rows, cores, length / grid.columns, 8));
    return true;
}

} // namespace op_utils

#endif // PACKED_COLUMN_TILING_H
