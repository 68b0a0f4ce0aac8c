// Ranges of shapes: the least and the most that each dim can be.
#ifndef SHAPE_RANGE_H
#define SHAPE_RANGE_H

#include <algorithm>
#include <vector>

#include "exe_graph/runtime/infer_shape_range_context.h"
#include "shape_unknown.h"

namespace op_utils {

constexpr int64_t UNBOUNDED = INT64_MAX; // the toolkit writes it as -1

// Both ends are included. A plain number converts to the interval that holds it alone.
struct Interval {
    Interval(int64_t size) : least(size), most(size)
    {
    }

    Interval(int64_t low, int64_t high) : least(low), most(high)
    {
    }

    // No size fits, as after an overflow.
    bool IsEmpty() const
    {
        return least > most || least == UNBOUNDED || most <= -UNBOUNDED;
    }

    int64_t least;
    int64_t most;
};

inline Interval AnySize()
{
    return {0, UNBOUNDED};
}

inline Interval Both(Interval a, Interval b)
{
    return {std::max(a.least, b.least), std::min(a.most, b.most)};
}

// An interval for each dim, unless the rank is unknown. A shape is the case where each is fixed or any size.
struct Bounds {
    bool rankKnown;
    std::vector<Interval> dims;
};

inline Bounds AnyRank()
{
    return {false, {}};
}

inline Bounds AnyDims(size_t rank)
{
    return {true, std::vector<Interval>(rank, AnySize())};
}

inline Bounds ToBounds(const gert::Shape& shape)
{
    Bounds bounds = HasUnknownRank(shape) ? AnyRank() : AnyDims(shape.GetDimNum());
    for (size_t i = 0; i < bounds.dims.size(); ++i) {
        bounds.dims[i] = shape.GetDim(i) == UNKNOWN_SIZE ? AnySize() : shape.GetDim(i);
    }
    return bounds;
}

// A dim that is not fixed is unknown.
inline gert::Shape ToShape(const Bounds& bounds)
{
    gert::Shape shape;
    for (const Interval& dim : bounds.dims) {
        shape.AppendDim(dim.least == dim.most ? dim.least : UNKNOWN_SIZE);
    }
    return bounds.rankKnown ? shape : gert::Shape({UNKNOWN_RANK});
}

inline Bounds ReadRange(const gert::Range<gert::Shape>* range)
{
    if (range == nullptr || range->GetMin() == nullptr || range->GetMax() == nullptr) {
        return AnyRank();
    }
    Bounds bounds = ToBounds(*range->GetMax());
    for (size_t i = 0; i < bounds.dims.size(); ++i) {
        bounds.dims[i].least = std::max<int64_t>(range->GetMin()->GetDim(i), 0);
    }
    return bounds;
}

inline ge::graphStatus WriteRange(const char* op, const Bounds& bounds, gert::Range<gert::Shape>* range)
{
    if (range == nullptr || range->GetMin() == nullptr || range->GetMax() == nullptr) {
        return Refuse(op, "an output's range is missing");
    }
    *range->GetMin() = *range->GetMax() = ToShape(bounds);
    for (size_t i = 0; i < bounds.dims.size(); ++i) {
        const Interval dim = bounds.dims[i];
        if (dim.IsEmpty()) {
            return Refuse(op, "the inputs' ranges leave no size for dim " + std::to_string(i) + " of an output");
        }
        range->GetMin()->SetDim(i, dim.least);
        range->GetMax()->SetDim(i, dim.most == UNBOUNDED ? UNKNOWN_SIZE : dim.most);
    }
    return ge::GRAPH_SUCCESS;
}

} // namespace op_utils

#endif // SHAPE_RANGE_H
