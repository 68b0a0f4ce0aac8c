// What a tiling function is written in. None of it depends on how the operator is built or called.
#ifndef TILING_UTILS_H
#define TILING_UTILS_H

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "graph/ge_error_codes.h"

namespace op_utils {

using Dims = std::vector<int64_t>;

// How the kernel is to be launched.
struct Launch {
    uint32_t blockDim = 1;
    uint64_t tilingKey = 0;
    size_t workspaceBytes = 0;
    bool syncsCores = false; // all cores must run at once, since they wait for each other in SyncAll
};

// The most elements in a tensor, so that a byte offset fits 63 bits whatever the dtype.
constexpr int64_t MAX_LENGTH = INT64_MAX / 8;

// Says why an operator does not accept its inputs.
inline ge::graphStatus Refuse(const char* op, const std::string& reason)
{
    std::fprintf(stderr, "[%s] %s\n", op, reason.c_str());
    return ge::GRAPH_FAILED;
}

// Gives "x [2, 3]".
inline std::string Describe(const char* name, const Dims& dims)
{
    std::string text = std::string(name) + " [";
    for (size_t i = 0; i < dims.size(); ++i) {
        text += (i == 0 ? "" : ", ") + std::to_string(dims[i]);
    }
    return text + "]";
}

// A tensor's shape, with its name for messages.
struct NamedDims {
    const char* name;
    Dims dims;
};

inline std::string Describe(const NamedDims& tensor)
{
    return Describe(tensor.name, tensor.dims);
}

// Gives 1 for a scalar, and -1 if a dim is unknown or the count passes MAX_LENGTH.
inline int64_t CountElements(const Dims& dims)
{
    int64_t count = 1;
    for (const int64_t dim : dims) {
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

#endif // TILING_UTILS_H
