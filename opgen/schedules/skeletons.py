"""The skeletons, and the choice among them for a spec without a formula."""

from __future__ import annotations

from dataclasses import replace

from opgen.base.errors import problem, suggest
from opgen.ir.operator import ANCHORED_NAMES, STRIDED_NAMES, Operator
from opgen.schedules.broadcast.skeleton import BroadcastSkeleton
from opgen.schedules.grid_skeleton.schedule import ColumnSkeleton, LongRowSkeleton, RowSkeleton
from opgen.schedules.lists.skeleton import ListSkeleton
from opgen.schedules.outline import Outline
from opgen.schedules.schedule import Schedule
from opgen.schedules.skeleton.flat import FlatSkeleton
from opgen.schedules.skeleton.schedule import Skeleton
from opgen.schedules.strided_skeleton.schedule import StridedSkeleton
from opgen.stages.stage import Stage

# `auto` takes the first that the shape rules call for. The last one does any operator.
SKELETONS: tuple[type[Outline], ...] = (
    BroadcastSkeleton,
    ColumnSkeleton,
    RowSkeleton,
    LongRowSkeleton,
    ListSkeleton,
    StridedSkeleton,
    FlatSkeleton,
    Skeleton,
)
_BY_NAME = {kind.name: kind for kind in SKELETONS} | dict.fromkeys(STRIDED_NAMES, StridedSkeleton)


def choose_skeleton(op: Operator) -> Schedule:
    """Raises InputError for one that the spec names, and that cannot do it."""
    if op.released_skeleton:
        return skeleton_named(op, FlatSkeleton.name)
    if op.schedule is None or op.schedule == "auto":
        return _planned(next(kind for kind in SKELETONS if kind.reason(op) and not kind.obstacle(op)), op)
    position = op.schedule_position or op.position
    if op.schedule not in _BY_NAME:
        hint = suggest(op.schedule, ["auto", *_BY_NAME], "Skeletons")
        raise problem(position, f"there is no schedule '{op.schedule}' for a spec without `compute`", hint)
    if op.schedule not in STRIDED_NAMES and not skeleton_covers(op, op.schedule):  # that one has advice of its own
        general = (name for name in _BY_NAME if name not in ANCHORED_NAMES)  # those others compute something
        able = ", ".join(name for name in general if skeleton_covers(replace(op, schedule=name), name))
        message = f"the skeleton {op.schedule} cannot do {op.name}: {_BY_NAME[op.schedule].obstacle(op)}"
        raise problem(position, message, f"Write one of: auto, {able}")
    return skeleton_named(op, op.schedule)


def skeleton_covers(op: Operator, name: str) -> bool:
    return name == FlatSkeleton.name or (name in _BY_NAME and not _BY_NAME[name].obstacle(op))


def skeleton_named(op: Operator, name: str) -> Schedule:
    """`flat` also stands for the skeleton that walks flat arrays of several lengths."""
    return _planned(Skeleton if name == FlatSkeleton.name and FlatSkeleton.obstacle(op) else _BY_NAME[name], op)


def recorded_skeleton(op: Operator, name: str) -> Schedule:
    return _planned(_BY_NAME[name], op)


def released_skeleton(op: Operator) -> Schedule:
    """What release 0.1.0 gave the operator."""
    return choose_skeleton(replace(op, released_skeleton=True))


def _planned(kind: type[Outline], op: Operator) -> Schedule:
    schedule = kind.of(op, Stage())
    if op.work_buffers and not kind.takes_work_buffers:
        note = (
            f"the skeleton {kind.name} does not read `work_buffers`, which is for rows, long_rows, columns and strided"
        )
        schedule.plan = replace(schedule.plan, notes=(*schedule.plan.notes, note))
    return schedule
