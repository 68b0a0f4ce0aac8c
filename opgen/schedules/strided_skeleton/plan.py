"""Plans the one stage of a strided skeleton."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from opgen.base.errors import InputError, problem
from opgen.emit.names import measured_attrs
from opgen.hardware import DType
from opgen.hardware.dtypes import INT32
from opgen.ir.operator import ANCHORED_NAMES, Operator, WorkBuffers
from opgen.schedules.matmul.outline import MatmulOutline
from opgen.schedules.scan.outline import ScanOutline
from opgen.schedules.scatter.outline import ScatterOutline
from opgen.schedules.sort.outline import SortOutline
from opgen.schedules.strided.kept_dtypes import held_as
from opgen.schedules.strided.plan import REPEATED, ZERO_IF_ABSENT, PlannedStage, StridedPlan, plan_sides
from opgen.schedules.strided_skeleton.outline import outline_of_views, with_constants, with_outline
from opgen.stages.cutting import cut_into_stages
from opgen.stages.guards import ALWAYS
from opgen.stages.stage import Stage, blocked_formats
from opgen.stages.strided import Operand, StridedStage
from opgen.vector.buffers import Buffer
from opgen.vector.fields import Field, HostScalars
from opgen.vector.form import TileForm
from opgen.vector.lower import COMPUTABLE
from opgen.vector.plan import Plan, attribute_fields, bare_plan

_ANCHORED = (ScanOutline, SortOutline, ScatterOutline, MatmulOutline)
_AUTO = "Write `schedule: auto`"
_GATHER_WEIGHT = 4  # a copy for each index takes as long as many vector calls


def plan_skeleton(spec: Operator) -> StridedPlan:
    """Raises InputError, with advice, for what it cannot do."""
    _require_plain(spec)
    spec = with_constants(spec)
    anchored = next((kind(spec) for kind in _ANCHORED if kind.name == spec.schedule), None)
    op = with_outline(spec, anchored.graph() if anchored else outline_of_views(spec))
    assert op.formula is not None
    plan, stage = bare_plan(op, Stage(), TileForm(frozenset())), _only_stage(op)
    flags = (Field("bool", attr) for attr in measured_attrs(op.formula))
    plan = replace(plan, scalars=HostScalars((*attribute_fields(op), *flags)))
    work = op.work_buffers or WorkBuffers()
    if work.named or work.result != WorkBuffers().result:
        plan = replace(plan, notes=(*plan.notes, f"of `work_buffers`, the skeleton {_name(op)} reads only `tile`"))
    planned = plan_sides(op, stage, lambda side: _side(side, plan, work))
    dtypes = {row: op.dtypes(row) for row in plan.variants}
    for own in dtypes.values():
        own |= {operand.name: own[operand.path.tensor] for side in planned.sides for operand in side.stage.operands}
        own |= _held_dtypes(planned, anchored.taken, own) if anchored else {}
    return StridedPlan(plan, [planned], {}, dtypes)


def _side(stage: StridedStage, plan: Plan, work: WorkBuffers) -> PlannedStage:
    """A source that is one tensor as it is has no maths."""
    has_maths = not stage.only_moves
    return PlannedStage(
        number=1,
        stage=stage,
        variants=plan.variants if has_maths else {},
        buffers=[Buffer("work", False, number=number) for number in range(work.tile if has_maths else 0)],
        uses={operand.name: _uses(operand) if operand in stage.inputs else [] for operand in stage.operands},
        first_passes={operand.name: 0 for operand in stage.inputs},
        borrowed={},
        passes=1,
        before_queues=(),
        weight=_GATHER_WEIGHT if any(operand.path.index for operand in stage.inputs) else 1,
    )


def _held_dtypes(planned: PlannedStage, taken: Mapping[str, str], dtypes: Mapping[str, DType]) -> dict[str, DType]:
    """All are as wide as the anchor's elements, but for indices."""
    elements, nodes = held_as(dtypes[list(taken.values())[-1]]), planned.stage.graph.nodes
    return {
        name: dtypes[taken["indices"]] if side.role == "indices" else INT32 if nodes[at].op == "argtopk" else elements
        for side in planned.sides
        for name, at in side.stage.held.items()
    }


def _name(op: Operator) -> str:
    return op.schedule if op.schedule in ANCHORED_NAMES else "strided"


def _require_plain(op: Operator) -> None:
    position, cannot = op.schedule_position or op.position, f"the skeleton {_name(op)} cannot do {op.name}"
    for tensor in (t for t in op.tensors if t.is_list or (t.optional and t in op.outputs)):
        what = "a list" if tensor.is_list else "an optional output"
        raise problem(tensor.position, f"{cannot}: '{tensor.declared}' is {what}", _AUTO)
    for tensor, dtype in ((t, d) for row in op.rows for t, d in zip(op.tensors, row.dtypes, strict=True)):
        if dtype not in COMPUTABLE:
            hint = f"It takes {', '.join(map(str, COMPUTABLE))}. For others write `schedule: auto`"
            raise problem(tensor.position, f"{cannot}: '{tensor.declared}' may be {dtype}", hint)
    for family in (family for family in op.families if not family.pads):
        hint = "Leave it out of `soc`, or write `schedule: auto`"
        raise problem(op.soc_position, f"{cannot}: {family.name} has no DataCopyPad", hint)
    for name in blocked_formats(op):
        raise problem(position, f"{cannot}: the format {name} stores a tensor in blocks", _AUTO)
    if op.workspace is not None or op.legacy:
        raise problem(position, f"{cannot}: it takes no `{'legacy' if op.legacy else 'workspace'}`", _AUTO)
    if not op.outputs:
        raise problem(position, f"{cannot}: it has no output to cut into tiles", _AUTO)


def _only_stage(op: Operator) -> StridedStage:
    position = op.schedule_position or op.position
    message = f"{op.name} has more tensors, or pieces of them, than one stage takes"
    too_many = problem(position, message, "Split it into two operators")
    try:
        _, (stage, *others), stored, _ = cut_into_stages(op)
    except InputError:  # its advice is for a formula
        raise too_many from None
    if stored:
        message = f"no strides line the tensors of {op.name} up, so a value would have to go through the workspace"
        raise problem(position, message, "Write a formula, which may take several stages, or make two operators")
    if others:
        raise too_many
    return replace(stage, inputs=tuple(_renamed(op, stage)))


def _renamed(op: Operator, stage: StridedStage) -> Iterator[Operand]:
    """The inputs in the spec's order. Where one has several tiles, each is named by its index or by a number."""
    counts, seen = Counter(operand.path.tensor for operand in stage.inputs), Counter[str]()
    taken = {*op.tensor_names, *(attr.name for attr in op.attrs)}
    for operand in sorted(stage.inputs, key=lambda operand: op.tensor_names.index(operand.path.tensor)):
        name, index = operand.path.tensor, operand.path.index
        if counts[name] > 1:
            name += f"_by_{index.tensor}" if index else f"_{seen[name]}"
            while name in taken:
                name += "_tile"
        taken.add(name)
        seen[operand.path.tensor] += 1
        yield operand._replace(name=name)


def _uses(operand: Operand) -> list[str]:
    return [REPEATED] * operand.repeats + [ZERO_IF_ABSENT] * (operand.guard != ALWAYS)
