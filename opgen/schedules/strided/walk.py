"""The kernel's `stage_walk.h`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Launch, Part, Tile, Walk
from opgen.schedules.strided.plan import PlannedStage
from opgen.schedules.strided.tiled import Tiled
from opgen.schedules.tiler import Tiling


class StageWalk(Walk):
    """It leaves out the dims of size 1, which only fill up a tile's three."""

    def __init__(self, launch: Launch, tiling: Tiling, planned: PlannedStage, cut: Tiled) -> None:
        self.cut, dims = cut, cut.space.dims
        self.shown = [k for k, dim in enumerate(dims) if dim.size != 1] or [0]
        extents = tuple((*cut.extents, *[1] * len(dims))[k] for k in self.shown)
        super().__init__(launch, tiling, tuple(dims[k].size for k in self.shown), extents)
        self.cores, self._passes, self._teams = range(cut.cores), cut.passes, cut.cores // cut.members
        self._order = [self.shown.index(k) for k in cut.order if k in self.shown]
        self._along = tuple(map(cut.tiles_along, self.shown))
        self._reduced = [dims[k].reduced for k in self.shown]
        self.grid = self._along if len(self.shown) > 1 else ()
        operands = enumerate(planned.stage.operands)
        self._tiles = {tile: (number, piece) for number, each in operands for piece, tile in enumerate(each.tiles)}

    def _work(self, core: int) -> tuple[range, range]:
        """The groups of a core, and its parts of each."""
        if core not in self.cores:
            return range(0), range(0)
        team, member = divmod(core, self.cut.members)
        return _share(self.cut.groups, team, self._teams), _share(self.cut.parts, member, self.cut.members)

    def tiles_on(self, core: int) -> int:
        return math.prod(map(len, self._work(core)))

    def steps_on(self, core: int) -> int:
        """Each pass of a reduction starts on the tile that ended the pass before. Those of a scan start afresh."""
        groups, parts = self._work(core)
        if self.cut.space.scans:
            return len(groups) * self._passes * len(parts)
        return len(groups) * (self._passes * (len(parts) - 1) + 1)

    def tile(self, core: int, number: int) -> Tile:
        groups, parts = self._work(core)
        group, part = divmod(number, len(parts))
        numbers, place = [groups[group], parts[part]], [0] * len(self.dims)
        for k in self._order:
            numbers[self._reduced[k]], place[k] = divmod(numbers[self._reduced[k]], self._along[k])
        return self.tile_at(place)

    def tile_at(self, place: Sequence[int]) -> Tile:
        cut, numbers = self.cut, [0, 0]
        for k in reversed(self._order):
            numbers[self._reduced[k]] = numbers[self._reduced[k]] * self._along[k] + place[k]
        group, part = numbers
        core = _owner(cut.groups, group, self._teams) * cut.members + _owner(cut.parts, part, cut.members)
        groups, parts = self._work(core)
        origin = tuple(number * extent for number, extent in zip(place, self.extents, strict=True))
        size = tuple(min(extent, dim - at) for extent, dim, at in zip(self.extents, self.dims, origin, strict=True))
        return Tile(core, groups.index(group) * len(parts) + parts.index(part), origin, size)

    def part(self, access: Access, tile: Tile) -> Part:
        """The offset is that of its first element, before an index moves it."""
        (number, piece), space = self._tiles[access.tensor], self.cut.space
        own = space.operands[number].access
        offset, sizes = own.offset + piece * own.piece_stride, []
        for k, origin, size in zip(self.shown, tile.origin, tile.size, strict=True):
            _, stride, index_stride = space.dims[k].strides[number]
            offset += origin * stride
            sizes += [(math.inf if index_stride else abs(stride), size)] if stride or index_stride else []
        run = 1
        for step, size in sorted(sizes):
            run *= size if step == run else 1
        length = math.prod(size for _, size in sizes)
        return Part(offset, length, length // max(run, 1))


class StagesInTurn(Walk):
    """All the tiles of a launch, stage after stage."""

    def __init__(self, launch: Launch, tiling: Tiling, walks: Sequence[Walk]) -> None:
        super().__init__(launch, tiling, (), ())
        self._walks, self.cores = walks, max([self.cores, *(walk.cores for walk in walks)], key=len)

    def tiles_on(self, core: int) -> int:
        return sum(walk.tiles_on(core) for walk in self._walks)

    def steps_on(self, core: int) -> int:
        return sum(walk.steps_on(core) for walk in self._walks)

    def tile(self, core: int, number: int) -> Tile:
        for walk in self._walks:
            if number < walk.tiles_on(core):
                return walk.tile(core, number)
            number -= walk.tiles_on(core)
        raise IndexError(number)


def _share(total: int, number: int, shares: int) -> range:
    """The first shares are one longer."""
    return range(*(total // shares * each + min(each, total % shares) for each in (number, number + 1)))


def _owner(total: int, index: int, shares: int) -> int:
    least, longer = divmod(total, shares)
    return index // (least + 1) if index < longer * (least + 1) else (index - longer) // least
