"""What the templates of these skeletons are given."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.emit.code import Code, TilingField
from opgen.emit.conditions import RowTypes
from opgen.emit.placeholders import Placeholder
from opgen.schedules.grid.runs import AtAxis
from opgen.schedules.grid_skeleton.placing import (
    COLUMN_VALUES,
    ELEMENTS,
    IN_GM,
    KEPT,
    ROW_VALUES,
    SCALAR,
    Span,
)
from opgen.schedules.grid_skeleton.plan import COLUMN, ELEMENT, ONCE, ROW, Buffer, Pattern, SkeletonPlan, is_widened
from opgen.schedules.limits import MAX_LIST_LENGTH

_HELPERS = {
    ROW_VALUES: ["row_tile.h", "row_reduce.h"],
    COLUMN_VALUES: ["column_tile.h", "column_reduce.h"],
}


class Moved(NamedTuple):
    """A tensor, with the C++ that moves it."""

    name: str
    id: str
    kind: str
    route: str  # queue, total, kept, scalar, gm or list
    is_output: bool
    in_place: bool
    batched: bool
    type: str
    wide: str  # the type that the maths gets
    widens: bool
    integer: bool  # in every dtype row
    tile: str  # that describes its rows
    gm: str  # where a tile's part of it starts
    length: str  # of that part, as Fetch takes it; of all of it, for a tensor that is handed over
    bursts: str
    lanes: str  # for a vector call on that part
    given: str  # the field that tells whether an optional tensor is there
    sizes: str  # the host's, that it must hold; empty unless it is in the grid
    kept: str  # the host's count of what stays in UB
    measured: str  # the field that takes its number of elements, if any
    members: str

    @property
    def misfits(self) -> str:
        """The host's test of its shape."""
        named = f'{{"{self.name}", {self.id}}}'
        if self.members:
            return f'!MeasureList(OP_NAME, "{self.name}", {self.id}, tiling.{self.members}, tiling.{self.measured})'
        if self.route == "gm":
            return f"!MeasureTensor(OP_NAME, {named}, tiling.{self.measured})"
        test = f"!Holds(OP_NAME, {named}, {{{self.sizes}}})"
        return f"(tiling.{self.given} && {test})" if self.given else test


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
    tensors: Sequence[Moved]
    sizes: Mapping[str, str]  # the host's variables for the grid's dims
    axis: str  # the attribute that names the rows
    source: tuple[str, str]  # the name and the id of the tensor that has that axis
    has_batches: bool
    writes: str  # whether there is work, where empty rows give nothing
    pitch_dtypes: Sequence[str]
    widths: Sequence[Width]
    allocations: Sequence[Allocation]
    most_buffers: int


def skeleton_code(plan: SkeletonPlan, types: RowTypes) -> GridSkeletonCode:
    placing, names = plan.placing, plan.names
    tensors = [_moved(plan, types, name) for name in plan.tensors]
    routes, roles = {tensor.route for tensor in tensors}, {buffer.role for buffer in plan.buffers}
    headers = ["by_hand.h", "row_broadcast.h", "column_broadcast.h", *_HELPERS[plan.pattern.results]]
    wanted = {"fetch.h": roles & {"fetch", "store"}, "other_rows.h": plan.widths, "list_member.h": "list" in routes}
    cuts = "own_columns.h" if plan.pattern.results == COLUMN_VALUES else "own_rows.h"
    return GridSkeletonCode(
        shapes=plan.plan.moved,
        arguments=[placing.axis] if placing.axis else [],
        fields=list(_fields(plan, tensors)),
        host_headers=[cuts, *(["lengths.h"] if any(tensor.measured for tensor in tensors) else [])],
        kernel_headers=[*headers, *(name for name in wanted if wanted[name])],
        tiling_headers=["grid.h"],
        namespaces=["op_tiles"],
        sizes_by_element=False,
        pattern=plan.pattern,
        tensors=tensors,
        sizes={name: _count(plan, getattr(placing, name)) for name in ("batches", "rows", "columns")},
        axis=names.attrs[placing.axis.name] if placing.axis else "",
        source=(placing.rows.tensor, names.tensors.get(placing.rows.tensor, "")),
        has_batches=placing.batches != Span(),
        writes=" || ".join(f"{_count(plan, span) if span else 'columns'} > 0" for span in plan.written_widths),
        pitch_dtypes=_dtypes(plan, plan.aligned),
        widths=[
            Width(
                plan.field(span.tensor, "tile"),
                plan.field(span.tensor, "columns"),
                plan.field(span.tensor, "pitch"),
                _count(plan, span),
                _dtypes(plan, own),
            )
            for span, own in plan.widths.items()
        ],
        allocations=[_allocation(plan, types, buffer) for buffer in plan.buffers],
        most_buffers=plan.most_buffers,
    )


