// Rows that do not fit UB.
#ifndef LONG_ROW_TILING_H
#define LONG_ROW_TILING_H

#include "pass_tiling.h"
#include "row_tiling.h"

namespace op_utils {

inline bool CutLongRows(Grid& grid, GridBudget budget)
{
    const uint64_t cores = SharingCores(budget.cores, grid.batches * grid.rows, grid.columns);
    budget.ubBytes -= std::min(budget.ubBytes, 4 * cores * REPEAT_LENGTH); // for their totals
    const uint64_t fit = ColumnsThatFit(budget, budget.buffers);
    if (fit < 256) {
        return false;
    }
    const uint64_t columns = CutParts(grid, grid.columns, cores, fit, 256);
    SetRowTile(grid, 1, columns, columns, budget.buffers);
    grid.scratchLength += cores * REPEAT_LENGTH;
    return true;
}

} // namespace op_utils

#endif // LONG_ROW_TILING_H
