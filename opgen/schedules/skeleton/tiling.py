"""The reference tiling of a skeleton whose tensors each have a length of their own."""

from __future__ import annotations

import functools

from opgen.base.errors import RefusalError
from opgen.base.signature import Shape, members
from opgen.cases.case import Case
from opgen.schedules.flat.tiling import FlatTiler, FlatTiling, length_of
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
        return max((moved_length(tensor.name, case) for tensor in self._tensors), default=0)

    def field_names(self) -> list[str]:
        own = (name for tensor in self._tensors for name in (tensor.length, tensor.members, tensor.shape) if name)
        return [*super().field_names(), *own]

    def fields(self, case: Case, tiling: FlatTiling) -> Fields:
        fields = dict(super().fields(case, tiling))
        for tensor in self._tensors:
            fields[tensor.length] = moved_length(tensor.name, case)
            if tensor.members:
                fields[tensor.members] = len(members(tensor.name, {**case.shapes, **case.outputs}))
            if tensor.shape:
                fields[tensor.shape] = _moved_shape(tensor.name, case)
        return fields


def moved_length(name: str, case: Case) -> int:
    return length_of(_moved_shape(name, case))


def _moved_shape(name: str, case: Case) -> Shape:
    """A skeleton reads only the first member of a list, and nothing of an input that is left out."""
    shapes = {**case.shapes, **case.outputs}
    return next((shapes[member] for member in members(name, shapes)), (0,))
