"""Where two right kernels may differ: in the order of a sum, and in the last bits of a library function."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping

import numpy as np

from opgen.base.arrays import Array
from opgen.base.signature import Shape
from opgen.ir.formula.evaluate import Evaluator
from opgen.ir.formula.graph import Node
from opgen.ir.formula.operations import OPERATIONS
from opgen.verify.accuracy import TOLERANCES, relative_error
from opgen.verify.ties import NearTies, computed_from

TRIG_RANGE = 65504
TRIALS = 6
SUM_ULPS = 4  # of the sum of the absolute values
_CHAOTIC = 0.25
_HUGE = 2.0**104  # so that a mean of 2^24 such terms overflows float32 on the way
_EDGE = 1e-3  # this near to where a function reaches its bound, it may or may not have


def unsettled_points(
    evaluator: Evaluator,
    inputs: Mapping[str, Array],
    stepwise: Mapping[str, Array],
    count: int,
    rng: np.random.Generator,
) -> Array:
    """Points at which no float32 kernel can be held to the rule, as in `floor(tanh(x) * 10)` on an edge.

    There the last bits of a library function, which differ between correct implementations, decide the result.
    """
    unsettled = np.zeros(count, bool)
    graph = evaluator.graph
    if not any(OPERATIONS[node.op].ulps for node in graph.nodes if node.args and not node.on_host):
        return unsettled

    def nudge(trial: int, node: Node, operands: list[Array], result: Array) -> Array:
        if node.op in ("sin", "cos"):
            unsettled[:] |= np.isfinite(operands[0]) & (np.abs(operands[0]) > TRIG_RANGE)
        return nudged(trial, node, operands, result, rng)

    for trial in range(TRIALS):
        for name, values in evaluator.outputs(inputs, np.float32, functools.partial(nudge, trial)).items():
            tolerance = TOLERANCES.get(evaluator.dtypes[name].name)
            moved = np.broadcast_to(values, count)
            unsettled |= (
                relative_error(moved, stepwise[name]) >= tolerance.mean if tolerance else moved != stepwise[name]
            )
    return unsettled


def nudged(trial: int, node: Node, operands: list[Array], result: Array, rng: np.random.Generator) -> Array:
    """The result of a library function or a sum, moved by its error bound: up, down, then each element its own way."""
    direction = (1, -1)[trial] if trial < 2 else rng.choice([-1, 1], result.shape)
    if node.op in ("sum", "mean"):
        return np.where(np.isfinite(result), result + direction * SUM_ULPS * operands[0] * 2.0**-23, result)
    ulps: Array | float = OPERATIONS[node.op].ulps
    if node.op == "pow":  # exp(b ln a) magnifies the error of the logarithm, and repeated products add up
        ulps = ulps + 2 * np.minimum(np.abs(np.log(np.abs(result))), 104) + np.minimum(np.abs(operands[-1]), 16)
    if node.op == "floordiv":  # it is exact as long as float32 holds every half
        ulps = np.where(np.abs(result) < 2**22, 0, ulps)
    moved = np.abs(result) + direction * ulps * np.maximum(np.abs(result) * 2.0**-23, 2.0**-149)
    moved = np.where(np.isfinite(moved) & (result != 0), np.copysign(np.maximum(moved, 0), result), result)
    for bound in (bound for bound in OPERATIONS[node.op].bounds if abs(bound) == 1):
        moved = _at_bound(moved, result, bound, node.op)
    return moved


def _at_bound(moved: Array, exact: Array, bound: float, op: str) -> Array:
    """A function never passes its bound of +-1, and is that bound just where NumPy's is in float32."""
    gap, half_step = np.abs(exact - bound), 2.0**-25
    latest = 2 * half_step if op == "sigmoid" else half_step  # 1 + e^-x rounds in the wider steps above 1
    nearest = np.where(gap > latest * (1 + _EDGE), 1 - 2 * half_step, 1)
    return np.where(gap < half_step * (1 - _EDGE), bound, bound * np.minimum(bound * moved, nearest))


