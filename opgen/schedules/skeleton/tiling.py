"""The reference tiling of a skeleton whose tensors each have a length of their own."""

from __future__ import annotations

import functools
from collections.abc import Mapping

from opgen.base.errors import RefusalError
from opgen.base.signature import Shape, members
from opgen.cases.case import Case
from opgen.ir.operator import Operator
from opgen.schedules.flat.tiling import FlatTiler, FlatTiling, length_of
from opgen.schedules.limits import MAX_LIST_LENGTH
from opgen.schedules.skeleton.code import Length, own_lengths
from opgen.schedules.tiler import Fields


class SkeletonTiler(FlatTiler):
    """Splits the longest tensor. It needs the case's `outputs`, since the host code may decide their shapes."""

    @functools.cached_property
    def _tensors(self) -> list[Length]:
        return list(own_lengths(self.plan, self.names).values())

    def _length(self, case: Case) -> int:
        for tensor in self._tensors:
            if tensor.shape and len(_moved_shape(tensor.name, case)) != tensor.rank:
                raise RefusalError(f"{tensor.name} has the wrong rank")
        return max((moved_length(self.plan.op, tensor.name, case) for tensor in self._tensors), default=0)

    def field_names(self) -> list[str]:
        own = (name for tensor in self._tensors for name in (tensor.length, tensor.members, tensor.shape) if name)
        most = ["members"] if any(tensor.each_member for tensor in self._tensors) else []
        return [*super().field_names(), *most, *own]

    def fields(self, case: Case, tiling: FlatTiling) -> Fields:
        fields = dict(super().fields(case, tiling))
        for tensor in self._tensors:
            fields[tensor.length] = moved_length(self.plan.op, tensor.name, case)
            if tensor.each_member:
                fields[tensor.length] = member_lengths(tensor.name, {**case.shapes, **case.outputs})
                fields["members"] = max(fields.get("members", 0), len(fields[tensor.length]))
            if tensor.members:
                fields[tensor.members] = len(members(tensor.name, {**case.shapes, **case.outputs}))
            if tensor.shape:
                fields[tensor.shape] = _moved_shape(tensor.name, case)
        return fields


def member_lengths(name: str, shapes: Mapping[str, Shape]) -> tuple[int, ...]:
    lengths = tuple(length_of(shapes[member]) for member in members(name, shapes))
    if not 1 <= len(lengths) <= MAX_LIST_LENGTH:
        raise RefusalError(f"the list {name} must have 1 to {MAX_LIST_LENGTH} members")
    return lengths


def moved_length(op: Operator, name: str, case: Case) -> int:
    """Of a list, that of its longest member."""
    if not op.released_skeleton and any(tensor.is_list for tensor in op.tensors if tensor.name == name):
        return max(member_lengths(name, {**case.shapes, **case.outputs}))
    return length_of(_moved_shape(name, case))


def _moved_shape(name: str, case: Case) -> Shape:
    """Of a list, that of its first member. A tensor that is left out has no elements."""
    shapes = {**case.shapes, **case.outputs}
    return next((shapes[member] for member in members(name, shapes)), (0,))
