"""The value check for an operator that broadcasts or reduces."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.base.progress import Progress
from opgen.base.signature import Row
from opgen.base.text import plural
from opgen.hardware import Chip
from opgen.ir.formula.evaluate import Evaluator
from opgen.model import Call, RunResult, Tiling
from opgen.schedules.general.tiling import find_space, modes
from opgen.verify.accuracy import judge
from opgen.verify.box_cases import BoxCases
from opgen.verify.box_samples import reduction_inputs
from opgen.verify.cases import Case
from opgen.verify.doubt import fitted, given_by_a_nearby_sum, sums_overflow, within_doubt
from opgen.verify.report import Stage
from opgen.verify.subject import Subject
from opgen.verify.values import Outcome, ValueCheck


class ShapedValueCheck(ValueCheck):
    """Where the answer depends on the shapes, the formula is evaluated on each case's own inputs."""

    def __init__(self, subject: Subject, progress: Progress) -> None:
        super().__init__(subject, progress)
        self._doubtful: list[int] = []

    def run(self, cases: Sequence[Case]) -> Stage:
        stage = super().run(cases)
        if any(self._doubtful):
            self.notes.append(
                f"{plural(sum(self._doubtful), 'value')} passed only within the doubt that the order of a sum, or the "
                "last bits of a library function, leave there"
            )
        return stage

    def _against_formula(
        self, case: Case, inputs: Mapping[str, Array], outputs: Mapping[str, Array]
    ) -> Iterator[tuple[str, Array, Array, Array]]:
        op = self._subject.plan.op
        assert op.formula is not None
        dtypes = op.dtypes(case.row)
        evaluator = Evaluator(op.formula, dtypes, case.attrs, op.empty_axes_reduce_all, case.chip.family.traits)
        golden, stepwise = (evaluator.outputs(inputs, real) for real in (np.float64, np.float32))
        doubt = None
        for name, actual in outputs.items():
            exact, rounded = (fitted(values[name], actual.shape) for values in (golden, stepwise))
            if judge(actual.reshape(-1), exact.reshape(-1), rounded.reshape(-1), dtypes[name]).problem:
                if (case.style or self._ranges(case)) and sums_overflow(evaluator, inputs):
                    continue
                doubt = doubt or within_doubt(evaluator, inputs, stepwise, outputs)
                if dtypes[name].kind != "float" and ((actual != exact) & (actual != rounded) & ~doubt[name]).any():
                    doubt[name] = doubt[name] | given_by_a_nearby_sum(evaluator, inputs, name, actual)
                self._doubtful.append(int((doubt[name] & (actual != rounded)).sum()))
                actual = np.where(doubt[name], exact, actual)
            yield name, actual, exact, rounded


class BoxValueCheck(ShapedValueCheck):
    def __init__(self, subject: Subject, progress: Progress) -> None:
        super().__init__(subject, progress)
        assert subject.plan.schedule is not None
        self._boxed = bool(subject.plan.schedule.needs_boxes)
        self._names = dict(enumerate(modes(subject.plan.schedule)))
        self._keys: set[int] = set()

    def choose_cases(self, chips: Sequence[Chip], rows: Sequence[Row]) -> list[Case]:
        plain = [] if self._boxed else super().choose_cases(chips, rows)
        return plain + BoxCases(self._subject.plan).for_values(chips, rows)

    def run(self, cases: Sequence[Case]) -> Stage:
        stage = super().run(cases)
        reached = " and ".join(self._names.get(key, str(key)) for key in sorted(self._keys))
        return replace(stage, summary=f"{stage.summary}; schedules: {reached}") if reached else stage

    @property
    def _moderate(self) -> bool:
        return self._boxed

    def _terms(self, case: Case, call: Call) -> tuple[int, int]:
        space = find_space(self._subject.plan, case)
        return (space.count(space.reduced),) * 2

    def _attempt(self, case: Case, call: Call, tiling: Tiling) -> Outcome:
        self._keys.add(tiling.tiling_key)
        return super()._attempt(case, call, tiling)

    def _plain(self, case: Case) -> bool:
        return not self._boxed and len(set(case.shapes.values())) == 1

    def _inputs(self, case: Case) -> dict[str, Array]:
        if self._plain(case):
            return super()._inputs(case)
        dtypes = self._subject.plan.op.dtypes(case.row)
        seed = self._seed(case)
        if self._boxed:
            inputs = reduction_inputs(case.shapes, dtypes, seed, finite=self._subject.reference is not None)
        else:
            rng, pool = np.random.default_rng(seed), self._samples_of(case).inputs
            inputs = {
                name: rng.choice(pool[name], math.prod(shape)).reshape(shape) for name, shape in case.shapes.items()
            }
        constants = {name: convert(np.array(numbers, np.int64), dtypes[name]) for name, numbers in case.values.items()}
        return inputs | {name: numbers.reshape(case.shapes[name]) for name, numbers in constants.items()}

    def _comparisons(
        self, case: Case, inputs: Mapping[str, Array], result: RunResult
    ) -> Iterator[tuple[str, Array, Array, Array]]:
        if self._plain(case):
            return super()._comparisons(case, inputs, result)
        return self._against_formula(case, inputs, result.outputs)
