#pragma once

#include "exe_graph/runtime/shape.h"

namespace Ops {
namespace Base {

template <typename Rank, typename Axis>
bool CheckAxisBounds(Rank rank, Axis axis)
{
    const int64_t dims = static_cast<int64_t>(rank), place = static_cast<int64_t>(axis);
    return place == 0 || (-dims <= place && place < dims);
}

inline void SetUnknownRank(gert::Shape& shape) { shape = gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }

inline void SetUnknownShape(int64_t rank, gert::Shape& shape)
{
    for (shape.SetScalar(); rank > 0; --rank) {
        shape.AppendDim(ge::UNKNOWN_DIM);
    }
}

inline bool IsUnknownShape(const gert::Shape& shape)
{
    bool unknown = false;
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        unknown |= shape[i] == ge::UNKNOWN_DIM;
    }
    return unknown;
}

} // namespace Base
} // namespace Ops
