"""What the spec says of a case."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import ParamSpec, TypeVar

from opgen.base.errors import RefusalError
from opgen.base.signature import AttrValue, Shape
from opgen.cases.case import Case
from opgen.ir.inference.dispatch import Facts
from opgen.ir.inference.formula_shapes import FormulaCall
from opgen.ir.inference.ranges import largest_shapes
from opgen.ir.inference.reference import infer_shapes
from opgen.ir.inference.value_ranges import value_ranges
from opgen.ir.operator import Operator
from opgen.ir.shapes.ends import Ends

T = TypeVar("T")
P = ParamSpec("P")


def unless_refused(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
    try:
        return function(*args, **kwargs)
    except RefusalError:
        return None


def facts_of(op: Operator, case: Case) -> Facts:
    return Facts(op, case.shapes, op.dtypes(case.row), case.attrs)


def fits_rules(op: Operator, case: Case) -> bool:
    return unless_refused(infer_shapes, op, case.shapes, case.attrs, case.values, case.counts) is not None


def formula_call(op: Operator, case: Case) -> FormulaCall:
    """Of a strided formula. Raises RefusalError."""
    return FormulaCall(op, case.shapes, case.attrs, case.values, case.counts)


def formula_attrs(op: Operator, case: Case) -> Mapping[str, AttrValue]:
    """With the sizes and the presence of tensors that the formula takes as numbers. Raises RefusalError."""
    return formula_call(op, case).attrs if op.is_strided else case.attrs


def data_ranges(op: Operator, case: Case) -> dict[str, Ends] | None:
    """Of the inputs that have one. None where the case can have no data within them."""
    ranges = unless_refused(value_ranges, op, op.dtypes(case.row), case.shapes, case.attrs)
    within = all(low <= n <= high for name, (low, high) in (ranges or {}).items() for n in case.values.get(name, ()))
    return ranges if within else None


def largest_outputs(op: Operator, case: Case) -> dict[str, Shape] | None:
    return unless_refused(largest_shapes, op, case.shapes, case.attrs, case.values, case.counts)


def all_shapes(op: Operator, case: Case) -> dict[str, Shape]:
    """Those of the outputs that are there too, unless the rules refuse the case."""
    outputs = largest_outputs(op, case) or {}
    return {**case.shapes, **{name: shape for name, shape in outputs.items() if case.counts.get(name, 1)}}


def extent(op: Operator, case: Case) -> int:
    """The elements of its largest tensor."""
    return max(map(math.prod, all_shapes(op, case).values()), default=1)
