"""Where two right kernels may differ: in the order of a sum, and in the last bits of a library function."""

from __future__ import annotations

import functools
from collections.abc import Mapping

import numpy as np

from opgen.base.arrays import Array
from opgen.ir.formula.anchors import PRODUCTS, SUMS
from opgen.ir.formula.evaluate import Evaluator, Observer
from opgen.ir.formula.graph import Node
from opgen.ir.formula.operations import OPERATIONS
from opgen.verify.accuracy import TOLERANCES, relative_error

TRIG_RANGE = 65504
TRIALS = 6
SUM_ULPS = 4  # of the sum of the absolute values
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


def opposed(first: int) -> Observer:
    """Moves the sums up and down by turns. Where one divides another, as in a scan of a softmax, like moves cancel."""
    directions: dict[int, int] = {}

    def observe(node: Node, operands: list[Array], result: Array) -> Array:
        if node.op not in SUMS:
            return result
        return _moved_sum(result, operands[0], directions.setdefault(id(node), first * (-1) ** len(directions)))

    return observe


def _moved_sum(result: Array, magnitude: Array, direction: Array | int) -> Array:
    return np.where(np.isfinite(result), result + direction * SUM_ULPS * magnitude * 2.0**-23, result)


def nudged(trial: int, node: Node, operands: list[Array], result: Array, rng: np.random.Generator) -> Array:
    """The result of a library function or a sum, moved by its error bound: up, down, then each element its own way."""
    direction = (1, -1)[trial] if trial < 2 else rng.choice([-1, 1], result.shape)
    if node.op in PRODUCTS:  # where the order of its factors decides, it may be anything
        anything = (np.nan, 0, np.inf)[trial % 3]
        return np.where(np.isinf(operands[0]), anything, result + direction * SUM_ULPS * operands[0] * 2.0**-23)
    if node.op in SUMS:
        return _moved_sum(result, operands[0], direction)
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
