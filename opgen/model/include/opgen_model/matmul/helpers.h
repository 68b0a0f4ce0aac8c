// Small functions that kernels get along with Matmul.
#pragma once

#include "opgen_model/kernel/types.h"

namespace AscendC {

#define OPGEN_ROUNDING(Name, result) \
    template <typename T> \
    constexpr T Name(T value, T unit) \
    { \
        return unit == 0 ? 0 : result; \
    }
OPGEN_ROUNDING(Ceil, (value + unit - 1) / unit)
OPGEN_ROUNDING(CeilT, Ceil<T>(value, unit))
OPGEN_ROUNDING(CeilNoLog, Ceil<T>(value, unit))
OPGEN_ROUNDING(Align, Ceil<T>(value, unit) * unit)
OPGEN_ROUNDING(CeilAlign, Align<T>(value, unit))
OPGEN_ROUNDING(CeilAlignT, Align<T>(value, unit))
OPGEN_ROUNDING(AlignDown, value - value % unit)
#undef OPGEN_ROUNDING

// These two have 16 bits in the toolkit as well.
constexpr uint16_t CeilDiv(uint16_t value, uint16_t unit) { return (value + unit - 1) / unit; }
constexpr uint16_t CeilAlign(uint16_t value, uint16_t unit) { return CeilDiv(value, unit) * unit; }

constexpr bool PhyPosIsGM(TPosition position) { return GetPhyType(position) == Hardware::GM; }
constexpr bool PhyPosIsUB(TPosition position) { return GetPhyType(position) == Hardware::UB; }
constexpr bool PhyPosIsL1(TPosition position) { return GetPhyType(position) == Hardware::L1; }
constexpr bool PhyPosIsL0C(TPosition position) { return GetPhyType(position) == Hardware::L0C; }

template <typename T>
constexpr int32_t AuxGetC0Size()
{
    return 64 / opgen_model::BytesOf<T>(2);
}

} // namespace AscendC
