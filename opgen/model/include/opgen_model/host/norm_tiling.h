// The scratch space and the tiling of the normalisations. A tiling whose space holds no row is left as it was.
#pragma once

#include <cstring>

#include "opgen_model/row_rounds.h"
#include "routine_tiling.h"

namespace opgen_model {

// Goes through `rows` of `length` in rounds of as many as fit, with `copies` float copies of each after `reserved`
// floats of the space. A round is a multiple of `unit` rows if so many fit. Tells whether any row does.
template <typename Tiling>
bool SplitNorm(
    Tiling& tiling, int64_t rows, int64_t length, int64_t copies, int64_t reserved, int64_t space, int64_t unit = 1)
{
    const int64_t round = sizes::RowsOfRound(rows, sizes::Quotient((space / 4 - reserved) / copies, length), unit);
    if (round <= 0) {
        return false;
    }
    tiling.inputXSize = rows * length;
    tiling.meanVarSize = rows;
    tiling.numberOfTmpBuf = copies;
    tiling.varianceTmpTensorSize = sizes::Up(rows, 8);
    tiling.tmpBufSize = space / 4;
    tiling.oneTmpSize = tiling.inputRoundSize = round * length;
    tiling.firstTmpStartPos = reserved;
    tiling.secondTmpStartPos = reserved + tiling.oneTmpSize;
    tiling.loopRound = rows / round;
    tiling.meanVarRoundSize = round;
    tiling.meanVarTailSize = rows % round;
    tiling.meanVarTailPos = rows - tiling.meanVarTailSize;
    tiling.inputTailSize = tiling.meanVarTailSize * length;
    tiling.inputTailPos = tiling.meanVarTailPos * length;
    return true;
}

// For half, the means and the variances come first in the space.
template <typename Tiling>
bool SplitNormWithMoments(
    Tiling& tiling, int64_t rows, int64_t length, int64_t size, bool reuse, int64_t space, int64_t unit = 1)
{
    if (!SplitNorm(tiling, rows, length, sizes::NormCopies(size, reuse), size == 4 ? 0 : 2 * sizes::Up(rows, 8), space,
            unit)) {
        return false;
    }
    tiling.meanTmpTensorSize = tiling.varianceTmpTensorPos = tiling.varianceTmpTensorSize;
    tiling.thirdTmpStartPos = tiling.secondTmpStartPos + tiling.oneTmpSize;
    tiling.bshCurLength = tiling.oneTmpSize;
    tiling.bsCurLength = tiling.meanVarRoundSize;
    return true;
}

inline int64_t SequenceRows(const ge::Shape& shape) { return shape.GetDim(0) * shape.GetDim(1); }

template <typename Plain>
Plain WithSequenceShape(const ge::Shape& shape, int64_t realLength)
{
    Plain tiling;
    tiling.bLength = shape.GetDim(0);
    tiling.sLength = shape.GetDim(1);
    tiling.hLength = shape.GetDim(2);
    tiling.originalHLength = realLength;
    return tiling;
}

template <typename Plain, typename Tiling>
bool TileLayerNorm(const ge::Shape& shape, int64_t realLength, int64_t space, int64_t size, bool reuse, Tiling& tiling,
    int64_t unit = 1)
{
    Plain plain = WithSequenceShape<Plain>(shape, realLength);
    plain.lastDimValueBack = 1.0f / realLength;
    const bool fits = SplitNormWithMoments(plain, SequenceRows(shape), plain.hLength, size, reuse, space, unit);
    if (fits) {
        Assign(tiling, plain);
    }
    return fits;
}

// Whether `shape` is `real` with its last dim padded to whole blocks.
inline bool IsPaddedSequence(const ge::Shape& shape, const ge::Shape& real, int64_t size)
{
    return shape.GetDim(0) == real.GetDim(0) && shape.GetDim(1) == real.GetDim(1) && real.GetDim(2) > 0 &&
        real.GetDim(2) <= shape.GetDim(2) && shape.GetDim(2) * size % 32 == 0;
}

inline bool IsBasicSequence(const ge::Shape& shape)
{
    return SequenceRows(shape) % 8 == 0 && shape.GetDim(2) % 64 == 0;
}

} // namespace opgen_model

