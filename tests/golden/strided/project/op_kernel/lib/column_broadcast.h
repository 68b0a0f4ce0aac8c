// Arithmetic between a tile and one value for each of its columns.
#ifndef COLUMN_BROADCAST_H
#define COLUMN_BROADCAST_H

#include "strided.h"

namespace op_tiles {

template <Op OP, typename T>
__aicore__ inline void ApplyToColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const Tile& tile)
{
    ApplyStrided<OP>(y, {1, BLOCK, tile.pitch / BLOCK}, x, results, {1, BLOCK, 0}, tile);
}

template <typename T, typename TileType>
__aicore__ inline void AddColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const TileType& tile)
{
    ApplyToColumns<Op::ADD>(y, x, results, tile);
}

template <typename T, typename TileType>
__aicore__ inline void SubColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const TileType& tile)
{
    ApplyToColumns<Op::SUB>(y, x, results, tile);
}

template <typename T, typename TileType>
__aicore__ inline void MulColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const TileType& tile)
{
    ApplyToColumns<Op::MUL>(y, x, results, tile);
}

template <typename T, typename TileType>
__aicore__ inline void DivColumns(LocalTensor<T> y, LocalTensor<T> x, LocalTensor<T> results, const TileType& tile)
{
    ApplyToColumns<Op::DIV>(y, x, results, tile);
}

} // namespace op_tiles

#endif // COLUMN_BROADCAST_H
