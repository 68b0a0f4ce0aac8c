// The shapes of the views that keep the order of the elements.
#ifndef BOUNDS_OF_RESHAPES_H
#define BOUNDS_OF_RESHAPES_H

#include "shape_bounds.h"

namespace op_utils {

inline Sizes Unsqueeze(const Shape& x, const Size& axis)
{
    const Size at = AxisIn(x, axis, 1);
    if (at.failure || !at.IsFixed()) {
        return at.failure ? Sizes(at.failure) : AnyDims(x, 1);
    }
    std::vector<Size> result = x.items;
    result.insert(result.begin() + at.least, Size(1));
    return result;
}

inline Sizes Squeeze(const Shape& x, const Size& axis)
{
    const Size at = AxisIn(x, axis);
    if (at.failure || !at.IsFixed()) {
        return at.failure ? Sizes(at.failure) : AnyDims(x, -1);
    }
    if (!x.items[at.least].MayBe(1)) {
        return Failure{Describe(x) + " cannot be squeezed: dim " + Describe(at) + " is not 1"};
    }
    return Spliced(x, at, Sizes());
}

// One size may be -1, which takes the remaining elements.
inline Sizes Reshape(const Shape& x, const Sizes& dims)
{
    if (x.failure || dims.failure || !dims.known) {
        return x.failure ? Sizes(x.failure) : dims;
    }
    const auto refusal = [&](const char* why) {
        return Failure{Describe(x) + " cannot be reshaped to " + Describe(dims) + ": " + why};
    };
    Sizes result = dims;
    Size* rest = nullptr;
    Size given = 1;
    bool open = false; // a size that is not known may be the -1
    for (Size& dim : result.items) {
        if (dim.most < -1 || (dim.Is(-1) && rest != nullptr)) {
            return refusal("only one size may be negative, and that is -1");
        }
        if (dim.least >= 0) {
            given = Times(given, dim);
            continue;
        }
        open = open || !dim.IsFixed();
        rest = dim.IsFixed() ? &dim : rest;
        dim = AnyDim();
    }
    if (open || rest == nullptr) {
        return open || Overlap(CountOf(x), given) ? result : Sizes(refusal("the numbers of elements differ"));
    }
    if (given.Is(0)) {
        return refusal("beside a 0, the -1 could be any size");
    }
    *rest = Quotient(CountOf(x), given);
    return rest->IsEmpty() ? Sizes(refusal("its elements do not divide evenly")) : result;
}

} // namespace op_utils

#endif // BOUNDS_OF_RESHAPES_H
