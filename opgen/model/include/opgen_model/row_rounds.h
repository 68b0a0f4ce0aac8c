// How routines split their rows into rounds. For the softmax family, kernels can ask too.
#pragma once

#include "kernel_tiling/kernel_tiling.h"
#include "scratch_sizes.h"

#if __cplusplus >= 201402L // kernels work out a tiling at compile time, and hosts may be C++11
#define OPGEN_CONSTEXPR constexpr
#else
#define OPGEN_CONSTEXPR inline
#endif

namespace opgen_model {
namespace sizes {

constexpr bool IsBasicBlock(int64_t m, int64_t k) { return m % 8 == 0 && k % 64 == 0; }

// The rows of a round, given how many fit: all `m`, or else a multiple of `unit` if that many do.
constexpr int64_t RowsOfRound(int64_t m, int64_t fit, int64_t unit = 8)
{
    return fit >= m ? m : fit > unit ? fit - fit % unit : fit;
}

// A basic block has equal rounds of fewer than 16384 elements.
OPGEN_CONSTEXPR int64_t RowsOfEqualRounds(int64_t m, int64_t k, int64_t fit)
{
    int64_t rows = RowsOfRound(m, fit);
    if (rows > 8) {
        while (m % rows != 0) {
            rows -= 8;
        }
        while (rows * k >= 16384) {
            rows /= 2;
        }
    }
    return rows;
}

template <typename Tiling = SoftMaxTiling>
OPGEN_CONSTEXPR Tiling SplitRows(uint32_t m, uint32_t k, uint32_t perBlock, uint32_t rows)
{
    Tiling tiling;
    tiling.srcM = tiling.outMaxM = m;
    tiling.srcK = tiling.splitK = k;
    tiling.outMaxK = tiling.reduceK = perBlock;
    tiling.splitM = tiling.reduceM = rows;
    tiling.rangeM = Quotient(m, rows);
    tiling.tailM = rows == 0 ? 0 : m % rows;
    tiling.srcSize = m * k;
    tiling.outMaxSize = m * perBlock;
    tiling.splitSize = rows * k;
    tiling.reduceSize = rows * perBlock;
    tiling.tailSplitSize = tiling.tailM * k;
    tiling.tailReduceSize = tiling.tailM * perBlock;
    return tiling;
}

OPGEN_CONSTEXPR SoftMaxTiling SplitFlashV2(
    int64_t m, int64_t k, int64_t size, int64_t sumSize, int64_t space, bool basicBlock, bool withoutSpreading)
{
    const bool basic = basicBlock && IsBasicBlock(m, k);
    const int64_t fit = space / FlashV2Row(k, size, sumSize, basic);
    const int64_t rows = basic ? RowsOfEqualRounds(m, k, fit) : fit;
    return SplitRows(m, k, PerBlock(sumSize), RowsOfRound(m, rows, withoutSpreading && size == 2 ? 16 : 8));
}

} // namespace sizes
} // namespace opgen_model

#undef OPGEN_CONSTEXPR
