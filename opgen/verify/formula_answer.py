"""What the formula gives for one run, and where a right kernel may give something else."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from opgen.base.arrays import Array
from opgen.base.signature import Shape
from opgen.cases.case import Case
from opgen.cases.facts import formula_attrs
from opgen.ir.formula.anchors import SUMS
from opgen.ir.formula.evaluate import Evaluator, Observer
from opgen.ir.formula.graph import Node
from opgen.ir.inference.members import by_member, member_name
from opgen.ir.operator import Operator
from opgen.verify.accuracy import TOLERANCES, Comparison, judge
from opgen.verify.doubt import SUM_ULPS, TRIALS, TRIG_RANGE, nudged, opposed
from opgen.verify.ties import NearTies, computed_from

_CHAOTIC = 0.25
_HUGE = 2.0**104  # so that a mean of 2^24 such terms overflows float32 on the way


class FormulaAnswer:
    """With `huge_data`, a sum may overflow in one order of its terms and not in another."""

    def __init__(self, evaluator: Evaluator, inputs: Mapping[str, Array], huge_data: bool) -> None:
        self._evaluator, self._inputs, self._huge_data = evaluator, inputs, huge_data
        self.golden, self.stepwise = (evaluator.outputs(inputs, real) for real in (np.float64, np.float32))

    def golden_as(self, name: str, shape: Shape) -> Array:
        return _fitted(self.golden[name], shape)

    def settled(self, name: str, actual: Array) -> Comparison:
        dtype = self._evaluator.dtypes[name]
        golden, stepwise = (_fitted(values[name], actual.shape) for values in (self.golden, self.stepwise))
        if not judge(actual, golden, stepwise, dtype).problem:
            return Comparison(actual, golden, stepwise)
        doubt = self.within_doubt(name, actual)
        if dtype.kind != "float" and ((actual != golden) & (actual != stepwise) & ~doubt).any():
            doubt = doubt | self._given_by_a_nearby_sum(name, actual)
        return Comparison(np.where(doubt, golden, actual), golden, stepwise, int((doubt & (actual != stepwise)).sum()))

    def within_doubt(self, name: str, actual: Array) -> Array:
        """The elements of an output that a right kernel could also have given.

        The order of a sum and the last bits of a library function differ between right kernels. Each trial moves them
        by their error bounds. Where that moves an output past the accuracy rule, the output may stray twice as far.
        Where it changes the output altogether, any value passes.
        """
        evaluator, stepwise, rng = self._evaluator, self.stepwise[name], np.random.default_rng(5)

        def observe(trial: int, node: Node, operands: list[Array], result: Array) -> Array:
            moved = nudged(trial, node, operands, result, rng)
            if node.op in ("sin", "cos"):
                anything = (1, -1, np.nan)[trial] if trial < 3 else rng.uniform(-1, 1, result.shape)
                return np.where(np.abs(operands[0]) > TRIG_RANGE, anything, moved)
            return moved

        def per_element(array: Array) -> Array:
            return _fitted(np.broadcast_to(array, stepwise.shape), actual.shape)

        observers: list[Observer] = [functools.partial(observe, trial) for trial in range(TRIALS)]
        observers += [opposed(1), opposed(-1)]
        gaps = (_distance(evaluator.outputs(self._inputs, np.float32, each)[name], stepwise) for each in observers)
        drift, values = per_element(functools.reduce(np.maximum, gaps)), per_element(stepwise)
        ties, overflowing = NearTies(evaluator, self._inputs, observers), per_element(self._after_huge_sums(name))
        if ties.is_index(name):  # one index is not nearer to another for being close to it
            return np.asarray(overflowing | ties.may_win(name, actual))
        size = np.abs(np.nan_to_num(values.astype(np.float64))) + 1e-7
        tolerance = TOLERANCES.get(evaluator.dtypes[name].name)
        sensitive = drift >= size * tolerance.mean if tolerance else drift > 0
        near = (_distance(actual, values) <= 2 * drift) | (drift >= size * _CHAOTIC)
        return np.asarray(overflowing | per_element(ties.affected(name)) | (sensitive & near))

    def _given_by_a_nearby_sum(self, name: str, actual: Array) -> Array:
        """The elements that are just what the formula gives with its float sums somewhere within their error bound.

        A scale that cancels, as in a norm that is then quantised, leaves exact ties. Rounding sends those either way
        from one sum to the next, so the two ends of the bound do not show them.
        """

        def observe(ulps: float, node: Node, operands: list[Array], result: Array) -> Array:
            return result + ulps * operands[0] * 2.0**-23 if node.op in SUMS else result

        graph, found = self._evaluator.graph, np.zeros(actual.shape, bool)
        sums = any(graph.nodes[index].op in SUMS for index in graph.live())
        for ulps in np.linspace(-SUM_ULPS, SUM_ULPS, 4 * SUM_ULPS + 1) if sums else ():
            other = self._evaluator.outputs(self._inputs, np.float32, functools.partial(observe, ulps))[name]
            found |= _fitted(other, actual.shape) == actual
        return found

    def _after_huge_sums(self, name: str) -> Array:
        """The elements that depend on a sum whose terms are so large that their order decides if it overflows."""
        graph, huge = self._evaluator.graph, {}

        def observe(node: Node, operands: list[Array], result: Array) -> Array:
            if self._huge_data and node.op in SUMS:
                huge[id(node)] = (operands[0] > _HUGE) & np.isfinite(operands[0])
            return result

        values = self._evaluator.values([graph.outputs[name]], self._inputs, np.float32, observe)
        marks = {index: huge[id(node)] for index, node in enumerate(graph.nodes) if id(node) in huge}
        return computed_from(marks, name, self._evaluator, self._inputs, values)


def formula_answers(op: Operator, case: Case, inputs: Mapping[str, Array], huge_data: bool) -> dict[str, FormulaAnswer]:
    """For each output tensor. Lists are judged member by member."""
    assert op.formula is not None
    answers: dict[str, FormulaAnswer] = {}
    traits = case.chip.family.traits
    outputs = {name: index for name, index in op.formula.outputs.items() if case.counts.get(name, 1)}
    graph = replace(op.formula, outputs=outputs) if op.is_strided else op.formula
    evaluator = Evaluator(graph, op.dtypes(case.row), formula_attrs(op, case), op.empty_axes_reduce_all, traits)
    for index, own in enumerate(by_member(op, inputs) if op.lists else [inputs]):
        answer = FormulaAnswer(evaluator, own, huge_data)
        answers |= {member_name(tensor, index): answer for tensor in op.outputs if tensor.name in outputs}
    return answers


def _fitted(values: Array, shape: Shape) -> Array:
    """An output's rule may give it another shape than its formula does: one of the same size, or a broadcast."""
    return values.reshape(shape) if values.size == math.prod(shape) else np.broadcast_to(values, shape)


def _distance(a: Array, b: Array) -> Array:
    with np.errstate(invalid="ignore"):
        gap = np.abs(a.astype(np.float64) - b.astype(np.float64))
    return np.where((a == b) | ((a != a) & (b != b)), 0.0, np.where(np.isnan(gap), np.inf, gap))
