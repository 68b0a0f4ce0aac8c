// The shape of a reduction in a formula. Axes may be negative or repeated.
#ifndef BOUNDS_OF_REDUCTIONS_H
#define BOUNDS_OF_REDUCTIONS_H

#include "shape_bounds.h"

namespace op_utils {

inline Sizes AllAxes(const Shape& x)
{
    Sizes axes = SizesOf(x);
    for (size_t i = 0; i < axes.items.size(); ++i) {
        axes.items[i] = static_cast<int64_t>(i);
    }
    return axes;
}

// No axes mean all of them.
inline Sizes OrAllAxes(const Shape& x, const Sizes& axes)
{
    return x.failure || (!axes.failure && axes.known && axes.items.empty()) ? AllAxes(x) : axes;
}

// From 0, in order, each once.
inline Sizes AxesOf(const Shape& x, const Sizes& axes)
{
    if (const Failure failure = FirstFailure({x, axes})) {
        return failure;
    }
    bool known = x.known && axes.known;
    std::vector<bool> reduced(x.items.size());
    for (const Size& axis : axes.items) {
        const Size at = AxisIn(x, axis);
        if (at.failure) {
            return at.failure;
        }
        known = known && at.IsFixed();
        if (at.IsFixed()) {
            reduced[at.least] = true;
        }
    }
    Sizes sorted;
    for (int64_t i = 0; i < x.Rank(); ++i) {
        if (reduced[i]) {
            sorted.items.push_back(i);
        }
    }
    return known ? sorted : AnySizes();
}

inline Sizes SizesAlong(const Shape& x, const Sizes& axes)
{
    Sizes sizes = AxesOf(x, axes);
    for (Size& size : sizes.items) {
        size = x.items[size.least];
    }
    return sizes;
}

inline Sizes Reduce(const Shape& x, const Sizes& axes, bool keepDims)
{
    const Sizes reduced = AxesOf(x, axes);
    if (reduced.failure || !x.known || (!reduced.known && !keepDims)) {
        return reduced;
    }
    std::vector<Size> result;
    auto next = reduced.items.begin();
    for (int64_t i = 0; i < x.Rank(); ++i) {
        if (!reduced.known) { // it stays, or it becomes 1
            result.push_back(Either(x.items[i], 1));
        } else if (next == reduced.items.end() || !next->Is(i)) {
            result.push_back(x.items[i]);
        } else {
            result.insert(result.end(), keepDims ? 1 : 0, Size(1));
            ++next;
        }
    }
    return result;
}

// A maximum, a minimum or the index of one.
inline Sizes Extreme(const Shape& x, const Sizes& axes, bool keepDims)
{
    if (CountOf(SizesAlong(x, axes)).Is(0)) {
        return Failure{Describe(x) + ": a maximum or a minimum of no elements is undefined"};
    }
    return Reduce(x, axes, keepDims);
}

} // namespace op_utils

#endif // BOUNDS_OF_REDUCTIONS_H
