"""What the templates of these skeletons are given."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.emit.code import Code, TilingField
from opgen.emit.conditions import RowTypes
from opgen.emit.placeholders import Placeholder
from opgen.schedules.grid_skeleton.placing import (
    COLUMN_VALUES,
    IN_GM,
    ROW_VALUES,
    Span,
)
from opgen.schedules.grid_skeleton.plan import COLUMN, ELEMENT, ONCE, ROW, Buffer, Pattern, SkeletonPlan
from opgen.schedules.grid_skeleton.tensor import TensorCode, count_dims
from opgen.schedules.limits import MAX_LIST_LENGTH

_HELPERS = {
    ROW_VALUES: ["row_tile.h", "row_reduce.h"],
    COLUMN_VALUES: ["column_tile.h", "column_reduce.h"],
}


class Width(NamedTuple):
    """Rows of another length than the grid's."""

    tile: str
    columns: str
    pitch: str
    value: str
    dtypes: Sequence[str]


class Allocation(NamedTuple):
    id: str
    role: str
    type: str
    length: str
    need: str  # the host's call that counts it; empty where a queue's call has


@dataclass(frozen=True, kw_only=True)
class GridSkeletonCode(Code):
    pattern: Pattern
    tensors: Sequence[TensorCode]
    dims: Mapping[str, str]  # the host's variables for the grid's dims
    axis: tuple[str, str, TensorCode] | None  # an attribute's name and id, and the tensor whose axis it names
    has_batches: bool
    writes: str  # whether there is work, where empty rows give nothing
    pitch_dtypes: Sequence[str]
    widths: Sequence[Width]
    allocations: Sequence[Allocation]
    most_buffers: int


def skeleton_code(plan: SkeletonPlan, types: RowTypes) -> GridSkeletonCode:
    placing, axis, names = plan.placing, plan.placing.axis, plan.names
    by_name = {name: TensorCode(plan, types, name) for name in plan.tensors}
    tensors = list(by_name.values())
    routes, roles = {tensor.route for tensor in tensors}, {buffer.role for buffer in plan.buffers}
    headers = ["by_hand.h", "row_broadcast.h", "column_broadcast.h", *_HELPERS[plan.pattern.results]]
    wanted = {"fetch.h": roles & {"fetch", "store"}, "other_rows.h": plan.widths, "list_member.h": "list" in routes}
    cuts = "own_columns.h" if plan.pattern.results == COLUMN_VALUES else "own_rows.h"
    return GridSkeletonCode(
        shapes=plan.plan.moved,
        arguments=[axis.attr] if axis else [],
        fields=list(_fields(plan, tensors)),
        host_headers=[cuts, *(["lengths.h"] if routes & {"gm", "list"} else [])],
        kernel_headers=[*headers, *(name for name in wanted if wanted[name])],
        tiling_headers=["grid.h"],
        namespaces=["op_tiles"],
        sizes_by_element=False,
        pattern=plan.pattern,
        tensors=tensors,
        sizes=list(plan.named_buffers.items()),
        dims={name: count_dims(plan, getattr(placing, name)) for name in ("batches", "rows", "columns")},
        axis=axis and (axis.attr.name, names.attrs[axis.attr.name], by_name[axis.tensor]),
        has_batches=placing.batches != Span(),
        writes=" || ".join(f"{count_dims(plan, span) if span else 'columns'} > 0" for span in plan.written_widths),
        pitch_dtypes=_dtypes([by_name[name] for name in plan.aligned]),
        widths=[
            Width(
                plan.field(span.tensor, "tile"),
                plan.field(span.tensor, "columns"),
                plan.field(span.tensor, "pitch"),
                count_dims(plan, span),
                _dtypes([by_name[name] for name in own]),
            )
            for span, own in plan.widths.items()
        ],
        allocations=[_allocation(plan, buffer, by_name.get(buffer.tensor)) for buffer in plan.buffers],
        most_buffers=plan.most_buffers,
    )


def skeleton_placeholders(plan: SkeletonPlan, types: RowTypes) -> Iterator[Placeholder]:
    """Only the first input is ever copied, so that a new one changes no line that the user has replaced."""
    tensors = {name: TensorCode(plan, types, name) for name in plan.tensors}
    for output in (tensor for tensor in plan.plan.op.outputs if plan.operands[tensor.name].kind != IN_GM):
        own, first = tensors[output.name], tensors.get(output.in_place or next(iter(plan.plan.loaded), ""))
        alike = first and (first.kind, first.count, first.wide, first.given) == (own.kind, own.count, own.wide, "")
        if first and alike and (output.in_place or own.route == "queue"):
            yield Placeholder(own.name, first.name, "CopyTile", f"CopyTile({own.id}, {first.id}, {own.count});", False)
        else:
            yield Placeholder(own.name, None, "ZeroTile", f"ZeroTile({own.id}, {own.count});", False)


def _fields(plan: SkeletonPlan, tensors: Sequence[TensorCode]) -> Iterator[TilingField]:
    for span in plan.widths:
        yield TilingField("uint64_t", plan.field(span.tensor, "columns"), f"the length of a row of {span.tensor}")
        yield TilingField("uint64_t", plan.field(span.tensor, "pitch"))
    if plan.widths:
        yield TilingField("uint64_t", "workPitch", "the longest pitch, which the work buffers have room for")
    yield from (TilingField("uint64_t", field) for field in plan.named_buffers)
    for tensor in tensors:
        if tensor.members:
            yield TilingField("uint64_t", tensor.members, "how many members the list has")
            yield TilingField("uint64_t", f"{tensor.measured}[{MAX_LIST_LENGTH}]")
        elif tensor.measured:
            yield TilingField("uint64_t", tensor.measured, "of each batch" if tensor.batched else "")
        if tensor.given:
            yield TilingField("bool", tensor.given)


def _dtypes(tensors: Sequence[TensorCode]) -> list[str]:
    """One tensor stands for those that have its type."""
    return list({tensor.type: tensor.dtype for tensor in reversed(tensors)}.values())[::-1]


def _allocation(plan: SkeletonPlan, buffer: Buffer, tensor: TensorCode | None) -> Allocation:
    if buffer.role in ("fetch", "store"):
        return Allocation(buffer.id, buffer.role, "", "FETCH_BYTES", "Once(Queued(ge::DT_UINT8), FETCH_BYTES)")
    size = f"{'Queued' if buffer.is_queue else 'Held'}({tensor.dtype if tensor else 'ge::DT_FLOAT'})"
    call = "Once" if buffer.per == ONCE else f"Per{buffer.per.title()}"
    need = f"{call}({size}, tiling.{buffer.times})" if buffer.times else f"{call}({size})"
    element = "float" if tensor is None else tensor.wide if buffer.role in ("kept", "total") else tensor.type
    return Allocation(buffer.id, buffer.role, element, _length(plan, buffer), "" if buffer.role == "wide" else need)


def _length(plan: SkeletonPlan, buffer: Buffer) -> str:
    if buffer.times:
        return f"RoomFor({'grid.tileRows * ' * (buffer.per == ROW)}tiling.{buffer.times})"
    if buffer.per == plan.per_result:
        return "grid.resultLength"
    return {ELEMENT: "grid.tileLength", ROW: "RoomFor(grid.tileRows)", COLUMN: "RoomFor(grid.pitch)"}[buffer.per]
