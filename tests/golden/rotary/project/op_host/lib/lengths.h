// How many elements a tensor, or each member of a list, has. Each function says why where it gives false.
#ifndef LENGTHS_H
#define LENGTHS_H

#include <algorithm>

#include "tiling_utils.h"

namespace op_utils {

inline bool MeasureTensor(const char* op, const NamedDims& tensor, uint64_t& length)
{
    if (CountElements(tensor.dims) < 0) {
        Refuse(op, Describe(tensor) + " has an unknown dim, or its size overflows");
        return false;
    }
    length = static_cast<uint64_t>(CountElements(tensor.dims));
    return true;
}

// The entries after the last member are 0.
template <size_t MOST>
bool MeasureList(const char* op, const char* name, const std::vector<Dims>& list, uint64_t& count,
    uint64_t (&lengths)[MOST])
{
    count = list.size();
    if (count == 0 || count > MOST) {
        Refuse(op, std::string("the list ") + name + " must have 1 to " + std::to_string(MOST) + " members");
        return false;
    }
    std::fill(lengths, lengths + MOST, 0);
    for (size_t i = 0; i < count; ++i) {
        if (!MeasureTensor(op, {name, list[i]}, lengths[i])) {
            return false;
        }
    }
    return true;
}

} // namespace op_utils

#endif // LENGTHS_H
