"""The table of operations. A row says how one is typed, folded, computed in NumPy, on the host and in the kernel."""

# ruff: noqa: RUF001
from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from opgen.ir.formula.anchors import ANCHORS, PICKS
from opgen.ir.formula.views import INDEXINGS, VIEWS

# number: the result has the widest kind of the operands. real: always float. compare and test: bool from numbers.
# logic: bool from bools. bits: as number, but not for floats. select: a condition and two values.
# cast: the dtype given.
# reduce: the operand's kind, except that a sum of conditions counts them, a mean is float and an index is int.
# view: the widest kind of the values that it moves, and int if it has none.
# anchor: the widest kind of its operands, and at least int. An index is int.
Typing = Literal["number", "real", "compare", "test", "logic", "bits", "select", "cast", "reduce", "view", "anchor"]


class MathFunction(NamedTuple):
    """A function that a kernel gets as source, in `<op>_math.h`, because the chip has no single call for it."""

    name: str
    template: str  # under templates/math
    scratch: tuple[str, ...] = ()  # the element type of each tile that it takes after its operands
    needs: tuple[str, ...] = ()  # the other functions that it calls
    in_place: bool = False  # its destination may be one of its sources
    shifts: bool = False  # it is for chips that have shifts
    calls: int = 1  # the basic calls that it makes
    results: int = 0  # how many of its scratch tiles, from the first on, are further results


class Operation(NamedTuple):
    arity: int
    typing: Typing
    # Python for the evaluator and the callers' reference: one operator, or a call. `harness` has what NumPy lacks.
    numpy: str = ""
    # C++ on doubles or Integers. A leading `(` marks an expression whose parentheses may be dropped at the top.
    host: str = ""
    fold: Callable[..., Any] | None = None  # on literals
    vector: str | MathFunction = ""  # the one call that does it on a tile; without one, `opgen.vector` composes it
    commutes: bool = False
    on_bools: str = ""  # the logical operation that NumPy means by it when every operand is a condition
    on_integers: str = ""  # C++ on Integers, where it differs from `host`
    ulps: float = 0  # how far the kernel's float32 result may lie from the exact one, unless it is correctly rounded
    bounds: tuple[float, float] = (-math.inf, math.inf)  # the kernel never leaves them, and reaches them exactly
    hides_zero_sign: bool = False  # -0 and +0 give the same result
    loses_zero_sign: bool = False  # the kernel gives +0 where NumPy gives -0
    flushes: bool = False  # a chip that flushes subnormals does so in its operands and its result
    positive: int | None = None  # the operand for which examples draw positive data, since it is undefined or huge else
    note: Mapping[str, str] | None = None  # by language: the teaching comment above its first `call`

    @property
    def call(self) -> str:
        return self.vector if isinstance(self.vector, str) else self.vector.name


def _power(base: float, exponent: float) -> float:
    exact = isinstance(base, int) and isinstance(exponent, int) and exponent >= 0
    result = math.pow(base, exponent)  # raises before an exact power could take for ever
    return base**exponent if exact else result


def _shift_left(number: int, distance: int) -> int:
    return number * int(_power(2, distance)) if distance >= 0 else 0


