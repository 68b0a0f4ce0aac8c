// Repeats the first row of a tile in all its rows.
#ifndef ROW_REPEAT_H
#define ROW_REPEAT_H

#include "row_tile.h"

namespace op_tiles {

template <typename T>
__aicore__ inline void Repeat(const LocalTensor<T>& y, const RowTile& tile)
{
    PipeBarrier<PIPE_V>();
    if (tile.pitch * sizeof(T) % BLOCK_BYTES == 0) { // each copy doubles what is there
        for (uint32_t done = tile.pitch; done < tile.grid->tileRows * tile.pitch; done *= 2) {
            DataCopy(y[done], y, Least(done, tile.grid->tileRows * tile.pitch - done));
            PipeBarrier<PIPE_V>();
        }
    } else { // packed rows of 4-byte elements. Pattern 7 takes them all, and each repeat goes on where the last ended
        uint64_t taken = 0;
        DataCopy(tile.scratch, y.template ReinterpretCast<float>(), 2 * LANES);
        PipeBarrier<PIPE_V>();
        const GatherMaskParams again(1, uint16_t(tile.grid->tileRows), 0, 0);
        GatherMask(y.template ReinterpretCast<float>(), tile.scratch, uint8_t{7}, true, tile.pitch, again, taken);
        PipeBarrier<PIPE_V>();
    }
}

} // namespace op_tiles

#endif // ROW_REPEAT_H
