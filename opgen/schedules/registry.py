"""The schedules, and the choice among them."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.base.errors import problem, suggest
from opgen.ir.operator import Operator
from opgen.schedules.broadcast.schedule import Broadcast
from opgen.schedules.columns.schedule import Columns
from opgen.schedules.combined import Combined
from opgen.schedules.flat.schedule import Flat
from opgen.schedules.general.schedule import General
from opgen.schedules.lists.schedule import Lists
from opgen.schedules.rows.schedule import Rows
from opgen.schedules.schedule import Schedule
from opgen.schedules.skeleton.schedule import Skeleton
from opgen.stages.stage import Stage, find_stage

# Those for one kind of operator, and then the others from the simplest on.
SCHEDULES: tuple[type[Schedule], ...] = (Skeleton, Lists, Flat, Rows, Columns, Broadcast, General)


def choose_schedule(op: Operator) -> Schedule:
    """The one that the spec names; or else the first that fits, after those that help. Raises InputError."""
    stage = find_stage(op)
    if op.schedule not in (None, "auto"):
        schedule = _named(op, stage).of(op, stage)
    else:
        last = _first(op, stage)
        schedule = _planned(
            [*(kind for kind in SCHEDULES[: SCHEDULES.index(last)] if kind.helps(op, stage)), last], op, stage
        )
    schedule.require_room()
    return schedule


def _planned(kinds: Sequence[type[Schedule]], op: Operator, stage: Stage) -> Schedule:
    parts = [kind.of(op, stage) for kind in kinds]
    return Combined(parts) if len(parts) > 1 and isinstance(parts[-1], kinds[-1]) else parts[-1]


def _first(op: Operator, stage: Stage) -> type[Schedule]:
    return next(kind for kind in SCHEDULES if kind.fits(op, stage))


def _able(op: Operator, stage: Stage) -> list[type[Schedule]]:
    """Each that covers every shape that the spec admits."""
    if op.formula is None or op.is_foreach:
        return [_first(op, stage)]
    return [kind for kind in SCHEDULES if kind.fits(op, stage)]


def _named(op: Operator, stage: Stage) -> type[Schedule]:
    name, position = op.schedule or "", op.schedule_position or op.position
    known = ["auto", *(kind.name for kind in SCHEDULES)]
    if name not in known:
        raise problem(position, f"there is no schedule '{name}'", suggest(name, known, "Schedules"))
    able = {kind.name: kind for kind in _able(op, stage)}
    if name not in able:
        what = (
            f"a formula that {stage.along_axes or ('broadcasts' if stage.broadcasts else 'works element by element')}"
        )
        what = "a spec without `compute`" if op.formula is None else "a formula on lists" if op.is_foreach else what
        message, hint = (
            f"the schedule {name} cannot do {op.name}, which is {what}",
            f"Write one of: auto, {', '.join(able)}",
        )
        if any(kind.helps(op, stage) for kind in _kinds(name)):
            message = f"the schedule {name} does not cover every shape and axis that the spec of {op.name} admits"
            hint += ". Or fix the axis and the inputs' shapes, as in `shape: [..., C]`"
        raise problem(position, message, hint)
    return able.get(Broadcast.name, General) if name == General.name else able[name]


def box_schedule(schedule: Schedule) -> Schedule:
    """What the operator got before there were other schedules for a formula that broadcasts, reduces or splits."""
    if schedule.name in (kind.name for kind in (Skeleton, Lists, Flat, Broadcast, General)):
        return schedule
    stage = find_stage(schedule.op)
    return (General if stage.along_axes else Broadcast).of(schedule.op, stage)


def still_covers(op: Operator, name: str) -> bool:
    """Whether the schedule that a project's state names can do the operator as its spec is now."""
    stage, (*simpler, last) = find_stage(op), _kinds(name) or [Combined]
    return last in _able(op, stage) and all(kind.helps(op, stage) for kind in simpler)


def recorded_schedule(op: Operator, name: str) -> Schedule:
    """The one that a project's state names. Its overrides, or an earlier version, may have chosen otherwise."""
    schedule = choose_schedule(op)
    return schedule if name in ("", schedule.name) else _planned(_kinds(name), op, schedule.plan.stage)


def _kinds(name: str) -> list[type[Schedule]]:
    return [kind for kind in SCHEDULES if kind.name in name.split("+")]
