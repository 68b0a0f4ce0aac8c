// What the vector calls and the library routines call in the runtime.
#pragma once

#include "abi.h"

namespace opgen_model {

// clang-format off
enum class Op {
    ADD, SUB, MUL, DIV, MAX, MIN, AND, OR, NOT, ABS, RELU, LEAKY_RELU, EXP, LN, SQRT, RSQRT, RECIPROCAL, AXPY,
    SHIFT_LEFT, SHIFT_RIGHT, ROUNDED_SHIFT, COPY, FILL, ADD_RELU, SUB_RELU, SCALE_ADD, SCALE_ADD_RELU,
    SIN, COS, TAN, ASIN, ACOS, ATAN, SINH, COSH, TANH, ASINH, ACOSH, ATANH, ERF, ERFC, LOG2, LOG10,
    FLOOR, CEIL, ROUND, TRUNC, FRAC, SIGN, SIGMOID, SILU, SWISH, GELU, FASTER_GELU, POWER, SCALAR_TO_POWER, FMOD
};
// clang-format on

// A count form that leaves the mask to its caller is one repeat, or as many as the counter asks for.
inline Extent First(int64_t count, bool isSetMask)
{
    return isSetMask ? First(count) : Extent{Extent::REGISTER, 0, {0, 0}, 1};
}

namespace casts {
// The conversions that are scaled, or have four bits to an element.
void Convert(Call call, Operand dst, Operand src, Rounding rounding, Extent extent);
} // namespace casts

// A null source stands for the scalar.
void SetCounterMode(bool on, Site site);
void SetMaskRegister(uint64_t high, uint64_t low);
void SetMaskLength(int64_t length, Type type, Site site);
void Map(Call call, Op op, Operand dst, const Operand* a, const Operand* b, const void* scalar, Extent extent);
void Convert(Call call, Operand dst, Operand src, Rounding rounding, Extent extent);
void CompareLanes(
    Call call, Local bits, Operand a, const Operand* b, const void* scalar, Relation relation, Extent extent);
void SelectLanes(
    Call call, Operand dst, Local bits, Operand a, const Operand* b, const void* scalar, int mode, Extent extent);
void FillWithIndices(Call call, Operand dst, const void* first, Extent extent);
void SpreadToBlocks(Call call, Operand dst, Local src, int64_t repeat, bool keepsMask = false);
void GatherLanes(Call call, Operand dst, Local src, Local offsets, int64_t base, Extent extent);
// `pattern` is one of the built-in ones, or 0 for that in `bits`. Gives how many elements it kept.
int64_t CompactLanes(
    Call call, Local dst, Operand src, int64_t pattern, Operand bits, bool counted, int64_t lanes, int64_t repeat);
void ReduceRepeats(Call call, Fold fold, Operand dst, Operand src, Extent extent, Order order);
// Each `width` lanes give one result.
void ReduceGroups(Call call, Fold fold, Operand dst, Operand src, Extent extent, int64_t width);
void Accumulate(Call call, Operand src, Extent extent); // into a register

void ReduceAll(Call call, Fold fold, Operand dst, Operand src, Local work, Extent extent, bool withIndex);

} // namespace opgen_model
