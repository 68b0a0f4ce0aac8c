// Lane-by-lane vector calls, each in its count form and its repeat form.
#pragma once

#include "pointers.h"
#include "tensor.h"
#include "vector_abi.h"

namespace opgen_model {

template <typename T, typename U>
void CastOf(Call call, Operand dst, Operand src, Rounding rounding, Extent extent)
{
    constexpr Type to = TypeOf<T>(), from = TypeOf<U>();
    if constexpr (to == Type::I4 || from == Type::I4 || (to == Type::F16 && from == Type::I32)) {
        casts::Convert(call, dst, src, rounding, extent);
    } else {
        Convert(call, dst, src, rounding, extent);
    }
}

} // namespace opgen_model

namespace AscendC {

struct BinaryRepeatParams {
    BinaryRepeatParams() {}
    BinaryRepeatParams(opgen_model::Int dstBlk, opgen_model::Int src0Blk, opgen_model::Int src1Blk,
        opgen_model::Int dstRep, opgen_model::Int src0Rep, opgen_model::Int src1Rep)
        : dstBlkStride(dstBlk),
          src0BlkStride(src0Blk),
          src1BlkStride(src1Blk),
          dstRepStride(dstRep),
          src0RepStride(src0Rep),
          src1RepStride(src1Rep)
    {
    }
    int64_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    int64_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
    uint32_t blockNumber = 8; // this and the next have no effect on these chips
    bool repeatStrideMode = false, strideSizeMode = false;
};

struct UnaryRepeatParams {
    UnaryRepeatParams() {}
    UnaryRepeatParams(opgen_model::Int dstBlk, opgen_model::Int srcBlk, opgen_model::Int dstRep,
        opgen_model::Int srcRep, bool upper = false)
        : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep), halfBlock(upper)
    {
    }
    int64_t dstBlkStride = 1, srcBlkStride = 1, dstRepStride = 8, srcRepStride = 8;
    uint32_t blockNumber = 8; // this and the next have no effect on these chips
    bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

struct CopyRepeatParams {
    CopyRepeatParams() {}
    CopyRepeatParams(opgen_model::Int dstBlk, opgen_model::Int srcBlk, opgen_model::Int dstRep, opgen_model::Int srcRep)
        : dstStride(dstBlk), srcStride(srcBlk), dstRepeatSize(dstRep), srcRepeatSize(srcRep)
    {
    }
    int64_t dstStride = 1, srcStride = 1, dstRepeatSize = 8, srcRepeatSize = 8;
};

struct BrcbRepeatParams {
    BrcbRepeatParams() {}
    BrcbRepeatParams(opgen_model::Int dstBlk, opgen_model::Int dstRep) : dstBlkStride(dstBlk), dstRepStride(dstRep) {}
    int64_t dstBlkStride = 1, dstRepStride = 8;
    int64_t blockNumber = 8, src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8; // unused
    bool repeatStrideMode = false, strideSizeMode = false;
};

inline void SetMaskCount(OPGEN_SITE) { opgen_model::SetCounterMode(true, site); }
inline void SetMaskNorm(OPGEN_SITE) { opgen_model::SetCounterMode(false, site); }
inline void ResetMask() { opgen_model::SetMaskRegister(~uint64_t{0}, ~uint64_t{0}); }

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low)
{
    opgen_model::SetMaskRegister(high, low);
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t length, OPGEN_SITE)
{
    mode == MaskMode::COUNTER ? opgen_model::SetMaskRegister(0, length)
                              : opgen_model::SetMaskLength(length, opgen_model::TypeOf<T>(), site);
}

