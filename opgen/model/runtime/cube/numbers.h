// The number formats of the cube unit.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#include "../kernel/numbers.h"

namespace opgen_model {

// HF32 is float with 11 bits of fraction.
inline float RoundToHf32(float value, bool tiesAway)
{
    if (!std::isfinite(value)) {
        return value;
    }
    uint32_t bits;
    std::memcpy(&bits, &value, sizeof(bits));
    bits = (bits + (tiesAway ? 0x800 : 0x7FF + (bits >> 12 & 1))) & ~uint32_t{0xFFF};
    std::memcpy(&value, &bits, sizeof(bits));
    return value;
}

// What the 64 bits of a quantisation parameter say.
struct Quantiser {
    explicit Quantiser(uint64_t bits)
        : shift(bits >> 36 & 1 ? static_cast<int>(bits >> 32 & 15) + 1 : 0),
          offset(static_cast<int>(bits >> 37 & 0xFF) - static_cast<int>(bits >> 37 & 0x100)),
          isSigned(bits >> 46 & 1)
    {
        const uint32_t kept = static_cast<uint32_t>(bits) & ~uint32_t{0x1FFF}; // 10 bits of fraction
        std::memcpy(&scale, &kept, sizeof(scale));
    }
    float Widen(int32_t sum) const
    {
        return static_cast<float>(shift == 0 ? sum : std::clamp(sum >> shift, -32768, 32767));
    }
    // `scaled` is a sum times `scale`.
    uint8_t ToByte(float scaled) const
    {
        const int whole = scaled != scaled ? 0 : static_cast<int>(std::rint(std::clamp(scaled, -256.0f, 255.0f)));
        return static_cast<uint8_t>(
            isSigned ? std::clamp(whole + offset, -128, 127) : std::clamp(whole + offset, 0, 255));
    }

    float scale;
    int shift, offset;
    bool isSigned, isKnown = true;
};

} // namespace opgen_model
