// Columns that do not fit UB.
#ifndef LONG_COLUMN_TILING_H
#define LONG_COLUMN_TILING_H

#include "column_tiling.h"
#include "pass_tiling.h"

namespace op_utils {

// Strips of 512 bytes read GM at its full rate. Where there are fewer of those than cores, cores share each strip.
inline bool CutLongColumns(Grid& grid, const GridBudget& budget)
{
    const uint64_t most = WidthThatFits(budget, 8); // so that the results are little work beside the rows
    const uint64_t burst = BURST_BLOCKS * budget.need.block;
    const uint64_t unit = most < burst ? budget.need.block : burst;
    if (most < unit) {
        return false;
    }
    const uint64_t coresEach = OrOne(budget.cores / OrOne(grid.batches));
    const uint64_t strips = coresEach / CeilDiv(coresEach, CeilDiv(OrOne(grid.columns), 4 * burst));
    const uint64_t width = std::min(EvenPart(CeilDiv(grid.columns, strips), most, unit), OrOne(grid.columns));
    const uint64_t pitch = RoundUp(width, budget.need.block);

    // The totals of the cores that share a strip may take half of what the results leave.
    const uint64_t slotBytes = 4 * RoundUp(pitch, REPEAT_LENGTH);
    const uint64_t left = budget.ubBytes - pitch * budget.need.result;
    const uint64_t tiles = grid.batches * CeilDiv(grid.columns, width);
    const uint64_t cores = std::min(SharingCores(budget.cores, tiles, grid.rows * width), OrOne(left / 2 / slotBytes));
    const uint64_t rowBytes = pitch * (budget.Element(budget.buffers) + 2) + 32;
    const uint64_t fit = std::min((left - cores * slotBytes) / rowBytes, MaxTileRows(grid));
    SetColumnTile(grid, 1, CutParts(grid, grid.rows, cores, fit, 1), width, pitch, budget.buffers);
    grid.scratchLength += cores * slotBytes / 4;
    return true;
}

} // namespace op_utils

#endif // LONG_COLUMN_TILING_H
