// The shape of a reduction over axes that the formula writes out. A negative axis counts from the end.
#ifndef SHAPE_LITERAL_AXES_H
#define SHAPE_LITERAL_AXES_H

#include <set>

#include "shape_same_range.h"

namespace op_utils {

inline gert::Shape Reduced(const gert::Shape& input, const std::set<int64_t>& axes, bool keepDims)
{
    const int64_t rank = static_cast<int64_t>(input.GetDimNum());
    gert::Shape result;
    for (int64_t axis = 0; axis < rank; ++axis) {
        if (axes.count(axis) == 0 && axes.count(axis - rank) == 0) {
            result.AppendDim(input.GetDim(axis));
        } else if (keepDims) {
            result.AppendDim(1);
        }
    }
    return HasUnknownRank(input) ? input : result;
}

inline ge::graphStatus ReducedRange(const char* op, const gert::Range<gert::Shape>* input,
    const std::set<int64_t>& axes, bool keepDims, gert::Range<gert::Shape>* output)
{
    const ge::graphStatus status = SameRange(op, input, output);
    if (status == ge::GRAPH_SUCCESS) {
        *output->GetMin() = Reduced(*output->GetMin(), axes, keepDims);
        *output->GetMax() = Reduced(*output->GetMax(), axes, keepDims);
    }
    return status;
}

} // namespace op_utils

#endif // SHAPE_LITERAL_AXES_H
