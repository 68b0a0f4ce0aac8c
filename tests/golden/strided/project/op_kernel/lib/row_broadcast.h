// Arithmetic between a tile and one value for each of its rows.
#ifndef ROW_BROADCAST_H
#define ROW_BROADCAST_H

#include "strided.h"

namespace op_tiles {

template <typename T>
constexpr uint32_t BLOCK_LENGTH = BLOCK_BYTES / sizeof(T);

// Gives a block for each row, filled with the row's value.
template <typename T>
__aicore__ inline LocalTensor<T> RowBlocks(const LocalTensor<T>& values, const Tile& tile)
{
    const LocalTensor<T> blocks = tile.scratch.ReinterpretCast<T>();
#if __CCE_AICORE__ == 300 // ascend310b has no Brcb
    PipeBarrier<PIPE_ALL>();
    for (uint32_t row = 0; row < tile.rows; ++row) {
        Duplicate(blocks[row * BLOCK_LENGTH<T>], values.GetValue(row), BLOCK_LENGTH<T>);
    }
    PipeBarrier<PIPE_ALL>();
#else
    Brcb(blocks, values, uint8_t(DivideUp(tile.rows == 0 ? 1 : tile.rows, BLOCK)), BrcbRepeatParams(1, BLOCK));
    PipeBarrier<PIPE_V>();
#endif
    return blocks;
}

template <Op OP, typename T>
__aicore__ inline void ApplyToRows(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const Tile& tile)
{
    ApplyStrided<OP>(y, {1, BLOCK, tile.pitch / BLOCK}, x, RowBlocks(results, tile), {0, 0, 1}, tile);
}

template <typename T, typename TileType>
__aicore__ inline void AddRows(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const TileType& tile)
{
    ApplyToRows<Op::ADD>(y, x, results, tile);
}

template <typename T, typename TileType>
__aicore__ inline void SubRows(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const TileType& tile)
{
    ApplyToRows<Op::SUB>(y, x, results, tile);
}

template <typename T, typename TileType>
__aicore__ inline void MulRows(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const TileType& tile)
{
    ApplyToRows<Op::MUL>(y, x, results, tile);
}

template <typename T, typename TileType>
__aicore__ inline void DivRows(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const TileType& tile)
{
    ApplyToRows<Op::DIV>(y, x, results, tile);
}

} // namespace op_tiles

#endif // ROW_BROADCAST_H
