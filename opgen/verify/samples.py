"""Input values to try an elementwise formula on, with the answers that NumPy gives."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from opgen.base.arrays import Array, convert, from_device
from opgen.cases.bounded import confined, with_ends
from opgen.hardware import DType
from opgen.ir.formula.evaluate import Evaluator
from opgen.ir.shapes.ends import Ends
from opgen.verify.doubt import unsettled_points

_RANDOM_POINTS = 12_000
_FLOAT_LANDMARKS = (0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 1e-4, 20.0, 88.5, 104.0, 65504.0, 2.0**31, math.inf)
_FLOAT_LIMITS = {2: (2.0**-24, 2.0**-14), 4: (2.0**-149, 2.0**-126, 3.3895e38)}
_INT_LANDMARKS = (0, 1, 2, 3, 31, 46341, 2**24 + 1, 2**31 - 1)
_LONG_LANDMARKS = (2**31, 2**32 - 1, 2**32, 2**32 + 2**31, 2**48 - 1, 2**53 + 1, 2**63 - 2**31, 2**63 - 1)


@dataclass(frozen=True)
class Samples:
    """A case of any length repeats these points. Their number is prime, so no tile lines up with the repetition."""

    inputs: Mapping[str, Array]
    golden: Mapping[str, Array]
    stepwise: Mapping[str, Array]
    left_out: int  # points that the accuracy rule cannot settle

    def __len__(self) -> int:
        return len(next(iter(self.inputs.values())))


def make_samples(
    dtypes: Mapping[str, DType], evaluator: Evaluator | None, ranges: Mapping[str, Ends] | None = None
) -> Samples:
    """`dtypes` are those of the inputs, and a formula's stay within `ranges`. The points are seeded."""
    rng = np.random.default_rng(20_011)
    if evaluator is None:  # nobody has promised what hand-written maths does with special values
        style = rng.choice(2, _prime_up_to(_RANDOM_POINTS))
        return Samples({name: _random(d, _special(d, []), style, rng) for name, d in dtypes.items()}, {}, {}, 0)
    scalars = [float(v) for v in evaluator.scalars.values() if v.dtype.kind == "f"]
    inputs = _points(dtypes, scalars[:12], rng)
    for name, ends in (ranges or {}).items():
        inputs[name] = with_ends(confined(inputs[name], ends, dtypes[name], 0, rng), ends, dtypes[name])
    count = len(next(iter(inputs.values())))
    golden, stepwise = (
        {name: np.broadcast_to(values, count) for name, values in evaluator.outputs(inputs, real).items()}
        for real in (np.float64, np.float32)
    )
    settled = np.flatnonzero(~unsettled_points(evaluator, inputs, stepwise, count, rng))
    if len(settled) == 0:
        return Samples(inputs, {}, {}, count)
    keep = settled[: _prime_up_to(len(settled))]
    kept = ({name: values[keep] for name, values in group.items()} for group in (inputs, golden, stepwise))
    return Samples(next(kept), next(kept), next(kept), count - len(settled))


def _prime_up_to(limit: int) -> int:
    return next(n for n in range(limit, 0, -1) if all(n % d for d in range(2, math.isqrt(n) + 1)))


def _special(dtype: DType, scalars: Sequence[float]) -> Array:
    """Where functions change their behaviour, and the formula's own constants, where its comparisons turn."""
    if dtype.kind == "bool":
        return np.array([False, True])
    if dtype.kind == "int":
        limit, positive = (2**63, _INT_LANDMARKS + _LONG_LANDMARKS) if dtype.size == 8 else (2**31, _INT_LANDMARKS)
        near = [round(value) + step for value in scalars if abs(value) < limit - 2 for step in (-1, 0, 1)]
        return convert(np.array([*positive, *(-n for n in positive), -limit, *near], np.int64), dtype)
    reals = [*_FLOAT_LANDMARKS, *_FLOAT_LIMITS[2 if dtype.name == "float16" else 4]]
    return convert(np.array([*reals, *(-value for value in reals), math.nan, *scalars]), dtype)


def _random(dtype: DType, special: Array, style: Array, rng: np.random.Generator) -> Array:
    n = len(style)
    styles: list[Array]
    if dtype.kind == "bool":
        return np.asarray(rng.random(n) < 0.5)
    if dtype.kind == "int":
        wide = rng.integers(-(2**31), 2**31, n) >> rng.integers(0, 24, n)
        longer = rng.integers(-(2**63), 2**63, n) >> rng.integers(0, 34, n) if dtype.size == 8 else wide
        styles = [rng.integers(1, 9, n), rng.integers(-9, 10, n), rng.integers(-1000, 1000, n), longer, wide]
    else:
        exponents = (-25, 16) if dtype.name == "float16" else (-150, 128)
        whole_range = rng.choice([-1.0, 1.0], n) * 2.0 ** rng.uniform(*exponents, n)
        middle = rng.normal(0, 1, n) * 2.0 ** rng.uniform(-12, 12, n)
        styles = [rng.uniform(0.1, 4, n), rng.normal(0, 3, n), rng.integers(-12, 13, n) / 2, whole_range, middle]
    choices = [convert(values, dtype) for values in styles]
    return np.asarray(np.choose(style, [*choices, rng.choice(special, n)]))


def _points(dtypes: Mapping[str, DType], scalars: Sequence[float], rng: np.random.Generator) -> dict[str, Array]:
    specials = [_special(dtype, scalars) for dtype in dtypes.values()]
    # Every pair of special values in the first two inputs; and for a lone 16-bit input, every value that there is.
    crossed = [np.array(column) for column in zip(*itertools.product(*specials[:2]), strict=True)]
    first = next(iter(dtypes.values()))
    if len(dtypes) == 1 and first.size == 2:
        crossed = [from_device(np.arange(2**16, dtype=np.uint16), first)]
    count = len(crossed[0]) + _RANDOM_POINTS
    # All inputs share a style at each point, so that positive ones meet, and small whole ones tie.
    style = rng.choice(6, count, p=[0.2, 0.3, 0.1, 0.15, 0.15, 0.1])
    style[-64:] = 0
    columns = [_random(dtype, special, style, rng) for dtype, special in zip(dtypes.values(), specials, strict=True)]
    for column, values in zip(columns, crossed, strict=False):
        column[: len(values)] = values
    # The shortest cases get plain positive values, on which nearly every formula has something to get wrong.
    order = np.concatenate([np.arange(count - 64, count), rng.permutation(count - 64)])
    return {name: column[order] for name, column in zip(dtypes, columns, strict=True)}