#define OPGEN_BINARY(Name, op) \
    OPGEN_POINTER_FORM(Name) \
    template <typename T> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, int64_t count, OPGEN_SITE) \
    { \
        const opgen_model::Operand src[] = {a.Strided(), b.Strided()}; \
        Map({#Name, site}, opgen_model::Op::op, dst.Strided(), src, src + 1, nullptr, opgen_model::First(count)); \
    } \
    template <typename T, bool isSetMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, opgen_model::Mask mask, \
        int64_t repeat, const BinaryRepeatParams& p, OPGEN_SITE) \
    { \
        const opgen_model::Operand src[] = { \
            a.Strided(p.src0BlkStride, p.src0RepStride), b.Strided(p.src1BlkStride, p.src1RepStride)}; \
        Map({#Name, site}, opgen_model::Op::op, dst.Strided(p.dstBlkStride, p.dstRepStride), src, src + 1, nullptr, \
            mask.Times(repeat, isSetMask)); \
    }
OPGEN_BINARY(Add, ADD)
OPGEN_BINARY(Sub, SUB)
OPGEN_BINARY(Mul, MUL)
OPGEN_BINARY(Div, DIV)
OPGEN_BINARY(Max, MAX)
OPGEN_BINARY(Min, MIN)
OPGEN_BINARY(And, AND)
OPGEN_BINARY(Or, OR)
OPGEN_BINARY(AddRelu, ADD_RELU)
OPGEN_BINARY(SubRelu, SUB_RELU)
OPGEN_BINARY(FusedMulAdd, SCALE_ADD)
OPGEN_BINARY(FusedMulAddRelu, SCALE_ADD_RELU)
OPGEN_BINARY(MulAddRelu, SCALE_ADD_RELU)
#undef OPGEN_BINARY

#define OPGEN_UNARY(Name, op) \
    OPGEN_POINTER_FORM(Name) \
    template <typename T> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, int64_t count, OPGEN_SITE) \
    { \
        const opgen_model::Operand src = a.Strided(); \
        Map({#Name, site}, opgen_model::Op::op, dst.Strided(), &src, nullptr, nullptr, opgen_model::First(count)); \
    } \
    template <typename T, bool isSetMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, opgen_model::Mask mask, int64_t repeat, \
        const UnaryRepeatParams& p, OPGEN_SITE) \
    { \
        const opgen_model::Operand src = a.Strided(p.srcBlkStride, p.srcRepStride); \
        Map({#Name, site}, opgen_model::Op::op, dst.Strided(p.dstBlkStride, p.dstRepStride), &src, nullptr, nullptr, \
            mask.Times(repeat, isSetMask)); \
    }
OPGEN_UNARY(Abs, ABS)
OPGEN_UNARY(Relu, RELU)
OPGEN_UNARY(Exp, EXP)
OPGEN_UNARY(Ln, LN)
OPGEN_UNARY(Sqrt, SQRT)
OPGEN_UNARY(Rsqrt, RSQRT)
OPGEN_UNARY(Reciprocal, RECIPROCAL)
OPGEN_UNARY(Not, NOT)
#undef OPGEN_UNARY

#define OPGEN_WITH_SCALAR(Name, op) \
    OPGEN_POINTER_FORM(Name) \
    template <typename T, bool isSetMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const T& scalar, int64_t count, OPGEN_SITE) \
    { \
        const opgen_model::Operand src = a.Strided(); \
        Map({#Name, site}, opgen_model::Op::op, dst.Strided(), &src, nullptr, &scalar, \
            opgen_model::First(count, isSetMask)); \
    } \
    template <typename T, bool isSetMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const T& scalar, opgen_model::Mask mask, \
        int64_t repeat, const UnaryRepeatParams& p, OPGEN_SITE) \
    { \
        const opgen_model::Operand src = a.Strided(p.srcBlkStride, p.srcRepStride); \
        Map({#Name, site}, opgen_model::Op::op, dst.Strided(p.dstBlkStride, p.dstRepStride), &src, nullptr, &scalar, \
            mask.Times(repeat, isSetMask)); \
    }
OPGEN_WITH_SCALAR(Adds, ADD)
OPGEN_WITH_SCALAR(Muls, MUL)
OPGEN_WITH_SCALAR(Maxs, MAX)
OPGEN_WITH_SCALAR(Mins, MIN)
OPGEN_WITH_SCALAR(LeakyRelu, LEAKY_RELU)
OPGEN_WITH_SCALAR(ShiftLeft, SHIFT_LEFT)
OPGEN_WITH_SCALAR(ShiftRight, SHIFT_RIGHT)
#undef OPGEN_WITH_SCALAR

template <typename T, typename U>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& a, const U& scalar, int64_t count, OPGEN_SITE)
{
    const opgen_model::Operand src = a.Strided();
    Map({"Axpy", site}, opgen_model::Op::AXPY, dst.Strided(), &src, nullptr, &scalar, opgen_model::First(count));
}

template <typename T, typename U, bool isSetMask = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& a, const U& scalar, opgen_model::Mask mask, int64_t repeat,
    const UnaryRepeatParams& p, OPGEN_SITE)
{
    const opgen_model::Operand src = a.Strided(p.srcBlkStride, p.srcRepStride);
    Map({"Axpy", site}, opgen_model::Op::AXPY, dst.Strided(p.dstBlkStride, p.dstRepStride), &src, nullptr, &scalar,
        mask.Times(repeat, isSetMask));
}

template <typename T, typename U>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, int64_t count, OPGEN_SITE)
{
    const opgen_model::Operand src[] = {a.Strided(), b.Strided()};
    Map({"MulAddDst", site}, opgen_model::Op::AXPY, dst.Strided(), src, src + 1, nullptr, opgen_model::First(count));
}

