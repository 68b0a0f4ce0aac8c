// What the host's tiling function tells the ForeachAxpy kernel. Lengths count elements.
#ifndef FOREACH_AXPY_TILING_H
#define FOREACH_AXPY_TILING_H

#include <cstdint>

#include "foreach.h"

struct ForeachAxpyTilingData {
    uint64_t totalLength;
    uint64_t coreLength; // the share of each core; the last one takes what is left
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter
    float alpha;

    uint32_t members;
    uint64_t lengths[MAX_MEMBERS];
};

#endif // FOREACH_AXPY_TILING_H
