"""One launch of an operator."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from opgen.base.signature import AttrValue, Row, Shape
from opgen.hardware import Chip


class Case(NamedTuple):
    """`shapes` has every input, constant ones too, and the members of a list `x` as `x[0]`, `x[1]` and so on."""

    chip: Chip
    row: Row
    shapes: Mapping[str, Shape]
    attrs: Mapping[str, AttrValue]
    values: Mapping[str, Sequence[int]] = MappingProxyType({})  # of the constant inputs that are known
    counts: Mapping[str, int] = MappingProxyType({})  # of the outputs that are lists or optional, where not 1
    style: str = ""  # of its data, where that is not the ordinary one
    given: bool = False  # by the user
    outputs: Mapping[str, Shape] = MappingProxyType({})  # their shapes as tiling is given them, once those are known

    @property
    def length(self) -> int:
        """Of the largest input."""
        return max(map(math.prod, self.shapes.values()), default=1)
