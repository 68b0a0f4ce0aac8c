"""The schedules, and the choice among them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from opgen.base.errors import problem, suggest
from opgen.ir.operator import ANCHORED_NAMES, STRIDED_NAMES, Operator
from opgen.schedules.broadcast.schedule import Broadcast
from opgen.schedules.columns.schedule import Columns
from opgen.schedules.combined import Combined
from opgen.schedules.flat.schedule import Flat
from opgen.schedules.general.schedule import General
from opgen.schedules.lists.schedule import Lists
from opgen.schedules.rows.schedule import Rows
from opgen.schedules.schedule import RELEASED_MARK, Schedule
from opgen.schedules.skeletons import SKELETONS, choose_skeleton, recorded_skeleton, released_skeleton, skeleton_covers
from opgen.schedules.staged import Staged
from opgen.spec.load import in_one_space, with_flat_updates
from opgen.stages.stage import Stage, find_stage

# Those for one kind of operator, and then the others from the simplest on.
SCHEDULES: tuple[type[Schedule], ...] = (Staged, Lists, Flat, Rows, Columns, Broadcast, General)


def choose_schedule(op: Operator) -> Schedule:
    """The one that the spec names; or else the first that fits, after those that help. Raises InputError."""
    stage = find_stage(op)
    if op.formula is None:
        schedule = choose_skeleton(op)
    elif op.schedule not in (None, "auto"):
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
    if op.is_foreach or op.is_strided:
        return [_first(op, stage)]
    return [kind for kind in SCHEDULES if kind.fits(op, stage)]


def _named(op: Operator, stage: Stage) -> type[Schedule]:
    name, position = op.schedule or "", op.schedule_position or op.position
    known = ["auto", *(kind.name for kind in SCHEDULES), *STRIDED_NAMES[1:]]
    if name not in known and name not in (kind.name for kind in SKELETONS):
        raise problem(position, f"there is no schedule '{name}'", suggest(name, known, "Schedules"))
    able = {kind.name: kind for kind in _able(op, stage)}
    if name in ANCHORED_NAMES and not Staged.has(op, name):
        raise problem(position, f"the formula of {op.name} has nothing for the schedule {name} to do", "Write auto")
    if name in STRIDED_NAMES and Staged.name in able:
        return Staged
    if name not in able:
        what = (
            f"a formula that {stage.along_axes or ('broadcasts' if stage.broadcasts else 'works element by element')}"
        )
        what = "a formula on lists" if op.is_foreach else what
        what = "a formula with views, optional tensors or several stages" if op.is_strided else what
        message, hint = (
            f"the schedule {name} cannot do {op.name}, which is {what}",
            f"Write one of: auto, {', '.join(able)}",
        )
        if not op.is_strided and any(kind.helps(op, stage) for kind in _kinds(name)):
            message = f"the schedule {name} does not cover every shape and axis that the spec of {op.name} admits"
            hint += ". Or fix the axis and the inputs' shapes, as in `shape: [..., C]`"
        raise problem(position, message, hint)
    return able.get(Broadcast.name, General) if name == General.name else able[name]


def box_schedule(schedule: Schedule) -> Schedule:
    """What the operator got in release 0.1.0, which had two skeletons, and boxes for all but the simplest formulas."""
    if schedule.op.formula is None:
        return schedule if schedule.op.released_skeleton else released_skeleton(schedule.op)
    if schedule.op.updates and Flat.fits(flat := with_flat_updates(schedule.op), find_stage(flat)) and not flat.lists:
        return schedule if schedule.name == Flat.name else Flat.of(flat, find_stage(flat))
    op = in_one_space(schedule.op)
    if op.is_strided or schedule.name in (kind.name for kind in (Lists, Flat, Broadcast, General)):
        return schedule
    stage = find_stage(op)
    return (General if stage.along_axes else Broadcast).of(op, stage)


def as_read_for(op: Operator, name: str) -> Operator:
    """The operator as it is where its spec names this schedule."""
    if name == Flat.name and op.updates:
        return with_flat_updates(op)
    return op if name == Staged.name else in_one_space(op)


def still_covers(op: Operator, name: str) -> bool:
    """Whether the schedule that a project's state names can do the operator as its spec is now."""
    if op.formula is None:
        return skeleton_covers(op, name)
    op = as_read_for(op, name)
    stage, (*simpler, last) = find_stage(op), _kinds(name) or [Combined]
    return last in _able(op, stage) and all(kind.helps(op, stage) for kind in simpler)


def recorded_schedule(op: Operator, name: str) -> Schedule:
    """The one that a project's state names. Its overrides, or an earlier version, may have chosen otherwise."""
    if op.formula is None and name:
        op = replace(op, released_skeleton=True) if name.endswith(RELEASED_MARK) else op
        return recorded_skeleton(op, name.removesuffix(RELEASED_MARK))
    schedule = choose_schedule(op)
    return schedule if name in ("", schedule.name) else _planned(_kinds(name), op, schedule.plan.stage)


def is_known(record: str) -> bool:
    """Of what a project's state calls a schedule."""
    names = {kind.name for kind in (*SCHEDULES, *SKELETONS)}
    return all(part in names for part in record.removesuffix(RELEASED_MARK).split("+") if part)


def _kinds(name: str) -> list[type[Schedule]]:
    return [kind for kind in SCHEDULES if kind.name in name.split("+")]
