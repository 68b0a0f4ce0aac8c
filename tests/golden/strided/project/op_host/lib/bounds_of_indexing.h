// The shapes of the views whose elements a tensor of indices chooses.
#ifndef BOUNDS_OF_INDEXING_H
#define BOUNDS_OF_INDEXING_H

#include "shape_bounds.h"

namespace op_utils {

// To the first `sizes` elements along every other axis.
inline Sizes Crop(const Shape& x, const Size& axis, const Sizes& sizes)
{
    const Size at = AxisIn(x, axis);
    Sizes dims = Shaped(sizes);
    if (const Failure failure = FirstFailure({x, axis, sizes, at, dims})) {
        return failure;
    }
    if (!at.IsFixed() || !dims.known) {
        return AnyDims(x);
    }
    bool covers = dims.items.size() == x.items.size();
    for (int64_t i = 0; covers && i < x.Rank(); ++i) {
        covers = at.Is(i) || dims.items[i].least <= x.items[i].most;
    }
    if (!covers) {
        return Failure{Describe(x) + " does not cover " + Describe(dims) + " beside dim " + Describe(at)};
    }
    dims.items[at.least] = x.items[at.least];
    return dims;
}

inline Failure CannotIndex(const Shape& x, const Shape& indices, const std::string& why)
{
    return {Describe(indices) + " cannot index " + Describe(x) + ": " + why};
}

inline Sizes Take(const Shape& x, const Shape& indices, const Size& axis)
{
    const Size at = AxisIn(x, axis);
    if (const Failure failure = FirstFailure({x, indices, at})) {
        return failure;
    }
    if (!indices.known || !at.IsFixed()) {
        return indices.known ? AnyDims(x, indices.Rank() - 1) : AnySizes();
    }
    if (x.items[at.least].Is(0) && CountOf(indices).least > 0) {
        return CannotIndex(x, indices, "dim " + Describe(at) + " is empty");
    }
    return Spliced(x, at, indices);
}

// The other axes broadcast.
inline Sizes TakeAlong(const Shape& x, const Shape& indices, const Size& axis)
{
    const Size at = AxisIn(x, axis);
    if (const Failure failure = FirstFailure({x, indices, at})) {
        return failure;
    }
    if (!indices.known || !at.IsFixed()) {
        return AnyDims(x.known ? x : indices);
    }
    if (x.Rank() != indices.Rank()) {
        return CannotIndex(x, indices, "the rank is " + Describe(indices.Rank()) + " and " + Describe(x.Rank()));
    }
    if (x.items[at.least].Is(0) && CountOf(indices).least > 0) {
        return CannotIndex(x, indices, "dim " + Describe(at) + " is empty");
    }
    const Sizes result = Aligned(Spliced(x, at, {indices.items[at.least]}), indices, Stretched);
    for (size_t i = 0; i < result.items.size(); ++i) {
        if (result.items[i].IsEmpty()) {
            const std::string clash = Describe(indices.items[i]) + " and " + Describe(x.items[i]);
            return CannotIndex(x, indices, "dim " + std::to_string(i) + " is " + clash);
        }
    }
    return result;
}

} // namespace op_utils

#endif // BOUNDS_OF_INDEXING_H
