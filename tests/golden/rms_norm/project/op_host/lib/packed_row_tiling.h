// Rows that are shorter than a burst, and do not end on a block, are packed.
#ifndef PACKED_ROW_TILING_H
#define PACKED_ROW_TILING_H

#include "row_tiling.h"

namespace op_utils {

inline bool CutPackedRows(Grid& grid, const GridBudget& budget)
{
    const uint64_t columns = grid.columns;
    if (columns >= BURST_BLOCKS * budget.need.block || columns % budget.need.block == 0 || grid.rows < 2) {
        return false;
    }
    const uint64_t rowBytes = columns * (budget.Element(budget.buffers) + 3 * sizeof(float)) + budget.need.result;
    const uint64_t fit = std::min(budget.ubBytes / rowBytes, MAX_PACKED_LENGTH / columns);
    if (fit < 8) {
        return false;
    }
    const uint64_t share = std::min(grid.rows, CeilDiv(grid.batches * grid.rows, budget.cores));
    SetRowTile(grid, TileShare(share, columns, fit, 8), columns, columns, budget.buffers);
    grid.scratchLength = 3 * grid.tileLength; // work space and two tables
    return true;
}

} // namespace op_utils

#endif // PACKED_ROW_TILING_H
