"""The dims that a spec names, which a skeleton's kernel gets as fields of its tiling data."""

from __future__ import annotations

from typing import NamedTuple

from opgen.ir.shapes.rules import Dims
from opgen.stages.stage import blocked_formats
from opgen.vector.plan import Plan


class NamedDim(NamedTuple):
    name: str
    tensor: str  # the input that tells it
    axis: int


def named_dims(plan: Plan) -> list[NamedDim]:
    op, found = plan.op, dict[str, NamedDim]()
    if op.formula is None and not op.released_skeleton and not blocked_formats(op):
        for tensor in sorted(op.inputs, key=lambda tensor: tensor.optional):
            if isinstance(tensor.shape, Dims) and tensor.name in plan.loaded and not tensor.is_list:
                for axis, dim in tensor.shape.by_axis:
                    if isinstance(dim, str):
                        found.setdefault(dim, NamedDim(dim, tensor.name, axis))
    return list(found.values())
