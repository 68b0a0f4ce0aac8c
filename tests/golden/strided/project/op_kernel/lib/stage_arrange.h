// Moves elements within UB. Each function ends with a barrier.
#ifndef STAGE_ARRANGE_H
#define STAGE_ARRANGE_H

#include "box_gather.h"
#include "stage_walk.h"

namespace op_stages {

using box_gather::CopyBits;
using Words = LocalTensor<int32_t>;

// The calls that move elements take 16 or 32 bits. A byte goes as a half, and an int64 as two words.
template <typename T>
using Lane = typename Conditional<sizeof(T) <= 2, uint16_t, uint32_t>::type;

// Runs `move(y, x)` on lanes. For bytes, `scratch` has a half for each element of x and of y.
template <typename T, typename Move>
__aicore__ inline void OnLanes(LocalTensor<T> y, uint32_t count, LocalTensor<T> x, uint32_t length, Bytes scratch,
    const Move& move)
{
    if constexpr (sizeof(T) == 1) {
        const LocalTensor<half> source = scratch.ReinterpretCast<half>();
        const LocalTensor<half> moved = source[DivideUp(length, BLOCK_BYTES) * BLOCK_BYTES];
        Cast(source, x.template ReinterpretCast<int8_t>(), RoundMode::CAST_NONE, length);
        PipeBarrier<PIPE_V>();
        move.Run(moved.ReinterpretCast<uint16_t>(), source.ReinterpretCast<uint16_t>());
        PipeBarrier<PIPE_V>();
        Cast(y.template ReinterpretCast<int8_t>(), moved, RoundMode::CAST_TRUNC, count);
    } else {
        move.Run(y.template ReinterpretCast<Lane<T>>(), x.template ReinterpretCast<Lane<T>>());
    }
    PipeBarrier<PIPE_V>();
}

struct ByTable {
    template <typename T>
    __aicore__ inline void Run(const LocalTensor<T>& y, const LocalTensor<T>& x) const
    {
        box_gather::GatherAll(y, x, table, 0, count);
    }

    LocalTensor<uint32_t> table;
    uint32_t count;
};

// Turns each plane, 16 columns at a time. It fills whole blocks of rows, so it may spill into the next plane.
struct ByTransposing {
    template <typename T>
    __aicore__ inline void Run(LocalTensor<T> y, LocalTensor<T> x) const
    {
        constexpr uint32_t SIDE = 16;
        constexpr uint32_t IN_BLOCK = BLOCK_BYTES / sizeof(T);
        const uint8_t repeats = static_cast<uint8_t>(DivideUp(rows, IN_BLOCK));
        // With one repeat, the call would add the strides before it starts.
        const TransDataTo5HDParams down(false, false, repeats, repeats > 1 ? yPitch : 0, repeats > 1 ? 1 : 0);
        for (uint32_t plane = 0; plane < planes; ++plane) {
            for (uint32_t column = 0; column < columns; column += SIDE) {
                LocalTensor<T> to[SIDE];
                LocalTensor<T> from[SIDE];
                for (uint32_t i = 0; i < SIDE; ++i) {
                    to[i] = y[plane * yPlane + i * IN_BLOCK / SIDE * yPitch + column + i * IN_BLOCK % SIDE];
                    from[i] = x[plane * xPlane + (column + i) * xPitch];
                }
                TransDataTo5HD<T>(to, from, down);
            }
            PipeBarrier<PIPE_V>();
        }
    }

