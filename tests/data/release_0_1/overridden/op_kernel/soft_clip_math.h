// What SoftClip needs and the chip has no single call for, composed of basic vector calls.
// Each function writes its first argument and may overwrite those after its operands. None ends with a barrier.
#ifndef SOFT_CLIP_MATH_H
#define SOFT_CLIP_MATH_H

#include "kernel_operator.h"

namespace soft_clip_math {

using namespace AscendC;
using Floats = LocalTensor<float>;
using Mask = LocalTensor<uint8_t>; // one bit for each element

// y = c[0] + c[1] x + c[2] x^2 + ..., by Horner's rule.
template <int N>
__aicore__ inline void Polynomial(const Floats& y, const Floats& x, const float (&c)[N], uint32_t count)
{
    Muls(y, x, c[N - 1], count);
    PipeBarrier<PIPE_V>();
    for (int i = N - 2; i > 0; --i) {
        Adds(y, y, c[i], count);
        PipeBarrier<PIPE_V>();
        Mul(y, y, x, count);
        PipeBarrier<PIPE_V>();
    }
    Adds(y, y, c[0], count);
}

// House rule: this function is held to 2 ulp.
// y = tanh(x) = +-(1 - 2 / (e^2|x| + 1)). Within +-0.5, where that would cancel, a polynomial gives it directly.
__aicore__ inline void VecTanh(const Floats& y, const Floats& x, const Floats& clamped, const Floats& tmp,
    const Mask& small, uint32_t count)
{
    const float fit[] = {1.0f, -0.33333144f, 0.13325873f, -0.05304514f, 0.017240822f}; // tanh(x) / x, in x^2
    Mins(clamped, x, 0.5f, count);
    PipeBarrier<PIPE_V>();
    Maxs(clamped, clamped, -0.5f, count);
    PipeBarrier<PIPE_V>();
    Compare(small, clamped, x, CMPMODE::EQ, count);
    Mul(tmp, clamped, clamped, count);
    PipeBarrier<PIPE_V>();
    Polynomial(y, tmp, fit, count);
    PipeBarrier<PIPE_V>();
    Mul(y, y, clamped, count);

    // For a large x, `clamped` is +-0.5 and supplies the sign. From 10 on the result rounds to 1.
    Abs(tmp, x, count);
    PipeBarrier<PIPE_V>();
    Mins(tmp, tmp, 10.0f, count);
    PipeBarrier<PIPE_V>();
    Muls(tmp, tmp, 2.0f, count);
    PipeBarrier<PIPE_V>();
    Exp(tmp, tmp, count);
    PipeBarrier<PIPE_V>();
    Adds(tmp, tmp, 1.0f, count);
    PipeBarrier<PIPE_V>();
    Div(tmp, clamped, tmp, count);
    PipeBarrier<PIPE_V>();
    Muls(tmp, tmp, -4.0f, count);
    PipeBarrier<PIPE_V>();
    Axpy(tmp, clamped, 2.0f, count);
    PipeBarrier<PIPE_V>();
    Select(y, small, y, tmp, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
}

} // namespace soft_clip_math

#endif // SOFT_CLIP_MATH_H
