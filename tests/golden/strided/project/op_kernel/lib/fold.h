// What every reduction is made of.
#ifndef FOLD_H
#define FOLD_H

#include "strided.h"

namespace op_tiles {

// The value that changes no sum, product, maximum or minimum.
template <Op OP, typename T>
__aicore__ inline T Neutral()
{
    if constexpr (OP == Op::ADD || OP == Op::MUL) {
        return static_cast<T>(OP == Op::ADD ? 0 : 1);
    } else if constexpr (IsSameType<T, float>::value) {
        return OP == Op::MAX ? -__builtin_inff() : __builtin_inff();
    } else {
        return OP == Op::MAX ? INT32_MIN : INT32_MAX;
    }
}

template <Op OP, typename T>
__aicore__ inline void Clear(const LocalTensor<T>& y, uint32_t count)
{
    Duplicate(y, Neutral<OP, T>(), count);
    PipeBarrier<PIPE_V>();
}

// Folds rows of whole blocks into one: the lower half onto the upper, again and again, which sums in pairs.
template <Op OP, typename T>
__aicore__ inline void Halve(const LocalTensor<T>& y, LocalTensor<T> x, uint32_t rows, int32_t pitch,
    const LocalTensor<T>& halves)
{
    Clear<OP>(y, pitch);
    for (; rows > 0; rows /= 2, x = halves) {
        if (rows % 2 == 1) {
            Apply<OP>(y, x[(rows - 1) * pitch], y, pitch);
        }
        if (rows > 1) {
            Apply<OP>(halves, x, x[rows / 2 * pitch], static_cast<int32_t>(rows / 2 * pitch));
        }
        PipeBarrier<PIPE_V>();
    }
}

} // namespace op_tiles

#endif // FOLD_H
