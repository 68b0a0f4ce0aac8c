// Narrow rows are packed: they lie in UB as in GM, so one burst moves a tile and no lane is idle. They do not start on
// blocks, so Gather does the work of strides, by tables that each core builds once.
#ifndef GATHER_TABLE_H
#define GATHER_TABLE_H

#include "tile.h"

namespace op_tiles {

// y[i] = first + i. On A2, CreateVecIndex takes a call for each repeat, and rounds a large `first` to float.
template <typename T>
__aicore__ inline void CountUp(const LocalTensor<T>& y, T first, uint32_t count)
{
    for (int32_t lanes = BLOCK; lanes > 0; --lanes) {
        Duplicate(y, first + static_cast<T>(lanes - 1), lanes);
        PipeBarrier<PIPE_V>();
    }
    for (int32_t done = BLOCK; done < static_cast<int32_t>(count); done *= 2) {
        Adds(y[done], y, static_cast<T>(done), Least(done, count - done));
        PipeBarrier<PIPE_V>();
    }
}

// Entry i of a table is the sum over its terms of i / divisor * step, rounded down, in 4-byte elements.
struct Term {
    int32_t divisor;
    int32_t step;
};

// Floats have the division that integers lack, and are exact here.
template <uint32_t TERMS>
__aicore__ inline void Tabulate(LocalTensor<float> table, uint32_t count, const Term (&terms)[TERMS],
    LocalTensor<float> scratch)
{
    Duplicate(table, 0.0f, count);
    for (const Term& term : terms) {
        CountUp(scratch, 0.5f, count); // the half keeps FLOOR off the edges
        Muls(scratch, scratch, 1.0f / static_cast<float>(term.divisor), count);
        PipeBarrier<PIPE_V>();
        Cast(scratch, scratch, RoundMode::CAST_FLOOR, count);
        PipeBarrier<PIPE_V>();
        Axpy(table, scratch, 4.0f * static_cast<float>(term.step), count);
        PipeBarrier<PIPE_V>();
    }
    Cast(table.ReinterpretCast<int32_t>(), table, RoundMode::CAST_RINT, count);
    PipeBarrier<PIPE_V>();
}

template <typename T>
__aicore__ inline void LookUp(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<float> table, uint32_t count)
{
    Gather(y, x, table.ReinterpretCast<uint32_t>(), 0, count);
    PipeBarrier<PIPE_V>();
}

} // namespace op_tiles

#endif // GATHER_TABLE_H
