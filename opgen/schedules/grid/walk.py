"""Finds a grid's tiles by their numbers, as `RowTile` and `ColumnTile` do."""

from __future__ import annotations

import math
from collections.abc import Sequence

from opgen.base.division import ceil_div
from opgen.schedules.explaining import Launch, Tile, Walk
from opgen.schedules.grid.cut import Grid, or_one
from opgen.schedules.tiler import Tiling

COLUMNS, ROWS, BATCHES = range(3)


class TileWalk(Walk):
    def __init__(self, launch: Launch, tiling: Tiling, cut: Grid, rows: int, along: int, *, in_parts: bool) -> None:
        """A tile has `rows` of each batch. The tiles `along` one dim are the parts of one, or else strips."""
        rank = 3 if cut.batches != 1 else 2
        dims, extents = (cut.columns, cut.rows, cut.batches), (cut.tile_columns, rows, cut.tile_batches)
        super().__init__(launch, tiling, dims[:rank], extents[:rank])
        self._cut, self._along = cut, along
        self.grid = tuple(or_one(ceil_div(dim, extent)) for dim, extent in zip(self.dims, self.extents, strict=True))
        # The dims along which the tiles are numbered, from the fastest on. A reduced one counts the parts.
        order = [ROWS if along == COLUMNS else COLUMNS, BATCHES, *([] if in_parts else [COLUMNS])]
        self._order = [k for k in order if k < rank]

    def _share(self, core: int) -> tuple[range, range]:
        cut, (group, member) = self._cut, divmod(core, self._cut.sharing_cores)
        tiles, parts = range(cut.tiles), range(cut.parts)
        return tiles[group * cut.core_tiles :][: cut.core_tiles], parts[member * cut.core_parts :][: cut.core_parts]

    def tiles_on(self, core: int) -> int:
        return math.prod(map(len, self._share(core)))

    def tile(self, core: int, number: int) -> Tile:
        tiles, parts = self._share(core)
        index, place = tiles[number // len(parts)], [parts[number % len(parts)]] * len(self.dims)
        for k in self._order:
            index, place[k] = divmod(index, self.grid[k])
        return self.tile_at(place)

    def tile_at(self, place: Sequence[int]) -> Tile:
        cut, index = self._cut, 0
        for k in reversed(self._order):
            index = index * self.grid[k] + place[k]
        part = 0 if self._along in self._order else place[self._along]
        core = index // cut.core_tiles * cut.sharing_cores + part // cut.core_parts
        tiles, parts = self._share(core)
        origin = tuple(number * extent for number, extent in zip(place, self.extents, strict=True))
        size = tuple(min(extent, dim - at) for extent, dim, at in zip(self.extents, self.dims, origin, strict=True))
        return Tile(core, tiles.index(index) * len(parts) + parts.index(part), origin, size)
