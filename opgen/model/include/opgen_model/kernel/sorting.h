// Sort32 and MrgSort, which work on records of 8 bytes: a score, and an index in the upper half.
#pragma once

#include "tensor.h"

namespace opgen_model::sorting {

struct Lists {
    Local at[4];
    const uint16_t* lengths;
    int64_t valid; // a bit for each list
    bool stopsWhenOneEnds;
};

void SortGroups(Call call, Local dst, Operand scores, Local indices, int64_t repeat);
void Merge(Call call, Operand dst, const Lists& lists, int64_t repeat);
uint16_t MergedFrom(Call call, int list); // by the last merge

} // namespace opgen_model::sorting

namespace AscendC {

struct MrgSort4Info {
    MrgSort4Info() {}
    MrgSort4Info(const uint16_t lengths[4], bool stops, opgen_model::Int valid, opgen_model::Int repeat)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(stops),
          validBit(valid),
          repeatTimes(repeat)
    {
    }
    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    int64_t validBit = 0, repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
    MrgSortSrcList() {}
    MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c, const LocalTensor<T>& d)
        : src1(a), src2(b), src3(c), src4(d)
    {
    }
    LocalTensor<T> src1, src2, src3, src4;
};

template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
    int64_t repeat, OPGEN_SITE)
{
    opgen_model::sorting::SortGroups({"Sort32", site}, dst.at, scores.Strided(), indices.at, repeat);
}

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& p, OPGEN_SITE)
{
    opgen_model::sorting::Merge({"MrgSort", site}, dst.Strided(),
        {{src.src1.at, src.src2.at, src.src3.at, src.src4.at}, p.elementLengths, p.validBit, p.ifExhaustedSuspension},
        p.repeatTimes);
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth, OPGEN_SITE)
{
    uint16_t* const counts[] = {&first, &second, &third, &fourth};
    for (int list = 0; list < 4; ++list) {
        *counts[list] = opgen_model::sorting::MergedFrom({"GetMrgSortResult", site}, list);
    }
}

} // namespace AscendC
