// A row or column that is longer than a tile is visited in passes. Where there are few, cores share its parts.
#ifndef PASSES_H
#define PASSES_H

#include "fold.h"

namespace op_tiles {

__aicore__ inline Range OwnParts(const Grid& grid)
{
    const uint64_t begin = GetBlockIdx() % grid.sharingCores * grid.coreParts;
    return {begin, begin + grid.coreParts < grid.parts ? begin + grid.coreParts : grid.parts};
}

struct Exchange {
    GlobalTensor<float> slots; // in the workspace: two for each core, since a fast one may be a SyncAll ahead
    uint32_t turn = 0;
};

// Folds a tile's results into `total`. After the last part it has those of all the cores that share the row or column.
// They are folded in a fixed order, so that a run repeats exactly.
template <Op OP, typename T>
__aicore__ inline void Accumulate(LocalTensor<T> total, LocalTensor<T> results, Exchange& exchange, const Tile& tile)
{
    const Range parts = OwnParts(*tile.grid);
    if (tile.part == parts.begin) {
        Clear<OP>(total, tile.results);
    }
    Apply<OP>(total, results, total, static_cast<int32_t>(tile.results));
    PipeBarrier<PIPE_V>();
    if (const uint32_t cores = static_cast<uint32_t>(tile.grid->sharingCores); cores > 1 &&
        tile.part + 1 == parts.end) {
        const uint64_t own = exchange.turn++ % 2 * GetBlockNum() + GetBlockIdx();
        PipeBarrier<PIPE_ALL>();
        DataCopy(exchange.slots[own * tile.results], total.template ReinterpretCast<float>(), tile.results);
#if __CCE_AICORE__ != 300 // ascend310b has one core
        SyncAll();
#endif
        DataCopy(tile.scratch, exchange.slots[(own - GetBlockIdx() % cores) * tile.results], cores * tile.results);
        PipeBarrier<PIPE_ALL>();
        Halve<OP>(total, tile.scratch.ReinterpretCast<T>(), cores, tile.results, tile.scratch.ReinterpretCast<T>());
    }
}

} // namespace op_tiles

#endif // PASSES_H