namespace AscendC {

#define OPGEN_SIZES uint32_t &most, uint32_t &least
#define OPGEN_REPORT(span) opgen_model::Report(opgen_model::sizes::span, most, least)
#define OPGEN_SEQUENCE opgen_model::SequenceRows(shape), shape.GetDim(2)

inline void GetLayerNormMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool reuse, OPGEN_SIZES)
{
    OPGEN_REPORT(Norm(OPGEN_SEQUENCE, size, reuse));
}

// The shape is [B, S, H, H before padding].
template <typename Tiling>
void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t space, uint32_t size, bool reuse, Tiling& tiling)
{
    opgen_model::TileLayerNorm<LayerNormTiling>(shape, shape.GetDim(3), space, size, reuse, tiling);
}

template <typename Tiling>
void GetLayerNormNDTillingInfo(const TensorShape& shape, uint32_t space, uint32_t size, bool reuse, Tiling& tiling)
{
    GetLayerNormNDTilingInfo(shape, space, size, reuse, tiling);
}

inline void GetLayerNormMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, bool, bool, OPGEN_SIZES)
{
    OPGEN_REPORT(LayerNormWithRstd(shape.GetDim(0), shape.GetDim(1), size));
}

template <typename Tiling>
void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t space, uint32_t size, bool, bool, Tiling& tiling)
{
    namespace sizes = opgen_model::sizes;
    LayerNormSeparateTiling plain;
    plain.aLength = shape.GetDim(0);
    plain.rLength = shape.GetDim(1);
    plain.rValueBack = 1.0f / plain.rLength;
    const int64_t padded = sizes::Padded(plain.rLength, size);
    if (opgen_model::SplitNorm(plain, plain.aLength, padded, 2, sizes::Up(plain.aLength, 8), space)) {
        plain.arCurLength = plain.oneTmpSize;
        plain.aCurLength = plain.meanVarRoundSize;
        opgen_model::Assign(tiling, plain);
    }
}

inline void GetNormalizeMaxMinTmpSize(
    const TensorShape& shape, uint32_t gammaSize, uint32_t size, bool, bool, bool, OPGEN_SIZES)
{
    OPGEN_REPORT(Normalize(shape.GetDim(0), shape.GetDim(1), gammaSize, size));
}

inline void GetWelfordUpdateMaxMinTmpSize(
    const TensorShape& shape, uint32_t size, uint32_t, bool reuse, bool, OPGEN_SIZES)
{
    OPGEN_REPORT(WelfordUpdate(shape.GetDim(0) * shape.GetDim(1), size, reuse));
}

inline void GetWelfordFinalizeMaxMinTmpSize(const TensorShape& shape, uint32_t, bool, OPGEN_SIZES)
{
    OPGEN_REPORT(WelfordFinalize(shape.GetDim(0)));
}

inline bool GetDeepNormMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool reuse, bool basicBlock, OPGEN_SIZES)
{
    OPGEN_REPORT(Norm(OPGEN_SEQUENCE, size, reuse));
    return !basicBlock || opgen_model::IsBasicSequence(shape);
}

template <typename Tiling>
bool GetDeepNormTilingInfo(const TensorShape& shape, const TensorShape& real, uint32_t space, uint32_t size, bool reuse,
    bool basicBlock, Tiling& tiling)
{
    uint32_t most = 0, least = 0;
    return GetDeepNormMaxMinTmpSize(shape, size, reuse, basicBlock, most, least) && space >= least &&
        opgen_model::IsPaddedSequence(shape, real, size) && shape.GetDim(2) <= 2040 &&
        (!basicBlock || real.GetDim(2) == shape.GetDim(2)) &&
        opgen_model::TileLayerNorm<DeepNormTiling>(
            shape, real.GetDim(2), space, size, reuse, tiling, basicBlock ? 8 : 1);
}

inline bool GetRmsNormMaxMinTmpSize(const TensorShape& shape, uint32_t size, OPGEN_SIZES, bool basicBlock = false)
{
    OPGEN_REPORT(RmsNorm(OPGEN_SEQUENCE, size));
    return !basicBlock || (opgen_model::IsBasicSequence(shape) && shape.GetDim(2) < 2048);
}

