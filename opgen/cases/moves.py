"""Data for inputs whose elements are only moved, or are indices."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.hardware import DType

_POWERS = (-14, 15)  # between which every float dtype has its full precision
_ODD_SHARE = 0.04  # of the indices, for each kind of unusual ones


def distinct(dtype: DType, count: int, rng: np.random.Generator) -> Array:
    """So that a misplaced element shows. Those of a narrow dtype repeat, at no fixed distance."""
    if dtype.kind == "bool":
        return np.asarray(rng.random(count) < 0.5)
    if dtype.size > 2 and dtype.kind == "float":
        return convert(rng.choice([-1, 1], count) * 2 ** rng.uniform(*_POWERS, count), dtype)
    if dtype.kind == "float":
        sizes = np.unique(convert(2 ** np.linspace(*_POWERS, 2**16), dtype))
        pool = np.concatenate([sizes, -sizes])
    elif dtype.size > 2:
        limits = np.iinfo(dtype.name)
        return rng.integers(limits.min, limits.max, count, np.dtype(dtype.name), endpoint=True)
    else:
        pool = np.arange(2 ** (8 * dtype.size)).astype(dtype.name)
    return np.asarray(rng.choice(pool, count, replace=count > len(pool)))


def indices(
    dtype: DType, count: int, length: int, marks: Sequence[int], rng: np.random.Generator, *, wild: bool
) -> Array:
    """Into a dim of this length: both ends, runs, duplicates, and the `marks` that the formula compares them with.

    `wild` ones also count from the end, and lie just or far outside. Some of those are inside in their low 32 bits.
    """
    limits, last = np.iinfo(dtype.name), max(length - 1, 0)
    values = rng.integers(0, min(last, limits.max), count, endpoint=True)
    kinds = [[last], [0], list(marks)]
    if wild:
        far = [limits.min, limits.max, 2**31, -(2**31) - 1, 2**32 + last // 2, last // 3 - 2**32, 2**24 + 1, 7 * length]
        kinds += [[-1, -length], [length, -length - 1, length + 1], far]
        values -= length * (rng.random(count) < 4 * _ODD_SHARE)
    for step in (0, 1):
        follows = np.flatnonzero(rng.random(count)[1:] < 2 * _ODD_SHARE)
        values[follows + 1] = np.minimum(values[follows] + step, last)

    kinds = [fitting for kind in kinds if (fitting := [n for n in kind if limits.min <= n <= limits.max])]
    for kind in kinds:
        chosen = rng.random(count) < _ODD_SHARE
        values[chosen] = rng.choice(kind, int(chosen.sum()))
    # A short input has each kind once, as far as half of its elements go.
    for place, kind_index in zip(rng.permutation(count)[: (count + 1) // 2], rng.permutation(len(kinds)), strict=False):
        values[place] = rng.choice(kinds[kind_index])
    return np.asarray(values.clip(limits.min, limits.max).astype(dtype.name))
