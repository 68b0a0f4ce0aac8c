// Arithmetic on sizes that may be unknown. What overflows, or divides unevenly, gives an empty interval.
#ifndef SHAPE_ARITHMETIC_H
#define SHAPE_ARITHMETIC_H

#include <cstdlib>

#include "shape_range.h"

namespace op_utils {

inline Interval NoSize()
{
    return {1, 0};
}

// In these three, UNBOUNDED and -UNBOUNDED act as infinities.
inline int64_t AddEnds(int64_t a, int64_t b)
{
    if (a == UNBOUNDED || b == UNBOUNDED || (b > 0 && a > UNBOUNDED - b)) {
        return UNBOUNDED;
    }
    return a == -UNBOUNDED || b == -UNBOUNDED || (b < 0 && a < -UNBOUNDED - b) ? -UNBOUNDED : a + b;
}

inline int64_t MultiplyEnds(int64_t a, int64_t b)
{
    const bool overflows = b != 0 && std::abs(a) > UNBOUNDED / std::abs(b);
    return !overflows ? a * b : ((a < 0) == (b < 0) ? UNBOUNDED : -UNBOUNDED);
}

inline int64_t DivideEnds(int64_t a, int64_t positive)
{
    return std::abs(a) == UNBOUNDED ? a : a / positive - (a % positive < 0 ? 1 : 0);
}

inline Interval operator-(Interval a)
{
    return a.IsEmpty() ? NoSize() : Interval(-a.most, -a.least);
}

inline Interval operator+(Interval a, Interval b)
{
    return a.IsEmpty() || b.IsEmpty() ? NoSize() : Interval(AddEnds(a.least, b.least), AddEnds(a.most, b.most));
}

inline Interval operator-(Interval a, Interval b)
{
    return a + -b;
}

inline Interval operator*(Interval a, Interval b)
{
    if (a.IsEmpty() || b.IsEmpty()) {
        return NoSize();
    }
    const auto ends = std::minmax({MultiplyEnds(a.least, b.least), MultiplyEnds(a.least, b.most),
        MultiplyEnds(a.most, b.least), MultiplyEnds(a.most, b.most)});
    return {ends.first, ends.second};
}

// A divisor must be positive.
inline Interval DivideDown(Interval a, Interval divisor)
{
    const Interval b = Both(divisor, {1, UNBOUNDED});
    if (a.IsEmpty() || b.IsEmpty()) {
        return NoSize();
    }
    return {DivideEnds(a.least, a.least < 0 ? b.least : b.most), DivideEnds(a.most, a.most < 0 ? b.most : b.least)};
}

inline Interval DivideUp(Interval a, Interval divisor)
{
    return -DivideDown(-a, divisor);
}

// Leaves no remainder.
inline Interval operator/(Interval a, Interval divisor)
{
    return {DivideUp(a, divisor).least, DivideDown(a, divisor).most};
}

// The number of elements.
inline Interval SizeOf(const Bounds& bounds)
{
    Interval size = bounds.rankKnown ? 1 : AnySize();
    for (const Interval& dim : bounds.dims) {
        size = size * dim;
    }
    return size;
}

} // namespace op_utils

#endif // SHAPE_ARITHMETIC_H
