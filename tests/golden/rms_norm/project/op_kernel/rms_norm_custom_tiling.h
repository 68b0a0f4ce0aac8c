// What the host's tiling function tells the RmsNormCustom kernel. Lengths count elements.
#ifndef RMS_NORM_CUSTOM_TILING_H
#define RMS_NORM_CUSTOM_TILING_H

#include <cstdint>

#include "lib/grid.h"

struct RmsNormCustomTilingData {
    Grid grid;
    float epsilon;
};

#endif // RMS_NORM_CUSTOM_TILING_H
