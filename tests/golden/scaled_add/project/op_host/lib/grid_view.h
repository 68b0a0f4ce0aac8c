// Tells whether tensors that the box engine has lined up are a grid, which a simpler kernel then takes.
#ifndef GRID_VIEW_H
#define GRID_VIEW_H

#include "../../op_kernel/lib/grid_strides.h"
#include "box_space.h"
#include "grid_tiling.h"

namespace op_utils {

class GridView {
public:
    static constexpr uint64_t COLUMNS = 1; // each is a dim of the space
    static constexpr uint64_t ROWS = 2;
    static constexpr uint64_t BATCHES = 4;
    static constexpr uint64_t ALL = BATCHES | ROWS | COLUMNS;

    explicit GridView(const BoxSpace& space) : space_(space)
    {
    }

    // Boxes keep the narrow rows, and the batches that would make small tiles.
    bool IsGrid(uint64_t dims, const UbBytes& need) const
    {
        const Grid grid = Sizes();
        const bool wide = grid.columns >= BURST_BLOCKS * need.block;
        const bool large = dims == ROWS || grid.batches == 1 || grid.rows * grid.columns >= OVERLAP_LENGTH / 4;
        const bool filled = space_.Count(space_.All()) > 0 && !space_.Flat();
        return space_.Rank() <= 3 && space_.reducedDims == dims && filled && wide && large;
    }

    bool Spans(const std::string& name, uint64_t dims) const
    {
        return Find(name).spans == (dims & space_.All());
    }

    // Brcb takes elements of 2 and 4 bytes only.
    bool SpansAny(const std::string& name, GridStrides& strides) const
    {
        const SpaceTensor& tensor = Find(name);
        const uint64_t spans = tensor.spans | (ROWS & ~space_.All() & tensor.spans << 1);
        strides.column = spans & COLUMNS;
        strides.row = (spans & ROWS) == 0 ? 0 : space_.Count(spans & COLUMNS);
        strides.batch = (spans & BATCHES) == 0 ? 0 : space_.Count(spans & (ROWS | COLUMNS));
        const uint64_t inTile = spans & (ROWS | COLUMNS);
        return inTile != ROWS || tensor.size == 2 || tensor.size == 4;
    }

    Grid Sizes() const
    {
        return GridOf(space_.Count(BATCHES), space_.Count(ROWS), space_.Count(COLUMNS));
    }

private:
    const SpaceTensor& Find(const std::string& name) const
    {
        const auto named = [&name](const SpaceTensor& tensor) { return tensor.name == name; };
        return *std::find_if(space_.tensors.begin(), space_.tensors.end(), named);
    }

    const BoxSpace& space_;
};

} // namespace op_utils

#endif // GRID_VIEW_H
