// Shapes that are written out as dims, such as [N, 2 * C].
#ifndef SHAPE_DIMS_H
#define SHAPE_DIMS_H

#include <initializer_list>

#include "shape_arithmetic.h"

namespace op_utils {

// A negative axis counts from the end.
inline Interval DimOf(const Bounds& bounds, int64_t axis)
{
    const size_t index = axis < 0 ? bounds.dims.size() + axis : axis;
    return index < bounds.dims.size() ? bounds.dims[index] : AnySize();
}

inline Interval DimOf(const gert::Shape& shape, int64_t axis)
{
    return DimOf(ToBounds(shape), axis);
}

inline Interval SizeOf(const gert::Shape& shape)
{
    return SizeOf(ToBounds(shape));
}

inline Interval RankOf(const Bounds& bounds)
{
    return bounds.rankKnown ? static_cast<int64_t>(bounds.dims.size()) : AnySize();
}

inline Interval RankOf(const gert::Shape& shape)
{
    return RankOf(ToBounds(shape));
}

inline Interval SizeAttr(const gert::ExtendedKernelContext* context, size_t position)
{
    const int64_t* value = context->GetAttrs() == nullptr ? nullptr : context->GetAttrs()->GetInt(position);
    return value == nullptr ? NoSize() : *value;
}

inline Interval Smaller(Interval a, Interval b)
{
    return a.IsEmpty() || b.IsEmpty() ? NoSize() : Interval(std::min(a.least, b.least), std::min(a.most, b.most));
}

inline Interval Larger(Interval a, Interval b)
{
    return -Smaller(-a, -b);
}

// A size that depends on the data, so that only the kernel can tell it.
inline Interval AtMost(Interval bound)
{
    return bound.IsEmpty() || bound.most < 0 ? bound : Interval(0, bound.most);
}

inline Bounds DimsRange(std::initializer_list<Interval> dims)
{
    Bounds result = AnyDims(0);
    for (const Interval& dim : dims) {
        result.dims.push_back(Both(dim, AnySize()));
    }
    return result;
}

// `written` is the rule as the spec has it, `inputs` are those that it draws on, and `axis` is that of the first dim.
// All three are for messages.
inline ge::graphStatus CheckDims(const char* op, const char* written, std::initializer_list<NamedShape> inputs,
    int64_t axis, std::initializer_list<Interval> dims)
{
    for (const Interval& dim : dims) {
        if (dim.IsEmpty() || dim.most < 0) {
            std::string reason = "dim " + std::to_string(axis) + " of " + written;
            reason += dim.IsEmpty() ? " divides unevenly or overflows" : " comes to " + std::to_string(dim.most);
            for (const NamedShape& input : inputs) {
                reason += ", for " + Describe(input);
            }
            return Refuse(op, reason);
        }
        ++axis;
    }
    return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus FromDims(const char* op, const char* written, std::initializer_list<NamedShape> inputs,
    std::initializer_list<Interval> dims, gert::Shape& result)
{
    result = ToShape(DimsRange(dims));
    return CheckDims(op, written, inputs, 0, dims);
}

// Whether a dim of an input is what the spec computes for it. What is still unknown passes.
inline bool DimIs(const char* op, const NamedShape& input, int64_t axis, const char* written, Interval wanted)
{
    const size_t index = axis < 0 ? input.shape.GetDimNum() + axis : axis;
    const int64_t size = HasUnknownRank(input.shape) ? UNKNOWN_SIZE : input.shape.GetDim(index);
    if (size == UNKNOWN_SIZE || !Both(wanted, size).IsEmpty()) {
        return true;
    }
    const bool fixed = !wanted.IsEmpty() && wanted.least == wanted.most;
    const std::string clash = std::to_string(size) + " but must be " + written;
    const std::string value = fixed ? ", which is " + std::to_string(wanted.least) : "";
    Refuse(op, Describe(input) + ": dim " + std::to_string(index) + " is " + clash + value);
    return false;
}

} // namespace op_utils

#endif // SHAPE_DIMS_H
