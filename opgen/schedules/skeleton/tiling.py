"""The reference tiling of a skeleton whose tensors each have a length of their own."""

from __future__ import annotations

from opgen.base.signature import members
from opgen.cases.case import Case
from opgen.schedules.flat.tiling import FlatTiler, length_of


class SkeletonTiler(FlatTiler):
    """Splits the longest tensor. It needs the case's `outputs`, since the host code may decide their shapes."""

    def _length(self, case: Case) -> int:
        return max((moved_length(name, case) for name in self.plan.loaded + self.plan.stored), default=0)


def moved_length(name: str, case: Case) -> int:
    """A skeleton reads only the first member of a list, and nothing of an input that is left out."""
    shapes = {**case.shapes, **case.outputs}
    return sum(length_of(shapes[member]) for member in members(name, shapes)[:1])
