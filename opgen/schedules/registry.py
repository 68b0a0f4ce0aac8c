"""The schedules, and the choice among them."""

from __future__ import annotations

from opgen.base.errors import problem, suggest
from opgen.ir.operator import Operator
from opgen.schedules.broadcast.schedule import Broadcast
from opgen.schedules.flat.schedule import Flat
from opgen.schedules.general.schedule import General
from opgen.schedules.lists.schedule import Lists
from opgen.schedules.schedule import Schedule
from opgen.schedules.skeleton.schedule import Skeleton
from opgen.stages.stage import Stage, find_stage

# Those for one kind of operator, and then the others from the simplest on.
SCHEDULES: tuple[type[Schedule], ...] = (Skeleton, Lists, Flat, Broadcast, General)


def choose_schedule(op: Operator) -> Schedule:
    """The one that the spec names, or else the first that fits, planned for the operator. Raises InputError."""
    stage = find_stage(op)
    kind = _first(op, stage) if op.schedule in (None, "auto") else _named(op, stage)
    schedule = kind.of(op, stage)
    schedule.require_room()
    return schedule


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
        message = f"the schedule {name} cannot do {op.name}, which is {what}"
        raise problem(position, message, f"Write one of: auto, {', '.join(able)}")
    return able.get(Broadcast.name, General) if name == General.name else able[name]


def box_schedule(schedule: Schedule) -> Schedule:
    """What the operator got before there were other schedules for a formula that broadcasts, reduces or splits."""
    if schedule.name in (kind.name for kind in (Skeleton, Lists, Flat, Broadcast, General)):
        return schedule
    stage = find_stage(schedule.op)
    return (General if stage.along_axes else Broadcast).of(schedule.op, stage)


def still_covers(op: Operator, name: str) -> bool:
    """Whether the schedule that a project's state names can do the operator as its spec is now."""
    return name in (kind.name for kind in _able(op, find_stage(op)))


def recorded_schedule(op: Operator, name: str) -> Schedule:
    """The one that a project's state names. Its overrides, or an earlier version, may have chosen otherwise."""
    schedule = choose_schedule(op)
    others = [kind for kind in SCHEDULES if kind.name == name != schedule.name]
    return others[0].of(op, schedule.plan.stage) if others else schedule
