"""The values that tiling passes to the kernel from the attributes."""

from __future__ import annotations

from collections.abc import Mapping

from opgen.base.arrays import convert
from opgen.base.errors import RefusalError
from opgen.base.signature import Attr, AttrValue, Row
from opgen.hardware.dtypes import FLOAT32, INT32
from opgen.ir.formula.scalars import Scalars
from opgen.vector.plan import Plan
from opgen.vector.steps import FLOAT, INT


def scalar_fields(plan: Plan, row: Row, attrs: Mapping[str, AttrValue]) -> list[int | float]:
    """One value for each of the plan's fields. Raises RefusalError where tiling must refuse the attributes."""
    op, graph = plan.op, plan.op.maths
    for attr in op.attrs:
        if attr.choices and attrs[attr.name] not in attr.choices:
            raise RefusalError(f"{attr.name} is not among its choices")
    if graph is None:
        return [_typed(attrs[field.source.name], field.type) for field in plan.fields if isinstance(field.source, Attr)]
    scalars = Scalars(graph, op.dtypes(row), attrs, plan.scalars.exact)
    for limit, rows in plan.scalars.limits:
        bits, value = 32 if limit.type == INT else 64, scalars.integers.get(limit.node)
        used = row in rows and all(bool(scalars.values[flag]) == holds for flag, holds in limit.flags)
        if used and (value is None or not -(2 ** (bits - 1)) <= value < 2 ** (bits - 1)):
            raise RefusalError(f"{graph.nodes[limit.node].text} does not fit int{bits}")
    return [
        _typed(scalars.integers.get(node, 0) if node in plan.scalars.exact else float(scalars.values[node]), type)
        for type, node in plan.fields
        if isinstance(node, int)
    ]


def _typed(value: AttrValue, type: str) -> int | float:
    if type == FLOAT:
        return float(convert(value, FLOAT32))
    return int(convert(value, INT32) if type == INT else bool(value) if type == "bool" else value)
