"""The calls that Compute makes for the formula in one launch, with the branches that the attributes choose."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from opgen.base.signature import Attr
from opgen.emit.names import work_view
from opgen.emit.routine import RoutineWriter
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Launch, Line
from opgen.schedules.schedule import Schedule
from opgen.teach.explain.formats import printable
from opgen.vector.compose import nearest_mode
from opgen.vector.steps import Branch, Call, Gate, Step, Tile

Scalars = Mapping[int | Attr, int | float]  # the values of the plan's fields, by their source


def formula_view(launch: Launch, access: Access) -> str:
    """What Compute passes to Formula."""
    owner = launch.variant.wide_buffers.get(access)
    return f"{launch.names.access(owner)}Wide" if owner else launch.queue_view(access)


def program_of(schedule: Schedule, launch: Launch, scalars: Scalars) -> Iterator[Line]:
    routine, widened = launch.variant.routine, launch.variant.widened
    if routine is None:
        yield from _placeholders(schedule, launch)
        return
    yield from (_widen(launch, tile.access) for tile in routine.inputs if tile.access in widened)
    yield from _formula(launch, schedule.writer(routine, launch.names), _taken(routine.steps, scalars))
    yield from (_narrow(launch, name) for name in launch.plan.stored if Access(name) in widened)


def _placeholders(schedule: Schedule, launch: Launch) -> Iterator[Line]:
    for name, source, api, code in schedule.placeholders(launch.names):
        reads, writes = (launch.queue_view(Access(source)),) if source else (), (launch.queue_view(Access(name)),)
        caption = launch.wording()("do-placeholder", name=name)
        yield Line(code, "placeholder", name, caption, api, reads, writes)


def _widen(launch: Launch, access: Access) -> Line:
    name, own, wide = launch.label(access), launch.queue_view(access), formula_view(launch, access)
    code = f"Cast({wide}, {own}, RoundMode::CAST_NONE, count);"
    return Line(code, "widen", name, launch.wording()("do-widen", name=name), "Cast", (own,), (wide,))


def _narrow(launch: Launch, name: str) -> Line:
    own, wide = launch.queue_view(Access(name)), formula_view(launch, Access(name))
    reduced = name in launch.plan.reduced
    code = f"Cast({own}, {wide}, {nearest_mode(launch.plan.op.families)}, {'results' if reduced else 'count'});"
    caption = launch.wording()("do-narrow", name=name)
    return Line(code, "narrow", name, caption, "Cast", (wide,), (own,))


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
