// A half for host code. It computes as a float, and has neither infinity nor NaN: they become its largest number.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace Ops {
namespace Base {

struct tagFp16 {
    uint16_t val = 0;

    tagFp16() = default;
    // A uint16_t gives the bits, and any other number the value.
    tagFp16(uint16_t bits) : val(bits) {}
    template <typename Number, typename = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
    tagFp16(Number number)
    {
        const double size = std::fabs(static_cast<double>(number));
        const int exponent = size >= 1.0 / 16384 && size < 65536 ? std::ilogb(size) : -14;
        const double bits = (exponent + 14) * 1024 + std::nearbyint(std::ldexp(size, 10 - exponent));
        val = (std::signbit(static_cast<double>(number)) ? 0x8000 : 0) |
            (bits <= 0x7BFF ? static_cast<int>(bits) : 0x7BFF);
    }
    tagFp16& operator=(uint16_t number) { return *this = tagFp16(static_cast<float>(number)); }
    template <typename Number, typename = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
    tagFp16& operator=(Number number)
    {
        return *this = tagFp16(number);
    }
    float toFloat() const
    {
        const int exponent = val >> 10 & 31, fraction = val & 1023;
        const float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
        return val >> 15 ? -size : size;
    }
    double toDouble() const { return toFloat(); }
    operator float() const { return toFloat(); }
};

using fp16_t = tagFp16;

} // namespace Base
} // namespace Ops
