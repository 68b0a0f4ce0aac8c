// Rounded divisions for host code. Dividing by 0 gives the dividend, and aligning to 0 gives 0.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace opgen_model {
template <typename T>
using IfInteger = typename std::enable_if<std::is_integral<T>::value, T>::type;
}

namespace Ops {
namespace Base {

// It rounds towards zero, despite its name.
template <typename T>
opgen_model::IfInteger<T> FloorDiv(T value, T divisor)
{
    return divisor == 0 ? value : value / divisor;
}

template <typename T>
opgen_model::IfInteger<T> CeilDiv(T value, T divisor)
{
    return FloorDiv(value, divisor) + (divisor != 0 && value % divisor != 0 && (value < 0) == (divisor < 0));
}

template <typename T>
opgen_model::IfInteger<T> FloorAlign(T value, T step)
{
    return FloorDiv(value, step) * step;
}

template <typename T>
opgen_model::IfInteger<T> CeilAlign(T value, T step)
{
    T aligned;
    return __builtin_mul_overflow(CeilDiv(value, step), step, &aligned) ? std::numeric_limits<T>::max() : aligned;
}

template <typename T>
typename std::enable_if<std::is_floating_point<T>::value, bool>::type IsFloatEqual(T a, T b)
{
    return a == b || (a < b ? b - a : a - b) <= std::numeric_limits<T>::epsilon();
}

// The largest power of two that is no greater, and 1 for 0.
inline uint64_t LastPow2(uint64_t value) { return uint64_t{1} << (63 - __builtin_clzll(value | 1)); }

struct SplitResult {
    int32_t splitCount = 0;
    int64_t splitFactor = 0, splitTailFactor = 0;
};

inline bool SplitIntoEqualByParts(int64_t length, int32_t parts, SplitResult& split)
{
    if (length <= 0 || parts <= 0) {
        return false;
    }
    split.splitFactor = CeilDiv<int64_t>(length, parts);
    split.splitCount = CeilDiv(length, split.splitFactor);
    split.splitTailFactor = length - (split.splitCount - 1) * split.splitFactor;
    return true;
}

// A single piece is all tail.
inline bool SplitIntoEqualByFactor(int64_t length, int32_t factor, SplitResult& split)
{
    if (length <= 0 || factor <= 0) {
        return false;
    }
    split.splitCount = CeilDiv<int64_t>(length, factor);
    split.splitFactor = split.splitCount == 1 ? 0 : factor;
    split.splitTailFactor = length - (split.splitCount - 1) * split.splitFactor;
    return true;
}

} // namespace Base
} // namespace Ops
