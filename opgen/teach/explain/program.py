"""The calls that Compute makes for the formula in one launch, with the branches that the attributes choose."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from opgen.base.signature import Attr
from opgen.emit.names import work_view
from opgen.emit.routine import RoutineWriter
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Launch, Line
from opgen.schedules.schedule import Schedule
from opgen.teach.explain.formats import printable
from opgen.vector.steps import Branch, Call, Gate, Step, Tile

Scalars = Mapping[int | Attr, int | float]  # the values of the plan's fields, by their source


def formula_view(launch: Launch, access: Access) -> str:
    """What Compute passes to Formula."""
    if access.tensor in launch.plan.kept:
        return f"{launch.names.access(access)}Kept"
    owner = launch.variant.wide_buffers.get(access)
    return f"{launch.names.access(owner)}Wide" if owner else launch.queue_view(access)


def program_of(schedule: Schedule, launch: Launch, account: Account, scalars: Scalars) -> list[Line]:
    """With the calls of the schedule's own engine around those of the formula."""
    if account.only_moves:
        return [*account.before, *account.after]
    if account.writer and (routine := launch.variant.routine):
        return [*account.before, *_formula(launch, account.writer, _taken(routine.steps, scalars)), *account.after]
    if not account.in_passes:
        return [*account.before, *_compute(schedule, launch, scalars), *account.after]
    return [
        line._replace(after=number)
        for number, each in enumerate(launch.plan.form.passes)
        for line in (
            *(line for line in account.before if line.subject in each.inputs),
            *_compute(schedule, replace(launch, in_pass=number), scalars),
        )
    ]


def _compute(schedule: Schedule, launch: Launch, scalars: Scalars) -> Iterator[Line]:
    routine, widened = launch.variant.routine, launch.variant.widened
    if routine is None:
        yield from _placeholders(schedule, launch)
        return
    writer = schedule.writer(routine, launch.names)
    yield from (_widen(launch, writer, t) for t in routine.inputs if t.access in widened and t.role != "kept")
    yield from _formula(launch, writer, _taken(routine.steps, scalars))
    yield from (_narrow(launch, writer, tile) for tile in routine.outputs if tile.access in widened)


def _placeholders(schedule: Schedule, launch: Launch) -> Iterator[Line]:
    for name, source, api, code, _ in schedule.placeholders(launch.names):
        if not launch.computes(name):
            continue
        reads, writes = (launch.queue_view(Access(source)),) if source else (), (launch.queue_view(Access(name)),)
        caption = launch.wording()("do-placeholder", name=name)
        yield Line(code, "placeholder", name, caption, api, reads, writes)


def _widen(launch: Launch, writer: RoutineWriter, tile: Tile) -> Line:
    name, own, wide = launch.label(tile.access), launch.queue_view(tile.access), formula_view(launch, tile.access)
    return Line(
        writer.widen(tile, wide), "widen", name, launch.wording()("do-widen", name=name), "Cast", (own,), (wide,)
    )


def _narrow(launch: Launch, writer: RoutineWriter, tile: Tile) -> Line:
    name, own, wide = tile.access.tensor, launch.queue_view(tile.access), formula_view(launch, tile.access)
    caption = launch.wording()("do-narrow", name=name)
    return Line(writer.narrow(tile, wide), "narrow", name, caption, "Cast", (wide,), (own,))


def _formula(launch: Launch, writer: RoutineWriter, steps: Iterator[Step]) -> Iterator[Line]:
    graph = launch.plan.op.formula
    assert graph is not None

    def view(tile: Tile) -> str:
        return formula_view(launch, tile.key) if isinstance(tile.key, Access) else work_view(tile.role, tile.key)

    after = 0
    for step in steps:
        if isinstance(step, Gate):
            after = step.number + 1
        elif isinstance(step, Call):
            subject = step.dst.access.tensor if step.node is None else graph.nodes[step.node].text
            yield Line(
                writer.call(step),
                "formula",
                subject,
                printable(subject),
                step.api,
                tuple(map(view, step.sources)),
                tuple(map(view, (step.dst, *step.scratch))),
                after,
            )


def _taken(steps: tuple[Step, ...], scalars: Scalars) -> Iterator[Step]:
    for step in steps:
        if isinstance(step, Branch):
            flag = step.flag.constant if step.flag.node is None else scalars[step.flag.node]
            yield from _taken(step.then if flag else step.otherwise, scalars)
        else:
            yield step
