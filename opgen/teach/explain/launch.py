"""One case of an operator, with what tiling decides for it."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from opgen.base.errors import RefusalError
from opgen.base.signature import Attr, AttrValue, Row, Shape, members, owner
from opgen.cases.case import Case
from opgen.emit.names import Names
from opgen.hardware import Chip, DType
from opgen.ir.formula.access import Access
from opgen.ir.inference.arguments import Values
from opgen.ir.inference.ranges import largest_shapes
from opgen.ir.shapes.rules import Custom
from opgen.schedules.flat.tiling import Split, count_elements, length_of, split
from opgen.schedules.general.cut import DIRECT, GATHER, SCALAR, Cut, Placed
from opgen.schedules.general.tiling import BoxTiling, find_space, tile_space
from opgen.schedules.lists.tiling import ListCut, cut_members, member_lengths, stream_length
from opgen.schedules.scalars import scalar_fields
from opgen.vector.buffers import BUFFER_NUM
from opgen.vector.plan import Plan
from opgen.vector.variants import Variant


@dataclass(frozen=True, eq=False)
class Launch:
    plan: Plan
    row: Row
    chip: Chip
    shapes: Mapping[str, Shape]  # of the inputs and the outputs
    attrs: Mapping[str, AttrValue]
    values: Values
    scalars: Mapping[int | Attr, int | float]  # the plan's fields, by their source
    tiling: Split | Cut | ListCut
    boxes: BoxTiling | None  # None for a kernel that has only the flat schedule, or walks lists
    lengths: Sequence[int] = ()  # of the members, for a formula on lists

    @functools.cached_property
    def dtypes(self) -> dict[str, DType]:
        return self.plan.op.dtypes(self.row)

    @functools.cached_property
    def names(self) -> Names:
        return Names(self.plan)

    @functools.cached_property
    def placed(self) -> dict[str, Placed]:
        """How each tensor that the kernel moves gets between GM and a tile."""
        moved = self.plan.loaded + self.plan.stored
        if self.boxes is None:
            shared = self.plan.foreach.shared if self.plan.foreach else ()
            return {name: Placed(0, [0], SCALAR) if name in shared else Placed(1, [1]) for name in moved}
        return dict(zip(moved, self.boxes.cut.tensors, strict=True))

    @property
    def variant(self) -> Variant:
        return self.plan.variants[self.row]

    @property
    def reduces(self) -> bool:
        return self.plan.reduces

    @property
    def schedule(self) -> str:
        return self.boxes.mode if self.boxes else "lists" if self.plan.foreach else "flat"

    @property
    def tiling_key(self) -> int:
        return self.boxes.key if self.boxes else 0

    @property
    def block_dim(self) -> int:
        if isinstance(self.tiling, ListCut):
            return self.tiling.cores
        return self.tiling.block_dim if isinstance(self.tiling, Split) else self.tiling.teams * self.tiling.team_size

    @property
    def queue_depth(self) -> int:
        """The buffers of each queue."""
        return self.tiling.buffers if isinstance(self.tiling, Cut) else BUFFER_NUM

    def dtype_of(self, name: str) -> DType:
        """Also of a list's member."""
        return self.dtypes[owner(name)]

    def label(self, access: Access) -> str:
        """A piece goes by its name in the kernel."""
        return self.names.access(access) if access.split else access.tensor

    def route_of(self, name: str) -> str:
        return {DIRECT: "direct", SCALAR: "scalar", GATHER: "gather"}[self.placed[name].route]


def moved_length(name: str, shapes: Mapping[str, Shape]) -> int:
    """A skeleton reads only the first member of a list, and nothing of an input that is left out."""
    return sum(length_of(shapes[member]) for member in members(name, shapes)[:1])


def plan_launch(
    plan: Plan, row: Row, chip: Chip, inputs: Mapping[str, Shape], attrs: Mapping[str, AttrValue], values: Values
) -> Launch:
    """Raises RefusalError where InferShape or tiling would refuse."""
    op = plan.op
    if not plan.runs(row):
        unsized = next(dtype for dtype in op.moved_dtypes(row) if not dtype.fits_cpp)
        raise RefusalError(f"no C++ type holds one element of {unsized}, so the kernel cannot copy it yet")
    scalars = dict(zip((field.source for field in plan.fields), scalar_fields(plan, row, attrs), strict=True))
    shapes = {**inputs, **largest_shapes(op, inputs, attrs, values)}
    first = next((inputs[members(tensor.name, inputs)[0]] for tensor in op.inputs if not tensor.optional), ())
    shapes |= {tensor.name: first for tensor in op.outputs if isinstance(tensor.shape, Custom)}
    if plan.schedule:
        boxes = tile_space(plan, row, chip, find_space(plan, Case(chip, row, inputs, attrs, values)))
        return Launch(plan, row, chip, shapes, attrs, values, scalars, boxes.flat or boxes.cut, boxes)
    if plan.foreach:
        lengths = member_lengths(plan, inputs)
        cut = cut_members(plan, row, chip, lengths) if plan.reduces else split(plan, row, chip, stream_length(lengths))
        return Launch(plan, row, chip, shapes, attrs, values, scalars, cut, None, lengths)
    if plan.own_lengths:
        length = max((moved_length(name, shapes) for name in plan.loaded + plan.stored), default=0)
    else:
        length = count_elements(plan, inputs)
    return Launch(plan, row, chip, shapes, attrs, values, scalars, split(plan, row, chip, length), None)
