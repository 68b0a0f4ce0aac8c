// Demands on the rank and the dims of an input. What is still unknown passes, and is checked again in tiling.
#ifndef SHAPE_SIZES_H
#define SHAPE_SIZES_H

#include "shape_unknown.h"

namespace op_utils {

inline bool HasRank(const char* op, const NamedShape& input, size_t rank, bool orMore = false)
{
    const size_t found = input.shape.GetDimNum();
    if (HasUnknownRank(input.shape) || found == rank || (orMore && found > rank)) {
        return true;
    }
    Refuse(op, Describe(input) + " must have " + std::to_string(rank) + (orMore ? " or more dims" : " dims"));
    return false;
}

// A negative axis counts from the end.
inline int64_t SizeAt(const gert::Shape& shape, int64_t axis)
{
    return HasUnknownRank(shape) ? UNKNOWN_SIZE : shape.GetDim(axis < 0 ? shape.GetDimNum() + axis : axis);
}

inline bool HasSize(const char* op, const NamedShape& input, int64_t axis, int64_t size, const char* why = "")
{
    const int64_t found = SizeAt(input.shape, axis);
    if (found == size || found == UNKNOWN_SIZE || size == UNKNOWN_SIZE) {
        return true;
    }
    const std::string dim = ": dim " + std::to_string(axis < 0 ? input.shape.GetDimNum() + axis : axis);
    Refuse(op, Describe(input) + dim + " is " + std::to_string(found) + " but must be " + std::to_string(size) + why);
    return false;
}

} // namespace op_utils

#endif // SHAPE_SIZES_H
