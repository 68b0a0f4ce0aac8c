// Arithmetic between a tile and an operand that has fewer values, by the strides of the repeat form.
#ifndef STRIDED_H
#define STRIDED_H

#include "tile.h"

namespace op_tiles {

enum class Op {
    ADD,
    SUB,
    MUL,
    DIV,
    MAX,
    MIN,
};

// In the count form or the repeat form.
template <Op OP, typename T, typename... Extent>
__aicore__ inline void Apply(const LocalTensor<T>& y, const LocalTensor<T>& a, const LocalTensor<T>& b,
    Extent... extent)
{
    if constexpr (OP == Op::ADD) {
        Add(y, a, b, extent...);
    } else if constexpr (OP == Op::SUB) {
        Sub(y, a, b, extent...);
    } else if constexpr (OP == Op::MUL) {
        Mul(y, a, b, extent...);
    } else if constexpr (OP == Op::DIV) {
        Div(y, a, b, extent...);
    } else if constexpr (OP == Op::MAX) {
        Max(y, a, b, extent...);
    } else {
        Min(y, a, b, extent...);
    }
}

// How many blocks further an operand has its values for the next block, the next 64 columns and the next row.
struct Strides {
    uint8_t block;
    uint8_t strip;
    uint32_t row;
};

// y = x OP b. Few wide rows take a call each; many narrow ones take a call for each strip of 64 columns.
template <Op OP, typename T>
__aicore__ inline void ApplyStrided(LocalTensor<T> y, Strides ys, LocalTensor<T> x, LocalTensor<T> b, Strides bs,
    const Tile& tile)
{
    const uint32_t pitch = tile.pitch / BLOCK;
    const uint32_t down = pitch > UINT8_MAX ? 1 : Least(tile.rows, UINT8_MAX); // strides and repeats have 8 bits
    const uint8_t along = down < tile.columns / LANES ? uint8_t(Least(tile.columns / LANES, UINT8_MAX)) : 0;
    for (uint32_t row = 0; along > 0 && row < tile.rows; ++row) {
        Apply<OP>(y[row * ys.row * BLOCK], x[row * tile.pitch], b[row * bs.row * BLOCK], uint64_t{LANES}, along,
            BinaryRepeatParams(1, 1, bs.block, ys.strip, BLOCK, bs.strip));
    }
    for (uint32_t strip = along; strip * LANES < tile.columns; ++strip) {
        if (ys.strip == 0) {
            PipeBarrier<PIPE_V>(); // every strip goes to the same place
        }
        const uint64_t lanes = Least(LANES, tile.columns - strip * LANES);
        for (uint32_t row = 0; row < tile.rows; row += down) {
            Apply<OP>(y[(row * ys.row + strip * ys.strip) * BLOCK], x[row * tile.pitch + strip * LANES],
                b[(row * bs.row + strip * bs.strip) * BLOCK], lanes, uint8_t(Least(down, tile.rows - row)),
                BinaryRepeatParams(1, 1, bs.block, uint8_t(ys.row), uint8_t(pitch), uint8_t(bs.row)));
        }
    }
    PipeBarrier<PIPE_V>();
}

} // namespace op_tiles

#endif // STRIDED_H
