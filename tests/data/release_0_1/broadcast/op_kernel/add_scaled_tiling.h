// What the host's tiling function tells the AddScaled kernel. Lengths count elements.
#ifndef ADD_SCALED_TILING_H
#define ADD_SCALED_TILING_H

#include <cstdint>

#include "boxes.h"

struct AddScaledTilingData {
    uint64_t totalLength;
    uint64_t coreLength; // the share of each core; the last one takes what is left
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter
    float scale;

    Boxes boxes;
    BoxTensor a;
    BoxTensor b;
    BoxTensor y;
};

#endif // ADD_SCALED_TILING_H
