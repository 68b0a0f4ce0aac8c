"""What each elementwise operation means, in NumPy."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from opgen.base.arrays import Array

_erf = np.frompyfunc(math.erf, 1, 1)


def _maximum(a: Array, b: Array) -> Array:
    # NumPy leaves the sign of maximum(0.0, -0.0) to the platform. The chip puts -0 below +0.
    return np.where((a == 0) & (b == 0), a + b, np.maximum(a, b))


def _minimum(a: Array, b: Array) -> Array:
    return np.where((a == 0) & (b == 0), -(-a - b), np.minimum(a, b))


def _power(base: Array, exponent: Array) -> Array:
    if base.dtype.kind == "f":
        # An exponent of full shape keeps NumPy from its shortcuts, which differ between its versions.
        return np.asarray(np.power(base, exponent + np.zeros_like(base)))
    # NumPy refuses negative exponents of integers. The exact power, truncated, is 0 unless the base is 1 or -1.
    result = np.power(base, np.where(exponent < 0, exponent & 1, exponent))
    return np.where((exponent < 0) & (base != 1) & (base != -1), np.int32(0), result)


def _whole(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda x: function(x) if x.dtype.kind == "f" else x


NUMPY: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "bitand": np.bitwise_and,
    "bitor": np.bitwise_or,
    "xor": np.bitwise_xor,
    "invert": np.invert,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "eq": np.equal,
    "ne": np.not_equal,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "abs": np.abs,
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "erf": lambda x: np.asarray(_erf(x), np.float64),
    "sin": np.sin,
    "cos": np.cos,
    "relu": lambda x: _maximum(x, np.zeros_like(x)),
    "sign": np.sign,
    "floor": _whole(np.floor),
    "ceil": _whole(np.ceil),
    "round": _whole(np.rint),
    "isnan": np.isnan,
    "isinf": np.isinf,
    "pow": _power,
    "maximum": _maximum,
    "minimum": _minimum,
}
