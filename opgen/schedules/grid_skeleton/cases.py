"""The cases of these skeletons: those that the shape rules give, and the smallest on each way through the kernel."""

from __future__ import annotations

import random

from opgen.base.division import ceil_div
from opgen.base.signature import Row
from opgen.cases.case import Case, is_complete
from opgen.cases.effort import Effort
from opgen.cases.facts import data_ranges, facts_of, largest_outputs, unless_refused
from opgen.cases.rules import Drawer
from opgen.hardware import Chip
from opgen.schedules.case_maker import Load, Scope
from opgen.schedules.grid_skeleton.tiling import GridSkeletonTiler, SkeletonTiling
from opgen.schedules.skeleton.cases import SkeletonCases

_SIZES = (1, 2, 3, 5, 16, 17, 32, 48, 50, 64, 100, 128, 130, 256, 300, 512, 1000, 1024, 2500, 4096, 7168, 8192, 30_000)
_DRAWS = 400
_MOST_ELEMENTS = 2**24
_MOST_TILES = 500  # of a run, since narrow rows make a small tensor costly


class GridSkeletonCases(SkeletonCases):
    def __init__(self, tiler: GridSkeletonTiler, effort: Effort) -> None:
        super().__init__(tiler.plan, effort)
        self._tiler = tiler

    def for_values(self, scope: Scope) -> list[Case]:
        cases = [case for case in super().for_values(scope) if self.affords(case)]
        for chip in scope.chips:
            for index, row in enumerate(self.rows_on(chip, scope)):
                cases += self._on_each_path(chip, row, scope, together=index > 0)
        return cases

    def _on_each_path(self, chip: Chip, row: Row, scope: Scope, *, together: bool) -> list[Case]:
        """The smallest case that has each trait; or for fewer runs, only those that add one to the larger cases."""
        drawer, found = Drawer(self.op, chip, random.Random(7)), list[tuple[float, Case, set[str]]]()
        for _ in range(_DRAWS):
            case = drawer.draw(row, _SIZES)
            case = self._with_attrs(case, scope.attrs.defaults, drawer.shaping) or case
            tiling = self._tiling(case) if self._longest(case) <= self.effort.longest_run else None
            if tiling and tiling.cut.tiles * tiling.cut.parts <= _MOST_TILES and self._is_usable(case):
                found.append((self._longest(case), case, _traits(tiling)))
        found.sort(key=lambda entry: entry[0])
        smallest = sorted({trait: at for at, (*_, own) in reversed(list(enumerate(found))) for trait in own}.values())
        chosen, seen = [], set[str]()
        for _, case, traits in (found[at] for at in reversed(dict.fromkeys(smallest))):
            if not (together and traits <= seen):
                chosen.append(case)
                seen |= traits
        return chosen[::-1]

    def _is_usable(self, case: Case) -> bool:
        supported = not self.op.support or facts_of(self.op, case).support().supported
        return supported and is_complete(self.op, case) and data_ranges(self.op, case) is not None

    def _tiling(self, case: Case) -> SkeletonTiling | None:
        outputs = largest_outputs(self.op, case)
        return None if outputs is None else unless_refused(self._tiler.tile, case._replace(outputs=outputs))

    def affords(self, case: Case) -> bool:
        return self.load(case).tiles <= _MOST_TILES and self._longest(case) <= _MOST_ELEMENTS

    def load(self, case: Case) -> Load:
        load, tiling = super().load(case), self._tiling(case)
        if tiling is None:
            return load
        return load._replace(tiles=tiling.cut.tiles * tiling.cut.parts, rounds=tiling.cut.core_tiles)


def _traits(tiling: SkeletonTiling) -> set[str]:
    grid = tiling.cut
    rows, columns = min(grid.tile_rows, grid.rows), min(grid.tile_columns, grid.columns)
    traits = {
        "several cores": tiling.block_dim > 1,
        "three tiles on a core": grid.core_tiles > 2,
        "three tiles on each of several cores": grid.core_tiles > 2 and tiling.block_dim > 1,
        "fewer rows in a last tile": grid.rows > grid.tile_rows and grid.rows % grid.tile_rows,
        "fewer columns in a last tile": grid.columns > grid.tile_columns and grid.columns % grid.tile_columns,
        "padded rows": rows > 1 and columns % 8,
        "rows that end on a block": rows > 1 and columns > 64 and columns % 32 == 0,
        "rows that end within a repeat": rows > 1 and columns > 64 and columns % 64,
        "more rows than a repeat has lanes": rows > 64,
        "rows past the reach of a stride": rows > 1 and grid.pitch > 255 * 8,
        "three parts": grid.parts > 2,
        "parts of several strips on a core": grid.parts > 1 and grid.core_tiles > 1,
        "several batches on a core": grid.batches > 1 and grid.core_tiles * grid.batches > grid.tiles,
        "several tiles in a batch": grid.batches > 1 and ceil_div(grid.tiles, grid.batches) * grid.parts > 1,
        "one buffer": grid.buffers == 1 and grid.core_tiles > 1,
    }
    return {name for name, has in traits.items() if has}
