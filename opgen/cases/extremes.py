"""Finite data far from 1, on which a kernel that sums, squares or compares in too narrow a type goes wrong.

Sums of squares stay far within float32, and sums with a common offset are exact, so no order of a sum is at fault.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.base.signature import owner
from opgen.hardware import DType

LARGE, OFFSET, LOW, TINY = "large values", "values with a large offset", "large negative values", "tiny values"
HEAVY = "large positive values"
UNEVEN = "values whose size differs by row and by column"
WIDE = "integers from the whole range"
STYLES = (LARGE, OFFSET, LOW, TINY, HEAVY)
MAX_EXTREME_LENGTH = 2**22
SHORT_SUM = 30  # terms, for every style


def long_sum(dtypes: Collection[DType]) -> int:
    """Terms enough for heavy data to pass 2^24 by far, and for a sum in float16 to stall."""
    return 2**18 if any(dtype.kind == "int" and dtype.size == 1 for dtype in dtypes) else 2**15


def largest_inputs(inputs: Mapping[str, Array], among: Collection[str]) -> list[str]:
    """The data proper, with each member of a list. A scale beside it stays ordinary, or it would hide the result."""
    sizes = {name: sum(array.size for member, array in inputs.items() if owner(member) == name) for name in among}
    return [name for name in inputs if sizes.get(owner(name)) == max(sizes.values(), default=-1)]


def styles_for(dtypes: Collection[DType], mixes: bool) -> list[str]:
    """Those that change data of these dtypes. Unless the operator mixes elements, only integers go to extremes."""
    if not mixes:
        return [WIDE] if any(dtype.kind == "int" for dtype in dtypes) else []
    return [style for style in STYLES if any(applies(style, dtype) for dtype in dtypes)]


def applies(style: str, dtype: DType) -> bool:
    return (dtype.kind == "float" and style != WIDE) or (dtype.kind == "int" and style not in (TINY, UNEVEN))


def extreme(style: str, dtype: DType, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    if style == UNEVEN:  # so that what a kernel keeps from its last rows or columns, such as a maximum, is far off
        of_rows, of_columns = (rng.integers(-120, 121, dims) for dims in ((*shape[:-1], 1), shape[-1:]))
        return convert(rng.uniform(-1, 1, shape) + (of_rows + of_columns).reshape(shape), dtype)
    make = _floats if dtype.kind == "float" else _integers
    return convert(make(style, dtype, math.prod(shape), rng), dtype).reshape(shape)


def _floats(style: str, dtype: DType, count: int, rng: np.random.Generator) -> Array:
    half = dtype.name == "float16"
    if style == HEAVY:
        return rng.uniform(0.25, 1, count) * 2**15
    if style in (LARGE, TINY):
        least, most = ((0, 15.9) if half else (0, 30)) if style == LARGE else ((-14, -9) if half else (-24, -16))
        return np.asarray(rng.choice([-1, 1], count) * 2 ** rng.uniform(least, most, count))
    if dtype.name == "bfloat16":  # with 8 bits, the spread is small beside the offset only if few values differ
        near = 250.0 + np.where(np.arange(count) % 13 == 1, rng.choice([-1, 1], count), 0)
    else:
        near = 1000 + rng.integers(-2, 3, count) / 2
    return np.asarray(near if style == OFFSET else near * -(2.0 ** (6 if half else 32)))


def _integers(style: str, dtype: DType, count: int, rng: np.random.Generator) -> Array:
    limits, kind = np.iinfo(dtype.name), np.dtype(dtype.name)
    if style in (LARGE, WIDE):  # of every size, so that some sums and products fit
        shifts = rng.integers(3 if style == LARGE and dtype.size >= 4 else 0, limits.bits - 3, count, kind)
        return np.asarray(rng.integers(limits.min, limits.max, count, kind, endpoint=True) >> shifts)
    last_exact = min(2**53 if dtype.size == 8 else 2**24 if dtype.size == 4 else 2**11, limits.max - 18)
    least, most = {
        OFFSET: (last_exact, last_exact + 18),
        LOW: (limits.min, limits.min + limits.max // 2),
        HEAVY: (limits.max // 2, limits.max),
    }[style]
    return rng.integers(least, most, count, kind, endpoint=True)
