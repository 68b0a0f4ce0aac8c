"""The Python reference of tiling for an operator that broadcasts or reduces."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import NamedTuple

from opgen.base.errors import RefusalError
from opgen.base.signature import AttrValue, Row, Shape
from opgen.hardware import Chip
from opgen.ir.inference.arguments import Values, reduced_axes
from opgen.ir.inference.reference import infer_shapes
from opgen.schedules.flat.tiling import Split, split
from opgen.schedules.general.cut import Budget, Cut, cut_broadcast, cut_flat
from opgen.schedules.general.reduce import Needs, cut_reduction
from opgen.schedules.general.space import Space, line_up
from opgen.schedules.limits import MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.stages.stage import Stage
from opgen.vector.plan import Plan

BROADCAST_KEYS = ("flat", "broadcast")  # the schedules, by tiling key
REDUCE_KEYS = ("rows", "columns")
SPLIT_KEYS = ("pieces",)


def schedule_names(schedule: Stage) -> tuple[str, ...]:
    return REDUCE_KEYS if schedule.reduces else SPLIT_KEYS if schedule.splits else BROADCAST_KEYS


class BoxTiling(NamedTuple):
    key: int
    schedule: str
    space: Space
    cut: Cut
    flat: Split | None  # the plain schedule's split, where that is the one in use
    workspace_bytes: int  # without the system's share

    @property
    def block_dim(self) -> int:
        return self.flat.block_dim if self.flat else self.cut.teams * self.cut.members


def find_space(
    plan: Plan, row: Row, shapes: Mapping[str, Shape], attrs: Mapping[str, AttrValue], values: Values | None = None
) -> Space:
    """Raises RefusalError where tiling must refuse the inputs."""
    op, schedule = plan.op, plan.schedule
    assert schedule is not None
    shapes = {**shapes, **infer_shapes(op, shapes, attrs, values)}
    values = {name: () for name in op.constants if 0 in shapes[name]} | dict(values or {})
    axes_for = functools.partial(reduced_axes, op, schedule.axes, attrs=attrs, values=values)
    return line_up(schedule, shapes, op.dtypes(row), plan.loaded, attrs, axes_for)


def tile_space(plan: Plan, row: Row, chip: Chip, space: Space) -> BoxTiling:
    """Raises RefusalError where no box fits UB."""
    schedule = plan.schedule
    assert schedule is not None
    cores = min(chip.cores, max(space.work(space.all) // MIN_CORE_LENGTH, 1))
    budget = Budget(cores, chip.family.ub_reported_bytes - RESERVED_UB_BYTES, plan.ub_bytes_per_element(row))
    if not schedule.reduces and space.flat:
        return BoxTiling(0, BROADCAST_KEYS[0], space, cut_flat(space), split(plan, row, chip, space.dims[0]), 0)
    if not chip.family.pads:
        raise RefusalError(f"{chip.family.name} takes only equal shapes and scalars")
    if schedule.reduces:
        cut = cut_reduction(
            space, budget, Needs(schedule.passes, plan.totals, plan.ub_bytes_per_result, schedule.indexes)
        )
    else:
        cut = cut_broadcast(space, budget)
    if cut is None:
        raise RefusalError("no box fits UB")
    key = int(not cut.by_rows if schedule.reduces else not schedule.splits)
    slots = 2 * cut.teams * cut.members * (cut.members > 1)
    return BoxTiling(key, schedule_names(schedule)[key], space, cut, None, slots * cut.result_length * 4)
