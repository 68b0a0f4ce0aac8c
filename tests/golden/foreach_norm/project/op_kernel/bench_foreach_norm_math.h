// What BenchForeachNorm needs and the chip has no single call for, composed of basic vector calls.
// Each function writes its first arguments and may overwrite those after its operands. None ends with a barrier.
#ifndef BENCH_FOREACH_NORM_MATH_H
#define BENCH_FOREACH_NORM_MATH_H

#include "kernel_operator.h"

namespace bench_foreach_norm_math {

using namespace AscendC;
using Floats = LocalTensor<float>;
using Words = LocalTensor<int32_t>;
using Mask = LocalTensor<uint8_t>; // one bit for each element

// y = a & b on masks. And takes 16-bit lanes, each holding the bits of 16 elements.
__aicore__ inline void MaskAnd(const Mask& y, const Mask& a, const Mask& b, uint32_t count)
{
    And(y.ReinterpretCast<uint16_t>(), a.ReinterpretCast<uint16_t>(), b.ReinterpretCast<uint16_t>(), count / 16);
}

// y = a | b on masks. Or takes 16-bit lanes, each holding the bits of 16 elements.
__aicore__ inline void MaskOr(const Mask& y, const Mask& a, const Mask& b, uint32_t count)
{
    Or(y.ReinterpretCast<uint16_t>(), a.ReinterpretCast<uint16_t>(), b.ReinterpretCast<uint16_t>(), count / 16);
}

// y = ~x on masks. Not takes 16-bit lanes, each holding the bits of 16 elements.
__aicore__ inline void MaskNot(const Mask& y, const Mask& x, uint32_t count)
{
    Not(y.ReinterpretCast<uint16_t>(), x.ReinterpretCast<uint16_t>(), count / 16);
}

// y = a^b = e^(b ln a), with the special cases of C's pow.
__aicore__ inline void VecPow(const Floats& y, const Floats& a, const Floats& b, const Floats& tmp, const Mask& mask,
    const Mask& other, uint32_t count)
{
    // A negative base has a real power only where b is whole, or a is -inf. Elsewhere Ln gives NaN.
    Cast(tmp, b, RoundMode::CAST_TRUNC, count);
    CompareScalar(other, a, -__builtin_inff(), CMPMODE::EQ, count);
    Abs(y, a, count);
    PipeBarrier<PIPE_V>();
    Compare(mask, tmp, b, CMPMODE::EQ, count);
    PipeBarrier<PIPE_V>();
    MaskOr(mask, mask, other, count);
    PipeBarrier<PIPE_V>();
    Select(y, mask, y, a, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
    PipeBarrier<PIPE_V>();
    Ln(y, y, count);
    PipeBarrier<PIPE_V>();

    // 1^b and a^0 are 1, even for inf and NaN.
    CompareScalar(mask, y, 0.0f, CMPMODE::EQ, count);
    CompareScalar(other, b, 0.0f, CMPMODE::EQ, count);
    PipeBarrier<PIPE_V>();
    MaskOr(mask, mask, other, count);
    Mul(y, y, b, count);
    PipeBarrier<PIPE_V>();
    MaskNot(mask, mask, count);
    PipeBarrier<PIPE_V>();
    Select(y, mask, y, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, count);
    PipeBarrier<PIPE_V>();
    Exp(y, y, count);

    // The result is negative where b is odd and the sign bit of a is set, as it is for -0 too.
    Muls(tmp, b, 0.5f, count);
    PipeBarrier<PIPE_V>();
    Cast(tmp, tmp, RoundMode::CAST_TRUNC, count);
    PipeBarrier<PIPE_V>();
    Muls(tmp, tmp, -2.0f, count);
    PipeBarrier<PIPE_V>();
    Add(tmp, tmp, b, count);
    PipeBarrier<PIPE_V>();
    Abs(tmp, tmp, count);
    PipeBarrier<PIPE_V>();
    CompareScalar(mask, tmp, 1.0f, CMPMODE::EQ, count);
    PipeBarrier<PIPE_V>();
    Cast(tmp, a.ReinterpretCast<int32_t>(), RoundMode::CAST_RINT, count);
    PipeBarrier<PIPE_V>();
    CompareScalar(other, tmp, 0.0f, CMPMODE::LT, count);
    PipeBarrier<PIPE_V>();
    MaskAnd(mask, mask, other, count);
    Muls(tmp, y, -1.0f, count);
    PipeBarrier<PIPE_V>();
    Select(y, mask, tmp, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
}

} // namespace bench_foreach_norm_math

#endif // BENCH_FOREACH_NORM_MATH_H
