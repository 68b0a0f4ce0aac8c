// A kernel sees its tensors as [batches, rows, columns]. This is how tiling cuts them into tiles.
#ifndef GRID_H
#define GRID_H

#include <cstdint>

struct Grid {
    uint64_t batches;
    uint64_t rows;
    uint64_t columns;
    uint64_t tiles; // in all. The parts of one long row or column count as one
    uint64_t coreTiles; // the share of each core
    uint64_t parts; // the tiles along the reduced axis
    uint64_t coreParts; // the share of each of `sharingCores`
    uint64_t sharingCores;
    uint64_t tileBatches;
    uint64_t tileRows; // in UB, where the rows schedule puts batches one below the other
    uint64_t tileColumns;
    uint64_t pitch; // from one row of a tile to the next, in UB
    uint64_t buffers; // of each queue: 2, unless one lets a whole row fit
    uint64_t tileLength; // of a buffer for a tile, in elements
    uint64_t resultLength; // of one that has a value for each result of a tile
    uint64_t scratchLength;
    float reducedCount; // the elements that go into each result
};

#endif // GRID_H
