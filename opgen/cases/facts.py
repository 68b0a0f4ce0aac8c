"""What the spec says of a case."""

from __future__ import annotations

import math

from opgen.base.errors import RefusalError
from opgen.base.signature import Shape
from opgen.cases.case import Case
from opgen.ir.inference.dispatch import Facts
from opgen.ir.inference.ranges import largest_shapes
from opgen.ir.inference.reference import infer_shapes
from opgen.ir.inference.value_ranges import value_ranges
from opgen.ir.operator import Operator
from opgen.ir.shapes.ends import Ends


def facts_of(op: Operator, case: Case) -> Facts:
    return Facts(op, case.shapes, op.dtypes(case.row), case.attrs)


def fits_rules(op: Operator, case: Case) -> bool:
    try:
        infer_shapes(op, case.shapes, case.attrs, case.values)
    except RefusalError:
        return False
    return True


def data_ranges(op: Operator, case: Case) -> dict[str, Ends] | None:
    """Of the inputs that have one. None where the case can have no data within them."""
    try:
        ranges = value_ranges(op, op.dtypes(case.row), case.shapes, case.attrs)
    except RefusalError:
        return None
    within = all(low <= n <= high for name, (low, high) in ranges.items() for n in case.values.get(name, ()))
    return ranges if within else None


def all_shapes(op: Operator, case: Case) -> dict[str, Shape]:
    """The outputs' too, unless the rules refuse the case."""
    try:
        return {**case.shapes, **largest_shapes(op, case.shapes, case.attrs, case.values)}
    except RefusalError:
        return dict(case.shapes)


def extent(op: Operator, case: Case) -> int:
    """The elements of its largest tensor."""
    return max(map(math.prod, all_shapes(op, case).values()), default=1)
