// Conversions with a scale, and arithmetic that ends in a conversion.
#pragma once

#include "vector.h"

namespace AscendC {

struct VdeqInfo {
    VdeqInfo() {}
    VdeqInfo(const float scales[16], const int16_t offsets[16], const bool signModes[16])
    {
        __builtin_memcpy(vdeqScale, scales, sizeof(vdeqScale));
        __builtin_memcpy(vdeqOffset, offsets, sizeof(vdeqOffset));
        __builtin_memcpy(vdeqSignMode, signModes, sizeof(vdeqSignMode));
    }
    float vdeqScale[16] = {};
    int16_t vdeqOffset[16] = {};
    bool vdeqSignMode[16] = {};
};

} // namespace AscendC

namespace opgen_model::casts {

void SetHalfScale(uint16_t bits);
void SetByteScale(float scale, int16_t offset, bool isSigned);
void SetLaneScales(Call call, Local table, const float* scales, const int16_t* offsets, const bool* isSigned);
// Bytes go to one half of each block.
void Dequantise(Call call, Operand dst, Operand src, bool byLane, bool upperHalf, Extent extent);
void Narrow(Call call, Op op, Operand dst, Operand a, Operand b, Extent extent);
void AddScaled(Call call, Operand dst, Operand a, Operand b, Extent extent);

} // namespace opgen_model::casts

namespace AscendC {

inline void SetDeqScale(half scale) { opgen_model::casts::SetHalfScale(scale.bits); }

inline void SetDeqScale(float scale, int16_t offset, bool signMode)
{
    opgen_model::casts::SetByteScale(scale, offset, signMode);
}

template <typename T>
void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& info, OPGEN_SITE)
{
    opgen_model::casts::SetLaneScales(
        {"SetDeqScale", site}, table.at, info.vdeqScale, info.vdeqOffset, info.vdeqSignMode);
}

#define OPGEN_DEQUANTISE(Name) \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, int64_t count, OPGEN_SITE) \
    { \
        opgen_model::casts::Dequantise( \
            {#Name, site}, dst.Strided(), src.Strided(), isVecDeq, halfBlock, opgen_model::First(count)); \
    } \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, opgen_model::Mask mask, int64_t repeat, \
        const UnaryRepeatParams& p, OPGEN_SITE) \
    { \
        opgen_model::casts::Dequantise({#Name, site}, dst.Strided(p.dstBlkStride, p.dstRepStride), \
            src.Strided(p.srcBlkStride, p.srcRepStride), isVecDeq, halfBlock, mask.Times(repeat, isSetMask)); \
    }
OPGEN_DEQUANTISE(CastDeq)
OPGEN_DEQUANTISE(CastDequant)
#undef OPGEN_DEQUANTISE

#define OPGEN_NARROWING(Name, op) \
    template <typename T, typename U> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, int64_t count, OPGEN_SITE) \
    { \
        opgen_model::casts::Narrow( \
            {#Name, site}, opgen_model::Op::op, dst.Strided(), a.Strided(), b.Strided(), opgen_model::First(count)); \
    } \
    template <typename T, typename U, bool isSetMask = true> \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, opgen_model::Mask mask, \
        int64_t repeat, const BinaryRepeatParams& p, OPGEN_SITE) \
    { \
        opgen_model::casts::Narrow({#Name, site}, opgen_model::Op::op, dst.Strided(p.dstBlkStride, p.dstRepStride), \
            a.Strided(p.src0BlkStride, p.src0RepStride), b.Strided(p.src1BlkStride, p.src1RepStride), \
            mask.Times(repeat, isSetMask)); \
    }
OPGEN_NARROWING(AddReluCast, ADD_RELU)
OPGEN_NARROWING(SubReluCast, SUB_RELU)
OPGEN_NARROWING(MulCast, MUL)
#undef OPGEN_NARROWING

template <typename T, typename U>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, int64_t count, OPGEN_SITE)
{
    opgen_model::casts::AddScaled(
        {"AddDeqRelu", site}, dst.Strided(), a.Strided(), b.Strided(), opgen_model::First(count));
}

template <typename T, typename U, bool isSetMask = true>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b, opgen_model::Mask mask,
    int64_t repeat, const BinaryRepeatParams& p, OPGEN_SITE)
{
    opgen_model::casts::AddScaled({"AddDeqRelu", site}, dst.Strided(p.dstBlkStride, p.dstRepStride),
        a.Strided(p.src0BlkStride, p.src0RepStride), b.Strided(p.src1BlkStride, p.src1RepStride),
        mask.Times(repeat, isSetMask));
}

template <bool isSetMask>
void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& a, const LocalTensor<int32_t>& b,
    opgen_model::Mask mask, int64_t repeat, const BinaryRepeatParams& p, OPGEN_SITE)
{
    AddDeqRelu<half, int32_t, isSetMask>(dst, a, b, mask, repeat, p, site);
}

} // namespace AscendC
