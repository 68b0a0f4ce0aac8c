"""Keeps an input's data within the range that its spec states."""

from __future__ import annotations

import math

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.hardware import DType
from opgen.ir.shapes.ends import Ends

_OPEN_SPAN = 4  # how far draws go towards an infinite end


def draw_between(ends: Ends, dtype: DType, count: int, rng: np.random.Generator) -> Array:
    """Evenly from the range, but a tenth on each end. An infinite end is never drawn."""
    low, high = _closed(ends)
    if dtype.kind == "float":
        values = np.clip(convert(rng.uniform(low / 2, high / 2, count) * 2, dtype), *convert([low, high], dtype))
    else:
        values = rng.integers(int(low), int(high), count, np.dtype(dtype.name), endpoint=True)
    on_end = rng.random(count)
    values[on_end < 0.1], values[on_end > 0.9] = convert(low, dtype), convert(high, dtype)
    return np.asarray(values)


def confined(values: Array, ends: Ends, dtype: DType, share: float, rng: np.random.Generator) -> Array:
    """With draws from the range in place of what lies outside it, and of this share of the rest."""
    flat = values.flatten()
    low, high = (convert(end, dtype) for end in ends)
    replaced = ~((flat >= low) & (flat <= high)) | (rng.random(flat.size) < share)
    flat[replaced] = draw_between(ends, dtype, int(replaced.sum()), rng)
    return flat.reshape(values.shape)


def with_ends(values: Array, ends: Ends, dtype: DType) -> Array:
    """Both ends among the first three elements, so that short inputs meet them too."""
    flat = values.flatten()
    first = flat[int(flat.size > 2) :][:2]
    first[:] = [convert(end, dtype) for end in reversed(_closed(ends))][: first.size]
    return flat.reshape(values.shape)


def _closed(ends: Ends) -> Ends:
    low, high = ends
    return min(high, 0) - _OPEN_SPAN if math.isinf(low) else low, max(low, 0) + _OPEN_SPAN if math.isinf(high) else high
