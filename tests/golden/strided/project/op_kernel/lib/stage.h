// How one stage of a kernel cuts its work and reaches its tensors. The host fills this in, and the kernel follows it.
//
// A stage works over one space of dims, in which each tensor has an offset and a stride for each dim. The first three
// dims are the columns, rows and planes of a tile, and a tile has one place along any other. A set of dims is a mask.
#ifndef STAGE_H
#define STAGE_H

#include <cstdint>

constexpr uint32_t MAX_STAGE_DIMS = 8;
constexpr uint32_t TILE_DIMS = 3;
constexpr uint32_t PART_DIMS = TILE_DIMS + 1; // of a tensor's part of a tile. The last has pieces, or a lookup's axis
constexpr uint32_t BANK_ROW_BYTES = 512; // a block in each of UB's 16 groups of banks

// A group is the tiles that feed the same results, and they are its parts. Without a reduction, a group is one tile.
struct StageTiling {
    uint64_t dims[MAX_STAGE_DIMS];
    uint64_t groups;
    uint64_t parts;
    uint64_t slots; // where in the workspace cores exchange their totals, in floats
    uint32_t extents[TILE_DIMS]; // of a tile; the last one along a dim may be shorter
    uint32_t rank;
    uint32_t reducedDims; // the columns and rows of a tile; or its planes, and perhaps its rows
    uint32_t cores; // 0 where this call does not need the stage
    uint32_t members; // the cores that share each group
    uint32_t passes; // over a group of several parts
    uint32_t buffers; // of each queue: 2, unless one lets a whole group fit
    uint32_t pitch; // the elements from one row of a tile to the next
    uint32_t tileLength; // the elements of a buffer that holds a tile
    uint32_t resultLength; // of one that holds a tile's results
    uint32_t inputBytes; // of a buffer of the queue that all inputs share
    uint32_t outputBytes;
    uint32_t scratchBytes;
    float reducedCount; // the elements that go into each result
    uint8_t order[MAX_STAGE_DIMS]; // the dims, from the one along which a core moves fastest
};

// How a tensor's elements get from where a copy puts them to their places in the tile, or back.
enum class Passage : uint8_t {
    ABSENT, // this call does not move it
    DIRECT, // the copy puts them there
    TRANSPOSE, // its rows are the tile's columns, and TransDataTo5HD turns them
    GATHER, // any other order, by a table of offsets
    COUNT, // it is an arange, whose elements are their own offsets
    LOOKUP, // all of the axis that its indices count along is copied, and Gather picks from that
};

struct OperandTiling {
    int64_t offset; // in elements, as are the strides
    int64_t strides[MAX_STAGE_DIMS];
    int64_t pieceStride;
    int32_t ubStrides[PART_DIMS]; // as it is copied
    uint32_t start; // of its place in the queue's buffer, in bytes
    uint32_t copiedLength; // of that place
    uint32_t ownLength; // of a buffer for its tile; 0 where the formula works on it in the queue
    uint32_t tableLength;
    Passage passage;
    uint8_t spans; // the dims of its part along which it changes
    uint8_t runDims; // those that one burst covers
    uint8_t burstDim; // as a mask: the one along which a copy repeats its burst, if any
    uint8_t firstPass; // that needs it
    bool isResult; // it has a value for each result of a tile, not for each element
    bool inBlocks; // its tile has one block for each row
    bool reused; // tiles in a row need the same part of it, which then stays in its own buffer
    bool streamed; // it is read once, by a launch that outgrows L2
};

// The indices of a gather. Each moves its element along an axis of the gathered tensor.
struct IndexTiling {
    OperandTiling own; // only a lookup brings them into UB
    int64_t axisLength;
    int64_t axisStride;
};

#endif // STAGE_H
