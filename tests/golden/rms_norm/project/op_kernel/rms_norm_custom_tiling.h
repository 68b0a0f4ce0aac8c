// What the host's tiling function tells the RmsNormCustom kernel. Lengths count elements.
#ifndef RMS_NORM_CUSTOM_TILING_H
#define RMS_NORM_CUSTOM_TILING_H

#include <cstdint>

#include "lib/grid.h"

#include "lib/grid_strides.h"

#include "lib/boxes.h"

struct RmsNormCustomTilingData {
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter
    Grid grid;
    float epsilon;

    Boxes boxes;
    BoxTensor x;
    BoxTensor gamma;
    BoxTensor y;
    BoxTensor rstd;
};

#endif // RMS_NORM_CUSTOM_TILING_H