template <typename T, typename U, bool isSetMask = true>
void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, opgen_model::Mask mask,
    int64_t repeat, const BinaryRepeatParams& p, OPGEN_SITE)
{
    const opgen_model::Operand src[] = {
        a.Strided(p.src0BlkStride, p.src0RepStride), b.Strided(p.src1BlkStride, p.src1RepStride)};
    Map({"MulAddDst", site}, opgen_model::Op::AXPY, dst.Strided(p.dstBlkStride, p.dstRepStride), src, src + 1, nullptr,
        mask.Times(repeat, isSetMask));
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, const T& first, int64_t count, OPGEN_SITE)
{
    FillWithIndices({"CreateVecIndex", site}, dst.Strided(), &first, opgen_model::First(count));
}

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& a, opgen_model::Mask mask, int64_t repeat,
    const CopyRepeatParams& p, OPGEN_SITE)
{
    const opgen_model::Operand src = a.Strided(p.srcStride, p.srcRepeatSize);
    Map({"Copy", site}, opgen_model::Op::COPY, dst.Strided(p.dstStride, p.dstRepeatSize), &src, nullptr, nullptr,
        mask.Times(repeat, isSetMask));
}

template <typename T>
void Duplicate(const LocalTensor<T>& dst, const T& scalar, int64_t count, OPGEN_SITE)
{
    Map({"Duplicate", site}, opgen_model::Op::FILL, dst.Strided(), nullptr, nullptr, &scalar,
        opgen_model::First(count));
}

template <typename T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, const T& scalar, opgen_model::Mask mask, int64_t repeat, int64_t blockStride,
    int64_t repeatStride, OPGEN_SITE)
{
    Map({"Duplicate", site}, opgen_model::Op::FILL, dst.Strided(blockStride, repeatStride), nullptr, nullptr, &scalar,
        mask.Times(repeat, isSetMask));
}

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, int64_t count, OPGEN_SITE)
{
    opgen_model::CastOf<T, U>({"Cast", site}, dst.Strided(), src.Strided(), static_cast<opgen_model::Rounding>(mode),
        opgen_model::First(count));
}

template <typename T, typename U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, opgen_model::Mask mask, int64_t repeat,
    const UnaryRepeatParams& p, OPGEN_SITE)
{
    opgen_model::CastOf<T, U>({"Cast", site}, dst.Strided(p.dstBlkStride, p.dstRepStride),
        src.Strided(p.srcBlkStride, p.srcRepStride), static_cast<opgen_model::Rounding>(mode),
        mask.Times(repeat, isSetMask));
}

template <typename T, typename U>
void Compare(const LocalTensor<U>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode, int64_t count,
    OPGEN_SITE)
{
    const opgen_model::Operand second = b.Strided();
    CompareLanes({"Compare", site}, bits.at, a.Strided(), &second, nullptr, static_cast<opgen_model::Relation>(mode),
        opgen_model::First(count));
}

template <typename T, typename U, bool isSetMask = true>
void Compare(const LocalTensor<U>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode,
    opgen_model::Mask mask, int64_t repeat, const BinaryRepeatParams& p, OPGEN_SITE)
{
    const opgen_model::Operand second = b.Strided(p.src1BlkStride, p.src1RepStride);
    CompareLanes({"Compare", site}, bits.at, a.Strided(p.src0BlkStride, p.src0RepStride), &second, nullptr,
        static_cast<opgen_model::Relation>(mode), mask.Times(repeat, isSetMask));
}

