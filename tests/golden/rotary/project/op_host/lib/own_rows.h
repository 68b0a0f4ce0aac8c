// Cuts the grid of a hand-written kernel into tiles of rows. Each function takes the pitch of whole rows in
// `grid.pitch`, and gives false where no tile fits UB.
#ifndef OWN_ROWS_H
#define OWN_ROWS_H

#include "row_tiling.h"
#include "ub_needs.h"

namespace op_utils {

constexpr uint64_t PART_ALIGN_LENGTH = 512;

// As many whole rows of one batch as fit, in equal tiles. `work` is the elements of a row.
inline bool StackWholeRows(Grid& grid, const UbNeeds& needs, uint64_t cores, uint64_t work, uint64_t buffers)
{
    const uint64_t fit = needs.RowsThatFit(grid.pitch, buffers, ROW_SCRATCH * sizeof(float));
    if (fit == 0) {
        return false;
    }
    const uint64_t share = std::min(grid.rows, CeilDiv(grid.batches * grid.rows, cores));
    const uint64_t rows = TileShare(share, work, std::min(fit, MaxTileRows(grid)), 1);
    SetRowTile(grid, rows, OrOne(grid.columns), grid.pitch, buffers);
    return true;
}

// The queues get one buffer each where a row fits only then.
inline bool CutRows(Grid& grid, const UbNeeds& needs, uint64_t cores, uint64_t work)
{
    return StackWholeRows(grid, needs, cores, work, needs.mostBuffers) || StackWholeRows(grid, needs, cores, work, 1);
}

// A row that does not fit comes in equal parts, all on one core.
inline bool CutRowsIntoParts(Grid& grid, const UbNeeds& needs, uint64_t cores)
{
    if (StackWholeRows(grid, needs, cores, grid.pitch, needs.mostBuffers)) {
        return true;
    }
    const uint64_t fit = needs.ColumnsThatFit(1, needs.mostBuffers, ROW_SCRATCH * sizeof(float));
    if (fit < PART_ALIGN_LENGTH) {
        return false;
    }
    const uint64_t part = EvenPart(grid.columns, fit, PART_ALIGN_LENGTH);
    grid.parts = grid.coreParts = CeilDiv(grid.columns, part);
    SetRowTile(grid, 1, part, part, needs.mostBuffers);
    return true;
}

} // namespace op_utils

#endif // OWN_ROWS_H
