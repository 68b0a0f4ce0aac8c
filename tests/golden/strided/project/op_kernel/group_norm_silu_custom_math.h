// What GroupNormSiluCustom needs and the chip has no single call for, composed of basic vector calls.
// Each function writes its first arguments and may overwrite those after its operands. None ends with a barrier.
#ifndef GROUP_NORM_SILU_CUSTOM_MATH_H
#define GROUP_NORM_SILU_CUSTOM_MATH_H

#include "kernel_operator.h"

namespace group_norm_silu_custom_math {

using namespace AscendC;
using Floats = LocalTensor<float>;
using Words = LocalTensor<int32_t>;
using Mask = LocalTensor<uint8_t>; // one bit for each element

// y = 1 / (1 + e^-x), as e^x / (e^x + 1). From e^x = 2^24 on the result rounds to 1, so nothing overflows.
__aicore__ inline void VecSigmoid(const Floats& y, const Floats& x, const Floats& tmp, uint32_t count)
{
    Exp(y, x, count);
    PipeBarrier<PIPE_V>();
    Mins(y, y, 16777216.0f, count);
    PipeBarrier<PIPE_V>();
    Adds(tmp, y, 1.0f, count);
    PipeBarrier<PIPE_V>();
    Div(y, y, tmp, count);
}

} // namespace group_norm_silu_custom_math

#endif // GROUP_NORM_SILU_CUSTOM_MATH_H
