"""The dims that a spec names, which a skeleton's kernel gets as fields of its tiling data."""

from __future__ import annotations

from opgen.ir.shapes.rules import Dims
from opgen.stages.stage import blocked_formats
from opgen.vector.plan import Plan

Place = tuple[str, int]  # an input and an axis


def named_dims(plan: Plan) -> dict[str, list[Place]]:
    """Each with the required input that tells it; or else with all the optional ones, since any may be absent."""
    op = plan.op
    if op.maths or op.released_skeleton or blocked_formats(op):
        return {}
    required: dict[str, list[Place]] = {}
    optional: dict[str, list[Place]] = {}
    for tensor in op.inputs:
        if isinstance(tensor.shape, Dims) and tensor.name in plan.loaded and not tensor.is_list:
            for axis, dim in tensor.shape.by_axis:
                if isinstance(dim, str):
                    (optional if tensor.optional else required).setdefault(dim, []).append((tensor.name, axis))
    return {dim: places[:1] for dim, places in required.items()} | {
        dim: places for dim, places in optional.items() if dim not in required
    }
