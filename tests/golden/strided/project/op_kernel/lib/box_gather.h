// Moving elements between two layouts of one box in UB.
#ifndef BOX_GATHER_H
#define BOX_GATHER_H

#include "kernel_operator.h"

namespace box_gather {

using namespace AscendC;

// y[i] = first + i
__aicore__ inline void Count(const LocalTensor<float>& y, float first, uint32_t count)
{
    for (int32_t lanes = 8; lanes > 0; --lanes) {
        Duplicate(y, first + static_cast<float>(lanes - 1), lanes);
        PipeBarrier<PIPE_V>();
    }
    const int32_t end = static_cast<int32_t>(count);
    for (int32_t done = 8; done < end; done *= 2) {
        Adds(y[done], y, static_cast<float>(done), end - done < done ? end - done : done);
        PipeBarrier<PIPE_V>();
    }
}

// The dim with the largest stride below `limit`, or `rank` if there is none.
__aicore__ inline uint32_t NextDim(uint32_t rank, const uint16_t* extents, const uint16_t* strides, uint32_t limit)
{
    uint32_t found = rank;
    for (uint32_t k = 0; k < rank; ++k) {
        if (extents[k] > 1 && strides[k] > 0 && strides[k] < limit && (found == rank || strides[k] > strides[found])) {
            found = k;
        }
    }
    return found;
}

// Fills a table for Gather: for each place in the layout `to`, the byte offset of that element in the layout `from`.
// Padding gets the offset of a neighbour. All the numbers are exact in float, which has the division that ints lack.
__aicore__ inline void BuildTable(const LocalTensor<uint32_t>& table, uint32_t length, uint32_t rank,
    const uint16_t* extents, const uint16_t* to, const uint16_t* from, int32_t elementBytes,
    const LocalTensor<float>& scratch, uint32_t scratchLength)
{
    const uint32_t chunk = scratchLength / 16 * 8;
    const LocalTensor<float> place = scratch;
    const LocalTensor<float> index = scratch[chunk];
    for (uint32_t start = 0; start < length; start += chunk) {
        const uint32_t count = length - start < chunk ? length - start : chunk;
        const LocalTensor<float> offset = table[start].ReinterpretCast<float>();
        Duplicate(offset, 0.0f, count);
        Count(place, static_cast<float>(static_cast<int32_t>(start)) + 0.5f, count); // the half keeps FLOOR off edges
        for (uint32_t k = NextDim(rank, extents, to, UINT32_MAX); k < rank; k = NextDim(rank, extents, to, to[k])) {
            const float stride = static_cast<float>(static_cast<int32_t>(to[k]));
            Muls(index, place, 1.0f / stride, count);
            PipeBarrier<PIPE_V>();
            Cast(index, index, RoundMode::CAST_FLOOR, count);
            PipeBarrier<PIPE_V>();
            Mins(index, index, static_cast<float>(static_cast<int32_t>(extents[k]) - 1), count);
            PipeBarrier<PIPE_V>();
            Axpy(place, index, -stride, count);
            Axpy(offset, index, static_cast<float>(static_cast<int32_t>(from[k]) * elementBytes), count);
            PipeBarrier<PIPE_V>();
        }
        Cast(offset.ReinterpretCast<int32_t>(), offset, RoundMode::CAST_RINT, count);
        PipeBarrier<PIPE_V>();
    }
}

// y = x for any element type. x | x on 16-bit lanes keeps every bit.
template <typename T>
__aicore__ inline void CopyBits(const LocalTensor<T>& y, const LocalTensor<T>& x, uint32_t count)
{
    const LocalTensor<uint16_t> bits = x.template ReinterpretCast<uint16_t>();
    Or(y.template ReinterpretCast<uint16_t>(), bits, bits, static_cast<int32_t>((count * sizeof(T) + 1) / 2));
    PipeBarrier<PIPE_V>();
}

// One Gather takes at most 255 repeats, which is less than several tiles.
template <typename T>
__aicore__ inline void GatherAll(const LocalTensor<T>& y, const LocalTensor<T>& x, const LocalTensor<uint32_t>& table,
    uint32_t base, uint32_t count)
{
    constexpr uint32_t STEP = 255 * 64;
    for (uint32_t start = 0; start < count; start += STEP) {
        Gather(y[start], x, table[start], base, count - start < STEP ? count - start : STEP);
    }
}

// Rearranges x by a table, from `before` elements to `after`. The scratch buffer has a float for each that x can hold.
template <typename T>
__aicore__ inline void Rearrange(const LocalTensor<T>& x, uint32_t before, uint32_t after,
    const LocalTensor<uint32_t>& table, const LocalTensor<float>& scratch, uint32_t capacity)
{
    if constexpr (sizeof(T) == 1) { // Gather takes no bytes, so they go as half
        const LocalTensor<half> source = scratch.ReinterpretCast<half>();
        const LocalTensor<half> gathered = source[capacity];
        Cast(source, x, RoundMode::CAST_NONE, before);
        PipeBarrier<PIPE_V>();
        GatherAll(gathered, source, table, 0, after);
        PipeBarrier<PIPE_V>();
        Cast(x, gathered, RoundMode::CAST_TRUNC, after);
    } else if constexpr (sizeof(T) == 8) { // nor int64, which goes word by word
        Rearrange(x.template ReinterpretCast<int32_t>(), 2 * before, 2 * after, table, scratch, 2 * capacity);
    } else {
        const LocalTensor<T> source = scratch.ReinterpretCast<T>();
        CopyBits(source, x, before);
        GatherAll(x, source, table, 0, after);
    }
    PipeBarrier<PIPE_V>();
}

} // namespace box_gather

#endif // BOX_GATHER_H
