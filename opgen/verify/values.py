"""Runs the kernel on the model, and holds its outputs against NumPy."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from opgen.base.arrays import Array
from opgen.base.errors import InputError
from opgen.base.signature import format_shape, owner
from opgen.base.text import plural
from opgen.cases import extremes
from opgen.cases.attributes import AttrChoice
from opgen.cases.case import Case, attrs_for, in_row, output_names
from opgen.cases.effort import MAX_ELEMENTS
from opgen.cases.facts import data_ranges
from opgen.cases.strided import Family, family_of
from opgen.hardware import DType
from opgen.model import Call, FaultError, Finding, RunResult, Tiling
from opgen.model.compiler import in_parallel
from opgen.schedules.case_maker import CaseMaker
from opgen.verify.accuracy import Comparison, Verdict, judge
from opgen.verify.answer import Answer
from opgen.verify.axes import Axes
from opgen.verify.data import Data
from opgen.verify.diagnosis.evidence import Evidence, Failed, Miss, cause_of
from opgen.verify.diagnosis.inquiry import investigate
from opgen.verify.diagnosis.saving import Keeper
from opgen.verify.formula_answer import formula_answers
from opgen.verify.repeating import run_command
from opgen.verify.report import MAX_FAILURES, Failure, Stage
from opgen.verify.subject import Run, Subject
from opgen.verify.uses import Uses

_RANGE_HINT = "state its range with `values` in the spec, or make it in the reference file's `inputs`"
_VALUES, _CLOSE = "values", "close"  # each starts a cause. The second may be one of precision
_LEAST_CASES = 4


@dataclass
class Outcome:
    failure: Failure | None = None
    warnings: tuple[Finding, ...] = ()
    verdicts: list[tuple[str, Verdict]] = field(default_factory=list)  # with the name of each output's dtype
    skipped: InputError | None = None  # the reference has no answer
    doubtful: int = 0
    cause: str = ""
    evidence: Evidence | None = None


class ValueCheck:
    """`accepts` tells the cases that the spec admits."""

    def __init__(
        self,
        subject: Subject,
        data: Data,
        attrs: AttrChoice,
        accepts: Callable[[Case], bool],
        keeper: Keeper,
        maker: CaseMaker,
    ) -> None:
        self._subject, self._op, self._notes = subject, subject.op, subject.remarks.notes
        self._data, self._attrs, self._accepts, self._keeper = data, attrs, accepts, keeper
        self._maker = maker

    def run(self, cases: Sequence[Case]) -> Stage:
        subject = self._subject
        cases = [self._data.with_own_constants(c) for c in cases if _fits(c) and data_ranges(self._op, c) is not None]
        if not cases:
            self._notes.append("the kernel was not run: the shapes are too large, or leave an input's `values` empty")
        runs = subject.runs(cases)
        # The first case of each kernel builds it. One that does not build is reported once.
        firsts = {(case.chip.family.arch, case.row): case for case, _, _ in reversed(runs)}
        unbuilt = [failure for failure in in_parallel(self._build, firsts.values()) if failure is not None]
        if unbuilt:
            distinct = list({failure.message.partition("]: ")[2]: failure for failure in unbuilt}.values())
            return Stage.of("kernel", "the kernel does not build", 1, distinct)
        runs += self._extreme_runs(runs)
        done = itertools.count(1)

        def attempt(run: Run) -> Outcome:
            if (number := next(done)) % 100 == 1:
                subject.progress(f"Running {subject.opdef.name} on the model: case {number} of {len(runs)}")
            return replace(self._attempt(*run), evidence=None)

        cases, outcomes = [run.case for run in runs], in_parallel(attempt, runs)
        stage = replace(self._summarise(cases, outcomes), failures=tuple(self._investigate(cases, outcomes)))
        modes, keys = subject.schedule.tiler().modes, {run.tiling.tiling_key for run in runs}
        reached = ", ".join(modes.get(key, str(key)) for key in sorted(keys))
        return replace(stage, summary=f"{stage.summary}; schedules: {reached}") if modes and keys else stage

    def _extreme_runs(self, runs: Sequence[Run]) -> list[Run]:
        """For each kernel, branch and tiling key: a short case again in every style, and a long one with heavy data."""
        groups: dict[object, list[Run]] = {}
        for run in runs if self._subject.reference or self._data.moderate else ():
            case, _, tiling = run
            if not case.has_empty_input and case.length <= extremes.MAX_EXTREME_LENGTH:
                key = (case.chip.family.arch, case.row.dtypes, self._attrs.branch_of(case.attrs), tiling.tiling_key)
                groups.setdefault(key, []).append(run)
        chosen = []
        for group in groups.values():
            terms = extremes.long_sum(group[0].case.row.dtypes)
            ranked = [(self._attrs.oddness(run.case.attrs), self._terms(run), run.case.length, run) for run in group]
            short = min(ranked, key=lambda r: (r[0], -min(r[1][0], extremes.SHORT_SUM), r[2] < 256, r[2]))[-1]
            long = min(ranked, key=lambda r: (r[0], -min(r[1][1], terms), r[2]))[-1]
            styles = self._styles(short.case)
            chosen += [_in_style(short, style) for style in styles if style != extremes.UNEVEN]
            if extremes.UNEVEN in styles:
                rounds = [self._maker.load(run.case).rounds for run in group]
                again = [r for r, count in zip(ranked, rounds, strict=True) if count > 1 and r[1][1] > 1] or ranked[-1:]
                chosen.append(_in_style(min(again, key=lambda r: (r[0], r[2]))[-1], extremes.UNEVEN))
            if long is not short and extremes.OFFSET in styles:
                chosen.append(_in_style(long, extremes.HEAVY))
        return chosen

    def _terms(self, run: Run) -> tuple[int, int]:
        """How many terms a sum in this case has, at least and most likely. Only a formula says for sure."""
        if self._op.is_strided and (family := family_of(self._op, run.case)):
            terms = family.longest_sum(family.sizes)
            return terms, terms
        if self._subject.plan.reduces:
            terms = Axes(self._subject.schedule, run.case).terms
            return terms, terms
        shape = max(run.case.shapes.values(), key=math.prod, default=())
        shrinks = run.case.length // max(min((math.prod(tensor.shape) for tensor in run.call.outputs), default=1), 1)
        return (shrinks, shrinks) if shrinks > 1 else (min(shape, default=1), (1, *shape)[-1])

    def _styles(self, case: Case) -> list[str]:
        """Nobody has promised what hand-written elementwise maths does with extreme floats. Integers are exact."""
        dtypes, reference = self._op.dtypes(case.row), self._subject.reference
        try:
            inputs = self._data.inputs(case)
            mixes = reference is None or Answer(reference, inputs, case.attrs, self._output_dtypes(case)).mixes
        except InputError:
            return []
        largest = [dtypes[owner(name)] for name in self._data.largest(case, inputs)]
        uneven = mixes and self._op.maths is None and any(dtype.kind == "float" for dtype in largest)
        return extremes.styles_for(largest, mixes) + [extremes.UNEVEN] * uneven

    def _output_dtypes(self, case: Case) -> dict[str, DType]:
        return {name: self._op.dtypes(case.row)[owner(name)] for name in output_names(self._op, case)}

    def _build(self, case: Case) -> Failure | None:
        try:
            self._subject.project.kernel(self._subject.opdef, case.chip.family, case.row)
        except FaultError as error:
            return self._subject.failure(case, str(error))
        return None

    def _attempt(self, case: Case, call: Call, tiling: Tiling) -> Outcome:
        subject, op, dtypes = self._subject, self._op, self._output_dtypes(case)
        answer: Answer | None = None
        try:
            inputs = self._data.inputs(case)
            # NumPy has no answer for some functions of no elements, such as their maximum.
            if subject.reference and any(math.prod(tensor.shape) for tensor in call.outputs):
                answer = Answer(subject.reference, inputs, case.attrs, dtypes)
        except InputError as error:
            usual = case.attrs == attrs_for(op, case.row, self._attrs.defaults)
            if usual and not case.style and not case.has_empty_input:
                raise self._with_hint(error) from None
            return Outcome(skipped=error)
        launch = functools.partial(subject.project.launch, call, case.row, tiling, inputs, case.length % 7)

        def failing(outcome: Outcome, cause: str, message: str, **more: Any) -> Outcome:
            rerun = functools.partial(launch, keep_going=True, origins=True)
            expected = functools.partial(self._expected, case, call, inputs, answer)
            more |= {"out_shapes": subject.out_shapes, "fixed": bool(subject.out_shapes)}
            evidence = Evidence(case, cause, message, inputs, rerun, expected, **more)
            return replace(outcome, failure=subject.failure(case, message), cause=cause, evidence=evidence)

        try:
            result = launch()
        except FaultError as error:
            found = error.finding
            return failing(Outcome(), cause_of(found), f"{_on(case)}{found}", printed=error.output, finding=found)
        outputs = dict(zip(dtypes, result.outputs.values(), strict=True))  # one in place has the kernel's name there
        outcome, misses = Outcome(warnings=result.warnings), []
        ran: dict[str, Any] = {"actual": outputs, "printed": result.printed}
        for name, (actual, golden, stepwise, doubtful) in self._comparisons(case, inputs, outputs, answer):
            if actual.shape != golden.shape:
                shapes = f"{format_shape(actual.shape)}, and the reference gives {format_shape(golden.shape)}"
                return failing(Outcome(), "shape", f"{name} has the shape {shapes}", **ran)
            verdict = judge(actual, golden, stepwise, dtypes[name])
            outcome.verdicts.append((dtypes[name].name, replace(verdict, wrong=None)))
            outcome.doubtful += doubtful
            if verdict.wrong is not None:  # one repetition of a pool may have stood for all
                whole, wrong = (np.resize(each, outputs[name].size) for each in (golden, verdict.wrong))
                misses.append(Miss.of(name, dtypes[name], outputs[name], whole, wrong, verdict))
        if misses:
            cause = f"{_CLOSE if misses[0].is_close else _VALUES} {owner(misses[0].name)}"
            return failing(outcome, cause, self._describe(case, misses[0], inputs), misses=tuple(misses), **ran)
        if subject.strict and result.warnings:
            warning = result.warnings[0]
            return failing(outcome, cause_of(warning), f"{warning}; --strict makes that a fault", **ran)
        return outcome

    def _describe(self, case: Case, miss: Miss, inputs: Mapping[str, Array]) -> str:
        """Under a view, the inputs at an element's own place say nothing about it."""
        if not self._op.is_strided:
            return _on(case) + miss.describe(inputs)
        return _on(case) + miss.describe({}) + miss.sources({name: inputs[name] for name in Uses(self._op, case).moved})

    def _expected(self, case: Case, call: Call, inputs: Mapping[str, Array], answer: Answer | None) -> dict[str, Array]:
        if self._subject.reference or self._op.maths is None:
            return answer.golden if answer else {}
        shapes, answers = self._subject.outputs_of(case, call), formula_answers(self._op, case, inputs, huge_data=False)
        return {name: own.golden_as(owner(name), shapes[name]) for name, own in answers.items()}

    def examine(self, case: Case) -> Evidence | None:
        try:
            case = self._data.with_own_constants(case)
            if not self._accepts(case) or data_ranges(self._op, case) is None:
                return None
            runs = self._subject.runs([case]) if not case.style or case.style in self._styles(case) else []
            return self._attempt(*runs[0]).evidence if runs else None
        except (InputError, FaultError):  # the reference or the host cannot do a shape that nobody asked for
            return None

    def family(self, case: Case) -> Family | None:
        return family_of(self._op, case) if self._op.is_strided else None

    def failure(self, case: Case, message: str) -> Failure:
        return self._subject.failure(case, message)

    def heading(self, case: Case) -> str:
        return str(self._subject.call(case))

    def output_names(self, case: Case, result: RunResult) -> list[str]:
        return output_names(self._op, case)

    def run_command(self, evidence: Evidence, files: Mapping[str, Path], out: Path) -> str:
        subject, case = self._subject, evidence.case
        declared = {tensor.name: tensor.declared for tensor in self._op.outputs}
        case = case._replace(counts={declared[name]: count for name, count in case.counts.items()})
        return run_command(
            subject.root, subject.opdef, case, files, out, subject.strict, subject.project, evidence.out_shapes
        )

    def _investigate(self, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Iterator[Failure]:
        """One failure for each cause. Values that are nearly right in some cases and far off in others have one."""
        causes: dict[str, list[Failed]] = {}
        for case, outcome in zip(cases, outcomes, strict=True):
            if outcome.failure:
                causes.setdefault(outcome.cause, []).append(Failed(case, outcome.cause, outcome.failure))
        far_off = any(cause.startswith(_VALUES) for cause in causes)
        distinct = [cause for cause in causes if not (far_off and cause.startswith(_CLOSE))]
        for cause in distinct[:MAX_FAILURES]:
            self._subject.progress(f"Shrinking a case that {self._op.name} fails")
            failure = investigate(self, causes[cause], self._keeper, given=cases[0].given)
            yield replace(failure, patterns=(*failure.patterns, *self._only_some_dtypes(cases, outcomes, cause)))

    def _only_some_dtypes(self, cases: Sequence[Case], outcomes: Sequence[Outcome], cause: str) -> Iterator[str]:
        """Where several cases fail, none with another dtype of some tensor, and the same cases pass with that one."""
        failed = [case for case, outcome in zip(cases, outcomes, strict=True) if outcome.failure]
        own = [
            case for case, outcome in zip(cases, outcomes, strict=True) if outcome.failure and outcome.cause == cause
        ]
        for place, name in enumerate(self._op.tensor_names):
            dtypes = {case.row.dtypes[place].name for case in failed}
            rows = {case.chip: case.row for case in cases if case.row.dtypes[place].name not in dtypes}
            others = [in_row(self._op, case, rows[case.chip]) for case in own if case.chip in rows]
            tried = sorted(filter(self._accepts, others), key=lambda case: case.length)[:_LEAST_CASES]
            if len(tried) == _LEAST_CASES and not any(map(self.examine, tried)):
                yield f"only where {name} is {' or '.join(sorted(dtypes))}"
                return

    def _comparisons(
        self, case: Case, inputs: Mapping[str, Array], outputs: Mapping[str, Array], answer: Answer | None
    ) -> Iterator[tuple[str, Comparison]]:
        if answer:
            for name, actual in outputs.items():
                yield name, answer.settled(name, actual, extreme=bool(case.style))
        elif self._op.maths is None or self._subject.reference:
            return
        elif self._data.repeats_pool(case):
            pool = self._data.pool(case)
            for name in pool.golden:
                actual = outputs[name].reshape(-1)
                # Equal inputs gave equal outputs, as they should, so one repetition stands for all.
                actual = actual[: len(pool)] if _repeats(actual, len(pool)) else actual
                golden, stepwise = (np.resize(values[name], len(actual)) for values in (pool.golden, pool.stepwise))
                yield name, Comparison(actual, golden, stepwise)
        else:
            huge_data = bool(case.style or data_ranges(self._op, case))
            for name, own in formula_answers(self._op, case, inputs, huge_data=huge_data).items():
                yield name, own.settled(owner(name), outputs[name])

    def _unbounded_integers(self) -> list[str]:
        """The inputs of a skeleton that may be indices, of which nothing states a range."""
        op, reference = self._op, self._subject.reference
        if op.maths or (reference and reference.makes_inputs) or len(op.inputs) < 2:
            return []
        free = [tensor.name for tensor in op.inputs if not tensor.values and not tensor.constant]
        return [name for name in free if all(op.dtypes(row)[name].kind == "int" for row in op.rows)]

    def _with_hint(self, error: InputError) -> InputError:
        (found, *_), names = error.diagnostics, self._unbounded_integers()
        if names and "IndexError" in found.message:
            return InputError([found._replace(hint=f"If {' or '.join(names)} is an index, {_RANGE_HINT}")])
        return error

    def _summarise(self, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Stage:
        subject = self._subject
        skipped = [outcome.skipped for outcome in outcomes if outcome.skipped]
        if skipped and not any(outcome.verdicts or outcome.failure for outcome in outcomes):
            raise self._with_hint(skipped[0])
        if skipped:
            self._notes.append(
                f"{plural(len(skipped), 'case')} with unusual attributes or data did not run, since the reference has "
                f"no answer there. For example {skipped[0].diagnostics[0].message}"
            )
        cases = [case for case, outcome in zip(cases, outcomes, strict=True) if not outcome.skipped]
        failures = [outcome.failure for outcome in outcomes if outcome.failure is not None]
        if failures and (names := self._unbounded_integers()):
            self._notes.append(f"{' and '.join(names)} got integers of either sign. For an index, {_RANGE_HINT}")
        if doubtful := sum(outcome.doubtful for outcome in outcomes):
            cause = " leaves" if subject.reference else ", or the last bits of a library function, leave there"
            self._notes.append(
                f"{plural(doubtful, 'value')} passed only within the doubt that the order of a sum{cause}"
            )
        subject.remarks.findings += [found for outcome in outcomes for found in outcome.warnings]
        summary = f"{plural(len(cases), 'run')} on {plural(len({case.chip for case in cases}), 'chip')}"
        if subject.op.maths is None and subject.reference is None:
            self._notes.append("values were not checked: the spec has no `compute`, and no --reference was given")
            return Stage.of("kernel", summary if failures else f"{summary}, with no fault", len(cases), failures)

        largest: dict[str, float] = {}
        stepwise = 0
        for dtype, verdict in (pair for outcome in outcomes for pair in outcome.verdicts):
            subject.remarks.values_checked = True
            largest[dtype] = max(largest.get(dtype, 0.0), verdict.largest_error)
            stepwise = max(stepwise, verdict.stepwise_only)
        if any(largest.values()) and not failures:
            summary += "; largest relative error " + ", ".join(f"{e:.1e} ({d})" for d, e in largest.items() if e)
        elif subject.remarks.values_checked and not failures:
            summary += f" agree with {subject.reference.path if subject.reference else 'NumPy'}"
        if stepwise:
            peer, maths = ("the reference", "its maths") if subject.reference else ("NumPy", "the formula")
            self._notes.append(
                f"up to {plural(stepwise, 'value')} in a run agree with {peer} only when it too works step by step in "
                f"float32: there {maths} as written overflows, cancels or sits on a rounding edge"
            )
        left_out = sum(samples.left_out for samples in self._data.pools.values())
        if left_out:
            total = left_out + sum(len(samples) for samples in self._data.pools.values() if samples.golden)
            self._notes.append(
                f"{left_out:,} of {total:,} sample points were left out: the last bits of a library function decide "
                "the result there, or sin or cos is out of range"
            )
        return Stage.of("values", summary, len(cases), failures)


def _fits(case: Case) -> bool:
    """With 0 counted as 1, since NumPy refuses an empty array whose other dims overflow."""
    return all(math.prod(dim or 1 for dim in shape) <= MAX_ELEMENTS for shape in case.shapes.values())


def _in_style(run: Run, style: str) -> Run:
    return run._replace(case=run.case._replace(style=style))


def _on(case: Case) -> str:
    return f"on {case.style}, " if case.style else ""


def _repeats(values: Array, period: int) -> bool:
    bits = values.view(f"u{values.itemsize}")
    return len(bits) > period and bool(np.array_equal(bits[period:], bits[:-period]))
