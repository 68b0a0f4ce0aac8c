// Rounded divisions for kernels. Those that round up take their operands for unsigned.
#pragma once

#include <stdint.h>

namespace Ops {
namespace Base {

template <typename T>
inline T FloorDiv(T value, T divisor)
{
    return value / divisor;
}

template <typename T>
inline T CeilDiv(T value, T divisor)
{
    return FloorDiv<uint64_t>(uint64_t(value) + uint64_t(divisor) - 1, divisor);
}

template <typename T>
inline T FloorAlign(T value, T step)
{
    return FloorDiv(value, step) * step;
}

template <typename T>
inline T CeilAlign(T value, T step)
{
    return CeilDiv(value, step) * step;
}

} // namespace Base
} // namespace Ops
