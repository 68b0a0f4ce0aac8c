// Fills each row of a tile with one value, for the calls that cannot take it by strides.
#ifndef ROW_SPREAD_H
#define ROW_SPREAD_H

#include "row_broadcast.h"

namespace op_tiles {

// Few wide rows take a call each; many narrow ones take a call for each strip of 8 blocks.
template <typename T>
__aicore__ inline void SpreadRows(const LocalTensor<T>& y, const LocalTensor<T>& results, const Tile& tile)
{
    constexpr uint32_t STRIP = BLOCK * BLOCK_LENGTH<T>;
    const LocalTensor<T> blocks = RowBlocks(results, tile);
    const uint8_t along = tile.rows < tile.pitch / STRIP ? uint8_t(tile.pitch / STRIP) : 0;
    for (uint32_t row = 0; along > 0 && row < tile.rows; ++row) {
        Copy(y[row * tile.pitch], blocks[row * BLOCK_LENGTH<T>], uint64_t{STRIP}, along, {1, 0, BLOCK, 0});
    }
    for (uint32_t column = along * STRIP; tile.rows > 0 && column < tile.pitch; column += STRIP) {
        const CopyRepeatParams down(1, 0, uint16_t(tile.pitch / BLOCK_LENGTH<T>), 1);
        Copy(y[column], blocks, uint64_t{Least(STRIP, tile.pitch - column)}, uint8_t(tile.rows), down);
    }
    PipeBarrier<PIPE_V>();
}

} // namespace op_tiles

#endif // ROW_SPREAD_H
