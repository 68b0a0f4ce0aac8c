// The compiler's intrinsics for vector cores. Each is checked as the call that it stands behind, and under that name.
#pragma once

#include "casts.h"
#include "gathers.h"
#include "raw_abi.h"
#include "registers.h"
#include "sorting.h"
#include "transposes.h"

namespace opgen_model::intrinsics {

template <typename T>
using Plain = std::enable_if_t<true, T>; // a parameter that takes no part in deducing T

template <typename T>
Operand At(const T* pointer, Site site, int64_t blockStride, int64_t repeatStride)
{
    return {At(pointer, site), TypeOf<T>(), blockStride, repeatStride};
}

inline Extent Masked(int64_t repeat) { return {Extent::REGISTER, 0, {0, 0}, repeat}; }

} // namespace opgen_model::intrinsics

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

#define OPGEN_RAW \
    using namespace opgen_model; \
    using namespace opgen_model::intrinsics
#define OPGEN_TWO_STRIDES int64_t repeat, int64_t dstBlk, int64_t aBlk, int64_t dstRep, int64_t aRep
#define OPGEN_THREE_STRIDES \
    int64_t repeat, int64_t dstBlk, int64_t aBlk, int64_t bBlk, int64_t dstRep, int64_t aRep, int64_t bRep

// Registers

inline void set_mask_count(OPGEN_SITE) { opgen_model::SetCounterMode(true, site); }
inline void set_mask_norm(OPGEN_SITE) { opgen_model::SetCounterMode(false, site); }
inline void set_vector_mask(uint64_t high, uint64_t low) { opgen_model::SetMaskRegister(high, low); }
inline void set_deqscale(half scale) { opgen_model::casts::SetHalfScale(scale.bits); }

// Of the control register, only bit 48 is modelled.
inline int64_t get_ctrl(OPGEN_SITE) { return AscendC::GetCtrlSpr<48, 48>(site) << 48; }

inline void set_ctrl(int64_t bits, OPGEN_SITE)
{
    (bits & ~(int64_t{1} << 48)) == 0 ? AscendC::SetCtrlSpr<48, 48>(bits >> 48, site)
                                      : opgen_model::NotModelled(site, "set_ctrl of any bit but 48");
}

inline void set_cmpmask(const void* src, OPGEN_SITE)
{
    opgen_model::registers::LoadSelector({"SetCmpMask", site}, opgen_model::intrinsics::At(src, site));
}

inline void get_cmpmask(void* dst, OPGEN_SITE)
{
    opgen_model::registers::StoreSelector({"GetCmpMask", site}, opgen_model::intrinsics::At(dst, site));
}

