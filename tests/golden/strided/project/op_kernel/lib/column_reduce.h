// One value for each column of a tile: its sum, product, maximum or minimum.
#ifndef COLUMN_REDUCE_H
#define COLUMN_REDUCE_H

#include "fold.h"

namespace op_tiles {

template <Op OP, typename T>
__aicore__ inline void FoldColumns(const LocalTensor<T>& y, const LocalTensor<T>& x, const Tile& tile)
{
    Halve<OP>(y, x, tile.rows, tile.pitch, tile.scratch.ReinterpretCast<T>());
}

template <typename T, typename TileType>
__aicore__ inline void ColumnSum(const LocalTensor<T>& y, const LocalTensor<T>& x, const TileType& tile)
{
    FoldColumns<Op::ADD>(y, x, tile);
}

template <typename T, typename TileType>
__aicore__ inline void ColumnProd(const LocalTensor<T>& y, const LocalTensor<T>& x, const TileType& tile)
{
    FoldColumns<Op::MUL>(y, x, tile);
}

template <typename T, typename TileType>
__aicore__ inline void ColumnMax(const LocalTensor<T>& y, const LocalTensor<T>& x, const TileType& tile)
{
    FoldColumns<Op::MAX>(y, x, tile);
}

template <typename T, typename TileType>
__aicore__ inline void ColumnMin(const LocalTensor<T>& y, const LocalTensor<T>& x, const TileType& tile)
{
    FoldColumns<Op::MIN>(y, x, tile);
}

} // namespace op_tiles

#endif // COLUMN_REDUCE_H
