"""The values that tiling passes to the kernel from the attributes."""

from __future__ import annotations

from collections.abc import Mapping

from opgen.arrays import convert
from opgen.errors import RefusalError
from opgen.formula.evaluate import Evaluator
from opgen.hardware.dtypes import FLOAT32
from opgen.plan import Plan
from opgen.plan.steps import FLOAT, INT
from opgen.signature import Attr, AttrValue


def scalar_fields(plan: Plan, attrs: Mapping[str, AttrValue]) -> list[int | float]:
    """One value for each of the plan's fields. Raises RefusalError where tiling must refuse the attributes."""
    op = plan.op
    for attr in op.attrs:
        if attr.choices and attrs[attr.name] not in attr.choices:
            raise RefusalError(f"{attr.name} is not among its choices")
    computed = Evaluator(op.formula, op.dtypes(next(iter(plan.variants))), attrs).scalars if op.formula else {}
    values: list[int | float] = []
    for field in plan.fields:
        value = attrs[field.source.name] if isinstance(field.source, Attr) else computed[field.source]
        if field.type == INT and not -(2**31) <= value < 2**31:
            raise RefusalError(f"{value} does not fit int32")
        values.append(
            float(convert(value, FLOAT32))
            if field.type == FLOAT
            else int(bool(value) if field.type == "bool" else value)
        )
    return values
