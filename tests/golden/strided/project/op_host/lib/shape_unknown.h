// What a graph may leave open about a shape until it runs.
#ifndef SHAPE_UNKNOWN_H
#define SHAPE_UNKNOWN_H

#include "op_utils.h"

namespace op_utils {

constexpr int64_t UNKNOWN_SIZE = -1; // as a dim
constexpr int64_t UNKNOWN_RANK = -2; // as the only dim

inline bool HasUnknownRank(const gert::Shape& shape)
{
    return shape.GetDimNum() == 1 && shape.GetDim(0) == UNKNOWN_RANK;
}

// An input, with its name for messages.
struct NamedShape {
    const char* name;
    const gert::Shape& shape;
};

inline std::string Describe(const NamedShape& input)
{
    return Describe(input.name, input.shape);
}

} // namespace op_utils

#endif // SHAPE_UNKNOWN_H