template <typename Tiling>
bool GetRmsNormTilingInfo(const TensorShape& shape, const TensorShape& real, uint32_t space, uint32_t size,
    Tiling& tiling, bool basicBlock = false)
{
    namespace sizes = opgen_model::sizes;
    uint32_t most = 0, least = 0;
    const int64_t rows = opgen_model::SequenceRows(shape);
    if (!GetRmsNormMaxMinTmpSize(shape, size, most, least, basicBlock) || space < least || rows == 0 ||
        shape.GetDimNum() != 3 || !opgen_model::IsPaddedSequence(shape, real, size)) {
        return false;
    }
    auto plain = opgen_model::WithSequenceShape<RmsNormTiling>(shape, real.GetDim(2));
    const int64_t floats = size == 4 ? plain.hLength : 2 * plain.hLength;
    int64_t round = sizes::Smaller(rows, space / 4 / floats);
    while (round * floats + sizes::Up(round, 8) > space / 4) {
        --round;
    }
    round = !basicBlock ? sizes::Smaller(round, 255) : round < 8 ? round : round - round % 8;
    plain.reciprocalOfHLength = 1.0f / plain.originalHLength;
    plain.mainBsLength = round;
    plain.mainBsLengthAlign = sizes::Up(round, 8);
    plain.mainBshLength = round * plain.hLength;
    plain.loopRound = rows / round;
    plain.tailBsLength = rows % round;
    plain.tailBshLength = plain.tailBsLength * plain.hLength;
    plain.inputTailPos = plain.loopRound * plain.mainBshLength;
    opgen_model::Assign(tiling, plain);
    return true;
}

inline bool GetBatchNormMaxMinTmpSize(
    const TensorShape& shape, const TensorShape& real, uint32_t size, bool, OPGEN_SIZES, bool basicBlock = false)
{
    const int64_t features = shape.GetDim(1) * shape.GetDim(2);
    OPGEN_REPORT(BatchNorm(real.GetDim(0), features, size, basicBlock));
    return !basicBlock || (real.GetDim(0) % 8 == 0 && features % 64 == 0);
}

template <typename Tiling>
bool GetBatchNormNDTilingInfo(const TensorShape& shape, const TensorShape& real, uint32_t space, uint32_t size,
    bool reuse, Tiling& tiling, bool basicBlock = false)
{
    namespace sizes = opgen_model::sizes;
    uint32_t most = 0, least = 0;
    const int64_t batch = real.GetDim(0);
    const int64_t features = shape.GetDim(1) * shape.GetDim(2);
    if (!GetBatchNormMaxMinTmpSize(shape, real, size, reuse, most, least, basicBlock) || space < least ||
        shape.GetDimNum() != 3 || batch * features * size == 0 || features * size % 32 != 0) {
        return false;
    }
    BatchNormTiling plain;
    const int64_t unit = basicBlock ? 64 : sizes::PerBlock(size);
    plain.originalBLength = batch;
    plain.meanVarSize = plain.varianceTmpTensorPos = features;
    plain.firstDimValueBack = 1.0f / batch;
    plain.tmpBufSize = space / 4;
    plain.firstTmpStartPos = size == 4 ? 0 : 2 * features;
    plain.shCurLength = sizes::Smaller((space / 4 - plain.firstTmpStartPos) / 3 / batch / unit * unit, features);
    plain.oneTmpSize = plain.bshCurLength = batch * plain.shCurLength;
    plain.secondTmpStartPos = plain.firstTmpStartPos + plain.oneTmpSize;
    plain.thirdTmpStartPos = plain.secondTmpStartPos + plain.oneTmpSize;
    plain.loopRound = features / plain.shCurLength;
    plain.meanVarTailSize = features % plain.shCurLength;
    plain.meanVarTailPos = plain.inputTailPos = features - plain.meanVarTailSize;
    plain.inputTailSize = batch * plain.meanVarTailSize;
    opgen_model::Assign(tiling, plain);
    return true;
}

inline void GetGroupNormMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool reuse, uint32_t groups, OPGEN_SIZES)
{
    const int64_t area = opgen_model::sizes::Padded(shape.GetDim(2) * shape.GetDim(3), size);
    const int64_t channels = opgen_model::sizes::Quotient(shape.GetDim(1), groups);
    OPGEN_REPORT(Norm(shape.GetDim(0) * groups, channels * area, size, reuse));
}

