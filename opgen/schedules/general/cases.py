"""What a launch of the box engine tries."""

from __future__ import annotations

from opgen.base.signature import Shape
from opgen.cases.case import Case
from opgen.hardware import Chip
from opgen.schedules.case_maker import CaseMaker, Load
from opgen.schedules.general.paths import is_deep, loops, paths_taken
from opgen.schedules.general.tiling import find_space, tile_space
from opgen.schedules.shape_cases import TILES_PER_SYNC, Probe, ShapeCases


class BoxCases(ShapeCases):
    def rare_dims(self, chip: Chip) -> list[Shape]:
        """Long rows that do not share out evenly over the cores, and more narrow rows than one call can spread."""
        uneven: list[Shape] = [(chip.cores + more, 25_000) for more in range(1, 24, 2)] if self.plan.reduces else []
        return [*uneven, *((300 + more, 16) for more in range(24))]

    def probe(self, case: Case) -> Probe:
        tiling = tile_space(self.plan, case.row, case.chip, find_space(self.plan, case))
        cut, space, shared = tiling.cut, tiling.space, tiling.cut.members > 1
        steps = cut.steps + (TILES_PER_SYNC * cut.passes if shared else 0)
        tiles = CaseMaker.load(self, case).tiles if tiling.flat else cut.groups * cut.members * steps
        # A reduction of one element tries little, a long one gives no values, and uneven shares take all cores.
        drawbacks = (self.plan.reduces and not space.reduced, cut.parts > 1, cut.parts % cut.members > 0)
        load = Load(tiles * 4 ** drawbacks.count(True), max(space.dims), tiling.key, (cut.parts > 1, shared))
        elements, terms = space.work(space.all), space.count(space.reduced)
        return Probe(load, elements, terms, loops(tiling), is_deep(tiling), paths_taken(tiling))
