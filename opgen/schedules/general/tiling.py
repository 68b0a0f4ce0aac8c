"""The Python reference of tiling for an operator that broadcasts or reduces."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from opgen.base.errors import RefusalError
from opgen.base.signature import Row
from opgen.cases.case import Case
from opgen.hardware import Chip
from opgen.ir.inference.arguments import reduced_axes
from opgen.ir.inference.reference import infer_shapes
from opgen.schedules.flat.tiling import Split, split
from opgen.schedules.general.cut import Budget, Cut, cut_broadcast, cut_flat
from opgen.schedules.general.reduce import Needs, cut_reduction
from opgen.schedules.general.space import Space, line_up
from opgen.schedules.limits import MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.schedules.tiler import Tiler, Tiling
from opgen.stages.stage import Stage
from opgen.vector.plan import Plan


def modes(stage: Stage) -> tuple[str, ...]:
    """By tiling key."""
    if stage.reduces:
        return ("rows", "columns")
    return ("pieces",) if stage.splits else ("flat", "broadcast")


@dataclass(frozen=True)
class BoxTiling(Tiling):
    space: Space
    cut: Cut
    flat: Split | None  # in the flat mode


class BoxTiler(Tiler[BoxTiling]):
    def tile(self, case: Case) -> BoxTiling:
        return tile_space(self.plan, case.row, case.chip, find_space(self.plan, case))


def find_space(plan: Plan, case: Case) -> Space:
    """Raises RefusalError where tiling must refuse the inputs."""
    op = plan.op
    shapes = {**case.shapes, **infer_shapes(op, case.shapes, case.attrs, case.values)}
    values = {name: () for name in op.constants if 0 in shapes[name]} | dict(case.values)
    axes_for = functools.partial(reduced_axes, op, plan.stage.axes, attrs=case.attrs, values=values)
    return line_up(plan.stage, shapes, op.dtypes(case.row), plan.loaded, case.attrs, axes_for)


def tile_space(plan: Plan, row: Row, chip: Chip, space: Space) -> BoxTiling:
    """Raises RefusalError where no box fits UB."""
    stage = plan.stage
    if not stage.reduces and space.flat:
        flat = split(plan, row, chip, space.dims[0])
        return BoxTiling(flat.block_dim, 0, "flat", 0, space, cut_flat(space), flat)
    if not chip.family.pads:
        raise RefusalError(f"{chip.family.name} takes only equal shapes and scalars")
    cores = min(chip.cores, max(space.work(space.all) // MIN_CORE_LENGTH, 1))
    budget = Budget(cores, chip.family.ub_reported_bytes - RESERVED_UB_BYTES, plan.ub_bytes_per_element(row))
    if stage.reduces:
        cut = cut_reduction(space, budget, Needs(stage.passes, plan.totals, plan.ub_bytes_per_result, stage.indexes))
    else:
        cut = cut_broadcast(space, budget)
    if cut is None:
        raise RefusalError("no box fits UB")
    key = 0 if cut.by_rows or (stage.splits and not stage.reduces) else 1
    return BoxTiling(cut.teams * cut.team_size, key, modes(stage)[key], cut.workspace_bytes, space, cut, None)
