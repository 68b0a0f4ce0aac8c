// Rows that are shorter than a burst, and do not end on a block, are packed.
#ifndef PACKED_ROW_TILING_H
#define PACKED_ROW_TILING_H

#include "row_tiling.h"

namespace op_utils {

inline bool CutPackedRows(Grid& grid, const GridBudget& budget)
{
    const uint64_t columns = grid.columns;
    if (columns * budget.need.narrowest >= BURST_BYTES || columns % budget.Block() == 0 || grid.rows < 2) {
        return false;
    }
    const uint64_t rowBytes = columns * budget.PackedElement() + budget.need.result;
    const uint64_t fit = std::min(budget.Room() / rowBytes, MAX_PACKED_LENGTH / columns);
    const uint64_t share = std::min(grid.rows, CeilDiv(grid.batches * grid.rows, budget.cores));
    if (fit < 8) {
        return false;
    }
    SetRowTile(grid, TileShare(share, columns, fit, 8), columns, columns, budget.buffers);
    grid.positionLength = grid.scratchLength = grid.tileLength;
    AddTables(grid, budget);
    return true;
}

} // namespace op_utils

#endif // PACKED_ROW_TILING_H
