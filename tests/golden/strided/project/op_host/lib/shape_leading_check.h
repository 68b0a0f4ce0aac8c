// The `...` of [..., H, D] stands for the same dims in every input that has it.
#ifndef SHAPE_LEADING_CHECK_H
#define SHAPE_LEADING_CHECK_H

#include "shape_unknown.h"

namespace op_utils {

// Compares all dims but the last few of each, which they are known to have. What is still unknown passes.
inline bool SameLeadingDims(
    const char* op, const NamedShape& input, size_t butLast, const NamedShape& other, size_t otherButLast)
{
    if (HasUnknownRank(input.shape) || HasUnknownRank(other.shape)) {
        return true;
    }
    const auto fail = [&](const std::string& what, int64_t found, int64_t wanted) {
        const std::string clash = what + " is " + std::to_string(found) + " and " + std::to_string(wanted);
        Refuse(op, Describe(input) + " must have the leading dims of " + Describe(other) + ": " + clash);
        return false;
    };
    const size_t count = input.shape.GetDimNum() - butLast;
    const size_t otherCount = other.shape.GetDimNum() - otherButLast;
    if (count != otherCount) {
        return fail("their number", count, otherCount);
    }
    for (size_t i = 0; i < count; ++i) {
        const int64_t a = input.shape.GetDim(i);
        const int64_t b = other.shape.GetDim(i);
        if (a != b && a != UNKNOWN_SIZE && b != UNKNOWN_SIZE) {
            return fail("dim " + std::to_string(i), a, b);
        }
    }
    return true;
}

} // namespace op_utils

#endif // SHAPE_LEADING_CHECK_H
