// What the host's tiling function tells the SoftmaxCustom kernel. Lengths count elements.
#ifndef SOFTMAX_CUSTOM_TILING_H
#define SOFTMAX_CUSTOM_TILING_H

#include <cstdint>

#include "lib/boxes.h"

struct SoftmaxCustomTilingData {
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter

    Boxes boxes;
    BoxTensor x;
    BoxTensor y;
};

#endif // SOFTMAX_CUSTOM_TILING_H
