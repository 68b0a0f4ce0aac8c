// Further names and forms of the calls in vector.h and reduce.h.
#pragma once

#include "raw_abi.h"
#include "reduce.h"
#include "registers.h"
#include "vector.h"

namespace opgen_model {

// On the chip `tensor(i)` is a plain reference, so it can be the scalar of a call.
template <typename Element, typename U>
constexpr bool IS_REFERENCE_TO = false;
template <typename Element, typename Tensor>
constexpr bool IS_REFERENCE_TO<Element, ElementRef<Tensor, Element>> = true;

template <typename T, typename U>
using IfElementOf =
    std::enable_if_t<std::is_same_v<AscendC::PrimT<T>, U> || IS_REFERENCE_TO<AscendC::PrimT<T>, U>, bool>;

} // namespace opgen_model

namespace AscendC {

enum class ReduceType { NONE = -1, SUM, MAX, MIN };

template <ReduceType kind, typename T, typename U, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, opgen_model::Mask mask, int64_t repeat,
    int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,
    ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, OPGEN_SITE)
{
    static_assert(kind != ReduceType::NONE && std::is_same_v<PrimT<T>, PrimT<U>>);
    ReduceRepeats({"ReduceRepeat", site}, static_cast<opgen_model::Fold>(kind), dst.Strided(1, dstRepStride),
        src.Strided(srcBlkStride, srcRepStride), mask.Times(repeat, isSetMask),
        kind == ReduceType::SUM ? opgen_model::Order::ONLY_VALUE : static_cast<opgen_model::Order>(order));
}

template <ReduceType kind, typename T, typename U, bool isSetMask = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, opgen_model::Mask mask, int64_t repeat,
    int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride, OPGEN_SITE)
{
    static_assert(kind != ReduceType::NONE && std::is_same_v<PrimT<T>, PrimT<U>>);
    ReduceGroups({"ReduceDataBlock", site}, static_cast<opgen_model::Fold>(kind), dst.Strided(1, dstRepStride),
        src.Strided(srcBlkStride, srcRepStride), mask.Times(repeat, isSetMask), 32 / sizeof(PrimT<T>));
}

template <ReduceType kind, typename T, typename U, bool isSetMask = true>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, opgen_model::Mask mask, int64_t repeat,
    int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride, OPGEN_SITE)
{
    static_assert(kind == ReduceType::SUM && std::is_same_v<PrimT<T>, PrimT<U>>);
    ReduceGroups({"ReducePairElem", site}, opgen_model::Fold::SUM, dst.Strided(1, dstRepStride),
        src.Strided(srcBlkStride, srcRepStride), mask.Times(repeat, isSetMask), 2);
}

// In these two the repeat count comes before the mask.
template <typename T, bool isSetMask = true>
void PairReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeat, opgen_model::Mask mask,
    int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride, OPGEN_SITE)
{
    ReduceGroups({"PairReduceSum", site}, opgen_model::Fold::SUM, dst.Strided(1, dstRepStride),
        src.Strided(srcBlkStride, srcRepStride), mask.Times(repeat, isSetMask), 2);
}

template <typename T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeat, opgen_model::Mask mask,
    int64_t /* dstBlkStride, which the toolkit ignores too */, int64_t srcBlkStride, int64_t dstRepStride,
    int64_t srcRepStride, OPGEN_SITE)
{
    ReduceRepeats({"RepeatReduceSum", site}, opgen_model::Fold::SUM, dst.Strided(1, dstRepStride),
        src.Strided(srcBlkStride, srcRepStride), mask.Times(repeat, isSetMask), opgen_model::Order::ONLY_VALUE);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, const T& first, opgen_model::Mask mask, int64_t repeat,
    int64_t dstBlkStride, int64_t dstRepStride, OPGEN_SITE)
{
    FillWithIndices(
        {"CreateVecIndex", site}, dst.Strided(dstBlkStride, dstRepStride), &first, mask.Times(repeat, true));
}

