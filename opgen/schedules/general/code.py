"""What the box engine adds to an operator's sources."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from opgen.base.signature import Attr
from opgen.emit.arguments import axes_expression
from opgen.emit.code import Code, Entry
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.emit.tiling import TilingValues
from opgen.schedules.weight import weight_of
from opgen.vector.plan import Plan


@dataclass(frozen=True, kw_only=True)
class BoxCode(Code):
    line_up: Sequence[str]  # the statements of tiling that line the tensors up
    tensors: Sequence[str]  # the id of each that the kernel moves
    boxes_outputs: bool  # unless each output is one run of elements
    totals: int


def box_code(plan: Plan, names: Names, types: RowTypes) -> BoxCode:
    stage, reduces = plan.stage, plan.reduces
    arguments = (stage.axes, *stage.inputs.values(), *(split.axis for split in stage.splits.values()))
    return BoxCode(
        shapes=[*stage.inputs, *plan.stored],
        arguments=[argument for argument in arguments if isinstance(argument, Attr | str)],
        host_headers=["box_reduce.h" if reduces else "box_broadcast.h", *(["box_pieces.h"] if stage.splits else [])],
        kernel_headers=["box_operand.h", *reducer_headers(plan), *scalar_headers(plan, plan.loaded)],
        tiling_headers=["boxes.h"],
        namespaces=["box_operand", "box_reducer"] if reduces else ["box_operand"],
        template_parameters=["Schedule SCHEDULE"] if reduces else [],
        queue_depth="buffers" if stage.along_axes else "BUFFER_NUM",
        result_length="tiling.boxes.resultLength",
        weight=weight_of(plan.op),
        syncs=reduces,
        entries=_entries(plan, names, types),
        line_up=list(line_up(plan, TilingValues(plan.op, names))),
        tensors=[names.tensors[name] for name in plan.moved],
        boxes_outputs=bool(stage.along_axes) or stage.outputs_differ,
        totals=plan.totals,
    )


def _entries(plan: Plan, names: Names, types: RowTypes) -> list[Entry]:
    addresses = (*(names.tensors[name] for name in plan.moved), *(["workspace"] if plan.reduces else []))
    if plan.reduces:
        kernels = (types.instance(plan.op.kernel_class, f"Schedule::{mode}") for mode in ("ROWS", "COLUMNS"))
        return [Entry(key, kernel, addresses, note="any other shapes, in boxes") for key, kernel in enumerate(kernels)]
    kernel = types.instance(plan.op.kernel_class)
    return [
        Entry(0, kernel, addresses, note="equal shapes and scalars"),
        Entry(1, kernel, addresses, "ProcessBroadcast", "any other broadcast, in boxes"),
    ]


def reducer_headers(plan: Plan) -> list[str]:
    wanted = {"box_reducer.h": plan.reduces, "box_integers.h": plan.folds_integers, "box_indexes.h": plan.stage.indexes}
    return [name for name in wanted if wanted[name]]


def scalar_headers(plan: Plan, inputs: Iterable[str]) -> list[str]:
    """For inputs of which one element may fill a tile."""
    columns = [plan.op.tensor_names.index(name) for name in inputs]
    return ["scalar_long.h"] if any(row.dtypes[i].size == 8 for row in plan.variants for i in columns) else []


def line_up(plan: Plan, values: TilingValues) -> Iterator[str]:
    stage = plan.stage

    def named(name: str) -> str:
        return f'{{"{name}", {values.dims(name)}}}'

    def moved(name: str) -> str:
        return f"{named(name)}, {values.field('row', name)}, {values.field('tiling', name)}"

    def span(inputs: Sequence[str]) -> str:
        return " | ".join(values.names.local(f"{name}_span") for name in inputs)

    def place(name: str, skipped: str = "") -> str:
        call = f"Read({moved(name)}" if name in plan.loaded else f"LineUp({named(name)}"
        if split := stage.splits.get(name):
            call = f"ReadPieces({moved(name)}, {split.pieces}, {values.ints(split.axis)}"
        return f"const Span {span([name])} = space.{call}{skipped});"

    if stage.reduces:
        listed = "" if stage.axes is None else values.ints(stage.axes)
        yield f"ReduceSpace space(OP_NAME, {axes_expression(plan.op, stage.axes, listed)});"
    else:
        yield "BoxSpace space(OP_NAME);"
    yield from (place(name) for name, keep in stage.inputs.items() if keep is True)
    for inputs, needs_elements in stage.operands:
        label = inputs[0] if len(inputs) == 1 else f"broadcast({', '.join(inputs)})"
        yield f'space.Reduce("{label}", {span(inputs)}, OfNothing::{"UNDEFINED" if needs_elements else "DEFINED"});'
    for name, keep in stage.inputs.items():
        if keep is not True:
            kept = f"{values.flag(keep)} ? 0 : " if isinstance(keep, Attr) else ""
            yield place(name, f", {kept}space.axisDims")
    for output in stage.outputs:
        spans = [span(output.direct), f"space.Result({span(output.through)})" if output.through else ""]
        after = f", /* after passes: */ {output.after}" if stage.reduces else ""
        method = "WriteResult" if output.reduced else "Write"
        yield f"space.{method}({moved(output.name)}, {' | '.join(filter(None, spans))}{after});"
