"""The kernel's `box_walk.h`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Launch, Part, Tile, Walk
from opgen.schedules.general.space import dims_in
from opgen.schedules.general.tiling import BoxTiling


class BoxWalk(Walk):
    def __init__(self, launch: Launch, tiling: BoxTiling) -> None:
        cut = self.cut = tiling.cut
        super().__init__(launch, tiling, cut.dims, tuple(cut.extents))
        self._space, self.placed = tiling.space, dict(zip(launch.plan.moved, cut.tensors, strict=True))
        if len(cut.dims) > 1:
            self.grid = tuple(map(cut.boxes_along, range(len(cut.dims))))

    def _work(self, core: int) -> tuple[range, range]:
        """The groups of a core, and its parts of each."""
        cut = self.cut
        share, rank = divmod(core, cut.members)
        return (
            range(cut.groups * share // cut.parallel_groups, cut.groups * (share + 1) // cut.parallel_groups),
            range(cut.parts * rank // cut.members, cut.parts * (rank + 1) // cut.members),
        )

    def tiles_on(self, core: int) -> int:
        return math.prod(map(len, self._work(core)))

    def steps_on(self, core: int) -> int:
        return len(self._work(core)[0]) * self._steps_in_group(core)

    def _steps_in_group(self, core: int) -> int:
        """Each pass starts on the box that ended the pass before."""
        return self.cut.passes * (len(self._work(core)[1]) - 1) + 1

    def tile(self, core: int, number: int) -> Tile:
        groups, parts = self._work(core)
        group, part = divmod(number, len(parts))
        numbers, place = [groups[group], parts[part]], [0] * len(self.dims)
        for k in self.cut.order:
            side = self.cut.reduced_dims >> k & 1
            numbers[side], place[k] = divmod(numbers[side], self.cut.boxes_along(k))
        return self.tile_at(place)

    def tile_at(self, place: Sequence[int]) -> Tile:
        cut, numbers = self.cut, [0, 0]
        for k in reversed(cut.order):
            side = cut.reduced_dims >> k & 1
            numbers[side] = numbers[side] * cut.boxes_along(k) + place[k]
        group, part = numbers
        share = ((group + 1) * cut.parallel_groups - 1) // cut.groups
        core = share * cut.members + ((part + 1) * cut.members - 1) // cut.parts
        groups, parts = self._work(core)
        origin = tuple(number * extent for number, extent in zip(place, self.extents, strict=True))
        size = tuple(min(extent, dim - at) for extent, dim, at in zip(self.extents, self.dims, origin, strict=True))
        return Tile(core, groups.index(group) * len(parts) + parts.index(part), origin, size)

    def part(self, access: Access, tile: Tile) -> Part:
        """An input that is split stands for its first piece."""
        space = self._space
        tensor = next(tensor for tensor in space.tensors if tensor.name == access.tensor)
        offset, length, runs = access.piece * space.count(tensor.spans & ~tensor.outer), 1, 1
        for k in dims_in(tensor.spans):
            stride = space.stride(tensor, k)
            offset += tile.origin[k] * stride
            runs *= 1 if length == stride else tile.size[k]
            length *= tile.size[k]
        return Part(offset, length, runs)