template <typename T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& a, const T& scalar, opgen_model::Mask mask,
    int64_t repeat, const UnaryRepeatParams& p, bool rounds, OPGEN_SITE)
{
    const opgen_model::Operand src = a.Strided(p.srcBlkStride, p.srcRepStride);
    Map({"ShiftRight", site}, rounds ? opgen_model::Op::ROUNDED_SHIFT : opgen_model::Op::SHIFT_RIGHT,
        dst.Strided(p.dstBlkStride, p.dstRepStride), &src, nullptr, &scalar, mask.Times(repeat, isSetMask));
}

// With the scalar's type as a template argument of its own, as a tensor of a TensorTrait needs.
#define OPGEN_WITH_OWN_SCALAR(Name) \
    template <typename T, typename U, bool isSetMask = true, opgen_model::IfElementOf<T, U> = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const U& scalar, int64_t count, OPGEN_SITE) \
    { \
        using E = PrimT<T>; \
        Name<E, isSetMask>(LocalTensor<E>(dst.at), LocalTensor<E>(a.at), static_cast<E>(scalar), count, site); \
    } \
    template <typename T, typename U, bool isSetMask = true, opgen_model::IfElementOf<T, U> = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const U& scalar, opgen_model::Mask mask, \
        int64_t repeat, const UnaryRepeatParams& p, OPGEN_SITE) \
    { \
        using E = PrimT<T>; \
        Name<E, isSetMask>( \
            LocalTensor<E>(dst.at), LocalTensor<E>(a.at), static_cast<E>(scalar), mask, repeat, p, site); \
    }
OPGEN_WITH_OWN_SCALAR(Adds)
OPGEN_WITH_OWN_SCALAR(Muls)
OPGEN_WITH_OWN_SCALAR(Maxs)
OPGEN_WITH_OWN_SCALAR(Mins)
OPGEN_WITH_OWN_SCALAR(LeakyRelu)
OPGEN_WITH_OWN_SCALAR(ShiftLeft)
OPGEN_WITH_OWN_SCALAR(ShiftRight)
#undef OPGEN_WITH_OWN_SCALAR

template <typename T, typename Tensor>
void Duplicate(const LocalTensor<T>& dst, opgen_model::ElementRef<Tensor, T> scalar, int64_t count, OPGEN_SITE)
{
    Duplicate(dst, static_cast<T>(scalar), count, site);
}

// The toolkit's own helpers, which shipped kernels call too.
template <typename T>
void DuplicateImpl(T* dst, const T& scalar, int64_t count, OPGEN_SITE)
{
    Duplicate(LocalTensor<T>(opgen_model::intrinsics::At(dst, site)), scalar, count, site);
}

struct AscendCUtils {
    template <typename T, bool isSetMask = true>
    static void SetMask(uint64_t high, uint64_t low)
    {
        if constexpr (isSetMask) {
            opgen_model::SetMaskRegister(high, low);
        }
    }
    template <typename T, bool isSetMask = true>
    static void SetMask(int32_t length, OPGEN_SITE)
    {
        if constexpr (isSetMask) {
            opgen_model::SetMaskLength(length, opgen_model::TypeOf<T>(), site);
        }
    }
    template <typename T>
    static void SetMaskCount(OPGEN_SITE)
    {
        opgen_model::SetCounterMode(true, site);
    }
    template <typename T>
    static void SetMaskNorm(OPGEN_SITE)
    {
        opgen_model::SetCounterMode(false, site);
    }
    template <bool isSetMask = true>
    static void ResetMask()
    {
        SetMask<half, isSetMask>(~uint64_t{0}, ~uint64_t{0});
    }
    static int64_t GetRsvdCnt(OPGEN_SITE) { return GetGatherMaskRemainCount(site); }
    static void SetOverflow(uint64_t keepsInfinity, OPGEN_SITE) { SetCtrlSpr<48, 48>(keepsInfinity == 1, site); }
    static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
    static constexpr int32_t GetC0Size() { return 32; }
    static constexpr int32_t GetC0Count(int32_t elementSize) { return 32 / elementSize; }
    static constexpr int32_t GetDefaultBlockNum() { return 8; }
};

} // namespace AscendC
