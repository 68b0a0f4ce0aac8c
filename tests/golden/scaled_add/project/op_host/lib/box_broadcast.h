// Chooses how a broadcast, or a formula on the pieces of a split, is cut into boxes.
#ifndef BOX_BROADCAST_H
#define BOX_BROADCAST_H

#include "box_cut.h"

namespace op_utils {

// A flat launch walks no boxes, and only needs to know which inputs are scalars.
inline Cut CutFlat(const BoxSpace& space)
{
    Cut cut(space);
    for (BoxTensor& tensor : cut.tensors) {
        tensor.route = tensor.spans == 0 ? Route::SCALAR : Route::DIRECT;
    }
    return cut;
}

// A packed box is dense in UB and one run in every whole tensor, so each copy is a single burst.
inline Cut CutBroadcast(const BoxSpace& space, const Budget& budget, bool packed = true)
{
    Cut best(space);
    KeepCheapest(best, budget.ubBytes / budget.elementBytes, budget.ubBytes, [&](uint64_t capacity) -> Cut {
        Cut cut(space);
        cut.packed = packed;
        const uint64_t unit = !packed ? space.Block() : std::min(TILE_UNIT, capacity);
        cut.boxes.groups = SizeBox(cut, space, space.All(), capacity, unit, budget.cores);
        cut.boxes.parallelGroups = static_cast<uint32_t>(std::min(budget.cores, cut.boxes.groups));
        cut.boxes.tileLength = LayOut(cut, space.All(), 1, packed ? 1 : unit, cut.boxes.tileStrides);
        const Work work = RouteTensors(cut, space, budget.elementBytes);
        cut.cost = Cycles(cut, work, true);
        return cut;
    });
    return best;
}

// Narrow pieces come in together, and Gather parts them. Wide ones are copied row by row into a padded tile.
inline Cut CutPieces(const BoxSpace& space, const Budget& budget)
{
    const auto gapped = [](const SpaceTensor& tensor) { return tensor.outerDims != 0; };
    const Cut packed = CutBroadcast(space, budget);
    if (std::none_of(space.tensors.begin(), space.tensors.end(), gapped)) {
        return packed;
    }
    const Cut padded = CutBroadcast(space, budget, false);
    return padded.cost < packed.cost ? padded : packed;
}

} // namespace op_utils

#endif // BOX_BROADCAST_H
