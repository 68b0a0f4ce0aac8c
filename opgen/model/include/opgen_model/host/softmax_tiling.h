// The scratch space and the tiling of the softmax family.
#pragma once

#include "opgen_model/row_rounds.h"
#include "routine_tiling.h"

namespace opgen_model {

template <typename Plain = SoftMaxTiling>
Plain SplitSoftmax(const ge::Shape& shape, int64_t sumSize, int64_t space, int64_t rowBytes, bool evenly = true)
{
    const int64_t m = RowsOf(shape);
    const int64_t k = ColumnsOf(shape);
    const int64_t fit = sizes::Quotient(space, rowBytes);
    const int64_t rows =
        evenly && sizes::IsBasicBlock(m, k) ? sizes::RowsOfEqualRounds(m, k, fit) : sizes::RowsOfRound(m, fit);
    return sizes::SplitRows<Plain>(m, k, sizes::PerBlock(sumSize), rows);
}

} // namespace opgen_model

namespace AscendC {

#define OPGEN_ROW(Row, ...) opgen_model::sizes::Row(opgen_model::ColumnsOf(shape), __VA_ARGS__)
#define OPGEN_BY_ROWS(Name, row, ...) \
    inline uint32_t Get##Name##MinTmpSize(const TensorShape& shape, uint32_t size, __VA_ARGS__) { return row; } \
    inline uint32_t Get##Name##MaxTmpSize(const TensorShape& shape, uint32_t size, __VA_ARGS__) \
    { \
        return opgen_model::RowsOf(shape) * row; \
    }
OPGEN_BY_ROWS(SoftMax, OPGEN_ROW(SoftmaxRow, size), bool)
OPGEN_BY_ROWS(LogSoftMax, OPGEN_ROW(SoftmaxRow, size), bool)
OPGEN_BY_ROWS(SoftMaxFlash, OPGEN_ROW(FlashRow, size, update), bool update, bool)
OPGEN_BY_ROWS(SoftMaxGrad, OPGEN_ROW(GradRow, size, front), bool front, bool)
#undef OPGEN_BY_ROWS

template <typename Tiling>
void SoftMaxTilingFunc(const TensorShape& shape, uint32_t size, uint32_t space, Tiling& tiling)
{
    opgen_model::Assign(tiling, opgen_model::SplitSoftmax(shape, size, space, OPGEN_ROW(SoftmaxRow, size)));
}

template <typename Tiling>
void LogSoftMaxTilingFunc(const TensorShape& shape, uint32_t size, uint32_t space, Tiling& tiling)
{
    opgen_model::Assign(
        tiling, opgen_model::SplitSoftmax<LogSoftMaxTiling>(shape, size, space, OPGEN_ROW(SoftmaxRow, size)));
}

template <typename Tiling>
void SoftMaxFlashTilingFunc(
    const TensorShape& shape, uint32_t size, uint32_t space, Tiling& tiling, bool update = false)
{
    opgen_model::Assign(tiling, opgen_model::SplitSoftmax(shape, size, space, OPGEN_ROW(FlashRow, size, update)));
}

template <typename Tiling>
void SoftMaxGradTilingFunc(const TensorShape& shape, uint32_t size, uint32_t space, Tiling& tiling, bool front = false)
{
    opgen_model::Assign(tiling, opgen_model::SplitSoftmax(shape, size, space, OPGEN_ROW(GradRow, size, front)));
}

inline uint32_t GetSoftMaxFlashV2MinTmpSize(const TensorShape& shape, uint32_t size, uint32_t sumSize, bool,
    bool basicBlock = false, bool withoutSpreading = false)
{
    namespace sizes = opgen_model::sizes;
    const bool basic = basicBlock && opgen_model::ColumnsOf(shape) % 64 == 0;
    const int64_t oneBlock = sizes::Smaller(sizes::PerBlock(size), opgen_model::RowsOf(shape));
    return (withoutSpreading ? oneBlock : basic ? 8 : 1) * OPGEN_ROW(FlashV2Row, size, sumSize, basic);
}

inline uint32_t GetSoftMaxFlashV2MaxTmpSize(
    const TensorShape& shape, uint32_t size, uint32_t sumSize, bool, bool basicBlock = false, bool = false)
{
    int64_t rows = opgen_model::RowsOf(shape);
    const bool basic = basicBlock && opgen_model::sizes::IsBasicBlock(rows, opgen_model::ColumnsOf(shape));
    while (basic && rows * opgen_model::ColumnsOf(shape) >= 16384) {
        rows /= 2;
    }
    return rows * OPGEN_ROW(FlashV2Row, size, sumSize, basic);
}

template <typename Tiling>
void SoftMaxFlashV2TilingFunc(const TensorShape& shape, uint32_t size, uint32_t sumSize, uint32_t space, Tiling& tiling,
    bool, bool basicBlock = false, bool withoutSpreading = false)
{
    opgen_model::Assign(tiling,
        opgen_model::sizes::SplitFlashV2(opgen_model::RowsOf(shape), opgen_model::ColumnsOf(shape), size, sumSize,
            space, basicBlock, withoutSpreading));
}

inline void GetSoftMaxFlashV3MaxMinTmpSize(
    const TensorShape& shape, uint32_t, uint32_t sumSize, uint32_t& most, uint32_t& least, bool, bool = false)
{
    least = OPGEN_ROW(FlashV3Row, sumSize);
    most = opgen_model::RowsOf(shape) * least;
}

template <typename Tiling>
void SoftMaxFlashV3TilingFunc(
    const TensorShape& shape, uint32_t, uint32_t sumSize, uint32_t space, Tiling& tiling, bool, bool = false)
{
    opgen_model::Assign(
        tiling, opgen_model::SplitSoftmax(shape, sumSize, space, OPGEN_ROW(FlashV3Row, sumSize), false));
}
#undef OPGEN_ROW

inline bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t size = 2)
{
    return tiling.tailM == 0 && tiling.srcK * size >= 256 && tiling.srcK < 2048 && tiling.srcK % 64 == 0;
}

inline bool IsBasicBlockInSoftMax(optiling::SoftMaxTiling& tiling, uint32_t size = 2)
{
    SoftMaxTiling plain;
    plain.srcK = tiling.get_srcK();
    plain.tailM = tiling.get_tailM();
    return IsBasicBlockInSoftMax(plain, size);
}

} // namespace AscendC
