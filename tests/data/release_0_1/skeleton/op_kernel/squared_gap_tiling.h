// What the host's tiling function tells the SquaredGap kernel. Lengths count elements.
#ifndef SQUARED_GAP_TILING_H
#define SQUARED_GAP_TILING_H

#include <cstdint>

struct SquaredGapTilingData {
    uint64_t totalLength;
    uint64_t coreLength; // the share of each core; the last one takes what is left
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter
};

#endif // SQUARED_GAP_TILING_H
