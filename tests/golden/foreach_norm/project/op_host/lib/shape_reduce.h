// The shape of a reduction. Axes may be negative or repeated.
#ifndef SHAPE_REDUCE_H
#define SHAPE_REDUCE_H

#include "shape_arguments.h"
#include "shape_range.h"

namespace op_utils {

// What is still unknown passes.
inline ge::graphStatus CheckAxes(const char* op, const NamedShape& input, const Axes& axes)
{
    const size_t rank = input.shape.GetDimNum();
    for (const int64_t axis : axes.listed.values) {
        if (!HasUnknownRank(input.shape) && ToAxis(axis, rank) == rank) {
            return Refuse(op, Describe(input) + OutOfRange(axis, rank));
        }
    }
    return ge::GRAPH_SUCCESS;
}

inline Bounds ReduceRange(const Bounds& input, const Axes& axes, bool keepDims)
{
    if (!input.rankKnown || (!axes.listed.known && !keepDims)) {
        return AnyRank();
    }
    const uint32_t mask = axes.Mask(input.dims.size());
    Bounds result = AnyDims(0);
    for (size_t i = 0; i < input.dims.size(); ++i) {
        const Interval dim = input.dims[i];
        if (!axes.listed.known) { // it stays, or it becomes 1
            result.dims.emplace_back(std::min<int64_t>(dim.least, 1), std::max<int64_t>(dim.most, 1));
        } else if ((mask >> i & 1) == 0) {
            result.dims.push_back(dim);
        } else if (keepDims) {
            result.dims.push_back(1);
        }
    }
    return result;
}

inline ge::graphStatus Reduce(const char* op, const NamedShape& input, const Axes& axes, bool keepDims,
    gert::Shape& result)
{
    result = ToShape(ReduceRange(ToBounds(input.shape), axes, keepDims));
    return CheckAxes(op, input, axes);
}

} // namespace op_utils

#endif // SHAPE_REDUCE_H
