"""Rounds a Python number to a float dtype. `generate` needs that, and does not load NumPy."""

from __future__ import annotations

import math

from opgen.hardware import DType

# The bits of precision, and frexp's exponents of the least normal number and of the first that overflows.
_FORMATS = {"float16": (11, -13, 17), "bfloat16": (8, -125, 129), "float32": (24, -125, 129)}


def round_to(value: float, dtype: DType) -> float:
    """To the nearest, with ties to even."""
    bits, least, overflow = _FORMATS[dtype.name]
    if not math.isfinite(value):
        return value
    unit = max(math.frexp(value)[1], least) - bits
    steps = round(math.ldexp(value, -unit))
    return math.copysign(math.inf if abs(steps).bit_length() + unit >= overflow else math.ldexp(steps, unit), value)