def _rounding(function: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: x if isinstance(x, int) or math.isinf(x) else math.copysign(function(x), x)


def _comparison(symbol: str, commutes: bool = False) -> Operation:
    text = f"{{0}} {symbol} {{1}}"
    return Operation(2, "compare", text, f"({text})", commutes=commutes, hides_zero_sign=True)


# fmt: off
_OPERATORS = {
    "add": Operation(2, "number", "{0} + {1}", "({0} + {1})", operator.add, "Add", commutes=True, on_bools="or"),
    "sub": Operation(2, "number", "{0} - {1}", "({0} - {1})", operator.sub),
    "mul": Operation(2, "number", "{0} * {1}", "({0} * {1})", operator.mul, "Mul", commutes=True, on_bools="and"),
    "div": Operation(2, "real", "{0} / {1}", "({0} / {1})", operator.truediv, flushes=True, positive=1),
    "neg": Operation(1, "number", "np.negative({0})", "(-{0})", operator.neg),
    "floordiv": Operation(
        2, "number", "np.floor_divide({0}, {1})", "FloorDivide({0}, {1})", operator.floordiv, ulps=1, flushes=True,
    ),
    "mod": Operation(2, "number", "np.remainder({0}, {1})", "Remainder({0}, {1})", operator.mod, flushes=True),
    "bitand": Operation(2, "bits", "{0} & {1}", "({0} & {1})", operator.and_, commutes=True, on_bools="and"),
    "bitor": Operation(2, "bits", "{0} | {1}", "({0} | {1})", operator.or_, commutes=True, on_bools="or"),
    "xor": Operation(2, "bits", "{0} ^ {1}", "({0} ^ {1})", operator.xor, commutes=True, on_bools="ne"),
    "invert": Operation(1, "bits", "np.invert({0})", "(~{0})", operator.invert, on_bools="not"),
    "shl": Operation(2, "bits", "np.left_shift({0}, {1})", "({0} << {1})", _shift_left),
    "shr": Operation(2, "bits", "np.right_shift({0}, {1})", "({0} >> {1})", operator.rshift),
    "lt": _comparison("<"),
    "le": _comparison("<="),
    "gt": _comparison(">"),
    "ge": _comparison(">="),
    "eq": _comparison("==", commutes=True),
    "ne": _comparison("!=", commutes=True),
    "and": Operation(2, "logic", "np.logical_and({0}, {1})", "({0} && {1})", commutes=True),
    "or": Operation(2, "logic", "np.logical_or({0}, {1})", "({0} || {1})", commutes=True),
    "not": Operation(1, "logic", "np.logical_not({0})", "(!{0})"),
    "choose": Operation(3, "select", "np.where({0}, {1}, {2})", "({0} ? {1} : {2})"),
    # No formula spells these two: a power that the host works out in integers, and a scalar as a tensor would hold it.
    "whole_pow": Operation(2, "bits", host="Power({0}, {1})"),
    "stored": Operation(1, "real", host="RoundTo({dtype}, {0})"),
}

# Those that a formula calls by name.
_FUNCTIONS = {
    "abs": Operation(
        1, "number", "np.abs({0})", "std::fabs({0})", abs, on_integers="Absolute({0})", hides_zero_sign=True,
    ),
    "exp": Operation(
        1, "real", "np.exp({0})", "std::exp({0})", math.exp, "Exp", ulps=2, hides_zero_sign=True, flushes=True,
    ),
    "expm1": Operation(
        1, "real", "np.expm1({0})", "std::expm1({0})", math.expm1,
        MathFunction("VecExpm1", "expm1", ("float", "mask"), ("Polynomial",), calls=19),
        ulps=3, bounds=(-1, math.inf),
    ),
    "log": Operation(
        1, "real", "np.log({0})", "std::log({0})", math.log, "Ln",
        ulps=2, hides_zero_sign=True, flushes=True, positive=0,
    ),
    "log1p": Operation(
        1, "real", "np.log1p({0})", "std::log1p({0})", math.log1p,
        MathFunction("VecLog1p", "log1p", ("float", "float"), calls=9),
        ulps=3, loses_zero_sign=True, positive=0,
    ),
    "sqrt": Operation(1, "real", "np.sqrt({0})", "std::sqrt({0})", math.sqrt, "Sqrt", flushes=True, positive=0),
    "rsqrt": Operation(
        1, "real", "harness.rsqrt({0})", "(1.0 / std::sqrt({0}))", lambda x: 1 / math.sqrt(x),
        ulps=2, flushes=True, positive=0,
    ),
    "sigmoid": Operation(
        1, "real", "harness.sigmoid({0})", "(1.0 / (1.0 + std::exp(0.0 - {0})))", None,
        MathFunction("VecSigmoid", "sigmoid", ("float",), in_place=True, calls=4),
        ulps=3, bounds=(0, 1), hides_zero_sign=True, flushes=True,
    ),
    "tanh": Operation(
        1, "real", "np.tanh({0})", "std::tanh({0})", math.tanh,
        MathFunction("VecTanh", "tanh", ("float", "float", "mask"), ("Polynomial",), calls=22),
        ulps=3, bounds=(-1, 1),
    ),
    "erf": Operation(
        1, "real", "harness.erf({0})", "std::erf({0})", math.erf,
        MathFunction("VecErf", "erf", ("float", "float", "float", "mask"), ("FusedPolynomial",), calls=35),
        ulps=3, bounds=(-1, 1),
    ),
    "sin": Operation(
        1, "real", "np.sin({0})", "std::sin({0})", math.sin,
        MathFunction("VecSin", "sin", ("float", "float"), ("ShiftedSine",), calls=41),
        ulps=3, bounds=(-1, 1),
    ),
    "cos": Operation(
        1, "real", "np.cos({0})", "std::cos({0})", math.cos,
        MathFunction("VecCos", "cos", ("float", "float"), ("ShiftedSine",), calls=41),
        ulps=3, bounds=(-1, 1), hides_zero_sign=True,
    ),
    "atan": Operation(
        1, "real", "np.arctan({0})", "std::atan({0})", math.atan,
        MathFunction("VecAtan", "atan", ("float", "float", "float", "mask"), ("Polynomial",), calls=27),
        ulps=3, flushes=True,
        note={
            "en": "No polynomial fits atan everywhere. Beyond 1 it is pi/2 - atan(1/x), so one on [-1, 1] will do.",
            "zh": "没有多项式能处处逼近 atan。x 大于 1 时它等于 pi/2 - atan(1/x)，所以只需拟合 [-1, 1]。",
        },
    ),
    "relu": Operation(
        1, "number", "np.maximum({0}, 0)", "Maximum({0}, 0.0)", None, "Relu",
        on_integers="Maximum({0}, 0)", hides_zero_sign=True,
    ),
    "sign": Operation(1, "number", "np.sign({0})", "Sign({0})", hides_zero_sign=True),
    "floor": Operation(
        1, "number", "np.floor({0})", "std::floor({0})", _rounding(math.floor), on_integers="{0}", loses_zero_sign=True,
    ),
    "ceil": Operation(
        1, "number", "np.ceil({0})", "std::ceil({0})", _rounding(math.ceil), on_integers="{0}", loses_zero_sign=True,
    ),
    "round": Operation(
        1, "number", "np.rint({0})", "std::nearbyint({0})", _rounding(round), on_integers="{0}", loses_zero_sign=True,
    ),
    "isnan": Operation(1, "test", "np.isnan({0})", "std::isnan({0})"),
    "isinf": Operation(1, "test", "np.isinf({0})", "std::isinf({0})"),
    "pow": Operation(
        2, "number", "harness.power({0}, {1})", "std::pow({0}, {1})", _power,
        ulps=4, on_integers="Power({0}, {1})", flushes=True, positive=0,
    ),
    "maximum": Operation(
        2, "number", "np.maximum({0}, {1})", "Maximum({0}, {1})", None, "Max", commutes=True, on_bools="or",
    ),
    "minimum": Operation(
        2, "number", "np.minimum({0}, {1})", "Minimum({0}, {1})", None, "Min", commutes=True, on_bools="and",
    ),
    "gcd": Operation(2, "bits", "np.gcd({0}, {1})", "Gcd({0}, {1})", math.gcd, commutes=True),
    "where": Operation(3, "select", "np.where({0}, {1}, {2})", "({0} ? {1} : {2})"),
    "cast": Operation(1, "cast"),
}
# fmt: on

REDUCTIONS = ("sum", "mean", "prod", "max", "min", "argmax", "argmin")
OPERATIONS = _OPERATORS | _FUNCTIONS | dict.fromkeys(REDUCTIONS, Operation(1, "reduce"))
OPERATIONS |= {name: Operation(2 if name in INDEXINGS else int(name != "arange"), "view") for name in VIEWS}
OPERATIONS |= {name: Operation(arity, "anchor") for name, arity in ANCHORS.items()}
FUNCTIONS = (*_FUNCTIONS, "clip")
ROUNDINGS = ("floor", "ceil", "round")
SELECTIONS = ("maximum", "minimum", "where", "choose", "max", "min", *PICKS)  # each gives one of its operands as it is
SEARCHES = ("argmax", "argmin", "argtopk")  # they give places, not values
MAX_QUOTIENT = 2.0**48  # from here on, `%` of floats gives NaN
CONSTANTS = {"pi": math.pi, "inf": math.inf}
