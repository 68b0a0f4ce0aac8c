// Narrow rows are packed: they lie in UB as in GM, so one burst moves a tile and no lane is idle. They do not start on
// blocks, so Gather does the work of strides, by tables that each core builds once.
#ifndef GATHER_TABLE_H
#define GATHER_TABLE_H

#include "strided.h"

namespace op_tiles {

// Entry i of a table is the sum over its terms of i / divisor * step, rounded down, in 4-byte elements.
struct Term {
    int32_t divisor;
    int32_t step;
};

// The tables follow the work space in the scratch buffer. Floats have the division that integers lack, and are exact.
template <uint32_t TERMS>
__aicore__ inline void Tabulate(const LocalTensor<float>& scratch, uint64_t at, uint32_t count,
    const Term (&terms)[TERMS])
{
    if (at == 0) {
        return;
    }
    const LocalTensor<float> table = scratch[at];
    Duplicate(table, 0.0f, count);
    for (const Term& term : terms) {
        CreateVecIndex(scratch, 0.5f, count); // the half keeps FLOOR off the edges
        PipeBarrier<PIPE_V>();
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
__aicore__ inline void LookUp(LocalTensor<T> y, LocalTensor<T> x, uint64_t table, uint64_t count, const Tile& tile)
{
    Gather(y, x, tile.scratch[table].ReinterpretCast<uint32_t>(), 0, static_cast<uint32_t>(count));
    PipeBarrier<PIPE_V>();
}

// y = x OP values. Those of the results are looked up; those of the positions already fill a tile.
template <Op OP, bool RESULTS, typename T>
__aicore__ inline void ApplyPacked(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> values, const Tile& tile)
{
    if constexpr (RESULTS) {
        LookUp(tile.scratch.ReinterpretCast<T>(), values, tile.grid->resultTable, tile.count, tile);
    }
    Apply<OP>(y, x, RESULTS ? tile.scratch.ReinterpretCast<T>() : values, static_cast<int32_t>(tile.count));
    PipeBarrier<PIPE_V>();
}

} // namespace op_tiles

#endif // GATHER_TABLE_H
