// What the host's tiling function tells the SoftmaxCustom kernel. Lengths count elements.
#ifndef SOFTMAX_CUSTOM_TILING_H
#define SOFTMAX_CUSTOM_TILING_H

#include <cstdint>

#include "lib/grid.h"

struct SoftmaxCustomTilingData {
    Grid grid;
};

#endif // SOFTMAX_CUSTOM_TILING_H
