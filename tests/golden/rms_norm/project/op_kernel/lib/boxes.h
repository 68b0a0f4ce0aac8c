// How a kernel that broadcasts or reduces cuts its work. The host fills this in, and the kernel follows it.
//
// All tensors are lined up in one space of dims, where dim 0 is the innermost. A tensor spans some of the dims and is
// broadcast along the others. A set of dims is a bit mask. The space is cut into boxes, and one box is one tile in UB.
#ifndef BOXES_H
#define BOXES_H

#include <cstdint>

constexpr uint32_t MAX_BOX_DIMS = 8;

// A group is the boxes that feed the same results, and they are its parts. One core takes a whole group, or several
// cores, its members, share the parts. Without a reduction, a group is one box.
struct Boxes {
    uint64_t dims[MAX_BOX_DIMS];
    uint64_t groups;
    uint64_t parts;
    uint32_t rank;
    uint32_t reducedDims;
    uint32_t parallelGroups; // those that are under way at one time
    uint32_t members; // the cores that share each
    uint32_t passes; // over a group, if it has more parts than members
    uint32_t buffers; // of each queue
    uint32_t pitch; // the elements from one row of a tile to the next
    uint32_t tileLength; // the elements of a buffer that holds a tile
    uint32_t resultLength; // of one that holds a tile's results
    uint32_t scratchLength; // in floats
    float reducedCount; // the elements that go into each result
    uint16_t extents[MAX_BOX_DIMS]; // of a box; the last one along a dim may be shorter
    uint16_t tileStrides[MAX_BOX_DIMS];
    uint16_t resultStrides[MAX_BOX_DIMS]; // 0 for a reduced dim
    uint8_t order[MAX_BOX_DIMS]; // the dims, from the one along which a core moves fastest
};

// How a tensor's part of a box gets between GM and the tile.
enum class Route : uint8_t {
    DIRECT, // the copy puts each element in its place
    SCALAR, // it is one value, which fills the tile
    GATHER, // it is copied as it lies in GM, and Gather moves or repeats its elements
    REPEAT, // the copy puts each row in its first place, and copies in UB repeat it down the tile
    BRCB, // it has one value for each row of the tile, which Brcb and Copy spread along that row
};

struct BoxTensor {
    uint16_t strides[MAX_BOX_DIMS]; // in UB, as it is copied
    uint16_t pieceStride; // where the pieces of a split input are copied together; 0 where each goes to its own tile
    uint8_t outerDims; // those outside the axis of the split, along which the other pieces lie in between
    uint8_t spans;
    uint8_t runDims; // those that one burst covers
    uint8_t burstDim; // as a mask: the one along which a copy repeats its burst, if any
    Route route;
    bool reused; // consecutive boxes need the same part of it, so its tile is kept
};

#endif // BOXES_H