template <typename Tiling>
void GetGroupNormNDTilingInfo(
    const TensorShape& shape, uint32_t space, uint32_t size, bool reuse, uint32_t groups, Tiling& tiling)
{
    GroupNormTiling plain;
    plain.n = shape.GetDim(0);
    plain.c = shape.GetDim(1);
    plain.hw = shape.GetDim(2) * shape.GetDim(3);
    plain.g = groups;
    plain.d = opgen_model::sizes::Quotient(plain.c, groups);
    plain.hwAlignSize = opgen_model::sizes::Padded(plain.hw, size);
    plain.dhwAlignSize = plain.d * plain.hwAlignSize;
    plain.factor = 1.0f / (plain.d * plain.hw);
    if (opgen_model::SplitNormWithMoments(plain, plain.n * groups, plain.dhwAlignSize, size, reuse, space / 32 * 32)) {
        opgen_model::Assign(tiling, plain);
    }
}

inline void GetLayerNormGradMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool reuse, OPGEN_SIZES)
{
    OPGEN_REPORT(NormGrad(OPGEN_SEQUENCE, size, reuse));
}

template <typename Tiling>
void GetLayerNormGradNDTilingInfo(const TensorShape& shape, uint32_t space, uint32_t size, bool reuse, Tiling& tiling)
{
    namespace sizes = opgen_model::sizes;
    auto plain = opgen_model::WithSequenceShape<LayerNormGradTiling>(shape, shape.GetDim(3));
    const int64_t rows = opgen_model::SequenceRows(shape);
    const float shares[] = {1.0f / plain.originalHLength, 2.0f / plain.originalHLength};
    plain.stackBufferSize = space;
    plain.nohCalSize =
        sizes::Padded(sizes::Quotient(space / 4 / sizes::NormGradCopies(size, reuse), plain.hLength), size);
    plain.oneCalSize = plain.nohCalSize * plain.hLength;
    plain.loopNum = sizes::Quotient(rows, plain.nohCalSize);
    plain.nohTailSize = rows - plain.loopNum * plain.nohCalSize;
    plain.tailSize = plain.nohTailSize * plain.hLength;
    std::memcpy(&plain.lastDimValueBack, &shares[0], sizeof(float));
    std::memcpy(&plain.lastDimValueBackMulTwo, &shares[1], sizeof(float));
    if (plain.oneCalSize != 0) {
        opgen_model::Assign(tiling, plain);
    }
}

inline void GetLayerNormGradBetaMaxMinTmpSize(const TensorShape& shape, uint32_t size, bool, OPGEN_SIZES)
{
    OPGEN_REPORT(NormGradBeta(OPGEN_SEQUENCE, size));
}

template <typename Tiling>
void GetLayerNormGradBetaNDTilingInfo(const TensorShape& shape, uint32_t space, uint32_t size, bool, Tiling& tiling)
{
    namespace sizes = opgen_model::sizes;
    auto plain = opgen_model::WithSequenceShape<LayerNormGradBetaTiling>(shape, shape.GetDim(3));
    const int64_t fit = sizes::Quotient(space / 4, plain.hLength); // half keeps both results there, and two copies
    const int64_t round = sizes::Smaller(size == 2 ? (fit - 2) / 2 : fit, opgen_model::SequenceRows(shape));
    if (round <= 0) {
        return;
    }
    plain.stackBufferSize = space / 4;
    plain.numberOfTmpBuf = size == 2 ? 2 : 1;
    plain.bsLength = opgen_model::SequenceRows(shape);
    plain.bshLength = plain.bsLength * plain.hLength;
    plain.bsCurLength = round;
    plain.oneCalSize = plain.bshCurLength = round * plain.hLength;
    plain.loopRound = plain.bsLength / round;
    plain.bsTailSize = plain.bsLength % round;
    plain.inputTailSize = plain.bsTailSize * plain.hLength;
    plain.inputTailPos = plain.bshLength - plain.inputTailSize;
    opgen_model::Assign(tiling, plain);
}

#undef OPGEN_SEQUENCE
#undef OPGEN_REPORT
#undef OPGEN_SIZES

} // namespace AscendC
