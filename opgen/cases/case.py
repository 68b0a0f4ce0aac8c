"""One launch of an operator."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from opgen.base.signature import AttrValue, Row, Shape, instances, named_dtype
from opgen.hardware import Chip
from opgen.ir.operator import Operator

_ALL_ABSENCES = 5  # optional tensors, up to which every set of them is left out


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

    @property
    def has_empty_input(self) -> bool:
        return not all(map(math.prod, self.shapes.values()))

    def values_of(self, constants: Sequence[str]) -> dict[str, Sequence[int]]:
        """An empty constant is known, whether its value is given or not."""
        return {**{name: () for name in constants if 0 in self.shapes[name]}, **self.values}


def attrs_for(op: Operator, row: Row, attrs: Mapping[str, AttrValue]) -> dict[str, AttrValue]:
    """The same attributes, but for those that choose a dtype: they name the row's."""
    return dict(attrs) | {
        attr.name: choice
        for tensor, dtype in zip(op.tensors, row.dtypes, strict=True)
        if (attr := tensor.dtype_attr)
        for choice in attr.choices
        if named_dtype(choice) == dtype != named_dtype(attrs[attr.name])
    }


def in_row(op: Operator, case: Case, row: Row) -> Case:
    return case._replace(row=row, attrs=attrs_for(op, row, case.attrs))


def output_names(op: Operator, case: Case) -> list[str]:
    """Of the case's output tensors, with the members of a list `y` as `y[0]`, `y[1]` and so on."""
    return [name for t in op.outputs for name in instances(t.name, t.is_list, case.counts.get(t.name, 1))]


def is_complete(op: Operator, case: Case) -> bool:
    return all(case.counts.values()) and all(tensor.name in case.shapes for tensor in op.inputs if tensor.optional)


def absences(op: Operator) -> list[tuple[str, ...]]:
    """The sets of optional tensors to leave out, the empty one first. Of many, only those near to none and to all."""
    names = [tensor.name for tensor in op.tensors if tensor.optional]
    counts = range(len(names) + 1) if len(names) <= _ALL_ABSENCES else (0, 1, len(names) - 1, len(names))
    return [absent for count in counts for absent in itertools.combinations(names, count)]


def without(op: Operator, case: Case, absent: Collection[str]) -> Case:
    return case._replace(
        shapes={name: shape for name, shape in case.shapes.items() if name not in absent},
        values={name: numbers for name, numbers in case.values.items() if name not in absent},
        counts={**case.counts, **{tensor.name: 0 for tensor in op.outputs if tensor.name in absent}},
    )
