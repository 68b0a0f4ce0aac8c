// What the scalar unit computes besides plain C++.
#pragma once

#include "traits.h"
#include "vector.h"

namespace opgen_model {

namespace memory {
void CastScalar(Call call, void* result, Type type, float value, Rounding rounding);
}

namespace polling {
void Load(Call call, const void* address, void* value, int bytes);
void Store(Call call, void* address, const void* value, int bytes);
} // namespace polling

// A half or a float from the bits that each has for one special value.
template <typename T>
constexpr T SpecialValue(uint16_t halfBits, float value)
{
    static_assert(std::is_same_v<T, half> || std::is_same_v<T, float>, "only half and float have this value");
    if constexpr (std::is_same_v<T, half>) {
        half result{};
        result.bits = halfBits;
        return result;
    } else {
        return value;
    }
}

} // namespace opgen_model

namespace AscendC {

constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

template <int bit>
int64_t GetBitCount(uint64_t value)
{
    static_assert(bit == 0 || bit == 1, "a bit is 0 or 1");
    return __builtin_popcountll(bit == 1 ? value : ~value);
}

// The place of the lowest such bit, or -1.
template <int bit>
int64_t GetSFFValue(uint64_t value)
{
    static_assert(bit == 0 || bit == 1, "a bit is 0 or 1");
    return __builtin_ffsll(bit == 1 ? value : ~value) - 1;
}

inline int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
inline int64_t CountBitsCntSameAsSignBit(int64_t value)
{
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

template <typename From, typename To, RoundMode mode>
To Cast(From value, OPGEN_SITE)
{
    To result;
    opgen_model::memory::CastScalar(
        {"the scalar Cast", site}, &result, opgen_model::TypeOf<To>(), value, static_cast<opgen_model::Rounding>(mode));
    return result;
}

inline bfloat16_t Cast(const float& value) { return ToBfloat16(value); }
inline float Cast(const bfloat16_t& value) { return ToFloat(value); }

// The names of older toolkits.
template <int bit>
int64_t ScalarGetCountOfValue(uint64_t value)
{
    return GetBitCount<bit>(value);
}

template <int bit>
int64_t ScalarGetSFFValue(uint64_t value)
{
    return GetSFFValue<bit>(value);
}

inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

template <typename From, typename To, RoundMode mode>
To ScalarCast(From value, OPGEN_SITE)
{
    return Cast<From, To, mode>(value, site);
}

template <typename From, typename To = uint64_t>
To GetScalarBitcodeValue(From value)
{
    To bits{};
    __builtin_memcpy(&bits, &value, sizeof(From) < sizeof(To) ? sizeof(From) : sizeof(To));
    return bits;
}

union NotNumUnion {
    float f;
    uint32_t i;
};

union HalfUnion {
    half f;
    uint16_t i;
};

inline void Barrier() {} // for the compiler alone

template <int count = 1>
void Nop()
{
}

template <typename T>
T ReadGmByPassDCache(T* address, OPGEN_SITE)
{
    static_assert(std::is_integral_v<T>, "only integers can pass the cache by");
    std::remove_cv_t<T> value;
    opgen_model::polling::Load({"ReadGmByPassDCache", site}, address, &value, sizeof(T));
    return value;
}

template <typename T>
void WriteGmByPassDCache(T* address, T value, OPGEN_SITE)
{
    static_assert(std::is_integral_v<T>, "only integers can pass the cache by");
    opgen_model::polling::Store({"WriteGmByPassDCache", site}, address, &value, sizeof(T));
}

template <typename T>
struct NumericLimits {
    static constexpr T Max()
    {
        if constexpr (std::is_integral_v<T>) {
            return ~uint64_t{0} >> (64 - 8 * sizeof(T) + std::is_signed_v<T>);
        } else {
            return opgen_model::SpecialValue<T>(0x7BFF, __FLT_MAX__);
        }
    }
    static constexpr T Lowest()
    {
        if constexpr (std::is_integral_v<T>) {
            return ~Max();
        } else {
            return opgen_model::SpecialValue<T>(0xFBFF, -__FLT_MAX__);
        }
    }
    static constexpr T Min()
    {
        if constexpr (std::is_integral_v<T>) {
            return Lowest();
        } else {
            return opgen_model::SpecialValue<T>(0x0400, __FLT_MIN__);
        }
    }
    static constexpr T Infinity() { return opgen_model::SpecialValue<T>(0x7C00, __builtin_inff()); }
    static constexpr T NegativeInfinity() { return opgen_model::SpecialValue<T>(0xFC00, -__builtin_inff()); }
    static constexpr T QuietNaN() { return opgen_model::SpecialValue<T>(0x7E00, __builtin_nanf("")); }
    static constexpr T SignalingNaN() { return opgen_model::SpecialValue<T>(0x7D00, __builtin_nansf("")); }
    static constexpr T DeNormMin() { return opgen_model::SpecialValue<T>(0x0001, __FLT_DENORM_MIN__); }

#define OPGEN_FILL_WITH(Name) \
    static void Name(const LocalTensor<T>& dst, uint32_t count, OPGEN_SITE) { Duplicate(dst, Name(), count, site); }
    OPGEN_FILL_WITH(Max)
    OPGEN_FILL_WITH(Lowest)
    OPGEN_FILL_WITH(Min)
    OPGEN_FILL_WITH(Infinity)
    OPGEN_FILL_WITH(NegativeInfinity)
    OPGEN_FILL_WITH(QuietNaN)
    OPGEN_FILL_WITH(SignalingNaN)
    OPGEN_FILL_WITH(DeNormMin)
#undef OPGEN_FILL_WITH
};

} // namespace AscendC
