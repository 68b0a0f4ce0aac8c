"""What a launch of the rows or the columns schedule tries."""

from __future__ import annotations

import math
from collections.abc import Sequence

from opgen.base.division import ceil_div
from opgen.base.signature import Shape
from opgen.cases.case import Case
from opgen.cases.effort import Effort
from opgen.hardware import Chip
from opgen.schedules.case_maker import Load
from opgen.schedules.grid.cut import or_one
from opgen.schedules.grid.invariants import BLOCK
from opgen.schedules.grid.tiling import GridTiler, GridTiling
from opgen.schedules.limits import LANES, MAX_STRIP_PITCH
from opgen.schedules.shape_cases import TILES_PER_SYNC, Probe, ShapeCases

_AXIS_DRAWS = 8  # of each rare shape, so that an attribute names the right axis in one of them


class GridCases(ShapeCases):
    def __init__(self, tiler: GridTiler, effort: Effort) -> None:
        super().__init__(tiler.plan, effort)
        self._tiler = tiler

    def rare_dims(self, chip: Chip) -> Sequence[Shape]:
        """Reduced axes about as long as a tile and longer: so few that cores share each, and more than the cores."""
        if not (self.plan.reduces and self.effort.fills_chip):
            return []
        counts = (2, chip.cores + 1)
        if self._tiler.grid.direction.along == "columns":
            return [(count, round(6000 * 1.25**step)) for count in counts for step in range(12)] * _AXIS_DRAWS
        batches = [(300, 8), (300, 72), (300, 520), (3001, 3), (20_001, 3)]
        # Packed parts are multiples of 8 rows, so some of these end in a part of one row.
        ragged = [(1, 6001 + BLOCK * step, 31) for step in range(48)]
        return [*((count, *batch) for count in counts for batch in batches), *ragged] * _AXIS_DRAWS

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
        paths = {(tiling.mode, path) for path in (("loops", loops), ("deep", deep), *_paths(tiling))}
        return Probe(load, math.prod(map(or_one, sizes)), terms, loops, deep, paths)


def _paths(tiling: GridTiling) -> list[object]:
    """The branches of the library that a tiling takes."""
    grid = tiling.cut
    strips, several = grid.tile_columns < grid.columns, grid.core_tiles > 1
    short = (grid.batches % grid.tile_batches > 0, grid.rows % grid.tile_rows > 0, grid.columns % grid.tile_columns > 0)
    wide, by_row = grid.pitch > MAX_STRIP_PITCH, grid.tile_rows < grid.pitch // LANES
    down, last_rows = ceil_div(grid.rows, grid.tile_rows), (grid.rows - 1) % grid.tile_rows + 1
    # A core starts within one batch or strip and goes on into the next, so that what it keeps must change.
    crosses = several and grid.parts == 1 and 1 < down < grid.tiles and down % grid.core_tiles > 0
    packed = [
        ("blocks", grid.pitch % BLOCK == 0),
        ("last rows", last_rows > BLOCK, last_rows % BLOCK > 0, grid.tile_batches > 1),
    ]
    return [
        ("order", grid.batches > grid.tile_batches, strips, down > 1),
        ("crosses", crosses, crosses and grid.batches > 1),
        ("short last core", grid.tiles % grid.core_tiles > 0),
        ("odd totals", grid.sharing_cores > 1 and grid.sharing_cores % 2 == 1),
        *(packed if tiling.kind.packed else ()),
        ("buffers", grid.buffers, several),
        ("short tiles", short),
        ("batches", grid.batches > 1, grid.tile_batches > 1, several),
        ("repeated batches", grid.tile_batches > 1, grid.rows % (2 * BLOCK) == 0, grid.rows > 2 * LANES),
        ("strips", strips, several, grid.tile_rows > 1),
        ("shared", grid.sharing_cores > 1, grid.tiles > 1, grid.parts % grid.core_parts > 0),
        ("padded", grid.pitch > grid.tile_columns * grid.tile_batches, grid.tile_rows > 1),
        ("strided calls", wide, by_row, grid.tile_columns % LANES > 0, grid.tile_rows > 1),
        ("strided batches", grid.tile_batches > 1, grid.columns % BLOCK == 0, grid.pitch >= 4 * LANES),
        ("rows", grid.tile_rows > BLOCK, grid.tile_rows % BLOCK > 0),
        *((name, tuple(map(bool, strides)), strips) for name, strides in tiling.strides.items()),
    ]
