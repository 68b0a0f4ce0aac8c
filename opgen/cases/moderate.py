"""Data of moderate size, for a formula that reduces or splits."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.base.signature import Shape, owner
from opgen.hardware import DType

_STYLES = 7


def moderate_inputs(
    shapes: Mapping[str, Shape], dtypes: Mapping[str, DType], style: int, *, finite: bool = False
) -> dict[str, Array]:
    """Values of moderate size, and in one style a few that are not finite, unless `finite` forbids those.

    Each style catches its own faults: a wrong neutral value shows when all values have one sign, and a lost or doubled
    element in sums of small whole numbers.
    """
    rng = np.random.default_rng(style)
    return {
        name: _values(dtypes[owner(name)], math.prod(shape), style % _STYLES, finite, rng).reshape(shape)
        for name, shape in shapes.items()
    }


def as_factors(values: Array, dtype: DType, rng: np.random.Generator) -> Array:
    """Data for a product, which would else soon be 0 or infinite: odd integers, and floats near ±1."""
    if dtype.kind != "float":
        return values | 1 if dtype.kind == "int" else values
    bits = min(1, 256 / max(values.size, 1))
    factors = rng.choice([-1, 1], values.shape) * 2 ** rng.uniform(-bits, bits, values.shape)
    return np.where(np.isfinite(values), convert(np.asarray(factors), dtype), values)


def _values(dtype: DType, count: int, style: int, finite: bool, rng: np.random.Generator) -> Array:
    if dtype.kind == "bool":
        return np.asarray(rng.random(count) < (0.5, 0.999, 0.001)[style % 3])
    if dtype.kind == "int" and dtype.size == 8 and style >= 4:  # the last two tie in the high word, and in both
        high, low = (rng.integers(-limit, limit, count) for limit in ((2**31, 2**31), (2, 2**31), (2, 2))[style - 4])
        return np.asarray((high << 32) + low)
    if dtype.kind == "int":
        least, most = ((1, 9), (-9, 10), (-(2**31), 2**31), (-1000, 0))[style % 4]
        return convert(rng.integers(least, most, count, np.int32), dtype)
    if style in (0, 2, 4):
        values = rng.uniform(0.1, 4, count) * (-1 if style == 4 else 1)
    else:
        values = rng.integers(-6, 7, count) / 2 if style == 3 else rng.normal(0, 2, count)
    if style == 6 and count and not finite:
        values[rng.integers(0, count, 3)] = (np.nan, np.inf, -np.inf)
    return convert(values, dtype)
