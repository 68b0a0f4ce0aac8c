"""Input values for one case of a formula that broadcasts or reduces, and the answers that NumPy gives."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping

import numpy as np

from opgen.arrays import Array, convert
from opgen.formula.evaluate import Evaluator
from opgen.formula.graph import Node
from opgen.hardware import DType
from opgen.signature import Shape
from opgen.verify.accuracy import TOLERANCES
from opgen.verify.samples import TRIALS, TRIG_RANGE, nudged

STYLES = 7
_CHAOTIC = 0.25


def reduction_inputs(shapes: Mapping[str, Shape], dtypes: Mapping[str, DType], style: int) -> dict[str, Array]:
    """Values of moderate size, since the order of a sum decides where huge ones overflow.

    Each style catches its own faults: a wrong neutral value shows when all values have one sign, and a lost or doubled
    element in sums of small whole numbers.
    """
    rng = np.random.default_rng(style)
    return {
        name: _values(dtypes[name], math.prod(shape), style % STYLES, rng).reshape(shape)
        for name, shape in shapes.items()
    }


def _values(dtype: DType, count: int, style: int, rng: np.random.Generator) -> Array:
    if dtype.kind == "bool":
        return np.asarray(rng.random(count) < (0.5, 0.999, 0.001)[style % 3])
    if dtype.kind == "int" and dtype.size == 8 and style >= 4:  # the last two tie in the high word, and in both
        high, low = (rng.integers(-limit, limit, count) for limit in ((2**31, 2**31), (2, 2**31), (2, 2))[style - 4])
        return np.asarray((high << 32) + low)
    if dtype.kind == "int":
        least, most = ((1, 9), (-9, 10), (-(2**31), 2**31), (-1000, 0))[style % 4]
        return convert(rng.integers(least, most, count, np.int32), dtype)
    if style in (0, 2, 4):
        values = rng.uniform(0.1, 4, count) * (-1 if style == 4 else 1)
    else:
        values = rng.integers(-6, 7, count) / 2 if style == 3 else rng.normal(0, 2, count)
    if style == 6 and count:
        values[rng.integers(0, count, 3)] = (np.nan, np.inf, -np.inf)
    return convert(values, dtype)


def fitted(values: Array, shape: Shape) -> Array:
    """An output's rule may give it another shape than its formula does: one of the same size, or a broadcast."""
    return values.reshape(shape) if values.size == math.prod(shape) else np.broadcast_to(values, shape)


def within_doubt(
    evaluator: Evaluator, inputs: Mapping[str, Array], stepwise: Mapping[str, Array], actual: Mapping[str, Array]
) -> dict[str, Array]:
    """For each output, the elements that a right kernel could also have given.

    The order of a sum and the last bits of a library function differ between right kernels. Each trial moves them by
    their error bounds. Where that moves an output past the accuracy rule, the output may stray twice as far. Where it
    changes the output altogether, any value passes.
    """
    rng = np.random.default_rng(5)
    drift = {name: np.zeros(values.shape) for name, values in stepwise.items()}

    def observe(trial: int, node: Node, operands: list[Array], result: Array) -> Array:
        moved = nudged(trial, node, operands, result, rng)
        if node.op in ("sin", "cos"):
            anything = (1, -1, np.nan)[trial] if trial < 3 else rng.uniform(-1, 1, result.shape)
            return np.where(np.abs(operands[0]) > TRIG_RANGE, anything, moved)
        return moved

    for trial in range(TRIALS):
        for name, values in evaluator.outputs(inputs, np.float32, functools.partial(observe, trial)).items():
            drift[name] = np.maximum(drift[name], _distance(values, stepwise[name]))
    doubt = {}
    for name in stepwise:
        values, drift[name] = (fitted(array[name], actual[name].shape) for array in (stepwise, drift))
        size = np.abs(np.nan_to_num(values.astype(np.float64))) + 1e-7
        tolerance = TOLERANCES.get(evaluator.dtypes[name].name)
        sensitive = drift[name] >= size * tolerance.mean if tolerance else drift[name] > 0
        near = _distance(actual[name], values) <= 2 * drift[name]
        doubt[name] = sensitive & (near | (drift[name] >= size * _CHAOTIC))
    return doubt


def _distance(a: Array, b: Array) -> Array:
    with np.errstate(invalid="ignore"):
        gap = np.abs(a.astype(np.float64) - b.astype(np.float64))
    return np.where((a == b) | ((a != a) & (b != b)), 0.0, np.where(np.isnan(gap), np.inf, gap))
