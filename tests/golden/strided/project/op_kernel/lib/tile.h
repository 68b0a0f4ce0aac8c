// A tile is rows in UB, a pitch apart. Padding computes on leftovers, and is never reduced or copied out.
#ifndef TILE_H
#define TILE_H

#include "grid.h"
#include "kernel_operator.h"

namespace op_tiles {

using namespace AscendC;

constexpr uint32_t BLOCK_BYTES = 32;
constexpr uint32_t BLOCK = 8; // the 4-byte elements of one block
constexpr uint32_t LANES = 64; // and of one repeat

// For the size of a tile, or of a part of it.
__aicore__ inline uint32_t Least(uint64_t a, uint64_t b)
{
    return static_cast<uint32_t>(a < b ? a : b);
}

template <typename Count>
__aicore__ inline Count DivideUp(Count a, Count b)
{
    return (a + b - 1) / b;
}

// The count for a vector call, in whole repeats of any type, as comparisons need it.
__aicore__ inline uint32_t WholeRepeats(uint32_t count)
{
    return DivideUp(count == 0 ? 1 : count, 2 * LANES) * 2 * LANES;
}

struct Range {
    uint64_t begin;
    uint64_t end;
};

__aicore__ inline Range OwnTiles(const Grid& grid)
{
    const uint64_t begin = GetBlockIdx() / grid.sharingCores * grid.coreTiles;
    return {begin, begin + grid.coreTiles < grid.tiles ? begin + grid.coreTiles : grid.tiles};
}

struct Tile {
    const Grid* grid;
    LocalTensor<float> scratch; // for the functions that take a tile
    uint64_t part; // its number along the reduced axis
    uint32_t pitch = static_cast<uint32_t>(grid->pitch);
    uint64_t batch = 0, row = 0, column = 0; // where it starts
    uint64_t offset = 0, firstResult = 0; // the same in GM: among the elements, and among the results
    uint32_t rows = 0, columns = 0;
    uint32_t count = 0, results = 0; // for vector calls on all of it, and on its results
};

// Rows of `length` elements, a pitch apart on each side. Several calls lie a step apart.
struct Bursts {
    uint32_t length;
    uint32_t rows = 1;
    uint64_t gmPitch = 0;
    uint32_t ubPitch = 0;
    uint32_t calls = 1;
    uint64_t gmStep = 0;
    uint32_t ubStep = 0;
};

template <typename T>
__aicore__ inline DataCopyExtParams CopyParams(const Bursts& bursts, bool toUb)
{
    constexpr uint32_t SIZE = sizeof(T);
    const uint32_t bytes = bursts.length * SIZE;
    if (bursts.rows == 1 || (bursts.gmPitch == bursts.length && bursts.ubPitch == bursts.length)) {
        return {1, bursts.rows * bytes, 0, 0, 0};
    }
    const uint32_t gmGap = static_cast<uint32_t>(bursts.gmPitch) * SIZE - bytes;
    const uint32_t ubGap = (bursts.ubPitch * SIZE - bytes) / BLOCK_BYTES;
    return {static_cast<uint16_t>(bursts.rows), bytes, toUb ? gmGap : ubGap, toUb ? ubGap : gmGap, 0};
}

template <typename T, typename Queue>
__aicore__ inline void CopyIn(Queue& queue, const GlobalTensor<T>& gm, const Bursts& bursts)
{
    const LocalTensor<T> local = queue.template AllocTensor<T>();
    for (uint32_t i = 0; i < bursts.calls && bursts.length * bursts.rows > 0; ++i) {
        DataCopyPad(local[i * bursts.ubStep], gm[i * bursts.gmStep], CopyParams<T>(bursts, true), {});
    }
    queue.EnQue(local);
}

template <typename T, typename Queue>
__aicore__ inline void CopyOut(const GlobalTensor<T>& gm, Queue& queue, const Bursts& bursts)
{
    LocalTensor<T> local = queue.template DeQue<T>();
    for (uint32_t i = 0; i < bursts.calls && bursts.length * bursts.rows > 0; ++i) {
        DataCopyPad(gm[i * bursts.gmStep], local[i * bursts.ubStep], CopyParams<T>(bursts, false));
    }
    queue.FreeTensor(local);
}

// These two hold a queue's buffer for one Cast only, so the next copy overlaps the formula even with one buffer.
template <typename T, typename Queue>
__aicore__ inline void Widen(const LocalTensor<float>& wide, Queue& queue, uint32_t count)
{
    LocalTensor<T> local = queue.template DeQue<T>();
    Cast(wide, local, RoundMode::CAST_NONE, count);
    queue.FreeTensor(local);
}

template <typename T, typename Queue>
__aicore__ inline void Narrow(Queue& queue, const LocalTensor<float>& wide, uint32_t count)
{
    const LocalTensor<T> local = queue.template AllocTensor<T>();
    Cast(local, wide, RoundMode::CAST_RINT, count);
    queue.EnQue(local);
}

} // namespace op_tiles

#endif // TILE_H
