// Broadcasts within a tile whose rows start on 32-byte blocks. Both ways are many times faster than Gather.
#ifndef BOX_REPEAT_H
#define BOX_REPEAT_H

#include "box_gather.h"

namespace box_gather {

// Repeats the first `length` elements of x until there are `count` of them, by doubling what it has.
template <typename T>
__aicore__ inline void RepeatRow(const LocalTensor<T>& x, uint32_t length, uint32_t count)
{
    for (uint32_t done = length; done < count; done *= 2) {
        CopyBits(x[done], x, count - done < done ? count - done : done);
    }
}

// Fills each row of the tile x with the value that x has at that row's number. The scratch buffer has a block for each.
template <typename Bits>
__aicore__ inline void FillRows(const LocalTensor<Bits>& x, const LocalTensor<Bits>& scratch, uint32_t rows,
    uint32_t pitch)
{
    constexpr uint32_t IN_BLOCK = 32 / sizeof(Bits);
    constexpr uint32_t IN_REPEAT = 256 / sizeof(Bits);
    constexpr uint32_t MAX_REPEATS = 255;
#if __CCE_AICORE__ == 300 // ascend310b has no Brcb
    PipeBarrier<PIPE_ALL>();
    for (uint32_t row = 0; row < rows; ++row) {
        Duplicate(scratch[row * IN_BLOCK], x.GetValue(row), IN_BLOCK);
    }
    PipeBarrier<PIPE_ALL>();
#else
    Brcb(scratch, x, static_cast<uint8_t>((rows + 7) / 8), BrcbRepeatParams(1, 8));
    PipeBarrier<PIPE_V>();
#endif
    // A block stride of 0 reads one block for a whole repeat. Few long rows take a call each, and the rest go in
    // strips.
    const uint32_t repeats = rows < pitch / IN_REPEAT ? pitch / IN_REPEAT : 0;
    for (uint32_t row = 0; repeats > 0 && row < rows; ++row) {
        const CopyRepeatParams along(1, 0, 8, 0);
        Copy(x[row * pitch], scratch[row * IN_BLOCK], uint64_t{IN_REPEAT}, static_cast<uint8_t>(repeats), along);
    }
    const CopyRepeatParams down(1, 0, static_cast<uint16_t>(pitch / IN_BLOCK), 1);
    for (uint32_t column = repeats * IN_REPEAT; column < pitch; column += IN_REPEAT) {
        const uint64_t width = pitch - column < IN_REPEAT ? pitch - column : IN_REPEAT;
        for (uint32_t row = 0; row < rows; row += MAX_REPEATS) {
            const uint8_t some = static_cast<uint8_t>(rows - row < MAX_REPEATS ? rows - row : MAX_REPEATS);
            Copy(x[row * pitch + column], scratch[row * IN_BLOCK], width, some, down);
        }
    }
    PipeBarrier<PIPE_V>();
}

} // namespace box_gather

#endif // BOX_REPEAT_H
