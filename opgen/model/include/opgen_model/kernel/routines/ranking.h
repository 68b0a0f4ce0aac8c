// Sorting and TopK. Sorted data is a list of 8-byte pairs, each a score and then an index.
#pragma once

#include "../../routine_types.h"
#include "../sorting.h"
#include "abi.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

struct TopKInfo {
    int32_t outter = 1, inner, n;
};

} // namespace AscendC

namespace opgen_model::ranking {

struct TopKJob {
    Call call;
    Operand values, indices, src;
    const Operand *srcIndices, *finished;
    const Local* scratch;
    int64_t k;
    bool small, largest;
};

// Without `work`, each 32 scores are sorted by themselves.
void Sort(Call call, Operand pairs, Operand scores, Operand indices, const Local* work, int64_t repeat);
void Concat(Call call, Type type, int64_t repeat);
void Extract(Call call, Operand scores, Operand indices, Operand pairs, int64_t repeat);
void TopK(const TopKJob& job, const AscendC::TopKInfo& shape, const TopkTiling& tiling);

} // namespace opgen_model::ranking

namespace AscendC {

template <typename T>
constexpr uint32_t GetSortLen(uint32_t count)
{
    return count * (std::is_same_v<T, half> ? 4 : 2);
}

template <typename T>
constexpr uint32_t GetSortOffset(uint32_t index)
{
    return GetSortLen<T>(index);
}

// This chip sorts scores as they are, so the result is the source itself.
template <typename T>
void Concat(LocalTensor<T>& dst, OPGEN_TENSOR src, OPGEN_TENSOR, int64_t repeat, OPGEN_SITE)
{
    opgen_model::ranking::Concat({"Concat", site}, opgen_model::TypeOf<T>(), repeat);
    dst = src;
}

template <typename T, bool isFullSort>
void Sort(OPGEN_TENSOR dst, OPGEN_TENSOR scores, const LocalTensor<uint32_t>& indices, OPGEN_TENSOR work,
    int64_t repeat, OPGEN_SITE)
{
    opgen_model::ranking::Sort(
        {"Sort", site}, dst.Strided(), scores.Strided(), indices.Strided(), isFullSort ? &work.at : nullptr, repeat);
}

template <typename T>
void Extract(OPGEN_TENSOR scores, const LocalTensor<uint32_t>& indices, OPGEN_TENSOR pairs, int64_t repeat, OPGEN_SITE)
{
    opgen_model::ranking::Extract({"Extract", site}, scores.Strided(), indices.Strided(), pairs.Strided(), repeat);
}

// `taken` gets how many pairs came from each list, if the merge stops when the first runs out.
template <typename T, bool stopsEarly = false>
void MrgSort(OPGEN_TENSOR dst, const MrgSortSrcList<T>& lists, const uint16_t* lengths, uint32_t* taken,
    uint16_t validBits, int32_t repeat, OPGEN_SITE)
{
    MrgSort(dst, lists, MrgSort4Info(lengths, stopsEarly, validBits, repeat), site);
    if constexpr (stopsEarly) {
        uint16_t counts[4];
        GetMrgSortResult(counts[0], counts[1], counts[2], counts[3], site);
        for (int list = 0; list < 4; ++list) {
            taken[list] = counts[list];
        }
    }
}

#define OPGEN_FORM(space, ...) \
    template <typename T, bool isInitIndex = false, bool isHasFinish = false, bool isReuseSource = false, \
        TopKMode mode = TopKMode::TOPK_NORMAL> \
    void TopK(OPGEN_TENSOR values, const LocalTensor<int32_t>& indices, OPGEN_TENSOR src, \
        const LocalTensor<int32_t>& srcIndices, const LocalTensor<bool>& finished, __VA_ARGS__ int32_t k, \
        const TopkTiling& tiling, const TopKInfo& shape, bool isLargest = true, OPGEN_SITE) \
    { \
        const opgen_model::Operand given = srcIndices.Strided(), flags = finished.Strided(); \
        opgen_model::ranking::TopK( \
            {{"TopK", site}, values.Strided(), indices.Strided(), src.Strided(), isInitIndex ? &given : nullptr, \
                isHasFinish ? &flags : nullptr, space, k, mode == TopKMode::TOPK_NSMALL, isLargest}, \
            shape, tiling); \
    }
OPGEN_BOTH_FORMS(OPGEN_FORM)
#undef OPGEN_FORM

} // namespace AscendC