    uint32_t columns, rows, planes;
    uint16_t yPitch;
    uint32_t yPlane, xPitch, xPlane;
};

// Extends y from `done` entries to `count`. Each further `done` of them are `step` more than those before.
__aicore__ inline void Extend(const Words& y, uint32_t done, uint32_t count, int64_t step)
{
    for (; done < count; done *= 2, step *= 2) {
        Adds(y[done], y, static_cast<int32_t>(step), static_cast<int32_t>(Least(done, count - done)));
        PipeBarrier<PIPE_V>();
    }
}

// y[plane][row][column] = first + the sum of each place times its step. An element of 2 words has an entry for each.
template <uint32_t WORDS>
__aicore__ inline void Ramp(const Words& y, int64_t first, const uint32_t (&sizes)[TILE_DIMS],
    const int64_t (&steps)[TILE_DIMS])
{
    for (int32_t lane = BLOCK - 1; lane >= 0; --lane) {
        Duplicate(y, static_cast<int32_t>(first + lane / WORDS * steps[0] + lane % WORDS * sizeof(int32_t)), lane + 1);
        PipeBarrier<PIPE_V>();
    }
    const uint32_t width = sizes[0] * WORDS;
    Extend(y, BLOCK, width, BLOCK / WORDS * steps[0]);
    Extend(y, width, width * sizes[1], steps[1]);
    Extend(y, width * sizes[1], width * sizes[1] * sizes[2], steps[2]);
}

// Where x has the blocks of some rows: 0 repeats one block along a row, or one row down all of them.
struct BlockStrides {
    uint16_t block;
    uint16_t row;
};

// Fills rows of `width` blocks. Few wide rows take a call each; many narrow ones a call for each strip of 8 blocks.
__aicore__ inline void CopyRows(Words y, uint16_t pitch, Words x, BlockStrides from, uint32_t rows, uint32_t width)
{
    const uint8_t along = rows < width / BLOCK ? static_cast<uint8_t>(Least(width / BLOCK, UINT8_MAX)) : 0;
    for (uint32_t row = 0; along > 0 && row < rows; ++row) {
        const CopyRepeatParams strides(1, from.block, BLOCK, from.block * BLOCK);
        Copy(y[row * pitch * BLOCK], x[row * from.row * BLOCK], uint64_t{LANES}, along, strides);
    }
    for (uint32_t block = along * BLOCK; block < width; block += BLOCK) {
        for (uint32_t row = 0; row < rows; row += UINT8_MAX) {
            const uint64_t lanes = Least(BLOCK, width - block) * BLOCK;
            Copy(y[(row * pitch + block) * BLOCK], x[(row * from.row + block * from.block) * BLOCK], lanes,
                static_cast<uint8_t>(Least(UINT8_MAX, rows - row)), CopyRepeatParams(1, from.block, pitch, from.row));
        }
    }
}

// Repeats x along the dims that it does not span. Without the columns, it has one full block for each row.
__aicore__ inline void Expand(const Words& y, const Words& x, uint32_t spans, uint16_t width, uint32_t rows,
    uint32_t planes)
{
    const uint16_t own = Has(spans, 0) ? width : 1;
    const BlockStrides down = {static_cast<uint16_t>(spans & 1), Has(spans, 1) ? own : uint16_t{0}};
    const uint16_t ownPlane = static_cast<uint16_t>(Has(spans, 1) ? rows * own : own);
    const BlockStrides across = {down.block, Has(spans, 2) ? ownPlane : uint16_t{0}};
    const uint16_t plane = static_cast<uint16_t>(rows * width);
    if (rows == 1 || (spans & 3) == 0) {
        CopyRows(y, plane, x, across, planes, plane);
    } else if (planes == 1 || across.row == rows * down.row) {
        CopyRows(y, width, x, down, rows * planes, width);
    } else if (planes <= rows) {
        for (uint32_t i = 0; i < planes; ++i) {
            CopyRows(y[i * plane * BLOCK], width, x[i * across.row * BLOCK], down, rows, width);
        }
    } else {
        for (uint32_t i = 0; i < rows; ++i) {
            CopyRows(y[i * width * BLOCK], plane, x[i * down.row * BLOCK], across, planes, width);
        }
    }
    PipeBarrier<PIPE_V>();
}

} // namespace op_stages

#endif // STAGE_ARRANGE_H
