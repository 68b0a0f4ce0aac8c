// Reductions: of each block, of each repeat, and of a whole tensor.
#pragma once

#include "tensor.h"
#include "vector_abi.h"

namespace AscendC {

template <typename T, bool isSetMask = true>
void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, opgen_model::Mask mask, int64_t repeat,
    int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride, OPGEN_SITE)
{
    ReduceRepeats({"WholeReduceSum", site}, opgen_model::Fold::SUM, dst.Strided(1, dstRepStride),
        src.Strided(srcBlkStride, srcRepStride), mask.Times(repeat, isSetMask), opgen_model::Order::ONLY_VALUE);
}

template <typename T, bool isSetMask = true>
void ReduceSum(
    const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, int64_t count, OPGEN_SITE)
{
    ReduceAll({"ReduceSum", site}, opgen_model::Fold::SUM, dst.Strided(), src.Strided(), work.at,
        opgen_model::First(count, isSetMask), false);
}

template <typename T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, opgen_model::Mask mask,
    int64_t repeat, int64_t srcRepStride, OPGEN_SITE)
{
    ReduceAll({"ReduceSum", site}, opgen_model::Fold::SUM, dst.Strided(), src.Strided(1, srcRepStride), work.at,
        mask.Times(repeat, true), false);
}

#define OPGEN_EXTREME(Suffix, fold) \
    template <typename T, bool isSetMask = true> \
    void WholeReduce##Suffix(const LocalTensor<T>& dst, const LocalTensor<T>& src, opgen_model::Mask mask, \
        int64_t repeat, int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride, \
        ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, OPGEN_SITE) \
    { \
        ReduceRepeats({"WholeReduce" #Suffix, site}, opgen_model::Fold::fold, dst.Strided(1, dstRepStride), \
            src.Strided(srcBlkStride, srcRepStride), mask.Times(repeat, isSetMask), \
            static_cast<opgen_model::Order>(order)); \
    } \
    template <typename T> \
    void Reduce##Suffix(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, \
        int64_t count, bool calIndex = false, OPGEN_SITE) \
    { \
        ReduceAll({"Reduce" #Suffix, site}, opgen_model::Fold::fold, dst.Strided(), src.Strided(), work.at, \
            opgen_model::First(count), calIndex); \
    } \
    template <typename T> \
    void Reduce##Suffix(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, \
        opgen_model::Mask mask, int64_t repeat, int64_t srcRepStride, bool calIndex = false, OPGEN_SITE) \
    { \
        ReduceAll({"Reduce" #Suffix, site}, opgen_model::Fold::fold, dst.Strided(), src.Strided(1, srcRepStride), \
            work.at, mask.Times(repeat, true), calIndex); \
    }
OPGEN_EXTREME(Max, MAX)
OPGEN_EXTREME(Min, MIN)
#undef OPGEN_EXTREME

// Here the repeat count comes before the mask.
#define OPGEN_BLOCK_REDUCE(Name, fold) \
    template <typename T, bool isSetMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeat, opgen_model::Mask mask, \
        int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride, OPGEN_SITE) \
    { \
        ReduceGroups({#Name, site}, opgen_model::Fold::fold, dst.Strided(1, dstRepStride), \
            src.Strided(srcBlkStride, srcRepStride), mask.Times(repeat, isSetMask), 32 / sizeof(PrimT<T>)); \
    }
OPGEN_BLOCK_REDUCE(BlockReduceSum, SUM)
OPGEN_BLOCK_REDUCE(BlockReduceMax, MAX)
OPGEN_BLOCK_REDUCE(BlockReduceMin, MIN)
#undef OPGEN_BLOCK_REDUCE

} // namespace AscendC
