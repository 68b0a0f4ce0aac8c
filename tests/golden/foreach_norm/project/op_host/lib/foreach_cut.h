// Shares out the members of lists that are reduced. A small member goes to one core, and a large one to all of them.
#ifndef FOREACH_CUT_H
#define FOREACH_CUT_H

#include <algorithm>
#include <functional>
#include <vector>

#include "../../op_kernel/lib/foreach.h"
#include "tiling_utils.h"

namespace op_utils {

constexpr uint64_t MEMBER_UNIT = 128; // elements: whole repeats in any dtype, as Compare needs
constexpr uint64_t MAX_MEMBER_TILE = 16256; // a row is folded in fewer than 256 repeats
constexpr uint64_t MEMBER_COST = 1024; // the elements that a core could reduce while it starts on a member
constexpr uint64_t SYNC_COST = 16384; // and while the cores exchange their totals, with a SyncAll

// In floats: for folding one row, and for the totals of all cores.
inline uint64_t ReducerScratch(uint64_t cores)
{
    return 8 * std::max<uint64_t>(64 + 1, cores);
}

// The length from which members are shared. It tries sharing the longest, then the two longest, and so on.
inline uint64_t LeastShared(std::vector<uint64_t> lengths, uint64_t total, uint64_t cores)
{
    std::sort(lengths.begin(), lengths.end(), std::greater<uint64_t>());
    lengths.push_back(0);
    const auto alone = [&](size_t first) { return RoundUp(CeilDiv(total, cores), std::max<uint64_t>(lengths[first], 1)); };
    uint64_t least = UINT64_MAX;
    uint64_t best = alone(0);
    uint64_t together = 0;
    for (size_t i = 0; cores > 1 && lengths[i] > SYNC_COST; ++i) {
        together += lengths[i] / cores + SYNC_COST;
        total -= lengths[i];
        if (lengths[i + 1] < lengths[i] && together + alone(i + 1) < best) {
            best = together + alone(i + 1);
            least = lengths[i];
        }
    }
    return least;
}

// Fills in the tiling data from its `lengths`, with tiles of up to `capacity` elements. Gives whether cores share a
// member.
template <typename Tiling>
bool CutMembers(Tiling& tiling, uint64_t total, uint64_t cores, uint64_t capacity)
{
    capacity = std::min(capacity, MAX_MEMBER_TILE) / MEMBER_UNIT * MEMBER_UNIT;
    const uint64_t leastShared = LeastShared({tiling.lengths, tiling.lengths + tiling.members}, total, cores);
    std::vector<uint64_t> loads(cores, 0);
    uint64_t longest = 1;
    bool anyShared = false;
    for (uint32_t member = 0; member < tiling.members; ++member) {
        const uint64_t length = tiling.lengths[member];
        const bool shared = length >= leastShared;
        const auto idlest = std::min_element(loads.begin(), loads.end());
        *idlest += shared ? 0 : length + MEMBER_COST;
        tiling.owners[member] = shared ? ALL_CORES : static_cast<uint16_t>(idlest - loads.begin());

        // Equal tiles, aligned unless that would leave a core without one.
        const uint64_t sharers = shared ? cores : 1;
        const uint64_t work = std::max<uint64_t>(length, 1);
        const uint64_t extent = CeilDiv(work, sharers * CeilDiv(work, sharers * capacity));
        tiling.extents[member] = static_cast<uint16_t>(RoundUp(extent, extent >= sharers * MEMBER_UNIT ? MEMBER_UNIT : 1));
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
