// The dims that a spec names, as the kernel gets them.
#ifndef NAMED_DIMS_H
#define NAMED_DIMS_H

#include "tiling_utils.h"

namespace op_utils {

// A negative axis counts from the end. A tensor that is left out has 0 for every dim.
inline uint64_t DimAt(const Dims& dims, int64_t axis)
{
    const size_t index = static_cast<size_t>(axis < 0 ? axis + static_cast<int64_t>(dims.size()) : axis);
    return index < dims.size() ? static_cast<uint64_t>(dims[index]) : 0;
}

} // namespace op_utils

#endif // NAMED_DIMS_H
