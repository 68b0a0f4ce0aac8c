// Carries the shapes of a formula from the toolkit's contexts and back.
#ifndef OP_SHAPES_H
#define OP_SHAPES_H

#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/infer_shape_range_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "shape_bounds.h"
#include "shape_unknown.h"

namespace op_utils {

inline Sizes BoundsOf(const gert::Shape& shape)
{
    std::vector<Size> dims;
    for (const int64_t dim : DimsOf(shape)) {
        dims.push_back(dim < 0 ? AnyDim() : Size(dim));
    }
    return HasUnknownRank(shape) ? AnySizes() : Sizes(dims);
}

inline Sizes BoundsOf(const gert::Range<gert::Shape>& range)
{
    if (range.GetMin() == nullptr || range.GetMax() == nullptr) {
        return AnySizes();
    }
    Sizes dims = BoundsOf(*range.GetMax());
    for (size_t i = 0; i < dims.items.size(); ++i) {
        dims.items[i].least = std::max<int64_t>(range.GetMin()->GetDim(i), 0);
    }
    return dims;
}

inline Sizes BoundsOf(const gert::StorageShape& shape)
{
    return BoundsOf(shape.GetStorageShape());
}

template <typename Given>
Shape InputShape(const char* name, const Given* given)
{
    const Sizes bounds = given == nullptr ? Sizes(Failure{name + std::string(" is absent")}) : BoundsOf(*given);
    return Shape(name, bounds, /* isInput: */ true);
}

// The getters for optional inputs find a required one too.
template <typename Context>
Shape InputShape(const Context* context, size_t position, const char* name)
{
    return InputShape(name, context->GetOptionalInputShape(position));
}

inline Shape InputShape(const gert::InferShapeRangeContext* context, size_t position, const char* name)
{
    return InputShape(name, context->GetOptionalInputShapeRange(position));
}

inline gert::Shape ToShape(const Shape& shape)
{
    gert::Shape result;
    for (const int64_t dim : shape.dims) {
        result.AppendDim(dim);
    }
    return result;
}

// An output that is left out has no range.
inline void SetRange(gert::Range<gert::Shape>* range, const Shape& shape)
{
    if (range == nullptr || range->GetMin() == nullptr || range->GetMax() == nullptr) {
        return;
    }
    *range->GetMin() = *range->GetMax() = ToShape(shape);
    for (size_t i = 0; i < shape.items.size(); ++i) {
        const Size& dim = shape.items[i];
        range->GetMin()->SetDim(i, dim.least);
        range->GetMax()->SetDim(i, dim.most == INT64_MAX && !dim.IsFixed() ? UNKNOWN_SIZE : dim.most);
    }
}

// For tiling: the kernel writes all that was inferred, unless the output is left out.
inline Failure RequireElements(const char* name, const gert::StorageShape* given, const Shape& inferred)
{
    if (given == nullptr || CountOf(BoundsOf(*given)).Is(CountElements(inferred.dims))) {
        return Failure();
    }
    return {Describe(name, given->GetStorageShape()) + " must have as many elements as" + Describe("", inferred.dims)};
}

} // namespace op_utils

#endif // OP_SHAPES_H
