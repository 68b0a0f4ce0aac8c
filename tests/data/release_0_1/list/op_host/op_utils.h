// Small helpers for the host code of every operator in this project.
#ifndef OP_UTILS_H
#define OP_UTILS_H

#include <cstdint>
#include <cstdio>
#include <string>

#include "exe_graph/runtime/shape.h"
#include "graph/ge_error_codes.h"

namespace op_utils {

// The most elements in a tensor, so that a byte offset fits 63 bits whatever the dtype.
constexpr int64_t MAX_LENGTH = INT64_MAX / 8;

// Says why an operator does not accept its inputs.
inline ge::graphStatus Refuse(const char* op, const std::string& reason)
{
    std::fprintf(stderr, "[%s] %s\n", op, reason.c_str());
    return ge::GRAPH_FAILED;
}

// Gives "x [2, 3]".
inline std::string Describe(const char* name, const gert::Shape& shape)
{
    std::string text = std::string(name) + " [";
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        text += (i == 0 ? "" : ", ") + std::to_string(shape.GetDim(i));
    }
    return text + "]";
}

// Gives 1 for a scalar, and -1 if a dim is unknown or the count passes MAX_LENGTH.
inline int64_t CountElements(const gert::Shape& shape)
{
    int64_t count = 1;
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        const int64_t dim = shape.GetDim(i);
        if (dim < 0 || (dim > 0 && count > MAX_LENGTH / dim)) {
            return -1;
        }
        count *= dim;
    }
    return count;
}

inline uint64_t CeilDiv(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

inline uint64_t RoundUp(uint64_t a, uint64_t multiple)
{
    return CeilDiv(a, multiple) * multiple;
}

} // namespace op_utils

#endif // OP_UTILS_H
