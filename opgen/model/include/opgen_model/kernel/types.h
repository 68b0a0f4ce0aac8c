// Element types, qualifiers and enumerations of the kernel language.
#pragma once

#include <type_traits>

#include "abi.h"

// An empty attribute, which survives preprocessing: the source scan looks for it.
#define __aicore__ __attribute__(())
#define __global__
#define __gm__
#define __ubuf__
#define GM_ADDR uint8_t*

// The scalar unit stores and converts half values but cannot compute with them.
struct half {
    uint16_t bits;
    half() = default;
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    half(T value) : bits(opgen_model::ToHalfBits(static_cast<double>(value)))
    {
    }
    operator float() const { return opgen_model::FromHalfBits(bits); }
};

// bfloat16_t does not even convert: use ToFloat, or a vector Cast.
struct bfloat16_t {
    uint16_t bits;
    bfloat16_t() = default;
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    bfloat16_t(T value) : bits(opgen_model::ToBfloatBits(static_cast<float>(value)))
    {
    }
};

namespace opgen_model {
template <typename A, typename B>
using ScalarHalfArithmetic = std::enable_if_t<std::is_same_v<A, half> || std::is_same_v<B, half>>;
}
#define OPGEN_NO_HALF_ARITHMETIC(op) \
    template <typename A, typename B, typename = opgen_model::ScalarHalfArithmetic<A, B>> \
    half operator op(const A&, const B&) = delete; \
    template <typename A, typename B, typename = opgen_model::ScalarHalfArithmetic<A, B>> \
    half operator op## = (A&, const B&) = delete;
OPGEN_NO_HALF_ARITHMETIC(+)
OPGEN_NO_HALF_ARITHMETIC(-)
OPGEN_NO_HALF_ARITHMETIC(*)
OPGEN_NO_HALF_ARITHMETIC(/)
#undef OPGEN_NO_HALF_ARITHMETIC
half operator-(const half&) = delete;

enum pipe_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_ALL };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// The values of ORIG_DTYPE_<NAME> and FORMAT_<NAME>, for use in #if.
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_BF16 27
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2

namespace opgen_model {

template <typename T>
constexpr Type TypeOf()
{
    if constexpr (std::is_same_v<T, half>) {
        return Type::F16;
    } else if constexpr (std::is_same_v<T, bfloat16_t>) {
        return Type::BF16;
    } else if constexpr (std::is_same_v<T, bool>) {
        return Type::BOOL;
    } else if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? Type::F32 : Type::F64;
    } else {
        static_assert(std::is_integral_v<T>, "not an element type of the chip");
        constexpr int log2Size = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
        return static_cast<Type>(2 * log2Size + (std::is_signed_v<T> ? 0 : 1));
    }
}

// Takes any integer inside braces, where int64_t would be a narrowing error for size_t.
struct Int {
    int64_t value;
    template <typename T, typename = std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>>
    constexpr Int(T from) : value(static_cast<int64_t>(from))
    {
    }
    constexpr operator int64_t() const { return value; }
};

// Either kind of mask argument: a number of leading lanes, or two words with a bit for each lane.
struct Mask {
    Extent extent;
    template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
    Mask(T lanes) : extent{Extent::LEADING, static_cast<int64_t>(lanes), {0, 0}, 0}
    {
    }
    Mask(const uint64_t* bits) : extent{Extent::BITS, 0, {bits[0], bits[1]}, 0} {}
    Extent Times(int64_t repeat, bool isSetMask) const
    {
        return {isSetMask ? extent.form : Extent::REGISTER, extent.count, {extent.bits[0], extent.bits[1]}, repeat};
    }
};

} // namespace opgen_model

namespace AscendC {

enum class TPosition { VECIN, VECOUT, VECCALC, GM, LCM = VECCALC };
enum class Hardware { GM, UB };
using QuePosition = TPosition;
enum class RoundMode { CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD };
enum class CMPMODE { LT, GT, EQ, LE, GE, NE };
enum class SELMODE { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class MaskMode { NORMAL, COUNTER };
enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr uint64_t MASK_PLACEHOLDER = 0;

template <typename A, typename B>
struct IsSameType : std::is_same<A, B> {};

inline bfloat16_t ToBfloat16(const float& value) { return value; }

inline float ToFloat(const bfloat16_t& value)
{
    const uint32_t bits = static_cast<uint32_t>(value.bits) << 16;
    float result;
    __builtin_memcpy(&result, &bits, sizeof(result));
    return result;
}

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }

} // namespace AscendC
