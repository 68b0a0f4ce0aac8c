"""The table of operations: how each is typed, folded, and computed on the host."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

# number: the result has the widest kind of the operands. real: always float. compare and test: bool from numbers.
# logic: bool from bools. bits: as number, but not for floats. select: a condition and two values.
# cast: the dtype given.
# reduce: the operand's kind, except that a sum of conditions counts them, a mean is float and an index is int.
Typing = Literal["number", "real", "compare", "test", "logic", "bits", "select", "cast", "reduce"]


class Operation(NamedTuple):
    arity: int
    typing: Typing
    host: (
        str  # C++ on doubles or Integers; a leading `(` marks an expression whose parentheses may be dropped at the top
    )
    fold: Callable[..., Any] | None = None  # on literals
    commutes: bool = False
    ulps: float = 0  # how far the kernel's float32 result may lie from the exact one, unless it is correctly rounded
    on_bools: str = ""  # the logical operation that NumPy means by it when every operand is a condition
    on_integers: str = ""  # C++ on Integers, where it differs from `host`
    bounds: tuple[float, float] = (
        -math.inf,
        math.inf,
    )  # a library function never leaves them, and reaches them exactly


def _power(base: float, exponent: float) -> float:
    exact = isinstance(base, int) and isinstance(exponent, int) and exponent >= 0
    result = math.pow(base, exponent)  # raises before an exact power could take for ever
    return base**exponent if exact else result


def _shift_left(number: int, distance: int) -> int:
    return number * int(_power(2, distance)) if distance >= 0 else 0


def _rounding(function: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: x if isinstance(x, int) or math.isinf(x) else math.copysign(function(x), x)


OPERATIONS = {
    "add": Operation(2, "number", "({0} + {1})", operator.add, commutes=True, on_bools="or"),
    "sub": Operation(2, "number", "({0} - {1})", operator.sub),
    "mul": Operation(2, "number", "({0} * {1})", operator.mul, commutes=True, on_bools="and"),
    "div": Operation(2, "real", "({0} / {1})", operator.truediv),
    "neg": Operation(1, "number", "(-{0})", operator.neg),
    "floordiv": Operation(2, "number", "FloorDivide({0}, {1})", operator.floordiv, ulps=1),
    "mod": Operation(2, "number", "Remainder({0}, {1})", operator.mod),
    "bitand": Operation(2, "bits", "({0} & {1})", operator.and_, commutes=True, on_bools="and"),
    "bitor": Operation(2, "bits", "({0} | {1})", operator.or_, commutes=True, on_bools="or"),
    "xor": Operation(2, "bits", "({0} ^ {1})", operator.xor, commutes=True, on_bools="ne"),
    "invert": Operation(1, "bits", "(~{0})", operator.invert, on_bools="not"),
    "shl": Operation(2, "bits", "({0} << {1})", _shift_left),
    "shr": Operation(2, "bits", "({0} >> {1})", operator.rshift),
    "lt": Operation(2, "compare", "({0} < {1})"),
    "le": Operation(2, "compare", "({0} <= {1})"),
    "gt": Operation(2, "compare", "({0} > {1})"),
    "ge": Operation(2, "compare", "({0} >= {1})"),
    "eq": Operation(2, "compare", "({0} == {1})", commutes=True),
    "ne": Operation(2, "compare", "({0} != {1})", commutes=True),
    "and": Operation(2, "logic", "({0} && {1})", commutes=True),
    "or": Operation(2, "logic", "({0} || {1})", commutes=True),
    "not": Operation(1, "logic", "(!{0})"),
    "choose": Operation(3, "select", "({0} ? {1} : {2})"),
    # No formula spells these two: a power that the host works out in integers, and a scalar as a tensor would hold it.
    "whole_pow": Operation(2, "bits", "Power({0}, {1})"),
    "stored": Operation(1, "real", "RoundTo({dtype}, {0})"),
    "sum": Operation(1, "reduce", ""),
    "mean": Operation(1, "reduce", ""),
    "max": Operation(1, "reduce", ""),
    "min": Operation(1, "reduce", ""),
    "argmax": Operation(1, "reduce", ""),
    "argmin": Operation(1, "reduce", ""),
    # The elementwise functions that a formula can call by name start here.
    "abs": Operation(1, "number", "std::fabs({0})", abs, on_integers="Absolute({0})"),
    "exp": Operation(1, "real", "std::exp({0})", math.exp, ulps=2),
    "expm1": Operation(1, "real", "std::expm1({0})", math.expm1, ulps=3, bounds=(-1, math.inf)),
    "log": Operation(1, "real", "std::log({0})", math.log, ulps=2),
    "log1p": Operation(1, "real", "std::log1p({0})", math.log1p, ulps=3),
    "sqrt": Operation(1, "real", "std::sqrt({0})", math.sqrt),
    "rsqrt": Operation(1, "real", "(1.0 / std::sqrt({0}))", lambda x: 1 / math.sqrt(x), ulps=2),
    "tanh": Operation(1, "real", "std::tanh({0})", math.tanh, ulps=3, bounds=(-1, 1)),
    "sigmoid": Operation(1, "real", "(1.0 / (1.0 + std::exp(0.0 - {0})))", ulps=3, bounds=(0, 1)),
    "erf": Operation(1, "real", "std::erf({0})", math.erf, ulps=3, bounds=(-1, 1)),
    "sin": Operation(1, "real", "std::sin({0})", math.sin, ulps=3, bounds=(-1, 1)),
    "cos": Operation(1, "real", "std::cos({0})", math.cos, ulps=3, bounds=(-1, 1)),
    "relu": Operation(1, "number", "Maximum({0}, 0.0)", on_integers="Maximum({0}, 0)"),
    "sign": Operation(1, "number", "Sign({0})"),
    "floor": Operation(1, "number", "std::floor({0})", _rounding(math.floor), on_integers="{0}"),
    "ceil": Operation(1, "number", "std::ceil({0})", _rounding(math.ceil), on_integers="{0}"),
    "round": Operation(1, "number", "std::nearbyint({0})", _rounding(round), on_integers="{0}"),
    "isnan": Operation(1, "test", "std::isnan({0})"),
    "isinf": Operation(1, "test", "std::isinf({0})"),
    "pow": Operation(2, "number", "std::pow({0}, {1})", _power, ulps=4, on_integers="Power({0}, {1})"),
    "maximum": Operation(2, "number", "Maximum({0}, {1})", commutes=True, on_bools="or"),
    "minimum": Operation(2, "number", "Minimum({0}, {1})", commutes=True, on_bools="and"),
    "where": Operation(3, "select", "({0} ? {1} : {2})"),
    "cast": Operation(1, "cast", ""),
}
FUNCTIONS = (*list(OPERATIONS)[list(OPERATIONS).index("abs") :], "clip")
REDUCTIONS = ("sum", "mean", "max", "min", "argmax", "argmin")
ROUNDINGS = ("floor", "ceil", "round")
SELECTIONS = ("maximum", "minimum", "where", "choose", "max", "min")  # each gives one of its operands as it is
MAX_QUOTIENT = 2.0**48  # from here on, `%` of floats gives NaN
CONSTANTS = {"pi": math.pi, "inf": math.inf}
