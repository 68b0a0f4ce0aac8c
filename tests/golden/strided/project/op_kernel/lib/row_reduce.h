// One value for each row of a tile: its sum, maximum or minimum.
#ifndef ROW_REDUCE_H
#define ROW_REDUCE_H

#include "fold.h"

namespace op_tiles {

// Each block of x gives one value.
template <Op OP>
__aicore__ inline void FoldBlocks(const LocalTensor<float>& y, const LocalTensor<float>& x, int32_t repeats)
{
    if constexpr (OP == Op::ADD) {
        BlockReduceSum(y, x, repeats, LANES, 1, 1, BLOCK);
    } else if constexpr (OP == Op::MAX) {
        BlockReduceMax(y, x, repeats, LANES, 1, 1, BLOCK);
    } else {
        static_assert(OP == Op::MIN, "include row_reduce_integers.h for a product");
        BlockReduceMin(y, x, repeats, LANES, 1, 1, BLOCK);
    }
    PipeBarrier<PIPE_V>();
}

// Folds each row to one repeat, that to a block and that to a value. WholeReduceSum takes longer than both steps.
template <Op OP>
__aicore__ inline void FoldRows(const LocalTensor<float>& y, const LocalTensor<float>& x, const Tile& tile)
{
    const LocalTensor<float> lanes = tile.scratch;
    const LocalTensor<float> blocks = tile.scratch[tile.rows * LANES];
    Clear<OP>(lanes, tile.rows * LANES);
    ApplyStrided<OP>(lanes, {1, 0, BLOCK}, x, lanes, {1, 0, BLOCK}, tile);
    FoldBlocks<OP>(blocks, lanes, tile.rows);
    FoldBlocks<OP>(y, blocks, DivideUp(tile.rows, BLOCK));
}

template <typename T, typename TileType>
__aicore__ inline void RowSum(const LocalTensor<T>& y, const LocalTensor<T>& x, const TileType& tile)
{
    FoldRows<Op::ADD>(y, x, tile);
}

template <typename T, typename TileType>
__aicore__ inline void RowMax(const LocalTensor<T>& y, const LocalTensor<T>& x, const TileType& tile)
{
    FoldRows<Op::MAX>(y, x, tile);
}

template <typename T, typename TileType>
__aicore__ inline void RowMin(const LocalTensor<T>& y, const LocalTensor<T>& x, const TileType& tile)
{
    FoldRows<Op::MIN>(y, x, tile);
}

} // namespace op_tiles

#endif // ROW_REDUCE_H
