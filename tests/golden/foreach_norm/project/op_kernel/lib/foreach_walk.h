// Makes each member of a list in turn the space of a BoxWalk: one dim, which is reduced to one result.
#ifndef FOREACH_WALK_H
#define FOREACH_WALK_H

#include "box_walk.h"
#include "foreach.h"

// What holds for every member.
template <typename Tiling>
__aicore__ inline Boxes MemberBoxes(const Tiling& tiling, uint32_t passes)
{
    Boxes boxes = {};
    boxes.rank = 1;
    boxes.reducedDims = 1;
    boxes.passes = passes;
    boxes.tileLength = tiling.tileLength;
    boxes.resultLength = RESULT_LENGTH;
    boxes.scratchLength = tiling.scratchLength;
    boxes.tileStrides[0] = 1;
    return boxes;
}

// Gives false for a member that another core has to itself.
template <typename Tiling>
__aicore__ inline bool TakeMember(Boxes& boxes, const Tiling& tiling, uint32_t member)
{
    const bool shared = tiling.owners[member] == ALL_CORES;
    if (!shared && tiling.owners[member] != AscendC::GetBlockIdx()) {
        return false;
    }
    const uint64_t length = tiling.lengths[member];
    const uint16_t extent = tiling.extents[member];
    boxes.dims[0] = length;
    boxes.extents[0] = extent;
    boxes.pitch = (extent + 7U) / 8 * 8;
    boxes.parts = length > 0 ? (length + extent - 1) / extent : 1;
    boxes.reducedCount = static_cast<float>(static_cast<int64_t>(length));
    // It is one group that all cores share, or else each core sees a group of its own.
    boxes.members = shared ? tiling.cores : 1;
    boxes.parallelGroups = shared ? 1 : tiling.cores;
    boxes.groups = boxes.parallelGroups;
    return true;
}

#endif // FOREACH_WALK_H
