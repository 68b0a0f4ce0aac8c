// Calls that go through a register: the one between Compare and Select, and those that scalar code reads results from.
#pragma once

#include "gathers.h"

namespace opgen_model::registers {

enum class Result { SUM, EXTREME, KEPT };
enum class Saturation : uint8_t { FLOAT, FLOAT8, INT, CAST };

void Compare(Call call, Operand a, Operand b, Relation relation, Extent extent);
void LoadSelector(Call call, Local from);
void StoreSelector(Call call, Local to);
// The register holds the bits in mode 0, the scalar in mode 1, where `b` has the bits, and their address in mode 2.
void Select(Call call, Operand dst, Operand a, Operand b, int mode, int64_t repeat);
uint64_t Read(Call call, Result result);
void SetSaturation(Call call, Saturation mode, bool on);
bool Saturates(Call call, Saturation mode);

template <typename T>
T As(uint64_t bits)
{
    T value;
    __builtin_memcpy(&value, &bits, sizeof(T));
    return value;
}

} // namespace opgen_model::registers

namespace AscendC {

template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode, opgen_model::Mask mask,
    const BinaryRepeatParams& p, OPGEN_SITE)
{
    opgen_model::registers::Compare({"Compare", site}, a.Strided(p.src0BlkStride), b.Strided(p.src1BlkStride),
        static_cast<opgen_model::Relation>(mode), mask.Times(1, isSetMask));
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src, OPGEN_SITE)
{
    opgen_model::registers::LoadSelector({"SetCmpMask", site}, src.at);
}

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst, OPGEN_SITE)
{
    opgen_model::registers::StoreSelector({"GetCmpMask", site}, dst.at);
}

template <typename T, SELMODE mode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, int64_t repeat,
    const BinaryRepeatParams& p, OPGEN_SITE)
{
    if (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
        return opgen_model::gathers::Lacking({"Select of two tensors in VSEL_TENSOR_SCALAR_MODE", site});
    }
    opgen_model::registers::Select({"Select", site}, dst.Strided(p.dstBlkStride, p.dstRepStride),
        a.Strided(p.src0BlkStride, p.src0RepStride), b.Strided(p.src1BlkStride, p.src1RepStride),
        static_cast<int>(mode), repeat);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, int64_t repeat,
    const BinaryRepeatParams& p, OPGEN_SITE)
{
    opgen_model::registers::Select({"Select", site}, dst.Strided(p.dstBlkStride, p.dstRepStride),
        a.Strided(p.src0BlkStride, p.src0RepStride), bits.Strided(), 1, repeat);
}

#define OPGEN_READ_SUM(Name) \
    template <typename T> \
    T Name(OPGEN_SITE) \
    { \
        using namespace opgen_model::registers; \
        return As<T>(Read({#Name, site}, Result::SUM)); \
    } \
    inline int64_t Name(OPGEN_SITE) { return Name<int64_t>(site); }
OPGEN_READ_SUM(GetAccVal)
OPGEN_READ_SUM(GetReduceRepeatSumSpr)
#undef OPGEN_READ_SUM

// The index comes as raw integer bits.
#define OPGEN_READ_EXTREME(Name) \
    template <typename T> \
    void Name(T& value, T& index, OPGEN_SITE) \
    { \
        using namespace opgen_model::registers; \
        const uint64_t bits = Read({#Name, site}, Result::EXTREME); \
        value = As<T>(bits); \
        index = As<T>(bits >> 32); \
    } \
    template <typename T, typename = std::enable_if_t<!std::is_same_v<T, uint32_t>>> \
    void Name(uint32_t& value, uint32_t& index, OPGEN_SITE) \
    { \
        Name<uint32_t>(value, index, site); \
    }
OPGEN_READ_EXTREME(GetReduceMaxMinCount)
OPGEN_READ_EXTREME(GetReduceRepeatMaxMinSpr)
#undef OPGEN_READ_EXTREME

inline int64_t GetGatherMaskRemainCount(OPGEN_SITE)
{
    return opgen_model::registers::Read({"GetGatherMaskRemainCount", site}, opgen_model::registers::Result::KEPT);
}

using SaturationMode = opgen_model::registers::Saturation;

template <SaturationMode mode>
void SetSaturationFlag(bool on, OPGEN_SITE)
{
    opgen_model::registers::SetSaturation({"SetSaturationFlag", site}, mode, on);
}

template <SaturationMode mode>
bool GetSaturationFlag(OPGEN_SITE)
{
    return opgen_model::registers::Saturates({"GetSaturationFlag", site}, mode);
}

// Bit 48, which is clear while floats saturate, is the only one that A2 lets a kernel reach.
template <int8_t first, int8_t last>
void SetCtrlSpr(int64_t value, OPGEN_SITE)
{
    first == 48 && last == 48
        ? opgen_model::registers::SetSaturation({"SetCtrlSpr", site}, SaturationMode::FLOAT, value == 0)
        : opgen_model::NotModelled(site, "SetCtrlSpr of any bit but 48");
}

template <int8_t first, int8_t last>
int64_t GetCtrlSpr(OPGEN_SITE)
{
    if (first != 48 || last != 48) {
        opgen_model::NotModelled(site, "GetCtrlSpr of any bit but 48");
    }
    return !opgen_model::registers::Saturates({"GetCtrlSpr", site}, SaturationMode::FLOAT);
}

} // namespace AscendC
