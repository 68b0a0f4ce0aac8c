// Without a reduction, rows that are long or few are cut into strips.
#ifndef ROW_STRIP_TILING_H
#define ROW_STRIP_TILING_H

#include "row_tiling.h"

namespace op_utils {

inline bool CutRowStrips(Grid& grid, const GridBudget& budget)
{
    constexpr uint64_t STRIP = 256; // so that bursts start on 512-byte boundaries
    constexpr uint64_t STRIP_ROWS = 8; // that share one copy of the values for the columns
    const uint64_t fit = ColumnsThatFit(budget, budget.buffers);
    if (fit < STRIP) {
        return false;
    }
    const uint64_t most = std::max(fit / std::min(STRIP_ROWS, OrOne(grid.rows)), STRIP);
    const uint64_t share = CeilDiv(grid.columns, OrOne(budget.cores / OrOne(grid.batches * grid.rows)));
    StackRows(grid, budget, std::min(EvenPart(share, most, STRIP), OrOne(grid.columns)), budget.buffers);
    return true;
}

} // namespace op_utils

#endif // ROW_STRIP_TILING_H
