"""The schedules, and the choice among them."""

from __future__ import annotations

from opgen.ir.operator import Operator
from opgen.schedules.broadcast.schedule import Broadcast
from opgen.schedules.flat.schedule import Flat
from opgen.schedules.general.schedule import General
from opgen.schedules.lists.schedule import Lists
from opgen.schedules.schedule import Schedule
from opgen.schedules.skeleton.schedule import Skeleton
from opgen.stages.stage import find_stage

# Those for one kind of operator, and then the others from the simplest on.
SCHEDULES: tuple[type[Schedule], ...] = (Skeleton, Lists, Flat, Broadcast, General)


def choose_schedule(op: Operator) -> Schedule:
    """The first that fits, planned for the operator. Raises InputError."""
    stage = find_stage(op)
    schedule = next(kind for kind in SCHEDULES if kind.fits(op, stage)).of(op, stage)
    schedule.require_room()
    return schedule


def recorded_schedule(op: Operator, name: str) -> Schedule:
    """The one that a project's state names. Its overrides, or an earlier version, may have chosen otherwise."""
    schedule = choose_schedule(op)
    others = [kind for kind in SCHEDULES if kind.name == name != schedule.name]
    return others[0].of(op, schedule.plan.stage) if others else schedule
