// Cuts the grid of a hand-written kernel into tiles of rows. Each function takes the pitch of whole rows in
// `grid.pitch`, and gives false where no tile fits UB.
#ifndef OWN_ROWS_H
#define OWN_ROWS_H

#include "ub_needs.h"

namespace op_utils {

constexpr uint64_t ROW_SCRATCH_LENGTH = 64 + 8; // RowSum folds each row to a repeat, and that to a block
constexpr uint64_t PART_ALIGN_LENGTH = 512;

inline void SetRowsOfTile(Grid& grid, uint64_t rows, uint64_t columns, uint64_t buffers)
{
    grid.tileRows = rows;
    grid.tileColumns = columns;
    grid.buffers = buffers;
    grid.tileLength = RoundUp(rows * grid.pitch, REPEAT_LENGTH);
    grid.resultLength = RoundUp(rows, REPEAT_LENGTH);
    grid.scratchLength = RoundUp(rows, 8) * ROW_SCRATCH_LENGTH;
    grid.tiles = grid.batches * CeilDiv(grid.rows, rows);
}

// As many whole rows of one batch as fit, in equal tiles. `work` is the elements of a row.
inline bool StackWholeRows(Grid& grid, const UbNeeds& needs, uint64_t cores, uint64_t work, uint64_t buffers)
{
    const uint64_t fit = needs.RowsThatFit(grid.pitch, buffers, ROW_SCRATCH_LENGTH * sizeof(float));
    if (fit == 0) {
        return false;
    }
    const uint64_t share = std::min(grid.rows, CeilDiv(grid.batches * grid.rows, cores));
    SetRowsOfTile(grid, TileShare(share, work, std::min(fit, MaxTileRows(grid)), 1), OrOne(grid.columns), buffers);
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
    const uint64_t fit = needs.ColumnsThatFit(1, needs.mostBuffers, ROW_SCRATCH_LENGTH * sizeof(float));
    if (fit < PART_ALIGN_LENGTH) {
        return false;
    }
    grid.pitch = EvenPart(grid.columns, fit, PART_ALIGN_LENGTH);
    grid.parts = grid.coreParts = CeilDiv(grid.columns, grid.pitch);
    SetRowsOfTile(grid, 1, grid.pitch, needs.mostBuffers);
    return true;
}

} // namespace op_utils

#endif // OWN_ROWS_H
