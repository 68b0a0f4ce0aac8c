"""The calls that Compute makes in one launch, with the branches that the attributes choose."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from opgen.emit.kernel import kernel_context
from opgen.emit.names import work_view
from opgen.emit.routine import RoutineWriter
from opgen.hardware import DTYPES
from opgen.ir.formula.access import Access
from opgen.schedules.general.cut import GATHER, SCALAR
from opgen.teach.explain.launch import Launch
from opgen.vector.compose import nearest_mode
from opgen.vector.routine import Routine
from opgen.vector.steps import GENERIC, HALF, INT, REDUCE, SPREAD, Branch, Call, Gate, Scalar, Step, Tile, calls

SCRATCH = "scratch_"
_SIZES = {dtype.cpp: dtype.size for dtype in DTYPES.values()}


class Line(NamedTuple):
    """One call. It reads and writes slots: a tensor's place in its queue, such as `xLocal`, or a TBuf."""

    code: str
    purpose: str  # formula, widen, narrow, fill, gather, keep, collect or placeholder
    subject: str  # the piece of the formula, or the tensor
    api: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    element_bytes: int = 4  # of its widest operand
    on_results: bool = False
    after: int = 0  # the passes that must be complete before it runs
    folds_in: int | None = None  # the pass of a reduction
    integers: bool = False


def queue_slot(launch: Launch, access: Access) -> str:
    return f"{launch.names.access(access)}Local"


def wide_slot(launch: Launch, access: Access) -> str:
    return f"{launch.names.access(launch.variant.wide_buffers[access])}Wide"


def formula_slot(launch: Launch, access: Access) -> str:
    """What Compute passes to Formula for a tensor."""
    return (wide_slot if access in launch.variant.widened else queue_slot)(launch, access)


def program_of(launch: Launch) -> list[Line]:
    routine = launch.variant.routine
    if routine is None:
        return list(_placeholders(launch))
    return [
        *_expansions(launch),
        *(_cast(launch, tile.access) for tile in routine.inputs if tile.key in launch.variant.widened),
        *_formula(launch, routine),
        *(_cast(launch, tile.access) for tile in routine.outputs if tile.key in launch.variant.widened),
        *_collections(launch),
    ]


def _placeholders(launch: Launch) -> Iterator[Line]:
    plan = launch.plan
    for name, code in zip(plan.stored, kernel_context(plan, launch.names)["placeholders"], strict=True):
        reads = tuple(slot for source in plan.loaded if f" {(slot := queue_slot(launch, Access(source)))}," in code)
        api, size = code.partition("(")[0], launch.dtypes[name].size
        yield Line(code, "placeholder", name, api, reads, (queue_slot(launch, Access(name)),), size)


def _box(launch: Launch) -> str:
    return "box" if launch.plan.schedule and launch.plan.schedule.needs_boxes else "walk_.Current()"


def _expansions(launch: Launch) -> Iterator[Line]:
    for name in launch.plan.loaded:
        placed, slot, size = launch.placed[name], queue_slot(launch, Access(name)), launch.dtypes[name].size
        call = f"Fill({slot}" if launch.plan.foreach else f"Expand({slot}, {_box(launch)}"
        code, size = f"{launch.names.tensors[name]}In_.{call}, count);", size * launch.plan.pieces(name)
        if placed.route == SCALAR:
            yield Line(code, "fill", name, "Duplicate", (), (slot,), size)
        elif placed.route == GATHER:
            yield Line(code, "gather", name, "Gather", (slot,), (slot, SCRATCH), size)
        elif placed.reused:
            yield Line(code, "keep", name, "Or", (slot,), (slot,), size)


def _collections(launch: Launch) -> Iterator[Line]:
    for name in launch.plan.stored:
        if launch.placed[name].route == GATHER:
            slot, size = queue_slot(launch, Access(name)), launch.dtypes[name].size
            code = f"{launch.names.tensors[name]}Out_.Collect({slot}, {_box(launch)});"
            yield Line(code, "collect", name, "Gather", (slot,), (slot, SCRATCH), size, name in launch.plan.reduced)


def _cast(launch: Launch, access: Access) -> Line:
    name, own, wide = access.tensor, queue_slot(launch, access), wide_slot(launch, access)
    if name not in launch.plan.stored:
        code = f"Cast({wide}, {own}, RoundMode::CAST_NONE, count);"
        return Line(code, "widen", launch.label(access), "Cast", (own,), (wide,))
    reduced = name in launch.plan.reduced
    code = f"Cast({own}, {wide}, {nearest_mode(launch.plan.op.families)}, {'results' if reduced else 'count'});"
    return Line(code, "narrow", name, "Cast", (wide,), (own,), on_results=reduced)


def _formula(launch: Launch, routine: Routine) -> Iterator[Line]:
    graph, variant = launch.plan.op.formula, launch.variant
    assert graph is not None
    text = (line.strip().partition(" // ")[0] for line in RoutineWriter(routine, launch.plan, launch.names).lines())
    spelled = {
        id(call): next(line for line in text if line.startswith((f"{call.api}(", "reducer_.")))
        for call in calls(routine.steps)
    }
    native_half = not variant.widened and any(launch.dtypes[name].cpp == HALF for name in launch.placed)
    floats = any(launch.dtypes[name].kind == "float" for name in launch.placed)

    def slot(tile: Tile) -> str:
        if tile.role not in ("input", "output"):
            return work_view(*tile.buffer)
        return formula_slot(launch, tile.access)

    def size(tile: Tile) -> int:
        return 2 if tile.type == GENERIC and native_half else _SIZES.get(tile.type, 4)

    after = 0
    for step in _taken(launch, routine.steps):
        if isinstance(step, Gate):
            after = step.number + 1
        elif isinstance(step, Call):
            passes = [int(arg.constant) for arg in step.args if isinstance(arg, Scalar) and arg.type == "pass"]
            yield Line(
                spelled[id(step)],
                "formula",
                step.dst.access.tensor if step.node is None else graph.nodes[step.node].text,
                step.api,
                tuple(map(slot, step.sources)),
                (*map(slot, (step.dst, *step.scratch)), *[SCRATCH] * (step.api in (REDUCE, SPREAD))),
                max((size(tile) for tile in (step.dst, *step.sources) if tile.type != "mask"), default=1),
                step.dst.reduced and step.api != REDUCE,
                after,
                passes[0] if passes else None,
                step.dst.type == INT or (step.dst.type == GENERIC and not floats),
            )


def _taken(launch: Launch, steps: tuple[Step, ...]) -> Iterator[Step]:
    for step in steps:
        if isinstance(step, Branch):
            flag = step.flag.constant if step.flag.node is None else launch.scalars[step.flag.node]
            yield from _taken(launch, step.then if flag else step.otherwise)
        else:
            yield step
