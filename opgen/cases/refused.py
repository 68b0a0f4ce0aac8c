"""Cases that tiling must refuse."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from opgen.base.signature import AttrValue
from opgen.cases.case import Case
from opgen.hardware import DTYPES
from opgen.vector.plan import Plan

OVERFLOWING_SHAPES = ((2**32, 2**32), (2**61,), (2**62, 4, 0), (3, 0, 2**62))
_ODD_VALUES: dict[str, tuple[AttrValue, ...]] = {"int": (2**31, -(2**31) - 1, 77), "float": (7.25,), "str": ("?",)}


def foreign_cases(plan: Plan, good: Case) -> Iterator[Case]:
    """A good case with a dtype that no row has, or with an odd value of an attribute."""
    op, row = plan.op, good.row
    for index, dtype in itertools.product(range(len(row.dtypes)), DTYPES.values()):
        dtypes = (*row.dtypes[:index], dtype, *row.dtypes[index + 1 :])
        if all(dtypes != known.dtypes for known in plan.variants):
            yield good._replace(row=row._replace(dtypes=dtypes))
    for attr in op.attrs:
        is_dtype = any(tensor.dtype_attr == attr for tensor in op.outputs)
        for value in (*_ODD_VALUES.get(attr.type, ()), *(attr.choices if is_dtype else ())):
            yield good._replace(attrs={**good.attrs, attr.name: value})
