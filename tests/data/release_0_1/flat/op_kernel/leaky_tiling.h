// What the host's tiling function tells the Leaky kernel. Lengths count elements.
#ifndef LEAKY_TILING_H
#define LEAKY_TILING_H

#include <cstdint>

struct LeakyTilingData {
    uint64_t totalLength;
    uint64_t coreLength; // the share of each core; the last one takes what is left
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter
    float slope;
    uint32_t countLimit; // the most that one vector call may take
};

#endif // LEAKY_TILING_H