def fitted(values: Array, shape: Shape) -> Array:
    """An output's rule may give it another shape than its formula does: one of the same size, or a broadcast."""
    return values.reshape(shape) if values.size == math.prod(shape) else np.broadcast_to(values, shape)


def within_doubt(
    evaluator: Evaluator, inputs: Mapping[str, Array], stepwise: Mapping[str, Array], name: str, actual: Array
) -> Array:
    """The elements of an output that a right kernel could also have given.

    The order of a sum and the last bits of a library function differ between right kernels. Each trial moves them by
    their error bounds. Where that moves an output past the accuracy rule, the output may stray twice as far. Where it
    changes the output altogether, any value passes.
    """
    rng = np.random.default_rng(5)

    def observe(trial: int, node: Node, operands: list[Array], result: Array) -> Array:
        moved = nudged(trial, node, operands, result, rng)
        if node.op in ("sin", "cos"):
            anything = (1, -1, np.nan)[trial] if trial < 3 else rng.uniform(-1, 1, result.shape)
            return np.where(np.abs(operands[0]) > TRIG_RANGE, anything, moved)
        return moved

    observers = [functools.partial(observe, trial) for trial in range(TRIALS)]
    drift = np.zeros(stepwise[name].shape)
    for observer in observers:
        drift = np.maximum(drift, _distance(evaluator.outputs(inputs, np.float32, observer)[name], stepwise[name]))
    ties = NearTies(evaluator, inputs, observers)
    if ties.is_index(name):  # one index is not nearer to another for being close to it
        return ties.may_win(name, actual)
    after_tie = np.broadcast_to(ties.affected(name), drift.shape)
    values, drift, after_tie = (fitted(array, actual.shape) for array in (stepwise[name], drift, after_tie))
    size = np.abs(np.nan_to_num(values.astype(np.float64))) + 1e-7
    tolerance = TOLERANCES.get(evaluator.dtypes[name].name)
    sensitive = drift >= size * tolerance.mean if tolerance else drift > 0
    near = _distance(actual, values) <= 2 * drift
    return np.asarray(after_tie | (sensitive & (near | (drift >= size * _CHAOTIC))))


def given_by_a_nearby_sum(evaluator: Evaluator, inputs: Mapping[str, Array], name: str, actual: Array) -> Array:
    """The elements that are just what the formula gives with its float sums somewhere within their error bound.

    A scale that cancels, as in a norm that is then quantised, leaves exact ties. Rounding sends those either way
    from one sum to the next, so the two ends of the bound do not show them.
    """

    def observe(ulps: float, node: Node, operands: list[Array], result: Array) -> Array:
        return result + ulps * operands[0] * 2.0**-23 if node.op in ("sum", "mean") else result

    found = np.zeros(actual.shape, bool)
    sums = any(evaluator.graph.nodes[index].op in ("sum", "mean") for index in evaluator.graph.reductions())
    for ulps in np.linspace(-SUM_ULPS, SUM_ULPS, 4 * SUM_ULPS + 1) if sums else ():
        other = evaluator.outputs(inputs, np.float32, functools.partial(observe, ulps))[name]
        found |= fitted(other, actual.shape) == actual
    return found


def after_huge_sums(evaluator: Evaluator, inputs: Mapping[str, Array]) -> dict[str, Array]:
    """For each output, the elements that depend on a sum of terms so large that their order decides if it overflows."""
    graph, huge = evaluator.graph, {}

    def observe(node: Node, operands: list[Array], result: Array) -> Array:
        if node.op in ("sum", "mean"):
            huge[id(node)] = (operands[0] > _HUGE) & np.isfinite(operands[0])
        return result

    values = evaluator.values(graph.outputs.values(), inputs, np.float32, observe)
    marks = {index: huge[id(node)] for index, node in enumerate(graph.nodes) if id(node) in huge}
    return {name: computed_from(marks, name, evaluator, inputs, values) for name in graph.outputs}


def _distance(a: Array, b: Array) -> Array:
    with np.errstate(invalid="ignore"):
        gap = np.abs(a.astype(np.float64) - b.astype(np.float64))
    return np.where((a == b) | ((a != a) & (b != b)), 0.0, np.where(np.isnan(gap), np.inf, gap))
