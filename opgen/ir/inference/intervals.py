"""Arithmetic on sizes that are only known to lie between two bounds."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import NamedTuple

from opgen.base.signature import INT64_MAX, UNKNOWN_DIM, UNKNOWN_RANK, Shape

UNBOUNDED = INT64_MAX


class Interval(NamedTuple):
    """Both ends are included. An empty one stands for an impossible size, such as one that overflows."""

    least: int
    most: int

    @property
    def is_empty(self) -> bool:
        return self.least > self.most or self.least >= UNBOUNDED or self.most <= -UNBOUNDED

    @property
    def dim(self) -> int:
        return self.least if self.least == self.most else UNKNOWN_DIM


Bounds = tuple[Interval, ...] | None  # of each dim; None for an unknown rank

ANY_SIZE = Interval(0, UNBOUNDED)
NO_SIZE = Interval(1, 0)


def exactly(size: int) -> Interval:
    return Interval(size, size)


def bounds_of(shape: Shape) -> Bounds:
    return None if shape == UNKNOWN_RANK else tuple(ANY_SIZE if dim < 0 else exactly(dim) for dim in shape)


def both(*intervals: Interval) -> Interval:
    leasts, mosts = zip(*intervals, strict=True)
    return Interval(max(leasts), min(mosts))


def _endless(bound: int) -> int:
    """An open end, as a number so large that no arithmetic with a 64-bit size brings it back."""
    return bound << 200 if abs(bound) == UNBOUNDED else bound


def _span(least: int, most: int) -> Interval:
    return Interval(*(max(-UNBOUNDED, min(bound, UNBOUNDED)) for bound in (least, most)))


def _floor(a: int, b: int) -> int:
    return a // b


def _ceil(a: int, b: int) -> int:
    return -(-a // b)


_ROUNDING: dict[str, tuple[Callable[[int, int], int], Callable[[int, int], int]]] = {
    "/": (_ceil, _floor),
    "//": (_floor, _floor),
    "ceil_div": (_ceil, _ceil),
}


@functools.lru_cache(maxsize=4096)
def combine(operator: str, a: Interval, b: Interval) -> Interval:
    if operator in _ROUNDING or operator == "%":
        b = both(b, Interval(1, UNBOUNDED))
    if a.is_empty or b.is_empty:
        return NO_SIZE
    if operator == "%":
        return exactly(a.least % b.least) if a.least == a.most and b.least == b.most else Interval(0, b.most - 1)
    (a0, a1), (b0, b1) = map(_endless, a), map(_endless, b)
    if operator in _ROUNDING:
        low, high = ([rounded(x, y) for x in (a0, a1) for y in b] for rounded in _ROUNDING[operator])
        return _span(min(low), max(high))
    if operator == "*":
        products = [x * y for x in (a0, a1) for y in (b0, b1)]
        return _span(min(products), max(products))
    if operator in ("min", "max"):
        pick = min if operator == "min" else max
        return _span(pick(a0, b0), pick(a1, b1))
    return _span(a0 + b0, a1 + b1) if operator == "+" else _span(a0 - b1, a1 - b0)


def product(factors: Iterable[Interval]) -> Interval:
    return functools.reduce(functools.partial(combine, "*"), factors, exactly(1))
