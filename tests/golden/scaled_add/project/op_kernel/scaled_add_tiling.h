// What the host's tiling function tells the ScaledAdd kernel. Lengths count elements.
#ifndef SCALED_ADD_TILING_H
#define SCALED_ADD_TILING_H

#include <cstdint>

#include "lib/boxes.h"
#include "lib/grid.h"
#include "lib/grid_strides.h"

struct ScaledAddTilingData {
    uint64_t totalLength;
    uint64_t coreLength; // the share of each core; the last one takes what is left
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter
    Grid grid;
    GridStrides aStrides;
    GridStrides bStrides;
    float scale;

    Boxes boxes;
    BoxTensor a;
    BoxTensor b;
    BoxTensor y;
};

#endif // SCALED_ADD_TILING_H
