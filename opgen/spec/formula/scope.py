"""What the rest of a spec declares for its formula."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.hardware import DType
from opgen.ir.shapes.rules import Dims, Rule


class Scope(NamedTuple):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    attrs: Mapping[str, Attr]
    type_variables: Mapping[str, str]  # of each tensor that has one
    kinds: Sequence[Mapping[str, str]]  # of each tensor and type variable, in each combination that the rows have
    dtypes: Mapping[str, Sequence[DType]]  # of each of them, by row
    overwritten: Sequence[str]  # the inputs that are also outputs
    optional: Sequence[str]  # inputs and outputs
    lists: Sequence[str]
    rules: Mapping[str, Rule]  # what the inputs' shapes must satisfy
    strided: bool  # the spec asks for that schedule
    flat: bool = False  # or for that one
    one_space: bool = False  # its inputs must broadcast together, even those that no output combines

    @property
    def names(self) -> set[str]:
        return {*self.inputs, *self.outputs, *self.attrs}

    @property
    def named_dims(self) -> dict[str, list[tuple[str, int]]]:
        """Each input and axis that has the name."""
        found: dict[str, list[tuple[str, int]]] = {}
        for tensor, rule in self.rules.items():
            for axis, dim in rule.by_axis if isinstance(rule, Dims) else ():
                if isinstance(dim, str):
                    found.setdefault(dim, []).append((tensor, axis))
        return found
