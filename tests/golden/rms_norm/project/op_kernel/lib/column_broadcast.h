// Arithmetic between a tile and one value for each of its columns.
#ifndef COLUMN_BROADCAST_H
#define COLUMN_BROADCAST_H

#include "strided.h"

namespace op_tiles {

template <Op OP, typename T>
__aicore__ inline void ApplyToColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> values, const Tile& tile)
{
    ApplyStrided<OP>(y, {1, BLOCK, tile.pitch / BLOCK}, x, values, {1, BLOCK, 0}, tile);
}

template <typename T, typename TileType>
__aicore__ inline void AddColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> values, const TileType& tile)
{
    ApplyToColumns<Op::ADD>(y, x, values, tile);
}

template <typename T, typename TileType>
__aicore__ inline void SubColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> values, const TileType& tile)
{
    ApplyToColumns<Op::SUB>(y, x, values, tile);
}

template <typename T, typename TileType>
__aicore__ inline void MulColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> values, const TileType& tile)
{
    ApplyToColumns<Op::MUL>(y, x, values, tile);
}

template <typename T, typename TileType>
__aicore__ inline void DivColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> values, const TileType& tile)
{
    ApplyToColumns<Op::DIV>(y, x, values, tile);
}

} // namespace op_tiles

#endif // COLUMN_BROADCAST_H