#define OPGEN_READ(name, result) \
    inline int64_t name(OPGEN_SITE) \
    { \
        return opgen_model::registers::Read({#name, site}, opgen_model::registers::Result::result); \
    }
OPGEN_READ(get_acc_val, SUM)
OPGEN_READ(get_max_min_cnt, EXTREME)
OPGEN_READ(get_rsvd_cnt, KEPT)
#undef OPGEN_READ

// Arithmetic

#define OPGEN_BINARY(name, Api, op) \
    template <typename T, typename U> \
    void name(T* dst, const U* a, const U* b, OPGEN_THREE_STRIDES, OPGEN_SITE) \
    { \
        OPGEN_RAW; \
        static_assert(Op::op == Op::AXPY || std::is_same_v<T, U>); \
        const Operand x = At(a, site, aBlk, aRep), y = At(b, site, bBlk, bRep); \
        Map({#Api, site}, Op::op, At(dst, site, dstBlk, dstRep), &x, &y, nullptr, Masked(repeat)); \
    }
OPGEN_BINARY(vadd, Add, ADD)
OPGEN_BINARY(vsub, Sub, SUB)
OPGEN_BINARY(vmul, Mul, MUL)
OPGEN_BINARY(vdiv, Div, DIV)
OPGEN_BINARY(vmax, Max, MAX)
OPGEN_BINARY(vmin, Min, MIN)
OPGEN_BINARY(vand, And, AND)
OPGEN_BINARY(vor, Or, OR)
OPGEN_BINARY(vaddrelu, AddRelu, ADD_RELU)
OPGEN_BINARY(vsubrelu, SubRelu, SUB_RELU)
OPGEN_BINARY(vmla, MulAddDst, AXPY)
OPGEN_BINARY(vmadd, FusedMulAdd, SCALE_ADD)
OPGEN_BINARY(vmaddrelu, MulAddRelu, SCALE_ADD_RELU)
#undef OPGEN_BINARY

#define OPGEN_UNARY(name, Api, op) \
    template <typename T> \
    void name(T* dst, const T* a, OPGEN_TWO_STRIDES, OPGEN_SITE) \
    { \
        OPGEN_RAW; \
        const Operand x = At(a, site, aBlk, aRep); \
        Map({#Api, site}, Op::op, At(dst, site, dstBlk, dstRep), &x, nullptr, nullptr, Masked(repeat)); \
    }
OPGEN_UNARY(vabs, Abs, ABS)
OPGEN_UNARY(vrelu, Relu, RELU)
OPGEN_UNARY(vexp, Exp, EXP)
OPGEN_UNARY(vln, Ln, LN)
OPGEN_UNARY(vsqrt, Sqrt, SQRT)
OPGEN_UNARY(vrsqrt, Rsqrt, RSQRT)
OPGEN_UNARY(vrec, Reciprocal, RECIPROCAL)
OPGEN_UNARY(vnot, Not, NOT)
OPGEN_UNARY(vcopy, Copy, COPY)
#undef OPGEN_UNARY

#define OPGEN_WITH_SCALAR(name, Api, op) \
    template <typename T, typename U> \
    void name(T* dst, const U* a, opgen_model::intrinsics::Plain<U> scalar, OPGEN_TWO_STRIDES, OPGEN_SITE) \
    { \
        OPGEN_RAW; \
        static_assert(Op::op == Op::AXPY || std::is_same_v<T, U>); \
        const Operand x = At(a, site, aBlk, aRep); \
        Map({#Api, site}, Op::op, At(dst, site, dstBlk, dstRep), &x, nullptr, &scalar, Masked(repeat)); \
    }
OPGEN_WITH_SCALAR(vadds, Adds, ADD)
OPGEN_WITH_SCALAR(vmuls, Muls, MUL)
OPGEN_WITH_SCALAR(vmaxs, Maxs, MAX)
OPGEN_WITH_SCALAR(vmins, Mins, MIN)
OPGEN_WITH_SCALAR(vlrelu, LeakyRelu, LEAKY_RELU)
OPGEN_WITH_SCALAR(vshl, ShiftLeft, SHIFT_LEFT)
OPGEN_WITH_SCALAR(vaxpy, Axpy, AXPY)
#undef OPGEN_WITH_SCALAR

template <typename T>
void vshr(T* dst, const T* a, opgen_model::intrinsics::Plain<T> distance, OPGEN_TWO_STRIDES, bool rounds, OPGEN_SITE)
{
    OPGEN_RAW;
    const Operand x = At(a, site, aBlk, aRep);
    Map({"ShiftRight", site}, rounds ? Op::ROUNDED_SHIFT : Op::SHIFT_RIGHT, At(dst, site, dstBlk, dstRep), &x, nullptr,
        &distance, Masked(repeat));
}

template <typename T>
void vector_dup(T* dst, opgen_model::intrinsics::Plain<T> scalar, int64_t repeat, int64_t dstBlk, int64_t,
    int64_t dstRep, int64_t, OPGEN_SITE)
{
    OPGEN_RAW;
    Map({"Duplicate", site}, Op::FILL, At(dst, site, dstBlk, dstRep), nullptr, nullptr, &scalar, Masked(repeat));
}

// Conversions. A last letter gives the rounding.

#define OPGEN_CONVERT(name, From, To, rounding) \
    inline void vconv_##name(To* dst, const From* a, OPGEN_TWO_STRIDES, OPGEN_SITE) \
    { \
        OPGEN_RAW; \
        CastOf<To, From>({"Cast", site}, At(dst, site, dstBlk, dstRep), At(a, site, aBlk, aRep), Rounding::rounding, \
            Masked(repeat)); \
    }
#define OPGEN_ROUNDED(name, From, To) \
    OPGEN_CONVERT(name##r, From, To, RINT) \
    OPGEN_CONVERT(name##f, From, To, FLOOR) \
    OPGEN_CONVERT(name##c, From, To, CEIL) \
    OPGEN_CONVERT(name##a, From, To, ROUND) \
    OPGEN_CONVERT(name##z, From, To, TRUNC)
#define OPGEN_ANY_WAY(name, From, To) OPGEN_CONVERT(name, From, To, NONE) OPGEN_ROUNDED(name, From, To)
OPGEN_CONVERT(s82f16, int8_t, half, NONE)
OPGEN_CONVERT(u82f16, uint8_t, half, NONE)
OPGEN_CONVERT(s42f16, int4b_t, half, NONE)
OPGEN_CONVERT(f162f32, half, float, NONE)
OPGEN_CONVERT(bf162f32, bfloat16_t, float, NONE)
OPGEN_CONVERT(s162f32, int16_t, float, NONE)
OPGEN_CONVERT(s322s16, int32_t, int16_t, NONE)
OPGEN_CONVERT(s322s64, int32_t, int64_t, NONE)
OPGEN_CONVERT(s642s32, int64_t, int32_t, NONE)
OPGEN_CONVERT(deq, int32_t, half, NONE)
OPGEN_CONVERT(f322f16o, float, half, ODD)
OPGEN_ANY_WAY(f322f16, float, half)
OPGEN_ANY_WAY(f162s8, half, int8_t)
OPGEN_ANY_WAY(f162u8, half, uint8_t)
OPGEN_ANY_WAY(f162s4, half, int4b_t)
OPGEN_ANY_WAY(s162f16, int16_t, half)
OPGEN_ANY_WAY(s322f32, int32_t, float)
OPGEN_ROUNDED(f162s16, half, int16_t)
OPGEN_ROUNDED(f162s32, half, int32_t)
OPGEN_ROUNDED(bf162s32, bfloat16_t, int32_t)
OPGEN_ROUNDED(f322bf16, float, bfloat16_t)
OPGEN_ROUNDED(f322f32, float, float)
OPGEN_ROUNDED(f322s16, float, int16_t)
OPGEN_ROUNDED(f322s32, float, int32_t)
OPGEN_ROUNDED(f322s64, float, int64_t)
OPGEN_ROUNDED(s642f32, int64_t, float)
#undef OPGEN_ANY_WAY
#undef OPGEN_ROUNDED
#undef OPGEN_CONVERT

// Comparing and selecting

#define OPGEN_COMPARE(name, relation) \
    template <typename T> \
    void vcmpv_##name(uint8_t* bits, const T* a, const T* b, OPGEN_THREE_STRIDES, OPGEN_SITE) \
    { \
        OPGEN_RAW; \
        const Operand y = At(b, site, bBlk, bRep); \
        CompareLanes({"Compare", site}, At(bits, site), At(a, site, aBlk, aRep), &y, nullptr, Relation::relation, \
            Masked(repeat)); \
    } \
    template <typename T> \
    void vcmpvs_##name( \
        uint8_t* bits, const T* a, opgen_model::intrinsics::Plain<T> scalar, OPGEN_TWO_STRIDES, OPGEN_SITE) \
    { \
        OPGEN_RAW; \
        CompareLanes({"CompareScalar", site}, At(bits, site), At(a, site, aBlk, aRep), nullptr, &scalar, \
            Relation::relation, Masked(repeat)); \
    } \
    template <typename T> \
    void vcmp_##name(const T* a, const T* b, OPGEN_THREE_STRIDES, OPGEN_SITE) \
    { \
        OPGEN_RAW; \
        registers::Compare( \
            {"Compare", site}, At(a, site, aBlk, aRep), At(b, site, bBlk, bRep), Relation::relation, Masked(repeat)); \
    }
OPGEN_COMPARE(lt, LT)
OPGEN_COMPARE(gt, GT)
OPGEN_COMPARE(eq, EQ)
OPGEN_COMPARE(le, LE)
OPGEN_COMPARE(ge, GE)
OPGEN_COMPARE(ne, NE)
#undef OPGEN_COMPARE

template <typename T>
void vsel(T* dst, const T* a, const void* b, OPGEN_THREE_STRIDES, int mode = 0, OPGEN_SITE)
{
    OPGEN_RAW;
    registers::Select({"Select", site}, At(dst, site, dstBlk, dstRep), At(a, site, aBlk, aRep),
        At(static_cast<const T*>(b), site, bBlk, bRep), mode, repeat);
}

// Reductions

#define OPGEN_REDUCING int64_t repeat, int64_t dstRep, int64_t aBlk, int64_t aRep

// With `accumulates`, the sum of all repeats goes to get_acc_val alone.
template <typename T>
void vcadd(opgen_model::intrinsics::Plain<T>* dst, const T* a, OPGEN_REDUCING, bool accumulates = false, OPGEN_SITE)
{
    OPGEN_RAW;
    const Call call{"WholeReduceSum", site};
    const Operand x = At(a, site, aBlk, aRep);
    accumulates ? Accumulate(call, x, Masked(repeat))
                : ReduceRepeats(call, Fold::SUM, At(dst, site, 1, dstRep), x, Masked(repeat), Order::ONLY_VALUE);
}

#define OPGEN_EXTREME(name, Api, fold) \
    template <typename T> \
    void name(T* dst, const T* a, OPGEN_REDUCING, Order_t order = VALUE_INDEX, OPGEN_SITE) \
    { \
        OPGEN_RAW; \
        ReduceRepeats({#Api, site}, Fold::fold, At(dst, site, 1, dstRep), At(a, site, aBlk, aRep), Masked(repeat), \
            static_cast<Order>(order)); \
    }
OPGEN_EXTREME(vcmax, WholeReduceMax, MAX)
OPGEN_EXTREME(vcmin, WholeReduceMin, MIN)
#undef OPGEN_EXTREME

#define OPGEN_GROUPS(name, Api, fold, width) \
    template <typename T> \
    void name(T* dst, const T* a, OPGEN_REDUCING, OPGEN_SITE) \
    { \
        OPGEN_RAW; \
        ReduceGroups( \
            {#Api, site}, Fold::fold, At(dst, site, 1, dstRep), At(a, site, aBlk, aRep), Masked(repeat), width); \
    }
OPGEN_GROUPS(vcgadd, BlockReduceSum, SUM, 32 / sizeof(T))
OPGEN_GROUPS(vcgmax, BlockReduceMax, MAX, 32 / sizeof(T))
OPGEN_GROUPS(vcgmin, BlockReduceMin, MIN, 32 / sizeof(T))
OPGEN_GROUPS(vcpadd, PairReduceSum, SUM, 2)
#undef OPGEN_GROUPS
#undef OPGEN_REDUCING

// Moving elements

template <typename T>
void vbrcb(T* dst, const T* a, int64_t dstBlk, int64_t dstRep, int64_t repeat, OPGEN_SITE)
{
    OPGEN_RAW;
    SpreadToBlocks({"Brcb", site}, At(dst, site, dstBlk, dstRep), At(a, site), repeat, true);
}

template <typename T>
void vgather(T* dst, const uint32_t* offsets, uint32_t base, int64_t dstRep, int64_t repeat, OPGEN_SITE)
{
    OPGEN_RAW;
    GatherLanes({"Gather", site}, At(dst, site, 1, dstRep), PlaceAt(base / 32 * 32, site), At(offsets, site), base % 32,
        Masked(repeat));
}

template <typename T>
void vgatherb(
    T* dst, const uint32_t* offsets, uint32_t base, int64_t dstRep, int64_t dstBlk, int64_t repeat, OPGEN_SITE)
{
    OPGEN_RAW;
    gathers::GatherBlocks(
        {"Gatherb", site}, At(dst, site, dstBlk, dstRep), PlaceAt(base, site), At(offsets, site), repeat);
}

template <typename T>
void vreducev2(T* dst, const T* a, const opgen_model::intrinsics::Plain<T>* bits, int64_t repeat, int64_t aBlk,
    int64_t pattern, int64_t aRep, int64_t bitsRep, OPGEN_SITE)
{
    OPGEN_RAW;
    Compact({"GatherMask", site}, At(dst, site), At(a, site, aBlk, aRep), pattern,
        pattern == 0 ? At(bits, site, 1, bitsRep) : Operand{}, repeat);
}

template <typename T>
void vtranspose(T* dst, const T* a, OPGEN_SITE)
{
    OPGEN_RAW;
    transposes::Square({"Transpose", site}, At(dst, site, 1, 8), At(a, site));
}

inline void set_va_reg_sb(ub_addr8_t number, const uint64_t addresses[8], OPGEN_SITE)
{
    __builtin_memcpy(opgen_model::intrinsics::AddressRegister(number, 8, site), addresses, 8 * sizeof(uint64_t));
}

#define OPGEN_TRANSPOSE(bits) \
    inline void scatter_vnchwconv_b##bits(ub_addr8_t dst, ub_addr8_t src, int64_t repeat, int64_t dstRep, \
        int64_t srcRep, bool dstHigh = false, bool srcHigh = false, OPGEN_SITE) \
    { \
        OPGEN_RAW; \
        transposes::Blocks({"TransDataTo5HD", site}, Type::U##bits, AddressRegister(dst, 16, site), \
            AddressRegister(src, 16, site), {dstHigh, srcHigh, repeat, dstRep, srcRep}); \
    }
OPGEN_TRANSPOSE(8)
OPGEN_TRANSPOSE(16)
OPGEN_TRANSPOSE(32)
#undef OPGEN_TRANSPOSE

template <typename T>
void vbitsort(T* dst, const T* scores, const uint32_t* indices, int64_t repeat, OPGEN_SITE)
{
    OPGEN_RAW;
    sorting::SortGroups({"Sort32", site}, At(dst, site), At(scores, site, 1, 8), At(indices, site), repeat);
}

#undef OPGEN_THREE_STRIDES
#undef OPGEN_TWO_STRIDES
#undef OPGEN_RAW
