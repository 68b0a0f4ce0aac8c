"""Which dims of a case's inputs are one axis, so that the case can grow or shrink along it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from opgen.base.signature import Attr, Shape, owner
from opgen.ir.inference.arguments import Arguments, reduced_axes
from opgen.vector.plan import Plan
from opgen.verify.cases import Case

Axis = tuple[str, int]  # a list's member, if any; and a place counted from the last dim, or in a skeleton a size


class Dim(NamedTuple):
    axis: Axis | None  # None for a dim that keeps its size
    size: int  # of each piece
    pieces: int = 1  # into which the formula splits it


class Axes:
    def __init__(self, plan: Plan, case: Case) -> None:
        self._plan, self.case = plan, case
        self._reduced_places = self._find_reduced()
        self.dims = {name: self._dims(name, shape) for name, shape in case.shapes.items()}
        self.sizes: dict[Axis, int] = {dim.axis: dim.size for dims in self.dims.values() for dim in dims if dim.axis}

    def is_reduced(self, axis: Axis) -> bool:
        return self._plan.reduces and (self._plan.foreach is not None or axis[1] in self._reduced_places)

    def resized(self, sizes: Mapping[Axis, int]) -> Case:
        shapes = {
            name: tuple(pieces * (sizes.get(axis, size) if axis else size) for axis, size, pieces in dims)
            for name, dims in self.dims.items()
        }
        return self.case._replace(shapes=shapes)

    def _find_reduced(self) -> set[int]:
        schedule, case, places = self._plan.schedule, self.case, set()
        for operand in schedule.operands if schedule else ():
            assert schedule is not None
            rank = max(len(case.shapes[name]) for name in operand.inputs)
            values = {name: () for name in self._plan.op.constants if 0 in case.shapes[name]} | dict(case.values)
            places |= {rank - 1 - axis for axis in reduced_axes(self._plan.op, schedule.axes, rank, case.attrs, values)}
        return places

    def _dims(self, name: str, shape: Shape) -> list[Dim]:
        plan, schedule, attrs = self._plan, self._plan.schedule, self.case.attrs
        if owner(name) in plan.op.constants:
            return [Dim(None, size) for size in shape]
        if plan.own_lengths:  # nothing says which dims belong together, but such dims are equal
            return [Dim(("", size) if size > 1 else None, size) for size in shape]
        pieces = [1] * len(shape)
        if schedule and name in schedule.splits:
            count, given = schedule.splits[name]
            pieces[(Arguments(plan.op, attrs).ints(given) or (0,))[0]] = count
        keep = schedule.inputs.get(name, True) if schedule else True
        skipped = set() if (attrs[keep.name] if isinstance(keep, Attr) else keep) else self._reduced_places
        places = [place for place in range(len(shape) + len(skipped)) if place not in skipped][: len(shape)]
        member = name.partition("[")[2]
        return [
            Dim((member, place) if size > count else None, size // count, count)
            for size, count, place in zip(shape, pieces, reversed(places), strict=True)
        ]