def skeleton_placeholders(plan: SkeletonPlan, types: RowTypes) -> Iterator[Placeholder]:
    """Only the first input is ever copied, so that a new one changes no line that the user has replaced."""
    moved = {name: _moved(plan, types, name) for name in plan.tensors}
    for output in (tensor for tensor in plan.plan.op.outputs if plan.operands[tensor.name].kind != IN_GM):
        own, first = moved[output.name], moved.get(output.in_place or next(iter(plan.plan.loaded), ""))
        copies = first and (first.kind, first.lanes, first.wide) == (own.kind, own.lanes, own.wide)
        if first and copies and first.route != "gm" and not first.given and (output.in_place or own.route == "queue"):
            yield Placeholder(
                output.name, first.name, "CopyTile", f"CopyTile({own.id}, {first.id}, {own.lanes});", False
            )
        else:
            yield Placeholder(output.name, None, "ZeroTile", f"ZeroTile({own.id}, {own.lanes});", False)


def _fields(plan: SkeletonPlan, tensors: Sequence[Moved]) -> Iterator[TilingField]:
    for span in plan.widths:
        yield TilingField("uint64_t", plan.field(span.tensor, "columns"), f"the length of a row of {span.tensor}")
        yield TilingField("uint64_t", plan.field(span.tensor, "pitch"))
    if plan.widths:
        yield TilingField("uint64_t", "workPitch", "the longest pitch, which the work buffers have room for")
    for tensor in tensors:
        if tensor.members:
            yield TilingField("uint64_t", tensor.members, "how many members the list has")
            yield TilingField("uint64_t", f"{tensor.measured}[{MAX_LIST_LENGTH}]")
        elif tensor.measured:
            yield TilingField("uint64_t", tensor.measured, "of each batch" if tensor.batched else "")
        if tensor.given:
            yield TilingField("bool", tensor.given)


def _count(plan: SkeletonPlan, span: Span) -> str:
    def bound(place: int | AtAxis | None) -> str:
        if isinstance(place, AtAxis):
            return "axis + 1" if place.after else "axis"
        return "END" if place is None else str(place)

    if not span.tensor:
        return "1"
    return f"CountDims({plan.names.tensors[span.tensor]}, {bound(span.begin)}, {bound(span.end)})"


def _dtypes(plan: SkeletonPlan, names: Sequence[str]) -> list[str]:
    """One tensor stands for those that always have its dtype."""
    op = plan.plan.op
    columns = {tuple(op.dtypes(row)[name] for row in plan.plan.variants): name for name in reversed(names)}
    return [_dtype(plan, name) for name in names if name in columns.values()]


def _dtype(plan: SkeletonPlan, name: str) -> str:
    return "ge::DT_UNDEFINED" if name in plan.undecided else f"row.{plan.names.tensors[name]}"


