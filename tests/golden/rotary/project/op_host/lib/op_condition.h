// Conditions on sizes that may be unknown. A size that does not exist or overflows makes every comparison false.
#ifndef OP_CONDITION_H
#define OP_CONDITION_H

#include "shape_dims.h"

namespace op_utils {

enum class Truth {
    NO,
    MAYBE, // it depends on a dim that is not known
    YES,
};

inline Truth Is(bool fact)
{
    return fact ? Truth::YES : Truth::NO;
}

inline bool Holds(Truth truth)
{
    return truth == Truth::YES;
}

inline bool Fails(Truth truth)
{
    return truth == Truth::NO;
}

inline Truth operator!(Truth a)
{
    return a == Truth::MAYBE ? a : Is(Fails(a));
}

inline Truth operator&&(Truth a, Truth b)
{
    return std::min(a, b);
}

inline Truth operator||(Truth a, Truth b)
{
    return std::max(a, b);
}

inline Truth Compared(Interval a, Interval b, bool always, bool never)
{
    return a.IsEmpty() || b.IsEmpty() || never ? Truth::NO : (always ? Truth::YES : Truth::MAYBE);
}

inline Truth operator<(Interval a, Interval b)
{
    return Compared(a, b, a.most < b.least, a.least >= b.most);
}

inline Truth operator<=(Interval a, Interval b)
{
    return Compared(a, b, a.most <= b.least, a.least > b.most);
}

inline Truth operator>(Interval a, Interval b)
{
    return b < a;
}

inline Truth operator>=(Interval a, Interval b)
{
    return b <= a;
}

inline Truth operator==(Interval a, Interval b)
{
    return a <= b && b <= a;
}

inline Truth operator!=(Interval a, Interval b)
{
    return Compared(a, b, Fails(a == b), Holds(a == b));
}

// The divisor must be positive, and the remainder is never negative.
inline Interval operator%(Interval a, Interval divisor)
{
    const Interval b = Both(divisor, {1, UNBOUNDED});
    if (a.IsEmpty() || b.IsEmpty()) {
        return NoSize();
    }
    const int64_t rest = a.least % b.least;
    return a.least == a.most && b.least == b.most ? rest + (rest < 0 ? b.least : 0) : Interval(0, b.most - 1);
}

// A negative axis counts from the end.
inline Interval AxisOf(const gert::Shape& shape, int64_t axis)
{
    const int64_t rank = static_cast<int64_t>(shape.GetDimNum());
    if (!HasUnknownRank(shape) && (axis < -rank || axis >= rank)) {
        return NoSize();
    }
    return DimOf(shape, static_cast<size_t>(axis < 0 ? axis + rank : axis));
}

// Gives -1 for a size that is unknown, negative or beyond MAX_LENGTH.
inline int64_t FixedSize(Interval size)
{
    return size.least == size.most && size.least >= 0 && size.least <= MAX_LENGTH ? size.least : -1;
}

template <typename T>
T AttrOr(const gert::ExtendedKernelContext* context, size_t position, T fallback)
{
    const T* value = context->GetAttrs() == nullptr ? nullptr : context->GetAttrs()->GetAttrPointer<T>(position);
    return value == nullptr ? fallback : *value;
}

inline std::string AttrOr(const gert::ExtendedKernelContext* context, size_t position, const std::string& fallback)
{
    const char* value = context->GetAttrs() == nullptr ? nullptr : context->GetAttrs()->GetStr(position);
    return value == nullptr ? fallback : value;
}

} // namespace op_utils

#endif // OP_CONDITION_H
