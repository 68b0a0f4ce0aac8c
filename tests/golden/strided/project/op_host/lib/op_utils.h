// Small helpers for the host code of every operator in this project.
#ifndef OP_UTILS_H
#define OP_UTILS_H

#include "exe_graph/runtime/shape.h"
#include "tiling_utils.h"

namespace op_utils {

inline Dims DimsOf(const gert::Shape& shape)
{
    Dims dims(shape.GetDimNum());
    for (size_t i = 0; i < dims.size(); ++i) {
        dims[i] = shape.GetDim(i);
    }
    return dims;
}

inline std::string Describe(const char* name, const gert::Shape& shape)
{
    return Describe(name, DimsOf(shape));
}

inline int64_t CountElements(const gert::Shape& shape)
{
    return CountElements(DimsOf(shape));
}

} // namespace op_utils

#endif // OP_UTILS_H
