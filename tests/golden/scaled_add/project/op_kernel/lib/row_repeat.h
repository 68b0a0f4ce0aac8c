// Repeats the first row of a tile in all its rows.
#ifndef ROW_REPEAT_H
#define ROW_REPEAT_H

#include "row_tile.h"

namespace op_tiles {

// Repeats the first `length` elements. Unless they end on a block, each has 2 or 4 bytes.
template <typename T>
__aicore__ inline void Repeat(const LocalTensor<T>& y, uint32_t length, uint32_t times, LocalTensor<float> scratch)
{
    PipeBarrier<PIPE_V>();
    if (length * sizeof(T) % BLOCK_BYTES == 0) { // each copy doubles what is there
        for (uint32_t done = length; done < times * length; done *= 2) {
            DataCopy(y[done], y, Least(done, times * length - done));
            PipeBarrier<PIPE_V>();
        }
    } else { // pattern 7 takes every element, and each repeat goes on where the last ended
        using Word = typename Conditional<sizeof(T) == 2, half, float>::type;
        const LocalTensor<Word> first = scratch.ReinterpretCast<Word>();
        DataCopy(first, y.template ReinterpretCast<Word>(), WholeRepeats(length));
        PipeBarrier<PIPE_V>();
        uint64_t taken = 0;
        GatherMask(y.template ReinterpretCast<Word>(), first, uint8_t{7}, true, length, {1, uint16_t(times), 0, 0},
            taken);
        PipeBarrier<PIPE_V>();
    }
}

template <typename T>
__aicore__ inline void Repeat(const LocalTensor<T>& y, const RowTile& tile)
{
    Repeat(y, tile.pitch, static_cast<uint32_t>(tile.grid->tileRows), tile.scratch);
}

} // namespace op_tiles

#endif // ROW_REPEAT_H
