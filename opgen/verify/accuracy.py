"""The accuracy rule of the vendor's operator benchmark, applied to one output."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from opgen.base.arrays import Array
from opgen.hardware import DType


class Tolerance(NamedTuple):
    mean: float  # of the relative error; the largest may be ten times this
    small: float  # below this, a value is judged by its absolute error
    small_error: float
    cancellation: float


TOLERANCES = {
    "float16": Tolerance(2**-10, 2**-11, 2**-16, 2**-5),
    "bfloat16": Tolerance(2**-7, 2**-8, 2**-16, 2**-3),
    "float32": Tolerance(2**-13, 2**-14, 2**-30, 2**-8),
}


@dataclass(frozen=True)
class Verdict:
    problem: str = ""
    wrong: Array | None = None  # with a problem: whether each element is to blame
    by_the_mean: bool = False  # the problem is their number, since none is off by much
    largest_error: float = 0.0  # against float64, among the ordinary elements that are right by it
    stepwise_only: int = 0  # elements that are right only by float32 arithmetic done step by step

    @property
    def index(self) -> int:
        """Of the first wrong element."""
        return 0 if self.wrong is None else int(self.wrong.argmax())


class Comparison(NamedTuple):
    """What is judged of one output."""

    actual: Array  # with the golden value wherever it is in doubt
    golden: Array
    stepwise: Array
    doubtful: int = 0  # how many values pass only for that


def relative_error(actual: Array, expected: Array) -> Array:
    """0 where both are the same NaN or infinity, and infinite where only one is."""
    with np.errstate(invalid="ignore"):
        a, b = actual.astype(np.float64), expected.astype(np.float64)
        error = np.abs(a - b) / (np.abs(b) + 1e-7)
    return np.where((a == b) | (np.isnan(a) & np.isnan(b)), 0.0, np.where(np.isnan(error), np.inf, error))


def judge(actual: Array, golden: Array, stepwise: Array, dtype: DType) -> Verdict:
    """`golden` is the formula in float64 and `stepwise` in float32, both rounded to the dtype."""
    actual, golden, stepwise = (values.reshape(-1) for values in (actual, golden, stepwise))
    if dtype.kind != "float":
        wrong = (actual != golden) & (actual != stepwise)
        return _wrong(wrong) if wrong.any() else Verdict(stepwise_only=int((actual != golden).sum()))
    if np.array_equal(actual, golden, equal_nan=True):
        return Verdict()
    with np.errstate(invalid="ignore"):
        return _judge_floats(actual.astype(np.float64), golden.astype(np.float64), stepwise.astype(np.float64), dtype)


def _judge_floats(actual: Array, golden: Array, stepwise: Array, dtype: DType) -> Verdict:
    tolerance = TOLERANCES.get(dtype.name, TOLERANCES["float32"])
    limit = 10 * tolerance.mean
    plain = relative_error(actual, golden)
    error = np.minimum(plain, relative_error(actual, stepwise))
    size = np.abs(golden)
    # Unlike the benchmark, we never excuse a result that is far from zero just because it should have been near.
    near_zero = np.abs(actual) < tolerance.cancellation
    small = (size < tolerance.small) & near_zero
    cancelled = (size < tolerance.cancellation) & near_zero & ~small
    ordinary = ~small & ~cancelled
    missed = error >= limit
    if (missed & ordinary).any():
        return _wrong(missed & ordinary)
    off, plain_off = (np.abs(values - golden) > tolerance.small_error for values in (actual, stepwise))
    for misses, plain_misses in (
        (small & missed & off, small & plain_off),
        (cancelled & missed, cancelled & (relative_error(stepwise, golden) >= limit)),
    ):
        if misses.sum() > 2 * max(int(plain_misses.sum()), 1):
            return _wrong(misses)
    judged = np.where(ordinary, error, 0.0)
    mean = float(judged.sum()) / max(int(ordinary.sum()), 1)
    if mean >= tolerance.mean:
        problem = f"the mean relative error is {mean:.3g}, above {tolerance.mean:.3g}"
        return Verdict(problem, judged >= tolerance.mean, by_the_mean=True)
    return Verdict(
        largest_error=float(plain[ordinary & (plain < limit)].max(initial=0.0)),
        stepwise_only=int(((plain >= limit) & ~missed).sum()),
    )


def _wrong(mask: Array) -> Verdict:
    count = f"{int(mask.sum()):,} of {mask.size:,} elements are" if mask.size > 1 else "the one element is"
    return Verdict(f"{count} wrong", mask)
