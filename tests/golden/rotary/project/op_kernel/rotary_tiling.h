// What the host's tiling function tells the Rotary kernel. Lengths count elements.
#ifndef ROTARY_TILING_H
#define ROTARY_TILING_H

#include <cstdint>

#include "lib/grid.h"

struct RotaryTilingData {
    Grid grid;
    uint64_t n; // the dim N
    uint64_t h; // the dim H
    uint64_t d; // the dim D
    uint64_t p; // the dim P
    uint64_t cacheLength;
};

#endif // ROTARY_TILING_H
