// The range of a broadcast.
#ifndef SHAPE_BROADCAST_RANGE_H
#define SHAPE_BROADCAST_RANGE_H

#include <initializer_list>

#include "shape_range.h"

namespace op_utils {

// Dims that cannot be 1 must agree, and decide the result. Where all can be 1, any of them may decide it.
inline Bounds BroadcastRange(std::initializer_list<Bounds> inputs)
{
    size_t rank = 0;
    for (const Bounds& input : inputs) {
        if (!input.rankKnown) {
            return AnyRank();
        }
        rank = std::max(rank, input.dims.size());
    }
    Bounds result = AnyDims(rank);
    for (size_t back = rank; back > 0; --back) {
        Interval agreed = AnySize();
        Interval widest = 1;
        bool decided = false;
        for (const Bounds& input : inputs) {
            const Interval dim = back <= input.dims.size() ? input.dims[input.dims.size() - back] : 1;
            if (Both(dim, 1).IsEmpty()) {
                agreed = Both(agreed, dim);
                decided = true;
            }
            widest = {std::min(widest.least, dim.least), std::max(widest.most, dim.most)};
        }
        result.dims[rank - back] = decided ? agreed : widest;
    }
    return result;
}

} // namespace op_utils

#endif // SHAPE_BROADCAST_RANGE_H
