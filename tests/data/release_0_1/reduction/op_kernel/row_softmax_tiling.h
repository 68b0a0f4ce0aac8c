// What the host's tiling function tells the RowSoftmax kernel. Lengths count elements.
#ifndef ROW_SOFTMAX_TILING_H
#define ROW_SOFTMAX_TILING_H

#include <cstdint>

#include "boxes.h"

struct RowSoftmaxTilingData {
    uint32_t tileLength; // what a core handles at a time; its last tile may be shorter

    Boxes boxes;
    BoxTensor x;
    BoxTensor y;
};

#endif // ROW_SOFTMAX_TILING_H
