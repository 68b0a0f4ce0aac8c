"""What the templates are given, as `schedule`, about an operator that broadcasts or reduces."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from opgen.base.signature import Attr
from opgen.emit.arguments import axes_expression, flag_expression, ints_expression
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.emit.routine import uses_results
from opgen.schedules.general import cut as box_cut
from opgen.schedules.general import reduce as box_reduce
from opgen.schedules.lists import tiling as foreach
from opgen.schedules.lists.plan import MAX_LIST_LENGTH
from opgen.stages.stage import Stage
from opgen.vector.plan import Plan


class HostSchedule(NamedTuple):
    reduces: bool
    headers: Sequence[str]
    lines: Sequence[str]  # that line the tensors up
    tensors: Sequence[str]  # the id of each that the kernel moves
    passes: int
    totals: int
    result_bytes: int
    flat_on_310p: bool
    indexes: bool
    boxed: bool  # it has no flat schedule


class BoxTensor(NamedTuple):
    id: str
    type: str
    reduced: bool
    tiles: int  # one for each piece of an input that is split
    pieces: Sequence[tuple[str, int]]  # the id and the index of each that the formula uses


class KernelSchedule(NamedTuple):
    reduces: bool
    headers: Sequence[str]
    inputs: Sequence[BoxTensor]
    outputs: Sequence[BoxTensor]  # empty where each has the full shape
    uses_results: bool
    integers: bool


def host_schedule(plan: Plan, names: Names) -> HostSchedule | None:
    if (schedule := plan.schedule) is None:
        return None
    return HostSchedule(
        schedule.reduces,
        ["box_reduce.h" if schedule.reduces else "box_cut.h"],
        list(_line_up(plan, schedule, names)),
        [names.tensors[name] for name in plan.loaded + plan.stored],
        schedule.passes,
        plan.totals,
        plan.ub_bytes_per_result,
        not all(family.pads for family in plan.op.families),
        schedule.indexes,
        bool(schedule.needs_boxes),
    )


def _line_up(plan: Plan, schedule: Stage, names: Names) -> Iterator[str]:
    def shape(name: str) -> str:
        return f'{{"{name}", {names.tensors[name]}->GetStorageShape()}}'

    def moved(name: str) -> str:
        return f"{shape(name)}, row->{names.tensors[name]}, tiling->{names.tensors[name]}"

    def span(inputs: Sequence[str]) -> str:
        return " | ".join(names.local(f"{name}_span") for name in inputs)

    def place(name: str, skipped: str = "") -> str:
        call = f"Read({moved(name)}" if name in plan.loaded else f"LineUp({shape(name)}"
        if name in schedule.splits:
            pieces, axis = schedule.splits[name]
            call = f"ReadPieces({moved(name)}, {pieces}, {ints_expression(plan.op, axis)}"
        return f"const Span {span([name])} = space.{call}{skipped});"

    if schedule.reduces:
        yield f"ReduceSpace space(OP_NAME, {axes_expression(plan.op, schedule.axes)});"
    else:
        yield "BoxSpace space(OP_NAME);"
    yield from (place(name) for name, keep in schedule.inputs.items() if keep is True)
    for inputs, needs_elements in schedule.operands:
        label = inputs[0] if len(inputs) == 1 else f"broadcast({', '.join(inputs)})"
        yield f'space.Reduce("{label}", {span(inputs)}, OfNothing::{"UN" * needs_elements}DEFINED);'
    for name, keep in schedule.inputs.items():
        if keep is not True:
            kept = f"{flag_expression(plan.op, keep)} ? 0 : " if isinstance(keep, Attr) else ""
            yield place(name, f", {kept}space.axisDims")
    for output in schedule.outputs:
        spans = [span(output.direct), f"space.Result({span(output.through)})" * bool(output.through)]
        after = f", /* after passes: */ {output.after}" * schedule.reduces
        method = "WriteResult" if output.reduced else "Write"
        yield f"space.{method}({moved(output.name)}, {' | '.join(filter(None, spans))}{after});"


def kernel_schedule(plan: Plan, names: Names, types: RowTypes) -> KernelSchedule | None:
    if (schedule := plan.schedule) is None:
        return None

    def describe(name: str) -> BoxTensor:
        pieces = [(names.access(access), access.piece) for access in schedule.accesses(name) if access.split]
        return BoxTensor(names.tensors[name], types.of_tensor[name], name in plan.reduced, plan.pieces(name), pieces)

    inputs, outputs = (list(map(describe, side)) for side in (plan.loaded, plan.stored))
    return KernelSchedule(
        schedule.reduces,
        ["box_operand.h", *["box_reducer.h"] * schedule.reduces],
        inputs,
        outputs if schedule.needs_boxes or schedule.outputs_differ else [],
        uses_results(plan),
        plan.folds_integers,
    )


def shared_context(plans: Sequence[Plan]) -> dict[str, Any]:
    """For the headers that a project's operators share, so that each holds only what some operator uses."""
    reducing = [plan for plan in plans if plan.reduces]
    return {
        "cut": box_cut,
        "reduce": box_reduce,
        "lists": foreach,
        "max_list_length": MAX_LIST_LENGTH,
        "reduces_lists": any(plan.foreach for plan in reducing),
        "broadcasts": any(plan.schedule and not plan.schedule.reduces for plan in plans),
        "splits": any(plan.schedule and plan.schedule.splits for plan in plans),
        "integers": any(plan.folds_integers for plan in reducing),
        "indexes": any(each and each.indexes for plan in reducing for each in (plan.schedule, plan.foreach)),
        "longs": any(
            (plan.schedule or plan.foreach) and plan.op.dtypes(row)[name].size == 8
            for plan in plans
            for row in plan.variants
            for name in plan.loaded + plan.stored
        ),
        "chip_310b": any(family.arch == 300 for plan in reducing for family in plan.op.families),
    }
