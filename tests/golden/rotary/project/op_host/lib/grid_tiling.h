// What the tilings of the rows and the columns schedule share. See the kernel's grid.h.
#ifndef GRID_TILING_H
#define GRID_TILING_H

#include <algorithm>

#include "../../op_kernel/lib/grid.h"
#include "tiling_utils.h"

namespace op_utils {

constexpr int64_t END = INT32_MAX;
constexpr uint64_t REPEAT_LENGTH = 128; // buffers hold whole repeats of any type
constexpr uint64_t MAX_TILE_COLUMNS = 255 * 64; // a call has at most 255 repeats
constexpr uint64_t MAX_PACKED_LENGTH = 8192; // up to which the tables for Gather are exact in float
constexpr uint64_t BURST_BLOCKS = 4; // a burst of fewer than 128 bytes takes as long
constexpr uint64_t OVERLAP_LENGTH = 8192; // a core with more takes two tiles, so that copying and computing overlap
constexpr uint64_t SPARE_BYTES = 3072; // for the least scratch buffer, and a gap between banks

// What a kernel's buffers take of UB.
struct UbBytes {
    uint64_t queued; // for each element of a tile, in one buffer of each queue
    uint64_t work; // for each element, in the other buffers
    uint64_t result; // for each result
    uint64_t block; // not bytes, but the elements in 32 of them, of the narrowest tensor
};

struct GridBudget {
    uint64_t Element(uint64_t depth) const
    {
        return depth * need.queued + need.work;
    }

    uint64_t cores;
    uint64_t ubBytes;
    uint64_t buffers; // the most for a queue. All inputs share 8 event ids, and so do all outputs
    UbBytes need;
};

// The elements in dims[begin:end], as Python slices. It is -1 if a dim is unknown, or the count overflows.
inline int64_t CountDims(const Dims& dims, int64_t begin, int64_t end)
{
    const int64_t rank = static_cast<int64_t>(dims.size());
    const auto at = [&](int64_t i) { return dims.begin() + (i < 0 ? std::max<int64_t>(rank + i, 0) : std::min(i, rank)); };
    return CountElements(Dims(at(begin), at(end)));
}

inline bool Holds(const char* op, const NamedDims& tensor, const Dims& sizes)
{
    if (CountElements(sizes) < 0 || CountElements(sizes) != CountElements(tensor.dims)) {
        Refuse(op, Describe(tensor) + " has an unknown dim or the wrong number of elements, or its size overflows");
        return false;
    }
    return true;
}

inline Grid GridOf(uint64_t batches, uint64_t rows, uint64_t columns)
{
    Grid grid = {};
    grid.batches = batches;
    grid.rows = rows;
    grid.columns = columns;
    grid.tileBatches = grid.parts = grid.coreParts = grid.sharingCores = 1;
    return grid;
}

inline uint64_t OrOne(uint64_t count)
{
    return std::max<uint64_t>(count, 1);
}

// Some of UB is set aside, for rounding every buffer up to whole repeats.
inline GridBudget BudgetOf(const Grid& grid, uint64_t chipCores, uint64_t minCoreLength, uint64_t ubBytes, UbBytes need,
    uint64_t ownBytes, uint64_t buffers = 2)
{
    need.work += ownBytes;
    const uint64_t rounding = REPEAT_LENGTH * (2 * need.queued + need.work + 2 * need.result) + SPARE_BYTES;
    const uint64_t cores = std::min(OrOne(grid.batches * grid.rows * grid.columns / minCoreLength), chipCores);
    return {cores, ubBytes - std::min(ubBytes, rounding), buffers, need};
}

// The length of equal parts, of at most `most`.
inline uint64_t EvenPart(uint64_t length, uint64_t most, uint64_t multiple)
{
    return RoundUp(CeilDiv(OrOne(length), CeilDiv(OrOne(length), most / multiple * multiple)), multiple);
}

// How many of a core's `count` rows, columns or batches go in a tile, where each has `length` elements.
inline uint64_t TileShare(uint64_t count, uint64_t length, uint64_t most, uint64_t multiple)
{
    const uint64_t half = RoundUp(CeilDiv(count, 2), multiple);
    return EvenPart(count, count > OVERLAP_LENGTH / length ? std::min(most, half) : most, multiple);
}

// A call has at most 255 repeats, and the gap between two bursts has 32 bits.
inline uint64_t MaxTileRows(const Grid& grid)
{
    return grid.columns * sizeof(int64_t) <= UINT32_MAX ? 248 : 1;
}

// Deals the tiles out, and gives the block dim. An empty tensor still takes a core.
inline uint32_t DealTiles(Grid& grid, uint64_t cores)
{
    grid.coreTiles = OrOne(CeilDiv(grid.tiles, cores / grid.sharingCores));
    return static_cast<uint32_t>(OrOne(CeilDiv(grid.tiles, grid.coreTiles)) * grid.sharingCores);
}

} // namespace op_utils

#endif // GRID_TILING_H
