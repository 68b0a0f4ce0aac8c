"""Data for what compares elements with one another, as a sort does."""

from __future__ import annotations

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.hardware import DType

_SHARES = (0.0005, 0.02, 0.3)  # of the elements that are replaced


def with_ties(values: Array, dtype: DType, rng: np.random.Generator, *, finite: bool) -> Array:
    """With runs of equal elements, and those that a float key cannot tell apart: both zeros, NaN beside infinity, and
    large integers that differ in one bit."""
    flat = values.reshape(-1).copy()
    if dtype.kind == "float":
        awkward = convert(np.array([0.0, -0.0, *([] if finite else [np.nan, -np.nan, np.inf, -np.inf])]), dtype)
    elif dtype.kind == "int":
        limits = np.iinfo(dtype.name)
        near = [large ^ 1 << bit for large in (limits.max, limits.min) for bit in range(0, limits.bits - 1, 3)]
        awkward = np.array([limits.min, limits.max, *near], dtype.name)
    else:
        return values
    for pool in (flat[:3].copy(), awkward) if flat.size else ():
        count = min(max(int(flat.size * rng.choice(_SHARES)), 8), (flat.size + 1) // 2)
        flat[rng.integers(0, flat.size, count)] = rng.choice(pool, count)
    return flat.reshape(values.shape)
