// The scratch space and the tiling of TopK and of the routines that rearrange a tensor.
#pragma once

#include "routine_tiling.h"

namespace AscendC {

#define OPGEN_SIZES uint32_t &most, uint32_t &least
#define OPGEN_REPORT(span) opgen_model::Report(opgen_model::sizes::span, most, least)
#define OPGEN_PLATFORM const platform_ascendc::PlatformAscendC&

inline bool GetTopKMaxMinTmpSize(OPGEN_PLATFORM, int32_t inner, int32_t outer, bool, bool givenIndices, TopKMode mode,
    bool largest, uint32_t, OPGEN_SIZES)
{
    OPGEN_REPORT(TopK(outer, inner, mode == TopKMode::TOPK_NSMALL, givenIndices, largest));
    return true;
}

template <typename Tiling>
bool TopKTilingFunc(OPGEN_PLATFORM, int32_t inner, int32_t outer, int32_t k, uint32_t size, bool givenIndices,
    TopKMode mode, bool largest, Tiling& tiling)
{
    namespace sizes = opgen_model::sizes;
    const bool small = mode == TopKMode::TOPK_NSMALL;
    TopkTiling plain;
    const int64_t negated = small && !largest ? inner * outer * (4 - size) : 0; // the tiling counts them in their type
    plain.tmpLocalSize = sizes::Quotient(sizes::TopK(outer, inner, small, givenIndices, largest).most - negated, size);
    plain.allDataSize = inner * outer;
    plain.innerDataSize = sizes::Quotient(8 * (small ? plain.allDataSize : inner), size);
    plain.kAlignFourBytes = sizes::Up(k, 8);
    plain.maskOffset = outer * (small ? k : sizes::Padded(k, size));
    if (!small) {
        plain.kAlignTwoBytes = sizes::Up(k, 16);
        plain.sortRepeat = inner / 32;
        plain.maskVreducev2FourBytes = 2 * k;
        plain.maskVreducev2TwoBytes = 4 * k;
    }
    opgen_model::Assign(tiling, plain);
    return size != 0;
}

inline void GetPadMaxMinTmpSize(const TensorShape& shape, uint32_t, OPGEN_SIZES)
{
    OPGEN_REPORT(Pad(shape.GetDim(0) * shape.GetDim(1)));
}

template <typename Tiling>
void PadTilingFunc(const TensorShape& shape, const TensorShape& real, uint32_t space, uint32_t, Tiling& tiling)
{
    PadTiling plain;
    plain.srcHeight = shape.GetDim(0);
    plain.srcWidth = shape.GetDim(1);
    plain.srcOriWidth = real.GetDim(1);
    plain.tmpBuffer1BlockNum = space / 1024;
    opgen_model::Assign(tiling, plain);
}

inline void GetUnPadMaxMinTmpSize(OPGEN_PLATFORM, const TensorShape&, uint32_t, OPGEN_SIZES) { most = least = 0; }

template <typename Tiling>
void UnPadTilingFunc(const TensorShape& shape, uint32_t space, uint32_t, Tiling& tiling)
{
    UnPadTiling plain;
    plain.srcHeight = shape.GetDim(0);
    plain.srcWidth = shape.GetDim(1);
    plain.tmpBuffer1BlockNum = space / 1024;
    opgen_model::Assign(tiling, plain);
}

inline void GetTransposeMaxMinTmpSize(const TensorShape& shape, uint32_t size, uint32_t kind, OPGEN_SIZES)
{
    OPGEN_REPORT(Transpose(kind, shape.GetDim(2), size));
}

inline void GetConfusionTransposeMaxMinTmpSize(const TensorShape& shape, uint32_t size, uint32_t kind, OPGEN_SIZES)
{
    GetTransposeMaxMinTmpSize(shape, size, kind, most, least);
}

// `kind` is a TransposeType's number. The shape is [B, N, S, H / N], or that of a matrix for kind 7. The fields that
// give the shape are where the toolkit has them.
template <typename Tiling>
void GetTransposeTilingInfo(const TensorShape& shape, uint32_t, uint32_t size, uint32_t kind, Tiling& tiling)
{
    namespace sizes = opgen_model::sizes;
    ConfusionTransposeTiling plain;
    const int64_t sequence = sizes::Up(shape.GetDim(2), 16);
    plain.param0 = sizes::PerBlock(size);
    plain.param1 = shape.GetDim(0);
    plain.param2 = shape.GetDim(1);
    if (kind == 1 || kind == 2) {
        plain.param3 = sizes::Up(shape.GetDim(3), 16);
        plain.param4 = sequence;
    } else if (kind >= 3 && kind <= 6) {
        plain.param3 = shape.GetDim(3);
        (kind == 3 ? plain.param7 : plain.param6) = sequence / 16;
    } else if (kind == 7) {
        plain.param3 = plain.param1 / 16;
        plain.param4 = plain.param1;
        plain.param5 = sizes::Quotient(plain.param2, plain.param0);
    }
    opgen_model::Assign(tiling, plain);
}

template <typename Tiling>
void GetConfusionTransposeTilingInfo(
    const TensorShape& shape, uint32_t space, uint32_t size, uint32_t kind, Tiling& tiling)
{
    GetTransposeTilingInfo(shape, space, size, kind, tiling);
}

template <typename Tiling>
void GetConfusionTransposeOnlyTilingInfo(const TensorShape& shape, uint32_t space, uint32_t size, Tiling& tiling)
{
    GetTransposeTilingInfo(shape, space, size, 7, tiling);
}

inline bool GetTransDataMaxMinTmpSize(OPGEN_PLATFORM, const TensorShape& from, const TensorShape& to, TensorDataType,
    const TransDataConfig& config, OPGEN_SIZES)
{
    const bool fromPlain = config.srcFormat == DataFormat::NCDHW;
    const DataFormat other = fromPlain ? config.dstFormat : config.srcFormat;
    const TensorShape& plain = fromPlain ? from : to;
    OPGEN_REPORT(TransData(fromPlain, other == DataFormat::FRACTAL_Z_3D, plain.GetDim(0), plain.GetDim(1),
        plain.GetDim(2), plain.GetDim(3) * plain.GetDim(4)));
    return (fromPlain || config.dstFormat == DataFormat::NCDHW) &&
        (other == DataFormat::FRACTAL_Z_3D || other == DataFormat::NDC1HWC0);
}

#undef OPGEN_PLATFORM
#undef OPGEN_REPORT
#undef OPGEN_SIZES

} // namespace AscendC
