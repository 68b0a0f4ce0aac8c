// Gathering by whole blocks, and the calls near it that A2 declares and lacks.
#pragma once

#include "vector.h"

namespace opgen_model::gathers {

struct Interpolation {
    int64_t across, down; // the repeats that are summed, and the sums
    bool weightPerBlock;
    int64_t rowPitch; // of the destination, in elements
};

void GatherBlocks(Call call, Operand dst, Local src, Local offsets, int64_t repeat);
void Interpolate(Call call, Operand dst, Local src, Local offsets, Local weights, Local scratch, Extent extent,
    const Interpolation& shape);
void Lacking(Call call);

} // namespace opgen_model::gathers

namespace AscendC {

struct GatherRepeatParams {
    GatherRepeatParams() {}
    GatherRepeatParams(opgen_model::Int dstBlk, opgen_model::Int dstRep) : dstBlkStride(dstBlk), dstRepStride(dstRep) {}
    int64_t dstBlkStride = 1, dstRepStride = 8;
    int64_t blockNumber = 8, src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8; // unused
    bool repeatStrideMode = false, strideSizeMode = false;
};

template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, int64_t repeat,
    const GatherRepeatParams& p, OPGEN_SITE)
{
    ResetMask();
    opgen_model::gathers::GatherBlocks(
        {"Gatherb", site}, dst.Strided(p.dstBlkStride, p.dstRepStride), src.at, offsets.at, repeat);
}

template <typename T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
    const LocalTensor<T>& weights, opgen_model::Mask mask, int64_t hRepeat, bool repeatMode, int64_t dstBlkStride,
    int64_t vROffset, int64_t vRepeat, const LocalTensor<uint8_t>& scratch, OPGEN_SITE)
{
    opgen_model::gathers::Interpolate({"BilinearInterpolation", site}, dst.Strided(dstBlkStride), src.at, offsets.at,
        weights.at, scratch.at, mask.Times(vRepeat, true), {hRepeat, vRepeat, repeatMode, vROffset});
}

template <typename T>
void Scatter(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<uint32_t>&, int64_t, int64_t, OPGEN_SITE)
{
    opgen_model::gathers::Lacking({"Scatter", site});
}

template <typename T>
void Scatter(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<uint32_t>&, int64_t, opgen_model::Mask,
    int64_t, int64_t, OPGEN_SITE)
{
    opgen_model::gathers::Lacking({"Scatter", site});
}

template <typename T>
void VectorPadding(const LocalTensor<T>&, const LocalTensor<T>&, uint8_t, bool, int64_t, OPGEN_SITE)
{
    opgen_model::gathers::Lacking({"VectorPadding", site});
}

template <typename T, bool isSetMask = true>
void VectorPadding(const LocalTensor<T>&, const LocalTensor<T>&, uint8_t, bool, opgen_model::Mask, int64_t,
    const UnaryRepeatParams&, OPGEN_SITE)
{
    opgen_model::gathers::Lacking({"VectorPadding", site});
}

} // namespace AscendC
