"""Whole numbers that are made of unknown ones, such as half of an input's last dim."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(eq=False)
class Unknown:
    """A dim or a factor of one, or a number in an attribute or a constant input."""

    is_argument: bool = False
    usual: int | None = None  # its value in the call that is followed, or else the attribute's default
    bound: Number | None = None  # what it has turned out to be


class Term(NamedTuple):
    function: str
    args: tuple[Number, ...]


Number = int | Unknown | Term
Values = Mapping[Unknown, int]

BEYOND = 2**63  # a slice's end that is left out lies this far away


def _sliced(dim: int, start: int, stop: int, step: int) -> int:
    first, last, _ = slice(start, stop, step).indices(max(dim, 0))
    return max(-((first - last) // step), 0)


_FUNCTIONS: Mapping[str, Callable[..., int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": lambda *factors: math.prod(factors),
    "//": lambda a, b: a // b if b else 0,
    "%": lambda a, b: a % b if b else 0,
    "ceil_div": lambda a, b: -(-a // b) if b else 0,
    "min": min,
    "max": max,
    "slice": _sliced,
    "rest": lambda dim, begin: -begin if begin < 0 else dim - begin,  # of a dim, from a window's begin on
    "window": lambda rest, size: rest if size == -1 else size,
}


def term(function: str, *args: Number) -> Number:
    if function == "*":
        return product(args)
    args = tuple(map(resolved, args))
    if all(isinstance(arg, int) for arg in args):
        return _FUNCTIONS[function](*args)
    if function == "//" and (parts := cancelled(*args))[1] == 1:
        return parts[0]
    return args[0] if function in "+-" and args[1] == 0 else Term(function, args)


def product(numbers: Iterable[Number]) -> Number:
    """Flat, in order, with one constant at most, which comes last."""
    flat = [factor for number in numbers for factor in factors(number)]
    constant = math.prod(factor for factor in flat if isinstance(factor, int))
    others: list[Number] = [factor for factor in flat if not isinstance(factor, int)] if constant else []
    others += [constant] if constant != 1 or not others else []
    return others[0] if len(others) == 1 else Term("*", tuple(others))


def factors(number: Number) -> list[Number]:
    number = resolved(number)
    return list(number.args) if isinstance(number, Term) and number.function == "*" else [number]


def cancelled(a: Number, b: Number) -> tuple[Number, Number]:
    """Both, without the factors that they share."""
    left, right = factors(a), list[Number]()
    for factor in factors(b):
        if isinstance(factor, int) and left and isinstance(last := left[-1], int) and last and factor:
            common = math.gcd(last, factor)
            left[-1] = last // common
            right.append(factor // common)
        elif factor != 0 and factor in left:
            left.remove(factor)
        else:
            right.append(factor)
    return product(left), product(right)


def resolved(number: Number) -> Number:
    """In terms of the unknowns that are still free."""
    if isinstance(number, Unknown):
        return number if number.bound is None else resolved(number.bound)
    if isinstance(number, Term) and any(isinstance(n, Unknown) and n.bound is not None for n in leaves(number)):
        return term(number.function, *number.args)
    return number


def leaves(number: Number) -> Iterator[int | Unknown]:
    if isinstance(number, Term):
        for arg in number.args:
            yield from leaves(arg)
    else:
        yield number


def unknowns(*numbers: Number) -> list[Unknown]:
    """The free ones that these are made of, in order."""
    return list({leaf: None for number in numbers for leaf in leaves(resolved(number)) if isinstance(leaf, Unknown)})


def value(number: Number, values: Values) -> int:
    """Of a resolved number."""
    if isinstance(number, Term):
        return _FUNCTIONS[number.function](*[value(arg, values) for arg in number.args])
    return number if isinstance(number, int) else values[number]
