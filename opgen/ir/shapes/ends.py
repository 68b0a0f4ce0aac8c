"""The ends of a range of data, as values of a dtype."""

from __future__ import annotations

import math

from opgen.hardware import DType

Ends = tuple[float, float]  # both included; Python's ints for a dtype of whole numbers

# Of each float dtype: the bits of its significand, and the least and the largest exponent of a normal number.
_FLOATS = {
    "float16": (11, -14, 15),
    "bfloat16": (8, -126, 127),
    "float32": (24, -126, 127),
    "float64": (53, -1022, 1023),
}


def within_dtype(least: float, most: float, dtype: DType) -> Ends | None:
    """The outermost values of the dtype in the range. Where a float has none between the ends, its next one down."""
    if dtype.kind == "float":
        bits, _, top = _FLOATS[dtype.name]
        largest = (2 - 2.0 ** (1 - bits)) * 2.0**top
        if not least <= most or least > largest or most < -largest:
            return None
        high = most if math.isinf(most) else _rounded_down(min(most, largest), dtype)
        low = least if math.isinf(least) else -_rounded_down(min(-least, largest), dtype)
        return min(low, high), high
    count = 2 if dtype.kind == "bool" else 2 ** (8 * dtype.size)
    first = -count // 2 if dtype.name.startswith("int") else 0
    if not least <= most or least > first + count - 1 or most < first:
        return None
    low, high = math.ceil(max(least, first)), math.floor(min(most, first + count - 1))
    return (low, high) if low <= high else None


def _rounded_down(value: float, dtype: DType) -> float:
    bits, bottom, _ = _FLOATS[dtype.name]
    step = math.ldexp(1, max(math.frexp(value)[1] - 1, bottom) + 1 - bits)
    return math.floor(value / step) * step
