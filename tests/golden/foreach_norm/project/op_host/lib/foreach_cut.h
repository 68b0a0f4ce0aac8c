// Shares out the members of lists that are reduced. A small member goes to one core, and a large one to all of them.
#ifndef FOREACH_CUT_H
#define FOREACH_CUT_H

#include <algorithm>
#include <vector>

#include "../../op_kernel/lib/foreach.h"
#include "tiling_utils.h"

namespace op_utils {

constexpr uint64_t MEMBER_UNIT = 128; // elements: whole repeats in any dtype, as Compare needs
constexpr uint64_t MAX_MEMBER_TILE = 16256; // a row is folded in fewer than 256 repeats
constexpr uint64_t MIN_SHARE = 1024; // with less for each core, meeting costs more than sharing saves
constexpr uint64_t LONE_FRACTION = 8; // members up to this fraction of an even share balance out

// In floats: for folding one row, and for the totals of all cores.
inline uint64_t ReducerScratch(uint64_t cores)
{
    return 8 * std::max<uint64_t>(64 + 1, cores);
}

// Fills in the tiling data from its `lengths`, with tiles of up to `room` elements. Gives whether cores share a member.
template <typename Tiling>
bool CutMembers(Tiling& tiling, uint64_t total, uint64_t cores, uint64_t room)
{
    room = std::min(room, MAX_MEMBER_TILE) / MEMBER_UNIT * MEMBER_UNIT;
    std::vector<uint64_t> loads(cores, 0);
    uint64_t longest = 1;
    bool anyShared = false;
    for (uint32_t member = 0; member < tiling.members; ++member) {
        const uint64_t length = tiling.lengths[member];
        const bool shared = cores > 1 && length >= cores * MIN_SHARE && length > total / cores / LONE_FRACTION;
        const auto idlest = std::min_element(loads.begin(), loads.end());
        *idlest += shared ? 0 : length + MIN_SHARE;
        tiling.owners[member] = shared ? ALL_CORES : static_cast<uint16_t>(idlest - loads.begin());

        // Equal tiles, aligned unless that would leave a core without one.
        const uint64_t team = shared ? cores : 1;
        const uint64_t work = std::max<uint64_t>(length, 1);
        const uint64_t extent = CeilDiv(work, team * CeilDiv(work, team * room));
        tiling.extents[member] = static_cast<uint16_t>(RoundUp(extent, extent >= team * MEMBER_UNIT ? MEMBER_UNIT : 1));
        longest = std::max(longest, extent);
        anyShared = anyShared || shared;
    }
    tiling.cores = static_cast<uint32_t>(anyShared ? cores : std::min<uint64_t>(cores, tiling.members));
    tiling.tileLength = static_cast<uint32_t>(RoundUp(longest, MEMBER_UNIT));
    tiling.scratchLength = static_cast<uint32_t>(ReducerScratch(tiling.cores));
    return anyShared;
}

} // namespace op_utils

#endif // FOREACH_CUT_H
