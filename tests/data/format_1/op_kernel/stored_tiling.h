// What the host's tiling function tells the Stored kernel. Lengths count elements.
#ifndef STORED_TILING_H
#define STORED_TILING_H

#include <cstdint>

struct StoredTilingData {
    uint64_t totalLength;
    uint64_t coreLength; // the share of each core; the last one takes what is left
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter
    float slope;
};

#endif // STORED_TILING_H