#define OPGEN_COMPARE_SCALAR(Name) \
    template <typename T, typename U> \
    void Name( \
        const LocalTensor<U>& bits, const LocalTensor<T>& a, const T scalar, CMPMODE mode, int64_t count, OPGEN_SITE) \
    { \
        CompareLanes({#Name, site}, bits.at, a.Strided(), nullptr, &scalar, static_cast<opgen_model::Relation>(mode), \
            opgen_model::First(count)); \
    } \
    template <typename T, typename U, bool isSetMask = true> \
    void Name(const LocalTensor<U>& bits, const LocalTensor<T>& a, const T scalar, CMPMODE mode, \
        opgen_model::Mask mask, int64_t repeat, const UnaryRepeatParams& p, OPGEN_SITE) \
    { \
        CompareLanes({#Name, site}, bits.at, a.Strided(p.srcBlkStride, p.srcRepStride), nullptr, &scalar, \
            static_cast<opgen_model::Relation>(mode), mask.Times(repeat, isSetMask)); \
    }
OPGEN_COMPARE_SCALAR(CompareScalar)
OPGEN_COMPARE_SCALAR(Compares)
#undef OPGEN_COMPARE_SCALAR

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b,
    SELMODE mode, int64_t count, OPGEN_SITE)
{
    const opgen_model::Operand second = b.Strided();
    SelectLanes({"Select", site}, dst.Strided(), bits.at, a.Strided(), &second, nullptr, static_cast<int>(mode),
        opgen_model::First(count));
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, T scalar, SELMODE mode,
    int64_t count, OPGEN_SITE)
{
    SelectLanes({"Select", site}, dst.Strided(), bits.at, a.Strided(), nullptr, &scalar, static_cast<int>(mode),
        opgen_model::First(count));
}

// These two set the mask whatever isSetMask says, as the toolkit's do.
template <typename T, typename U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, const LocalTensor<T>& b,
    SELMODE mode, opgen_model::Mask mask, int64_t repeat, const BinaryRepeatParams& p, OPGEN_SITE)
{
    const opgen_model::Operand second = b.Strided(p.src1BlkStride, p.src1RepStride);
    SelectLanes({"Select", site}, dst.Strided(p.dstBlkStride, p.dstRepStride), bits.at,
        a.Strided(p.src0BlkStride, p.src0RepStride), &second, nullptr, static_cast<int>(mode),
        mask.Times(repeat, true));
}

template <typename T, typename U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, T scalar, SELMODE mode,
    opgen_model::Mask mask, int64_t repeat, const BinaryRepeatParams& p, OPGEN_SITE)
{
    SelectLanes({"Select", site}, dst.Strided(p.dstBlkStride, p.dstRepStride), bits.at,
        a.Strided(p.src0BlkStride, p.src0RepStride), nullptr, &scalar, static_cast<int>(mode),
        mask.Times(repeat, true));
}

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeat, const BrcbRepeatParams& p, OPGEN_SITE)
{
    SpreadToBlocks({"Brcb", site}, dst.Strided(p.dstBlkStride, p.dstRepStride), src.at, repeat);
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, int64_t base,
    int64_t count, OPGEN_SITE)
{
    GatherLanes({"Gather", site}, dst.Strided(), src.at, offsets.at, base, opgen_model::First(count));
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, int64_t base,
    opgen_model::Mask mask, int64_t repeat, int64_t dstRepStride, OPGEN_SITE)
{
    GatherLanes({"Gather", site}, dst.Strided(1, dstRepStride), src.at, offsets.at, base, mask.Times(repeat, true));
}

enum class GatherMaskMode { VERSION_V1, VERSION_V2 }; // which makes no difference on these chips

struct GatherMaskParams {
    GatherMaskParams() {}
    GatherMaskParams(
        opgen_model::Int src0Blk, opgen_model::Int repeat, opgen_model::Int src0Rep, opgen_model::Int src1Rep)
        : src0BlockStride(src0Blk), repeatTimes(repeat), src0RepeatStride(src0Rep), src1RepeatStride(src1Rep)
    {
    }
    int64_t src0BlockStride = 1, repeatTimes = 0, src0RepeatStride = 8, src1RepeatStride = 8;
};

template <typename T, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t pattern, bool counted, int64_t mask,
    const GatherMaskParams& p, uint64_t& kept, OPGEN_SITE)
{
    kept = CompactLanes({"GatherMask", site}, dst.at, src.Strided(p.src0BlockStride, p.src0RepeatStride),
        pattern == 0 ? -1 : pattern, {}, counted, mask, p.repeatTimes);
}

template <typename T, typename U, GatherMaskMode = GatherMaskMode::VERSION_V2>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern, bool counted,
    int64_t mask, const GatherMaskParams& p, uint64_t& kept, OPGEN_SITE)
{
    kept = CompactLanes({"GatherMask", site}, dst.at, src.Strided(p.src0BlockStride, p.src0RepeatStride), 0,
        pattern.Strided(1, p.src1RepeatStride), counted, mask, p.repeatTimes);
}

} // namespace AscendC
