// Cuts the reduced axis into parts, which the kernel visits in passes.
#ifndef PASS_TILING_H
#define PASS_TILING_H

#include "grid_tiling.h"

namespace op_utils {

constexpr uint64_t MIN_SHARED_LENGTH = 8192; // with fewer elements on a core, a SyncAll costs more than sharing saves

// Cores share a row or a strip only where they would else be idle.
inline uint64_t SharingCores(uint64_t cores, uint64_t tiles, uint64_t elementsEach)
{
    return tiles == 0 ? 1 : OrOne(std::min(cores / tiles, elementsEach / MIN_SHARED_LENGTH));
}

// Gives the length of a part.
inline uint64_t CutParts(Grid& grid, uint64_t length, uint64_t cores, uint64_t most, uint64_t multiple)
{
    const uint64_t share = CeilDiv(OrOne(length), cores);
    const uint64_t part = EvenPart(share, most, multiple);
    grid.parts = CeilDiv(OrOne(length), part);
    grid.coreParts = CeilDiv(share, part);
    grid.sharingCores = CeilDiv(grid.parts, grid.coreParts);
    return part;
}

// Each core has two slots for its totals in the workspace.
inline size_t ExchangeBytes(const Grid& grid)
{
    return grid.sharingCores > 1 ? 2 * grid.tiles * grid.sharingCores * grid.resultLength * sizeof(float) : 0;
}

} // namespace op_utils

#endif // PASS_TILING_H
