// The host can compute with half. Only its functions use this namespace, whose operators beat the deleted ones.
#pragma once

#include <type_traits>

struct half;

namespace opgen_model::host_half {

template <typename T>
using IfHalf = std::enable_if_t<std::is_same_v<T, half>, T>;
template <typename T>
using Wider = std::enable_if_t<std::is_arithmetic_v<T>, std::common_type_t<T, float>>;

#define OPGEN_HOST_HALF(op) \
    template <typename T> \
    IfHalf<T> operator op(const T& a, const T& b) \
    { \
        return static_cast<float>(a) op static_cast<float>(b); \
    } \
    template <typename T> \
    Wider<T> operator op(const half& a, const T& b) \
    { \
        return static_cast<Wider<T>>(a) op b; \
    } \
    template <typename T> \
    Wider<T> operator op(const T& a, const half& b) \
    { \
        return a op static_cast<Wider<T>>(b); \
    } \
    template <typename T> \
    half& operator op## = (half & a, const T& b) \
    { \
        return a = a op b; \
    } \
    template <typename T, typename = Wider<T>> \
    T& operator op## = (T & a, const half& b) \
    { \
        return a = a op b; \
    }
OPGEN_HOST_HALF(+)
OPGEN_HOST_HALF(-)
OPGEN_HOST_HALF(*)
OPGEN_HOST_HALF(/)
#undef OPGEN_HOST_HALF

} // namespace opgen_model::host_half
