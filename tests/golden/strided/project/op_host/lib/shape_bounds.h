// The shapes of a formula's values, as bounds on each dim. They serve InferShape, InferShapeRange and tiling alike.
// A function fails only where every call within the bounds would.
#ifndef SHAPE_BOUNDS_H
#define SHAPE_BOUNDS_H

#include "size_bounds.h"

namespace op_utils {

constexpr size_t MAX_SHAPE_RANK = 25;

// As in NumPy, a 0 does not excuse the other dims.
inline bool HasTooManyElements(const Sizes& dims)
{
    int64_t count = 1;
    for (const Size& dim : dims.items) {
        count = ClampedProduct(count, std::max<int64_t>(dim.least, 1));
    }
    return count > MAX_LENGTH;
}

// Dims, with a name for messages. One that has failed has no elements.
struct Shape : Sizes {
    Shape(const char* label, const Sizes& bounds, bool isInput = false) : Sizes(bounds), name(label)
    {
        if (!isInput && HasTooManyElements(bounds)) {
            failure.reason = name + (" " + Describe(bounds)) + " has too many elements";
        } else if (items.size() > MAX_SHAPE_RANK) {
            failure.reason = name + (" would have more than " + std::to_string(MAX_SHAPE_RANK)) + " dims";
        }
        if (failure) {
            items.assign(1, Size(0));
        }
        dims = known ? Values() : Dims{-2};
    }

    int64_t Rank() const
    {
        return static_cast<int64_t>(items.size());
    }

    const char* name;
    Dims dims; // -1 is a dim that is not known, and [-2] such a rank
};

inline std::string Describe(const Shape& x)
{
    return Describe(x.name, x.dims);
}

inline Shape Scalar()
{
    return Shape("a scalar", Sizes());
}

// A number that may be undefined takes part in a broadcast, so that its failure is not lost.
inline Sizes Scalar(const Size& number)
{
    return number.failure;
}

// For a view whose axis is not known.
inline Sizes AnyDims(const Shape& x, int64_t more = 0)
{
    return x.known && x.Rank() + more >= 0 ? Sizes(std::vector<Size>(x.Rank() + more, AnyDim())) : AnySizes();
}

// From 0, among this many more dims than x has. It is fixed only if the rank is known too.
inline Size AxisIn(const Shape& x, const Size& axis, int64_t more = 0)
{
    if (const Failure failure = FirstFailure({x, axis})) {
        return failure;
    }
    if (!x.known || !axis.IsFixed()) {
        return AnyDim();
    }
    const int64_t rank = x.Rank() + more;
    if (axis.least < -rank || axis.least >= rank) {
        return Failure{Describe(x) + ": axis " + Describe(axis) + " is out of range for rank " + std::to_string(rank)};
    }
    return (axis.least + rank) % rank;
}

inline Size DimOf(const Shape& x, const Size& axis)
{
    const Size at = AxisIn(x, axis);
    return at.IsFixed() && !at.failure ? x.items[at.least] : at;
}

// Python's x.shape[start:stop].
inline Sizes SizesOf(const Shape& x, int64_t start = 0, int64_t stop = INT64_MAX)
{
    if (x.failure || !x.known) {
        return x.failure ? Sizes(x.failure) : AnySizes();
    }
    const auto place = [&x](int64_t end) {
        return x.items.begin() + (end < 0 ? std::max<int64_t>(end + x.Rank(), 0) : std::min(end, x.Rank()));
    };
    return std::vector<Size>(place(start), std::max(place(start), place(stop)));
}

// The dims of x, with these in place of one.
inline Sizes Spliced(const Shape& x, const Size& at, const Sizes& dims)
{
    std::vector<Size> result = x.items;
    result.insert(result.erase(result.begin() + at.least), dims.items.begin(), dims.items.end());
    return result;
}

// Sizes as dims, so that none is negative.
inline Sizes Shaped(const Sizes& sizes)
{
    Sizes dims = sizes;
    for (Size& dim : dims.items) {
        if (dim.most < 0) {
            return Failure{Describe(sizes) + " is no shape, since a dim is negative"};
        }
        dim = Common(dim, AnyDim());
    }
    return dims;
}

// One dim of a broadcast. It is empty where the two clash.
inline Size Stretched(const Size& a, const Size& b)
{
    return a.MayBe(1) ? (b.MayBe(1) ? Either(a, b) : b) : (b.MayBe(1) ? a : Common(a, b));
}

// Joins two lists of dims from the end, where the shorter has 1s in front.
inline Sizes Aligned(Sizes a, Sizes b, Size (*join)(const Size&, const Size&))
{
    const size_t rank = std::max(a.items.size(), b.items.size());
    a.items.insert(a.items.begin(), rank - a.items.size(), Size(1));
    b.items.insert(b.items.begin(), rank - b.items.size(), Size(1));
    std::transform(a.items.begin(), a.items.end(), b.items.begin(), a.items.begin(), join);
    return a.known && b.known ? a : AnySizes();
}

inline Failure CheckBroadcast(const Shape& a, const Shape& b)
{
    for (int64_t back = 1; back <= std::min(a.Rank(), b.Rank()); ++back) {
        const Size& own = a.items[a.Rank() - back];
        const Size& other = b.items[b.Rank() - back];
        if (Stretched(own, other).IsEmpty()) {
            return {Describe(a) + " and " + Describe(b) + " do not broadcast: dim " + std::to_string(-back) + " is " +
                Describe(own) + " and " + Describe(other)};
        }
    }
    return Failure();
}

inline Sizes Broadcast(const Shape& a, const Shape& b, const Shape& c = Scalar())
{
    const Failure failure = FirstFailure({a, b, c, CheckBroadcast(a, b), CheckBroadcast(a, c), CheckBroadcast(b, c)});
    return failure ? Sizes(failure) : Aligned(Aligned(a, b, Stretched), c, Stretched);
}

// The shape of `a if condition else b`. The side that is not taken may have failed.
inline Sizes Choose(const Size& condition, const Shape& a, const Shape& b)
{
    if (condition.failure) {
        return condition.failure;
    }
    if (condition.IsFixed() || a.failure || b.failure) {
        const bool first = condition.IsFixed() ? !condition.Is(0) : static_cast<bool>(b.failure);
        return SizesOf(first ? a : b);
    }
    return a.Rank() == b.Rank() ? Aligned(a, b, Either) : AnySizes();
}

// The shape of an output that overwrites an input, or whose shape the spec states.
inline Sizes MustBe(const char* output, const Shape& value, const Shape& wanted)
{
    if (const Failure failure = FirstFailure({value, wanted})) {
        return failure;
    }
    if (!value.known || !wanted.known) {
        return SizesOf(value.known ? value : wanted);
    }
    if (value.Rank() != wanted.Rank() ||
        !std::equal(value.items.begin(), value.items.end(), wanted.items.begin(), Overlap)) {
        return Failure{"output " + Describe(output, value.dims) + " must have the shape of " + Describe(wanted)};
    }
    return Aligned(value, wanted, Common);
}

// For tiling, which needs every dim of the inputs. All else is then known too.
inline Failure RequireDims(const Shape& input)
{
    const bool open = std::any_of(input.dims.begin(), input.dims.end(), [](int64_t dim) { return dim < 0; });
    return {open || HasTooManyElements(input) ? Describe(input) + " has an unknown dim or too many elements" : ""};
}

} // namespace op_utils

#endif // SHAPE_BOUNDS_H
