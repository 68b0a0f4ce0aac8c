"""What scans, sorts, scatters and matrix products mean in NumPy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.base.signature import Shape
from opgen.hardware.dtypes import INT32
from opgen.ir.formula.anchors import MATMUL, SCANS, SCATTERS, SORTS

_UFUNCS: dict[str, Any] = {"add": np.add, "mul": np.multiply, "maximum": np.maximum, "minimum": np.minimum}


def anchor_value(op: str, operands: Sequence[Array], arguments: Sequence[int]) -> Array:
    """In the dtype of the first operand, but for `argtopk`."""
    x = operands[0]
    if op in SCANS:
        return np.asarray(_UFUNCS[SCANS[op]].accumulate(x, arguments[0], x.dtype))
    if op in SCATTERS:
        return _scatter(SCATTERS[op], x, operands[1], operands[2], arguments[0])
    if op == MATMUL:  # float64 holds any sum of bytes' products
        product = np.asarray(np.matmul(*(each.astype(np.float64) for each in operands)))
        return product.astype(x.dtype) if x.dtype.kind == "f" else convert(product, INT32)
    order = stable_order(x, bool(arguments[1]))[..., : arguments[0]]
    return np.take_along_axis(x, order, -1) if op == "topk" else order.astype(np.int32)


def anchor_shape(op: str, operands: Sequence[Shape], arguments: Sequence[int]) -> Shape:
    x = operands[0]
    if op == MATMUL:
        y = operands[1]
        return (*np.broadcast_shapes(x[:-2], y[:-2]), *x[-2:-1], *y[1:][-1:])
    return (*x[:-1], arguments[0]) if op in SORTS else x


def stable_order(x: Array, largest: bool) -> Array:
    """Along the last axis. Equal elements keep their order in both directions."""
    if not largest:
        return np.argsort(x, -1, kind="stable")
    return np.asarray(x.shape[-1] - 1 - np.argsort(x[..., ::-1], -1, kind="stable")[..., ::-1])


def _scatter(fold: str, x: Array, updates: Array, indices: Array, axis: int) -> Array:
    places: list[Array] = list(np.indices(indices.shape, sparse=True))
    updates, wide = updates[tuple(map(slice, indices.shape))], indices.astype(np.int64)
    places[axis] = np.where(wide < 0, wide + x.shape[axis], wide)
    inside = (places[axis] >= 0) & (places[axis] < x.shape[axis])
    offsets = np.ravel_multi_index([np.broadcast_to(each, inside.shape)[inside] for each in places], x.shape or 1)
    result, updates = np.array(x).reshape(-1), updates[inside]
    if fold:
        _UFUNCS[fold].at(result, offsets, updates)
    else:
        offsets, last = np.unique(offsets[::-1], return_index=True)
        result[offsets] = updates[::-1][last]
    return result.reshape(x.shape)
