// The shapes of the views that take a part of a tensor.
#ifndef BOUNDS_OF_SLICES_H
#define BOUNDS_OF_SLICES_H

#include <cstdlib>

#include "shape_bounds.h"

namespace op_utils {

// No dim is as large as this, so an index or a step beyond it acts as it does.
inline int64_t Near(const Size& index)
{
    return std::max(-MAX_LENGTH - 2, std::min(index.least, MAX_LENGTH + 2));
}

// How far Python's start:stop:step runs in a dim.
inline int64_t SliceSpan(int64_t dim, int64_t start, int64_t stop, int64_t step)
{
    const int64_t before = step < 0 ? -1 : 0;
    const auto place = [=](int64_t end) { return end < 0 ? std::max(end + dim, before) : std::min(end, dim + before); };
    return std::max<int64_t>(step > 0 ? place(stop) - place(start) : place(start) - place(stop), 0);
}

// The length changes its slope only where the dim passes `start` or `stop`, so its extremes lie there.
inline Size SliceLength(const Size& dim, int64_t start, int64_t stop, int64_t step)
{
    const int64_t least = std::min(dim.least, MAX_LENGTH);
    const int64_t most = std::min(dim.most, MAX_LENGTH);
    Size length(INT64_MAX, 0);
    for (const int64_t bend : {least, most, std::abs(start), std::abs(stop)}) {
        for (const int64_t size : {bend - 1, bend, bend + 1}) {
            const int64_t span = SliceSpan(std::max(least, std::min(size, most)), start, stop, step);
            length = Either(length, DivideRoundingUp(span, std::abs(step)));
        }
    }
    const bool grows = SliceSpan(most, start, stop, step) > SliceSpan(most - 1, start, stop, step);
    return {length.least, !dim.IsFixed() && dim.most > most && grows ? INT64_MAX : length.most};
}

// Python's start:stop:step along one axis.
inline Sizes Slice(const Shape& x, const Size& axis, const Size& start, const Size& stop, const Size& step)
{
    const Size at = AxisIn(x, axis);
    if (const Failure failure = FirstFailure({x, axis, start, stop, step, at})) {
        return failure;
    }
    if (step.Is(0)) {
        return Failure{Describe(x) + " cannot be sliced with a step of 0"};
    }
    if (!at.IsFixed()) {
        return AnyDims(x);
    }
    const Size& dim = x.items[at.least];
    const bool known = start.IsFixed() && stop.IsFixed() && step.IsFixed();
    return Spliced(x, at, {known ? SliceLength(dim, Near(start), Near(stop), Near(step)) : Size(0, dim.most)});
}

inline Size WindowLength(const Shape& x, size_t axis, const Size& begin, const Size& size, const Size& step)
{
    const Size& dim = x.items[axis];
    const auto refusal = [&](const std::string& why) {
        return Failure{Describe(x) + " cannot be sliced: dim " + std::to_string(axis) + why};
    };
    if (step.Is(0) || size.most < -1) {
        return refusal(" has the size " + Describe(size) + " and the step " + Describe(step));
    }
    if (!begin.IsFixed() || !size.IsFixed() || !step.IsFixed()) {
        return {0, dim.most};
    }
    const int64_t start = Near(begin);
    const int64_t stride = std::abs(Near(step));
    const Size rest = start < 0 ? Size(-start) : Common(Plus(dim, -start), AnyDim());
    if (std::abs(start) > std::min(dim.most, MAX_LENGTH) || size.least > rest.most) {
        return refusal(" is " + Describe(dim) + ", which has no room for begin " + Describe(begin) + " and size " +
            Describe(size));
    }
    const Size taken = size.Is(-1) ? rest : size;
    return {DivideRoundingUp(taken.least, stride),
        taken.most == INT64_MAX ? INT64_MAX : DivideRoundingUp(taken.most, stride)};
}

// Along each axis, x[begin : begin + size][::step]. A size of -1 reaches the end, and axes past a list are whole.
inline Sizes Window(const Shape& x, Sizes begins, Sizes sizes, Sizes steps)
{
    if (const Failure failure = FirstFailure({x, begins, sizes, steps})) {
        return failure;
    }
    if (!x.known || !begins.known || !sizes.known || !steps.known) {
        return AnyDims(x);
    }
    const size_t rank = x.items.size();
    const size_t listed = std::max({begins.items.size(), sizes.items.size(), steps.items.size()});
    if (listed > rank) {
        return Failure{Describe(x) + " cannot be sliced: the rank is " + std::to_string(rank) + ", not " +
            std::to_string(listed)};
    }
    begins.items.resize(rank, 0);
    sizes.items.resize(rank, -1);
    steps.items.resize(rank, 1);
    std::vector<Size> result;
    for (size_t i = 0; i < rank; ++i) {
        result.push_back(WindowLength(x, i, begins.items[i], sizes.items[i], steps.items[i]));
    }
    return result;
}

// Each of this many equal pieces.
inline Sizes Piece(const Shape& x, const Size& axis, int64_t pieces)
{
    const Size at = AxisIn(x, axis);
    if (at.failure || !at.IsFixed()) {
        return at.failure ? Sizes(at.failure) : AnyDims(x);
    }
    const Size each = Quotient(x.items[at.least], pieces);
    if (each.IsEmpty()) {
        return Failure{Describe(x) + " cannot be split into " + std::to_string(pieces) + " equal pieces: dim " +
            Describe(at) + " is " + Describe(x.items[at.least])};
    }
    return Spliced(x, at, {each});
}

// One index, which drops its axis.
inline Sizes Select(const Shape& x, const Size& axis, const Size& index)
{
    const Size at = AxisIn(x, axis);
    if (const Failure failure = FirstFailure({x, axis, index, at})) {
        return failure;
    }
    if (!at.IsFixed()) {
        return AnyDims(x, -1);
    }
    const int64_t most = x.items[at.least].most;
    if (index.IsFixed() && (index.least < -most || index.least >= most)) {
        return Failure{Describe(x) + ": index " + Describe(index) + " is out of range for dim " + Describe(at)};
    }
    return Spliced(x, at, Sizes());
}

} // namespace op_utils

#endif // BOUNDS_OF_SLICES_H
