"""What the formula gives for one run, and where a right kernel may give something else."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping

import numpy as np

from opgen.base.arrays import Array
from opgen.cases.case import Case
from opgen.ir.formula.evaluate import Evaluator
from opgen.ir.inference.members import by_member
from opgen.ir.operator import Operator
from opgen.verify.accuracy import Comparison, judge
from opgen.verify.doubt import after_huge_sums, fitted, given_by_a_nearby_sum, within_doubt


class FormulaAnswer:
    def __init__(self, evaluator: Evaluator, inputs: Mapping[str, Array]) -> None:
        self._evaluator, self._inputs = evaluator, inputs
        self.golden, self.stepwise = (evaluator.outputs(inputs, real) for real in (np.float64, np.float32))

    def within_doubt(self, name: str, actual: Array, *, huge_data: bool) -> Array:
        """The elements that a right kernel could have given. On huge data, a sum may overflow in one order only."""
        evaluator, inputs = self._evaluator, self._inputs
        doubt = within_doubt(evaluator, inputs, self.stepwise, name, actual)
        if huge_data:
            doubt = doubt | fitted(np.broadcast_to(self._overflowing[name], self.golden[name].shape), actual.shape)
        return doubt

    def settled(self, name: str, actual: Array, *, huge_data: bool) -> Comparison:
        dtype = self._evaluator.dtypes[name]
        golden, stepwise = (fitted(values[name], actual.shape) for values in (self.golden, self.stepwise))
        if not judge(actual, golden, stepwise, dtype).problem:
            return Comparison(actual, golden, stepwise)
        doubt = self.within_doubt(name, actual, huge_data=huge_data)
        if dtype.kind != "float" and ((actual != golden) & (actual != stepwise) & ~doubt).any():
            doubt = doubt | given_by_a_nearby_sum(self._evaluator, self._inputs, name, actual)
        return Comparison(np.where(doubt, golden, actual), golden, stepwise, int((doubt & (actual != stepwise)).sum()))

    @functools.cached_property
    def _overflowing(self) -> dict[str, Array]:
        return after_huge_sums(self._evaluator, self._inputs)


def formula_answers(op: Operator, case: Case, inputs: Mapping[str, Array]) -> Iterator[tuple[str, str, FormulaAnswer]]:
    """Each output tensor, with its name in the formula and its answer. Lists are judged member by member."""
    assert op.formula is not None
    traits = case.chip.family.traits
    evaluator = Evaluator(op.formula, op.dtypes(case.row), case.attrs, op.empty_axes_reduce_all, traits)
    for index, own in enumerate(by_member(op, inputs) if op.lists else [inputs]):
        answer = FormulaAnswer(evaluator, own)
        yield from ((f"{name}[{index}]" if op.lists else name, name, answer) for name in answer.golden)
