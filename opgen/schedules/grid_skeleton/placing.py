"""Where each tensor of a skeleton stands in the grid."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.schedules.grid.runs import AtAxis

ELEMENTS = "elements"
ROW_VALUES = "row-values"  # one for each row
COLUMN_VALUES = "column-values"
SCALAR = "scalar"
KEPT = "kept"  # small enough to stay in UB as a whole
IN_GM = "in-gm"  # handed to the maths as a GlobalTensor


class Span(NamedTuple):
    """Some neighbouring dims of a tensor, as a slice of its shape. The default has none, and so a size of 1."""

    tensor: str = ""
    begin: int | AtAxis = 0
    end: int | AtAxis | None = 0


class Operand(NamedTuple):
    kind: str
    batched: bool = False  # each batch has its own
    width: Span | None = None  # of its rows, or of what a batch keeps, where that is not the grid's `columns`


class Axis(NamedTuple):
    """One that an attribute names. AtAxis counts from it."""

    attr: Attr
    tensor: str
    must_be_last: bool = False


class Placing(NamedTuple):
    batches: Span
    rows: Span
    columns: Span
    operands: Mapping[str, Operand]  # of the tensors that the kernel is given
    axis: Axis | None = None

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, operand in self.operands.items() if operand.kind in kinds]
