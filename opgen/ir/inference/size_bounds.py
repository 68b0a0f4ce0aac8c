"""The whole numbers of a strided formula, each between two bounds. `lib/op_host/size_bounds.h` is the same in C++.

A condition is the number 0 or 1, or both where it depends on what is not known yet.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from opgen.base.signature import INT64_MAX

INT64_MIN = -INT64_MAX - 1


class Failure(Exception):
    """Why a value cannot be made. It stands in for that value, and for all that is made of it."""


class Size(NamedTuple):
    """Both ends are included. Unless they are equal, an end at the limit of int64 is open."""

    least: int
    most: int

    @property
    def fixed(self) -> bool:
        return self.least == self.most

    @property
    def dim(self) -> int:
        return self.least if self.least == self.most else -1

    def holds(self, number: int) -> bool:
        return self.least <= number <= self.most


Sizes = tuple[Size, ...] | None  # None where not even their number is known

ANY_NUMBER, ANY_DIM = Size(INT64_MIN, INT64_MAX), Size(0, INT64_MAX)
ZERO, ONE, MAYBE = Size(0, 0), Size(1, 1), Size(0, 1)
_T = TypeVar("_T")


def exactly(number: int) -> Size:
    return Size(number, number)


def both(a: Size, b: Size) -> Size:
    return Size(max(a.least, b.least), min(a.most, b.most))


def either(a: Size, b: Size) -> Size:
    return Size(min(a.least, b.least), max(a.most, b.most))


def overlap(a: Size, b: Size) -> bool:
    return a.least <= b.most and b.least <= a.most


def _clamped(number: int) -> int:
    return max(INT64_MIN, min(number, INT64_MAX))


def _exact(sign: str, function: Callable[[int, int], int], a: Size, b: Size) -> Size:
    result = function(a.least, b.least)
    if result != _clamped(result):
        raise Failure(f"{a.least} {sign} {b.least} overflows")
    return Size(result, result)


def plus(a: Size, b: Size) -> Size:
    """Stops at the limits, where `add` fails."""
    least = INT64_MIN if INT64_MIN in (a.least, b.least) else _clamped(a.least + b.least)
    return Size(least, INT64_MAX if INT64_MAX in (a.most, b.most) else _clamped(a.most + b.most))


def times(a: Size, b: Size) -> Size:
    """Stops at the limits, where `multiply` fails."""
    ends = (a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most)
    return Size(_clamped(min(ends)), _clamped(max(ends)))


def add(a: Size, b: Size) -> Size:
    return _exact("+", operator.add, a, b) if a.fixed and b.fixed else plus(a, b)


def subtract(a: Size, b: Size) -> Size:
    if a.fixed and b.fixed:
        return _exact("-", operator.sub, a, b)
    least = INT64_MIN if a.least == INT64_MIN or b.most == INT64_MAX else _clamped(a.least - b.most)
    return Size(least, INT64_MAX if a.most == INT64_MAX or b.least == INT64_MIN else _clamped(a.most - b.least))


def multiply(a: Size, b: Size) -> Size:
    return _exact("*", operator.mul, a, b) if a.fixed and b.fixed else times(a, b)


def divide(a: Size, b: Size) -> Size:
    if b == ZERO:
        raise Failure("a size is divided by 0")
    if a.fixed and b.fixed:
        return _exact("//", operator.floordiv, a, b)
    if a.least < 0 or b.least < 0:
        return ANY_NUMBER
    return Size(a.least // b.most, a.most if a.most == INT64_MAX else a.most // max(b.least, 1))


def remainder(a: Size, b: Size) -> Size:
    if b == ZERO:
        raise Failure("a size is divided by 0")
    if a.fixed and b.fixed:
        return exactly(a.least % b.least)
    return ANY_NUMBER if b.least < 0 else Size(0, b.most if b.most == INT64_MAX else b.most - 1)


def quotient(whole: Size, part: Size) -> Size:
    """Of sizes, without a remainder. Its least exceeds its most where there is none. `part` is not 0."""
    most = whole.most if whole.most == INT64_MAX else whole.most // max(part.least, 1)
    return Size(-(-whole.least // part.most), most)


def smaller(a: Size, b: Size) -> Size:
    return Size(min(a.least, b.least), min(a.most, b.most))


def larger(a: Size, b: Size) -> Size:
    return Size(max(a.least, b.least), max(a.most, b.most))


def count(dims: Iterable[Size]) -> Size:
    return functools.reduce(times, dims, ONE)


def product(sizes: Sizes) -> Size:
    return ANY_NUMBER if sizes is None else functools.reduce(multiply, sizes, ONE)


def length(sizes: Sizes) -> Size:
    return ANY_DIM if sizes is None else exactly(len(sizes))


def item(sizes: Sizes, index: Size) -> Size:
    if sizes is None or not index.fixed:
        return ANY_NUMBER
    if not -len(sizes) <= index.least < len(sizes):
        raise Failure(f"{describe(sizes)} has no entry {index.least}")
    return sizes[index.least]


def joined(a: Sizes, b: Sizes) -> Sizes:
    return None if a is None or b is None else a + b


def describe(sizes: Sizes) -> str:
    return "[-2]" if sizes is None else f"[{', '.join(str(size.dim) for size in sizes)}]"


def _truth(always: bool, never: bool) -> Size:
    return ONE if always else ZERO if never else MAYBE


def less(a: Size, b: Size) -> Size:
    return _truth(a.most < b.least, a.least >= b.most)


def equal(a: Size, b: Size) -> Size:
    return _truth(a.fixed and a == b, not overlap(a, b))


def negation(a: Size) -> Size:
    return equal(a, ZERO)


def choose(condition: Size | Failure, a: _T | Failure, b: _T | Failure, merge: Callable[[_T, _T], _T]) -> _T | Failure:
    """Where either side may be taken, one that fails says nothing of the calls that are accepted."""
    if isinstance(condition, Failure):
        return condition
    if not condition.holds(0):
        return a
    if condition == ZERO:
        return b
    return a if isinstance(b, Failure) else b if isinstance(a, Failure) else merge(a, b)
