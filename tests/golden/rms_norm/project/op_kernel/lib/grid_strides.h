// Where an input has its next batch, row and column, in elements. It is broadcast along a dim whose stride is 0.
#ifndef GRID_STRIDES_H
#define GRID_STRIDES_H

#include <cstdint>

struct GridStrides {
    uint64_t batch;
    uint64_t row;
    uint64_t column;
};

#endif // GRID_STRIDES_H
