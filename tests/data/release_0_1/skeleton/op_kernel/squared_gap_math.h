// What SquaredGap needs and the chip has no single call for, composed of basic vector calls.
// Each function writes its first argument and may overwrite those after its operands. None ends with a barrier.
#ifndef SQUARED_GAP_MATH_H
#define SQUARED_GAP_MATH_H

#include "kernel_operator.h"

namespace squared_gap_math {

using namespace AscendC;

// y = x for any element type. x | x on 16-bit lanes keeps every bit.
template <typename T>
__aicore__ inline void CopyTile(const LocalTensor<T>& y, const LocalTensor<T>& x, uint32_t count)
{
    const LocalTensor<uint16_t> bits = x.template ReinterpretCast<uint16_t>();
    Or(y.template ReinterpretCast<uint16_t>(), bits, bits, static_cast<int32_t>((count * sizeof(T) + 1) / 2));
}

} // namespace squared_gap_math

#endif // SQUARED_GAP_MATH_H
