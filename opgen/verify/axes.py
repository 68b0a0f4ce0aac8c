"""Which dims of a case's inputs are one axis, so that the case can grow or shrink along it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from opgen.base.signature import Attr, Shape, owner
from opgen.cases.case import Case
from opgen.ir.inference.arguments import Arguments, reduced_axes
from opgen.schedules.schedule import Schedule

Axis = tuple[str, int]  # a list's member, if any; and a place counted from the last dim, or in a skeleton a size


class Dim(NamedTuple):
    axis: Axis | None  # None for a dim that keeps its size
    size: int  # of each piece
    pieces: int = 1  # into which the formula splits it


class Axes:
    def __init__(self, schedule: Schedule, case: Case) -> None:
        self._op, self._stage, self._related, self.case = schedule.op, schedule.plan.stage, schedule.relates_dims, case
        self._reduced_places = self._find_reduced()
        self.dims = {name: self._dims(name, shape) for name, shape in case.shapes.items()}
        self.sizes: dict[Axis, int] = {dim.axis: dim.size for dims in self.dims.values() for dim in dims if dim.axis}

    def is_reduced(self, axis: Axis) -> bool:
        return self._stage.reduces and (bool(self._op.lists) or axis[1] in self._reduced_places)

    @property
    def terms(self) -> int:
        """Of the longest reduction, where no tensor is empty."""
        if self._op.lists:
            return self.case.length
        axes = {dim.axis for name in self._stage.operands[0].inputs for dim in self.dims[name] if dim.axis}
        return math.prod(self.sizes[axis] for axis in axes if self.is_reduced(axis))

    def resized(self, sizes: Mapping[Axis, int]) -> Case:
        shapes = {
            name: tuple(pieces * (sizes.get(axis, size) if axis else size) for axis, size, pieces in dims)
            for name, dims in self.dims.items()
        }
        return self.case._replace(shapes=shapes)

    def _find_reduced(self) -> set[int]:
        op, case, places = self._op, self.case, set()
        for operand in () if op.lists else self._stage.operands:
            rank = max(len(case.shapes[name]) for name in operand.inputs)
            axes = reduced_axes(op, self._stage.axes, rank, case.attrs, case.values_of(op.constants))
            places |= {rank - 1 - axis for axis in axes}
        return places

    def _dims(self, name: str, shape: Shape) -> list[Dim]:
        stage, attrs = self._stage, self.case.attrs
        if owner(name) in self._op.constants:
            return [Dim(None, size) for size in shape]
        if not self._related:  # nothing says which dims belong together, but such dims are equal
            return [Dim(("", size) if size > 1 else None, size) for size in shape]
        pieces = [1] * len(shape)
        if name in stage.splits:
            count, given = stage.splits[name]
            pieces[(Arguments(self._op, attrs).ints(given) or (0,))[0]] = count
        keep = stage.inputs.get(name, True)
        skipped = set() if (attrs[keep.name] if isinstance(keep, Attr) else keep) else self._reduced_places
        places = [place for place in range(len(shape) + len(skipped)) if place not in skipped][: len(shape)]
        member = name.partition("[")[2]
        return [
            Dim((member, place) if size > count else None, size // count, count)
            for size, count, place in zip(shape, pieces, reversed(places), strict=True)
        ]
