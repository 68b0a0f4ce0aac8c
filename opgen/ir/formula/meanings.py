"""The NumPy text of each elementwise operation, as a function."""

from __future__ import annotations

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from opgen.base.arrays import Array
from opgen.ir.formula.operations import OPERATIONS, ROUNDINGS, Operation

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


_HARNESS = SimpleNamespace(
    erf=lambda x: np.asarray(_erf(x), np.float64),
    power=_power,
    rsqrt=lambda x: 1 / np.sqrt(x),
    sigmoid=lambda x: 1 / (1 + np.exp(-x)),
)


def _compiled(operation: Operation) -> Any:
    names = "abc"[: operation.arity]
    return eval(f"lambda {', '.join(names)}: {operation.numpy.format(*names)}", {"np": np, "harness": _HARNESS})


NUMPY: dict[str, Callable[..., Any]] = {name: _compiled(row) for name, row in OPERATIONS.items() if row.numpy}
NUMPY |= {name: _whole(NUMPY[name]) for name in ROUNDINGS}
NUMPY |= {"maximum": _maximum, "minimum": _minimum, "relu": lambda x: _maximum(x, np.zeros_like(x))}