def _moved(plan: SkeletonPlan, types: RowTypes, name: str) -> Moved:
    tensor, (kind, batched, width), own = plan.tensors[name], plan.operands[name], plan.names.tensors[name]
    column = [plan.plan.op.dtypes(row)[name] for row in plan.plan.variants]
    floats = all(is_widened(dtype) or dtype.cpp == "float" for dtype in column)
    stored, by_columns = types.of_tensor[name], plan.pattern.results == COLUMN_VALUES
    route = {KEPT: "kept", SCALAR: "scalar", IN_GM: "list" if tensor.is_list else "gm"}.get(kind, "queue")
    route = "total" if plan.is_total(name) else route
    tile = plan.field(width.tensor, "tile") if width and kind == ELEMENTS else "strip" if route == "total" else "tile"
    measured = plan.field(name, "lengths" if tensor.is_list else "length") if kind in (KEPT, IN_GM) else ""
    batch = ["batches"] if batched and plan.placing.batches != Span() else []
    offset, length, sizes = "", f"tiling_.{measured}", []
    if kind == ELEMENTS:
        offset, sizes = f"{tile}.offset", [*batch, "rows", _count(plan, width) if width else "columns"]
    elif kind in (ROW_VALUES, COLUMN_VALUES):
        along = "row" if kind == ROW_VALUES else "column"
        offset = f"{tile}.batch * grid.{along}s + " * bool(batch) + f"{tile}.{along}"
        offset = f"{tile}.firstResult" if batched and kind == plan.pattern.results else offset
        length, sizes = f"{tile}.{'width' if by_columns and along == 'column' else f'{along}s'}", [*batch, f"{along}s"]
    elif kind != IN_GM:
        offset = ("tile.batch" + f" * {length}" * (kind == KEPT)) * bool(batch)
        sizes = [*batch, _count(plan, width)] if width else batch or ["1"]
    count = "tile.results" if kind == plan.pattern.results else f"WholeRepeats({length})"
    return Moved(
        name,
        own,
        kind,
        route,
        name in plan.plan.stored,
        bool(tensor.in_place),
        bool(batch),
        stored,
        "float" if floats else f"Wide<{stored}>" if plan.may_widen(name) else stored,
        plan.may_widen(name),
        all(dtype.kind in ("int", "bool") for dtype in column),
        tile,
        f"{own}Gm_, {offset or 0}" if kind == SCALAR else f"{own}Gm_[{offset}]" if offset else f"{own}Gm_",
        length,
        f"{tile}.Elements()" if kind == ELEMENTS else f"Bursts{{{length}}}",
        f"{tile}.count" if kind == ELEMENTS else count,
        plan.field(name, "has") if tensor.optional else "",
        ", ".join(sizes),
        _count(plan, width) if width else "",
        measured,
        plan.field(name, "count") if tensor.is_list else "",
    )


def _allocation(plan: SkeletonPlan, types: RowTypes, buffer: Buffer) -> Allocation:
    name, entries = buffer.tensor, f"tiling.{buffer.times}" if buffer.times else ""
    if buffer.role in ("fetch", "store"):
        return Allocation(buffer.id, buffer.role, "", "FETCH_BYTES", "Once(Queued(ge::DT_UINT8), FETCH_BYTES)")
    results = ROW if plan.pattern.results == ROW_VALUES else COLUMN
    length = {
        ELEMENT: "grid.tileLength",
        ROW: "RoomFor(grid.tileRows)",
        COLUMN: "RoomFor(grid.pitch)",
        ONCE: f"RoomFor({entries})",
        results: "grid.resultLength",
    }[buffer.per]
    length = f"RoomFor(grid.tileRows * {entries})" if buffer.per == ROW and entries else length
    size = f"{'Queued' if buffer.is_queue else 'Held'}({_dtype(plan, name) if name else 'ge::DT_FLOAT'})"
    call = "Once" if buffer.per == ONCE else f"Per{buffer.per.title()}"
    need = "" if buffer.role == "wide" else f"{call}({', '.join(filter(None, [size, entries]))})"
    element = "float" if not name else types.of_tensor[name]
    return Allocation(
        buffer.id,
        buffer.role,
        _moved(plan, types, name).wide if buffer.role in ("kept", "total") else element,
        length,
        need,
    )
