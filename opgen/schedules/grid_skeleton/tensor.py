"""The C++ that measures and moves one tensor of these skeletons."""

from __future__ import annotations

from opgen.emit.conditions import RowTypes
from opgen.schedules.grid.runs import AtAxis
from opgen.schedules.grid_skeleton.placing import COLUMN_VALUES, ELEMENTS, IN_GM, KEPT, ROW_VALUES, SCALAR, Span
from opgen.schedules.grid_skeleton.plan import SkeletonPlan, is_widened


def count_dims(plan: SkeletonPlan, span: Span) -> str:
    """In the host code."""

    def bound(place: int | AtAxis | None) -> str:
        if isinstance(place, AtAxis):
            return "axis + 1" if place.after else "axis"
        return "END" if place is None else str(place)

    if not span.tensor:
        return "1"
    return f"CountDims({plan.names.tensors[span.tensor]}, {bound(span.begin)}, {bound(span.end)})"


class TensorCode:
    def __init__(self, plan: SkeletonPlan, types: RowTypes, name: str) -> None:
        tensor, (self.kind, batched, self._width) = plan.tensors[name], plan.operands[name]
        self._plan, self._is_list = plan, tensor.is_list
        self._dtypes = plan.dtypes_of(name)
        self._by_columns = plan.pattern.results == COLUMN_VALUES
        self.name, self.id, self.type = name, plan.names.tensors[name], types.of_tensor[name]
        self.is_output, self.in_place = name in plan.plan.stored, bool(tensor.in_place)
        self.batched = batched and plan.placing.batches != Span()
        self.widens = plan.may_widen(name)
        self.integer = all(dtype.kind in ("int", "bool") for dtype in self._dtypes)
        # Its fields of the tiling data, each empty where it has none
        self.given = plan.field(name, "has") if tensor.optional else ""
        self.members = plan.field(name, "count") if tensor.is_list else ""
        self.measured = (
            plan.field(name, "lengths" if tensor.is_list else "length") if self.kind in (KEPT, IN_GM) else ""
        )

    @property
    def route(self) -> str:
        if self._plan.is_total(self.name):
            return "total"
        return {KEPT: "kept", SCALAR: "scalar", IN_GM: "list" if self._is_list else "gm"}.get(self.kind, "queue")

    # In the host code

    @property
    def dtype(self) -> str:
        return "ge::DT_UNDEFINED" if self.name in self._plan.undecided else f"row.{self.id}"

    @property
    def width(self) -> str:
        """Of a row, or of what a batch keeps."""
        return count_dims(self._plan, self._width) if self._width else "columns"

    @property
    def misfits(self) -> str:
        """The test of its shape."""
        named = f'{{"{self.name}", {self.id}}}'
        if self._is_list:
            return f'!MeasureList(OP_NAME, "{self.name}", {self.id}, tiling.{self.members}, tiling.{self.measured})'
        if self.kind == IN_GM:
            return f"!MeasureTensor(OP_NAME, {named}, tiling.{self.measured})"
        sizes = {ELEMENTS: ["rows", self.width], ROW_VALUES: ["rows"], SCALAR: []}.get(self.kind, [self.width])
        test = f"!Holds(OP_NAME, {named}, {{{', '.join(['batches'] * self.batched + sizes) or 1}}})"
        return f"(tiling.{self.given} && {test})" if self.given else test

    # In the kernel

    @property
    def wide(self) -> str:
        """The type that the maths gets."""
        if all(is_widened(dtype) or dtype.cpp == "float" for dtype in self._dtypes):
            return "float"
        return f"Wide<{self.type}>" if self.widens else self.type

    @property
    def tile(self) -> str:
        """The variable that describes its part."""
        if self.kind == ELEMENTS and self._width:
            return self._plan.field(self._width.tensor, "tile")
        return "strip" if self.route == "total" else "tile"

    @property
    def length(self) -> str:
        """Of a tile's part of it, unless that is rows; of all of it, where it is handed over."""
        if self.kind == ROW_VALUES:
            return f"{self.tile}.rows"
        if self.kind == COLUMN_VALUES:
            return f"{self.tile}.{'width' if self._by_columns else 'columns'}"
        return f"tiling_.{self.measured}"

    @property
    def offset(self) -> str:
        """Where that part starts in GM. Empty at the tensor's start."""
        if self.kind == ELEMENTS:
            return f"{self.tile}.offset"
        if self.kind == self._plan.pattern.results and self._plan.operands[self.name].batched:
            return f"{self.tile}.firstResult"
        if self.kind in (ROW_VALUES, COLUMN_VALUES):
            along = "row" if self.kind == ROW_VALUES else "column"
            return f"{self.tile}.batch * grid.{along}s + " * self.batched + f"{self.tile}.{along}"
        if not self.batched:
            return ""
        return "tile.batch" if self.kind == SCALAR else f"tile.batch * {self.length}"

    @property
    def gm(self) -> str:
        return f"{self.id}Gm_[{self.offset}]" if self.offset else f"{self.id}Gm_"

    @property
    def bursts(self) -> str:
        return f"{self.tile}.Elements()" if self.kind == ELEMENTS else f"Bursts{{{self.length}}}"

    @property
    def count(self) -> str:
        """For a vector call on a tile's part of it."""
        if self.kind == ELEMENTS:
            return f"{self.tile}.count"
        return "tile.results" if self.kind == self._plan.pattern.results else f"WholeRepeats({self.length})"

    @property
    def not_copied(self) -> str:
        """When nothing is copied into its queue, whose only buffer may then hold an earlier tile."""
        plan, conditions = self._plan, [f"!tiling_.{self.given}"] if self.given else []
        if (plan.most_buffers == 1 or plan.widths) and self.kind != plan.pattern.results:
            conditions.append("tile.rows == 0" if self._by_columns else f"{self.tile}.columns == 0")
        return " || ".join(conditions)
