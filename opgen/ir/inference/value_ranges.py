"""What an input's `values` come to in one call."""

from __future__ import annotations

import math
from collections.abc import Mapping

from opgen.base.errors import RefusalError
from opgen.base.signature import AttrValue, Shape, members
from opgen.hardware import DType
from opgen.ir.inference.arguments import Arguments
from opgen.ir.inference.dims import evaluate_dim
from opgen.ir.inference.intervals import bounds_of
from opgen.ir.operator import Operator
from opgen.ir.shapes.ends import Ends, within_dtype
from opgen.ir.shapes.rules import Dim


def value_ranges(
    op: Operator, dtypes: Mapping[str, DType], shapes: Mapping[str, Shape], attrs: Mapping[str, AttrValue]
) -> dict[str, Ends]:
    """For each input that has `values` and elements. Raises RefusalError where its range is empty, as with no rows."""

    def number(end: Dim | float) -> float:
        if isinstance(end, int | float):
            return end
        size = evaluate_dim(end, {name: bounds_of(shape) for name, shape in shapes.items()}, Arguments(op, attrs))
        return math.nan if size.is_empty else size.least

    ranges = {}
    for tensor in op.inputs:
        if tensor.values and any(math.prod(shapes[name]) for name in members(tensor.name, shapes)):
            ends = within_dtype(number(tensor.values.least), number(tensor.values.most), dtypes[tensor.name])
            if ends is None:
                raise RefusalError(f"[{op.name}] no value of {tensor.name} lies in {tensor.values}")
            ranges[tensor.name] = ends
    return ranges
