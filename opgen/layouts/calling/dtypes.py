"""How a binding tells the dtype of an output that it allocates."""

from __future__ import annotations

from typing import NamedTuple

from opgen.base.signature import Attr, AttrValue, named_dtype
from opgen.hardware import DType
from opgen.layouts.calling.parameters import TORCH_DTYPES
from opgen.vector.plan import Plan


class Like(NamedTuple):
    source: str


class Fixed(NamedTuple):
    dtype: DType


class ByAttr(NamedTuple):
    attr: Attr
    choices: dict[AttrValue, DType]


class ByInputs(NamedTuple):
    """The first row that fits, as in InferDataType. An input that is absent fits any."""

    sources: list[str]
    rows: dict[tuple[DType, ...], DType]


DtypeRule = Like | Fixed | ByAttr | ByInputs


def dtype_rule(plan: Plan, output: str) -> DtypeRule | None:
    """None if PyTorch has the dtypes of no row."""
    op = plan.op
    passed = [tensor.name for tensor in op.tensors if not tensor.constant]
    rows = [row for row in map(op.dtypes, plan.variants) if all(row[name].name in TORCH_DTYPES for name in passed)]
    if not rows:
        return None
    if attr := next(tensor.dtype_attr for tensor in op.outputs if tensor.name == output):
        named = {choice: named_dtype(choice) for choice in attr.choices}
        return ByAttr(attr, {choice: dtype for choice, dtype in named.items() if dtype and dtype.name in TORCH_DTYPES})
    inputs = [tensor for tensor in op.inputs if not tensor.constant]
    first: dict[tuple[DType, ...], DType] = {}
    for row in rows:
        first.setdefault(tuple(row[tensor.name] for tensor in inputs), row[output])
    for index, tensor in enumerate(inputs):
        if not tensor.optional and all(given[index] == dtype for given, dtype in first.items()):
            return Like(tensor.name)
    dtype, *others = set(first.values())
    return ByInputs([tensor.name for tensor in inputs], first) if others else Fixed(dtype)
