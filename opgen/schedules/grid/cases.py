"""What a launch of the rows or the columns schedule tries."""

from __future__ import annotations

import math

from opgen.cases.case import Case
from opgen.cases.effort import Effort
from opgen.schedules.case_maker import Load
from opgen.schedules.grid.cut import or_one
from opgen.schedules.grid.tiling import GridTiler, GridTiling
from opgen.schedules.shape_cases import TILES_PER_SYNC, Probe, ShapeCases

LANES = 64
MAX_STRIDED_PITCH = 255 * 8


class GridCases(ShapeCases):
    def __init__(self, tiler: GridTiler, effort: Effort) -> None:
        super().__init__(tiler.plan, effort)
        self._tiler = tiler

    def probe(self, case: Case) -> Probe | None:
        if (tiling := self._tiler.find(case)) is None:
            return None
        grid, passes = tiling.cut, len(self.plan.form.passes) if tiling.kind.in_passes else 1
        sizes, shared = (grid.batches, grid.rows, grid.columns), grid.sharing_cores > 1
        terms = getattr(grid, self._tiler.grid.direction.along) if self.plan.reduces else 1
        tiles = grid.tiles * passes * (grid.parts + TILES_PER_SYNC * grid.sharing_cores * shared)
        # A reduction of one element tries little, and a long one gives no values.
        drawbacks = (self.plan.reduces and terms == 1, grid.parts > 1)
        load = Load(tiles * 4 ** drawbacks.count(True), max(sizes), tiling.key, (grid.parts > 1, shared))
        loops = (shared, grid.core_parts > 1, grid.core_tiles > 1)
        deep = tiling.block_dim > 1 and grid.core_tiles * grid.core_parts > 2
        paths = {(tiling.key, path) for path in (("loops", loops), ("deep", deep), *_paths(tiling))}
        return Probe(load, math.prod(map(or_one, sizes)), terms, loops, deep, paths)


def _paths(tiling: GridTiling) -> list[object]:
    """The branches of the library that a tiling takes."""
    grid = tiling.cut
    strips, several = grid.tile_columns < grid.columns, grid.core_tiles > 1
    short = (grid.batches % grid.tile_batches > 0, grid.rows % grid.tile_rows > 0, grid.columns % grid.tile_columns > 0)
    wide, by_row = grid.pitch > MAX_STRIDED_PITCH, grid.tile_rows < grid.pitch // LANES
    return [
        ("buffers", grid.buffers, several),
        ("short tiles", short),
        ("batches", grid.batches > 1, grid.tile_batches > 1, several),
        ("strips", strips, several, grid.tile_rows > 1),
        ("shared", grid.sharing_cores > 1, grid.tiles > 1, grid.parts % grid.core_parts > 0),
        ("padded", grid.pitch > grid.tile_columns * grid.tile_batches, grid.tile_rows > 1),
        ("strided calls", wide, by_row, grid.tile_columns % LANES > 0, grid.tile_rows > 1),
        ("strided batches", grid.tile_batches > 1, grid.columns % 8 == 0, grid.pitch >= 4 * LANES),
        ("rows", grid.tile_rows > 8, grid.tile_rows % 8 > 0),
        *((name, tuple(map(bool, strides)), strips) for name, strides in tiling.strides.items()),
    ]
