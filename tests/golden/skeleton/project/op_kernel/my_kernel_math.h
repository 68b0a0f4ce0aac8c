// What MyKernel needs and the chip has no single call for, composed of basic vector calls.
// Each function writes its first arguments and may overwrite those after its operands. None ends with a barrier.
#ifndef MY_KERNEL_MATH_H
#define MY_KERNEL_MATH_H

#include "kernel_operator.h"

namespace my_kernel_math {

using namespace AscendC;
using Floats = LocalTensor<float>;
using Words = LocalTensor<int32_t>;
using Mask = LocalTensor<uint8_t>; // one bit for each element

// y = x for any element type. x | x on 16-bit lanes keeps every bit.
template <typename T>
__aicore__ inline void CopyTile(const LocalTensor<T>& y, const LocalTensor<T>& x, uint32_t count)
{
    const LocalTensor<uint16_t> bits = x.template ReinterpretCast<uint16_t>();
    Or(y.template ReinterpretCast<uint16_t>(), bits, bits, static_cast<int32_t>((count * sizeof(T) + 1) / 2));
}

} // namespace my_kernel_math

#endif // MY_KERNEL_MATH_H
