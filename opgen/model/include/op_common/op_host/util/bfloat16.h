// A bfloat16 for host code. It computes as a float.
#pragma once

#include <cstdint>
#include <cstring>

namespace Ops {
namespace Base {

struct bfloat16 {
    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }

    uint16_t value = 0;

    bfloat16() = default;
    constexpr bfloat16(uint16_t bits, from_bits_t) : value(bits) {}
    bfloat16(float number)
    {
        uint32_t bits;
        std::memcpy(&bits, &number, sizeof(bits));
        value = number != number ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    }
    operator float() const
    {
        const uint32_t bits = uint32_t{value} << 16;
        float number;
        std::memcpy(&number, &bits, sizeof(number));
        return number;
    }
};

} // namespace Base
} // namespace Ops
