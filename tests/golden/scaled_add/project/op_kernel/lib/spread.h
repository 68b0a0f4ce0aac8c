// Fills a tile with one value for each row or column, for the calls that cannot take those by strides.
#ifndef SPREAD_H
#define SPREAD_H

#include "row_broadcast.h"

namespace op_tiles {

// Copies bits, so it serves any type. The pitch counts blocks.
template <typename T>
__aicore__ inline void CopyStrided(const LocalTensor<T>& y, const LocalTensor<T>& x, Strides xs, uint32_t rows,
    uint32_t pitch)
{
    const LocalTensor<uint32_t> to = y.template ReinterpretCast<uint32_t>();
    const LocalTensor<uint32_t> from = x.template ReinterpretCast<uint32_t>();
    const uint8_t along = rows < pitch / BLOCK ? uint8_t(pitch / BLOCK) : 0;
    for (uint32_t row = 0; along > 0 && row < rows; ++row) {
        const CopyRepeatParams strides(1, xs.block, BLOCK, xs.strip);
        Copy(to[row * pitch * BLOCK], from[row * xs.row * BLOCK], uint64_t{LANES}, along, strides);
    }
    for (uint32_t strip = along; rows > 0 && strip * BLOCK < pitch; ++strip) {
        const CopyRepeatParams strides(1, xs.block, uint16_t(pitch), uint16_t(xs.row));
        const uint64_t lanes = Least(LANES, pitch * BLOCK - strip * LANES);
        Copy(to[strip * LANES], from[strip * xs.strip * BLOCK], lanes, static_cast<uint8_t>(rows), strides);
    }
    PipeBarrier<PIPE_V>();
}

// Of a packed tile, what belongs to the positions already fills it.
template <typename T, typename TileType>
__aicore__ inline void Unpack(const LocalTensor<T>& y, const LocalTensor<T>& values, bool results, const TileType& tile)
{
    if (results) {
        LookUp(y, values, tile.grid->resultTable, tile.count, tile);
    } else {
        DataCopy(y, values, tile.count);
        PipeBarrier<PIPE_V>();
    }
}

template <typename T, typename TileType>
__aicore__ inline void SpreadRows(const LocalTensor<T>& y, const LocalTensor<T>& values, const TileType& tile)
{
    if constexpr (TileType::PACKED) {
        Unpack(y, values, TileType::ROW_RESULTS, tile);
    } else {
        CopyStrided(y, RowBlocks(values, tile), {0, 0, 1}, tile.rows, tile.pitch / BLOCK_LENGTH<T>);
    }
}

template <typename T, typename TileType>
__aicore__ inline void SpreadColumns(const LocalTensor<T>& y, const LocalTensor<T>& values, const TileType& tile)
{
    if constexpr (TileType::PACKED) {
        Unpack(y, values, !TileType::ROW_RESULTS, tile);
    } else {
        CopyStrided(y, values, {1, BLOCK, 0}, tile.rows, tile.pitch / BLOCK_LENGTH<T>);
    }
}

// For argmax and argmin: the index of each position along the reduced axis, from `first` on.
template <typename TileType>
__aicore__ inline void Number(const LocalTensor<int32_t>& y, uint64_t first, const TileType& tile)
{
    const LocalTensor<int32_t> numbers = TileType::PACKED ? tile.scratch.template ReinterpretCast<int32_t>() : y;
    CreateVecIndex(numbers, static_cast<int32_t>(first), tile.positions);
    PipeBarrier<PIPE_V>();
    if constexpr (TileType::PACKED) {
        LookUp(y, numbers, tile.grid->positionTable, tile.positions, tile);
    }
}

} // namespace op_tiles

#endif // SPREAD_H
