"""Plans the one stage of a strided skeleton."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from opgen.base.errors import InputError, problem
from opgen.emit.names import measured_attrs
from opgen.ir.operator import Operator, WorkBuffers
from opgen.schedules.strided.plan import REPEATED, ZERO_IF_ABSENT, PlannedStage, StridedPlan
from opgen.schedules.strided_skeleton.outline import with_outline
from opgen.stages.cutting import cut_into_stages
from opgen.stages.guards import ALWAYS
from opgen.stages.stage import Stage, blocked_formats
from opgen.stages.strided import Operand, StridedStage
from opgen.vector.buffers import Buffer
from opgen.vector.fields import Field, HostScalars
from opgen.vector.form import TileForm
from opgen.vector.lower import COMPUTABLE
from opgen.vector.plan import attribute_fields, bare_plan

_AUTO = "Write `schedule: auto`"
_GATHER_WEIGHT = 4  # a copy for each index takes as long as many vector calls


def plan_skeleton(spec: Operator) -> StridedPlan:
    """Raises InputError, with advice, for what it cannot do."""
    _require_plain(spec)
    op = with_outline(spec)
    assert op.formula is not None
    plan, stage = bare_plan(op, Stage(), TileForm(frozenset())), _only_stage(op)
    flags = (Field("bool", attr) for attr in measured_attrs(op.formula))
    plan = replace(plan, scalars=HostScalars((*attribute_fields(op), *flags)))
    work = op.work_buffers or WorkBuffers()
    if work.named or work.result != WorkBuffers().result:
        plan = replace(plan, notes=(*plan.notes, "of `work_buffers`, the skeleton strided reads only `tile`"))
    planned = PlannedStage(
        number=1,
        stage=stage,
        variants=plan.variants,
        buffers=[Buffer("work", False, number=number) for number in range(work.tile)],
        uses={operand.name: _uses(operand) if operand in stage.inputs else [] for operand in stage.operands},
        first_passes={operand.name: 0 for operand in stage.inputs},
        borrowed={},
        passes=1,
        before_queues=(),
        weight=_GATHER_WEIGHT if any(operand.path.index for operand in stage.inputs) else 1,
    )
    dtypes = {row: op.dtypes(row) for row in plan.variants}
    for own in dtypes.values():
        own |= {operand.name: own[operand.path.tensor] for operand in stage.operands}
    return StridedPlan(plan, [planned], {}, dtypes)


def _require_plain(op: Operator) -> None:
    position, cannot = op.schedule_position or op.position, f"the skeleton strided cannot do {op.name}"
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
