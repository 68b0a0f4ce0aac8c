// Element types, qualifiers and enumerations of the kernel language.
#pragma once

#include <type_traits>

#include "abi.h"

// An empty attribute, which survives preprocessing: the source scan looks for it.
#define __aicore__ __attribute__(())
#define __global__
#define __gm__
#define __ubuf__
#define __local_mem__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __sync_alias__
#define __sync_noalias__
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __BLOCK_LOCAL__ thread_local // each core is a thread
#define GM_ADDR uint8_t*

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

namespace opgen_model {

// The nearest number of a 16-bit format with so many fraction bits, for constants. The runtime has faster ways.
constexpr uint16_t ConstantBits(double value, int fractionBits)
{
    const int infinity = 0x7FFF >> fractionBits << fractionBits;
    if (value != value) {
        return infinity | 1 << (fractionBits - 1);
    }
    const int sign = __builtin_copysign(1.0, value) < 0 ? 0x8000 : 0;
    double rest = sign != 0 ? -value : value;
    int exponent = 0x3FFF >> fractionBits;
    for (; rest >= 2 && exponent << fractionBits < infinity; rest /= 2) {
        ++exponent;
    }
    if (exponent << fractionBits >= infinity) {
        return sign | infinity;
    }
    for (; rest < 1 && exponent > 1; rest *= 2) {
        --exponent;
    }
    rest *= 1 << fractionBits;
    const int whole = static_cast<int>(rest);
    const bool up = rest - whole > 0.5 || (rest - whole == 0.5 && whole % 2 != 0);
    return sign | (((exponent - 1) << fractionBits) + whole + up);
}

template <typename T>
using IfNumber = std::enable_if_t<std::is_arithmetic_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, int>)>;

} // namespace opgen_model

// The scalar unit stores and converts half values but cannot compute with them.
struct half {
    uint16_t bits;
    half() = default;
    template <typename T, typename = opgen_model::IfNumber<T>>
    constexpr half(T value)
        : bits(
              __builtin_is_constant_evaluated() ? opgen_model::ConstantBits(value, 10) : opgen_model::ToHalfBits(value))
    {
    }
    operator float() const { return opgen_model::FromHalfBits(bits); }
};
using float16_t = half;
using float32_t = float;

// bfloat16_t does not even convert. The device's compiler only finds that out in code which it keeps, and so does this.
struct bfloat16_t {
    uint16_t bits;
    bfloat16_t() = default;
    template <typename T, typename = opgen_model::IfNumber<T>>
    constexpr bfloat16_t(T value)
        : bits(__builtin_is_constant_evaluated() ? opgen_model::ConstantBits(value, 7)
                                                 : opgen_model::ToBfloatBits(value))
    {
    }
    __attribute__((error("invalid operands of type 'bfloat16_t': use ToFloat"))) operator float() const;
};

// A tensor holds two in each byte, the first in the low half.
struct int4b_t {
    uint8_t storage;
    int4b_t() = default;
    constexpr int4b_t(int64_t value) : storage(value & 15) {}
    constexpr operator int8_t() const { return (storage ^ 8) - 8; }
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

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// The values of ORIG_DTYPE_<NAME> and FORMAT_<NAME>, for use in #if. A program that holds its host code too has
// enumerators of these names instead.
#if !defined(__NPU_DEVICE__) && !defined(__NPU_HOST__)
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
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_BF16 27
#define DT_UNDEFINED 28
#define DT_INT4 29
#define DT_UINT1 30
#define DT_COMPLEX32 33
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_HWCN 16
#define FORMAT_NDHWC 27
#define FORMAT_FRACTAL_NZ 29
#define FORMAT_NCDHW 30
#define FORMAT_NDC1HWC0 32
#define FORMAT_NCL 47
#endif

namespace opgen_model {

// A TensorTrait may stand in the place of a tensor's element type.
template <typename T, typename = void>
struct Primitive {
    using Element = T;
};
template <typename T>
struct Primitive<T, std::void_t<typename T::LiteType>> {
    using Element = typename T::LiteType;
};

} // namespace opgen_model

namespace AscendC {
using ::int4b_t;
template <typename T>
using PrimT = typename opgen_model::Primitive<T>::Element;
} // namespace AscendC

namespace opgen_model {

constexpr Pipe PipeOf(pipe_t pipe)
{
    constexpr Pipe PIPES[] = {Pipe::S, Pipe::V, Pipe::M, Pipe::MTE1, Pipe::MTE2, Pipe::MTE3};
    return pipe == PIPE_FIX ? Pipe::FIX : pipe == PIPE_ALL ? Pipe::S : PIPES[pipe];
}

template <typename T>
constexpr int64_t BytesOf(int64_t count)
{
    using Element = AscendC::PrimT<T>;
    return std::is_same_v<Element, int4b_t> ? count / 2 : static_cast<int64_t>(count * sizeof(Element));
}

template <typename Tagged>
constexpr Type TypeOf()
{
    using T = std::remove_cv_t<AscendC::PrimT<Tagged>>;
    if constexpr (std::is_same_v<T, int4b_t>) {
        return Type::I4;
    } else if constexpr (std::is_same_v<T, half>) {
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
    template <typename T, typename = std::enable_if_t<std::is_convertible_v<T, int64_t> || std::is_enum_v<T>>>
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

using QuePosition = TPosition;
enum class RoundMode { CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD };
enum class CMPMODE { LT, GT, EQ, LE, GE, NE };
enum class SELMODE { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class MaskMode { NORMAL, COUNTER };
enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr int32_t MAX_REPEAT_TIMES = 255;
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
