"""Runs the kernel on the model, and holds its outputs against NumPy."""

from __future__ import annotations

import itertools
import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from opgen.base.arrays import Array
from opgen.base.errors import InputError, RefusalError
from opgen.base.progress import Progress
from opgen.base.signature import AttrValue, Row, format_shape, members, owner
from opgen.base.text import plural
from opgen.hardware import Chip, DType
from opgen.ir.formula.evaluate import QUIRKS, Evaluator
from opgen.ir.inference.value_ranges import value_ranges
from opgen.ir.shapes.ends import Ends
from opgen.ir.shapes.rules import arguments, walk
from opgen.model import Call, FaultError, Finding, RunResult, Tiling
from opgen.model.compiler import in_parallel
from opgen.verify import extremes
from opgen.verify.accuracy import Verdict, judge
from opgen.verify.answer import Answer
from opgen.verify.attributes import choose_attrs
from opgen.verify.bounded import confined, with_ends
from opgen.verify.cases import (
    Case,
    attrs_for,
    output_names,
)
from opgen.verify.flat_cases import flat_cases
from opgen.verify.report import Failure, Stage
from opgen.verify.samples import Samples, make_samples
from opgen.verify.subject import Subject

MAX_ELEMENTS = 2**28
_RANGE_HINT = "state its range with `values` in the spec, or make it in the reference file's `inputs`"

Run = tuple[Case, Call, Tiling]


@dataclass
class Outcome:
    failure: Failure | None = None
    warnings: tuple[Finding, ...] = ()
    verdicts: list[tuple[str, Verdict]] = field(default_factory=list)  # with the name of each output's dtype
    skipped: InputError | None = None  # the reference has no answer
    doubtful: int = 0  # values that miss the reference only by what the order of a sum may change


class ValueCheck:
    def __init__(self, subject: Subject, progress: Progress) -> None:
        self._subject = subject
        self._progress = progress
        self._samples: dict[object, Samples] = {}
        self._attrs = choose_attrs(subject.plan.op, subject.reference.edges if subject.reference else ())
        self.warnings: list[str] = []
        self.notes: list[str] = []
        self.checked = False

    def samples(
        self,
        row: Row,
        attrs: Mapping[str, AttrValue],
        chip: Chip | None = None,
        ranges: Mapping[str, Ends] | None = None,
    ) -> Samples:
        op = self._subject.plan.op
        traits = chip.family.traits & QUIRKS if chip else frozenset()
        formula = None if self._subject.reference else op.formula
        key = (row.dtypes, repr((attrs, ranges or {})), traits) if formula else row.dtypes
        if key not in self._samples:
            dtypes = op.dtypes(row)
            evaluator = Evaluator(formula, dtypes, attrs, traits=traits) if formula else None
            self._samples[key] = make_samples({t.name: dtypes[t.name] for t in op.inputs}, evaluator, ranges)
        return self._samples[key]

    def _samples_of(self, case: Case) -> Samples:
        return self.samples(case.row, case.attrs, case.chip, self._ranges(case))

    def _ranges(self, case: Case) -> dict[str, Ends] | None:
        """Of the inputs that have one. None where the case can have no data within them."""
        op = self._subject.plan.op
        try:
            ranges = value_ranges(op, op.dtypes(case.row), case.shapes, case.attrs)
        except RefusalError:
            return None
        within = all(low <= n <= high for name, (low, high) in ranges.items() for n in case.values.get(name, ()))
        return ranges if within else None

    def choose_cases(self, chips: Sequence[Chip], rows: Sequence[Row]) -> list[Case]:
        return flat_cases(self._subject.plan, self._attrs, chips, rows, lambda case: len(self._samples_of(case)))

    def run(self, cases: Sequence[Case]) -> Stage:
        subject = self._subject
        cases = [self._with_own_constants(case) for case in cases if _fits(case) and self._ranges(case) is not None]
        if not cases:
            self.notes.append("the kernel was not run: the shapes are too large, or leave an input's `values` empty")
        calls = subject.calls_with_outputs(cases)
        replies = subject.project.host.tile(calls)
        runs = [(case, call, r.value) for case, call, r in zip(cases, calls, replies, strict=True) if r.value]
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
                self._progress(f"Running {subject.opdef.name} on the model: case {number} of {len(runs)}")
            return self._attempt(*run)

        return self._summarise([case for case, _, _ in runs], in_parallel(attempt, runs))

    def _with_own_constants(self, case: Case) -> Case:
        """The reference file may make an input that the host reads, unless a shape follows from it."""
        op, reference = self._subject.plan.op, self._subject.reference
        in_rules = {argument for rule in walk(op.rules) for argument in arguments(rule)}
        loose = [name for name in case.values if name not in in_rules]
        if not loose or reference is None or case.given:
            return case
        try:
            made = reference.inputs(self._seed(case), case.shapes, op.dtypes(case.row), case.attrs)
        except InputError:  # the run meets it again
            return case
        own = {name: tuple(made[name].ravel().tolist()) for name in loose if name in made}
        return case._replace(values={**case.values, **own})

    def _extreme_runs(self, runs: Sequence[Run]) -> list[Run]:
        """For each kernel, branch and tiling key: a short case again in every style, and a long one with heavy data."""
        groups: dict[object, list[Run]] = {}
        for run in runs if self._subject.reference or self._moderate else ():
            case, _, tiling = run
            if all(map(math.prod, case.shapes.values())) and case.length <= extremes.MAX_EXTREME_LENGTH:
                key = (case.chip.family.arch, case.row.dtypes, self._attrs.branch_of(case.attrs), tiling.tiling_key)
                groups.setdefault(key, []).append(run)
        chosen = []
        for group in groups.values():
            terms = extremes.long_sum(group[0][0].row.dtypes)
            ranked = [(self._attrs.oddness(run[0].attrs), self._terms(*run[:2]), run[0].length, run) for run in group]
            short = min(ranked, key=lambda r: (r[0], -min(r[1][0], extremes.SHORT_SUM), r[2] < 256, r[2]))[-1]
            long = min(ranked, key=lambda r: (r[0], -min(r[1][1], terms), r[2]))[-1]
            styles = self._styles(*short[:2])
            chosen += [(short[0]._replace(style=style), *short[1:]) for style in styles]
            if long is not short and extremes.OFFSET in styles:
                chosen.append((long[0]._replace(style=extremes.HEAVY), *long[1:]))
        return chosen

    @property
    def _moderate(self) -> bool:
        """Whether a formula's ordinary data is of moderate size, and not the pool of points from the whole range."""
        return False

    def _terms(self, case: Case, call: Call) -> tuple[int, int]:
        """How many terms a sum in this case has, at least and most likely. A skeleton's spec may not say."""
        shape = max(case.shapes.values(), key=math.prod, default=())
        shrinks = case.length // max(min((math.prod(tensor.shape) for tensor in call.outputs), default=1), 1)
        return (shrinks, shrinks) if shrinks > 1 else (min(shape, default=1), (1, *shape)[-1])

    def _styles(self, case: Case, call: Call) -> list[str]:
        """Nobody has promised what hand-written elementwise maths does with extreme floats. Integers are exact."""
        dtypes, reference = self._subject.plan.op.dtypes(case.row), self._subject.reference
        try:
            inputs = self._data(case)
            mixes = reference is None or Answer(reference, inputs, case.attrs, self._output_dtypes(case)).mixes
        except InputError:
            return []
        own = [dtypes[owner(name)] for name in extremes.largest_inputs(inputs, self._summed_inputs)]
        return extremes.styles_for(own, mixes)

    @property
    def _summed_inputs(self) -> Sequence[str]:
        """Those that may reach a reduction."""
        op, reference = self._subject.plan.op, self._subject.reference
        if op.formula:
            return list(op.formula.inputs_of(op.formula.reductions() or op.formula.outputs.values()))
        return reference.data_inputs if reference else []

    def _output_dtypes(self, case: Case) -> dict[str, DType]:
        op = self._subject.plan.op
        return {name: op.dtypes(case.row)[owner(name)] for name in output_names(op, case)}

    def _build(self, case: Case) -> Failure | None:
        try:
            self._subject.project.kernel(self._subject.opdef, case.chip.family, case.row)
        except FaultError as error:
            return self._subject.failure(case, str(error))
        return None

    @staticmethod
    def _seed(case: Case) -> int:
        return zlib.crc32(repr((case.shapes, [dtype.name for dtype in case.row.dtypes], case.chip.name)).encode())

    def _inputs(self, case: Case) -> dict[str, Array]:
        """The ordinary data."""
        return {name: np.resize(values, case.shapes[name]) for name, values in self._samples_of(case).inputs.items()}

    def _data(self, case: Case) -> dict[str, Array]:
        """In the case's style, within the spec's ranges, and from the reference file where that makes it."""
        op, reference = self._subject.plan.op, self._subject.reference
        inputs, dtypes, seed = self._inputs(case), op.dtypes(case.row), self._seed(case)
        rng = np.random.default_rng(seed)
        for name in extremes.largest_inputs(inputs, self._summed_inputs) if case.style else ():
            if extremes.applies(case.style, dtypes[owner(name)]) and name not in case.values:
                inputs[name] = extremes.extreme(case.style, dtypes[owner(name)], case.shapes[name], rng)
        from_pool = op.formula is not None and reference is None and not self._moderate  # which keeps to the ranges
        for name, ends in ({} if from_pool else self._ranges(case) or {}).items():
            dtype = dtypes[name]
            # Draws from a wide range would drown all else in a sum of floats, so most cases do without.
            share = 0 if case.style else 0.5 if dtype.kind != "float" else 0.25 * (seed % 3 == 0)
            for member in members(name, inputs) if name not in case.values else ():
                inputs[member] = confined(inputs[member], ends, dtype, share, rng)
                inputs[member] = inputs[member] if case.style else with_ends(inputs[member], ends, dtype)
        made = reference.inputs(seed, case.shapes, dtypes, case.attrs) if reference else {}
        return inputs | {name: array for name, array in made.items() if name not in case.values}

    def data_to_repeat(self, small: Case, large: Case) -> dict[str, Array] | None:
        """The small case's. None where that may be no valid data for the large one, as with offsets that must rise."""
        reference, own, wanted = self._subject.reference, self._ranges(small), self._ranges(large)
        if own is None or wanted is None or (reference and reference.makes_inputs):
            return None
        within = all(wanted[name][0] <= low and high <= wanted[name][1] for name, (low, high) in own.items())
        return self._data(small) if within else None

    def _attempt(self, case: Case, call: Call, tiling: Tiling) -> Outcome:
        subject, expected = self._subject, None
        try:
            inputs = self._data(case)
            # NumPy has no answer for some functions of no elements, such as their maximum.
            if subject.reference and any(math.prod(tensor.shape) for tensor in call.outputs):
                expected = Answer(subject.reference, inputs, case.attrs, self._output_dtypes(case))
        except InputError as error:
            usual = case.attrs == attrs_for(subject.plan.op, case.row, self._attrs.defaults)
            if usual and not case.style and all(map(math.prod, case.shapes.values())):
                raise self._with_hint(error) from None
            return Outcome(skipped=error)
        op = subject.plan.op
        arrays = [inputs.get(name) for tensor in op.inputs for name in members(tensor.name, inputs) or [tensor.name]]
        try:
            result = subject.project.launch(call, case.row, tiling, arrays, case.length % 7)
        except FaultError as error:
            return Outcome(subject.failure(case, f"{_on(case)}{error.finding}"))
        names = output_names(op, case)  # an output in place goes by the kernel's name for it
        result = replace(
            result,
            outputs=dict(zip(names, result.outputs.values(), strict=True)),
            dtypes=dict(zip(names, result.dtypes.values(), strict=True)),
        )
        outcome = Outcome(warnings=result.warnings)
        if subject.strict and result.warnings:
            outcome.failure = subject.failure(case, f"{result.warnings[0]}; --strict makes that a fault")
        compared = [] if subject.reference else list(self._comparisons(case, inputs, result))
        if expected:
            for name, actual in result.outputs.items():
                settled, doubtful = expected.settled(name, actual, extreme=bool(case.style))
                compared.append((name, settled, expected.golden[name], expected.stepwise[name]))
                outcome.doubtful += doubtful
        for name, actual, golden, stepwise in compared:
            if actual.shape != golden.shape:
                shapes = f"{format_shape(actual.shape)}, and the reference gives {format_shape(golden.shape)}"
                return Outcome(subject.failure(case, f"{name} has the shape {shapes}"))
            dtype = result.dtypes[name]
            verdict = judge(actual.reshape(-1), golden.reshape(-1), stepwise.reshape(-1), dtype)
            outcome.verdicts.append((dtype.name, verdict))
            if verdict.problem:
                at = verdict.index
                alike = {key: values for key, values in inputs.items() if values.shape == result.outputs[name].shape}
                given = ", ".join(f"{key} = {values.flat[at]}" for key, values in alike.items())
                example = (
                    f"{name}[{at}] is {actual.flat[at]} and should be {golden.flat[at]}"
                    + f", where {given}" * bool(given)
                )
                outcome.failure = subject.failure(case, f"{_on(case)}{verdict.problem} in {name}: {example}")
        return outcome

    def _comparisons(
        self, case: Case, inputs: Mapping[str, Array], result: RunResult
    ) -> Iterator[tuple[str, Array, Array, Array]]:
        """Each output's name and values, with what the formula gives in float64 and in float32."""
        samples = self._samples_of(case)
        for name in samples.golden:
            actual = result.outputs[name].reshape(-1)
            # Equal inputs gave equal outputs, as they should, so one repetition stands for all.
            actual = actual[: len(samples)] if _repeats(actual, len(samples)) else actual
            yield (
                name,
                actual,
                np.resize(samples.golden[name], len(actual)),
                np.resize(samples.stepwise[name], len(actual)),
            )

    def _unbounded_integers(self) -> list[str]:
        """The inputs of a skeleton that may be indices, of which nothing states a range."""
        op, reference = self._subject.plan.op, self._subject.reference
        if op.formula or (reference and reference.makes_inputs) or len(op.inputs) < 2:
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
        skipped = [(case, outcome.skipped) for case, outcome in zip(cases, outcomes, strict=True) if outcome.skipped]
        if skipped and not any(outcome.verdicts or outcome.failure for outcome in outcomes):
            raise self._with_hint(skipped[0][1])
        if skipped:
            self.notes.append(
                f"{plural(len(skipped), 'case')} with unusual attributes or data did not run, since the reference has "
                f"no answer there. For example {skipped[0][1].diagnostics[0].message}"
            )
        cases = [case for case, outcome in zip(cases, outcomes, strict=True) if not outcome.skipped]
        failures = [outcome.failure for outcome in outcomes if outcome.failure is not None]
        if failures and (names := self._unbounded_integers()):
            self.notes.append(f"{' and '.join(names)} got integers of either sign. For an index, {_RANGE_HINT}")
        if doubtful := sum(outcome.doubtful for outcome in outcomes):
            self.notes.append(
                f"{plural(doubtful, 'value')} passed only within the doubt that the order of a sum leaves"
            )
        by_place = {(w.file, w.line, w.kind): w for outcome in outcomes for w in outcome.warnings}
        self.warnings = [str(by_place[place]) for place in sorted(by_place)]
        summary = f"{plural(len(cases), 'run')} on {plural(len({case.chip for case in cases}), 'chip')}"
        if subject.plan.op.formula is None and subject.reference is None:
            self.notes.append("values were not checked: the spec has no `compute`, and no --reference was given")
            return Stage.of("kernel", summary + ", with no fault" * (not failures), len(cases), failures)

        largest: dict[str, float] = {}
        stepwise = 0
        for dtype, verdict in (pair for outcome in outcomes for pair in outcome.verdicts):
            self.checked = True
            largest[dtype] = max(largest.get(dtype, 0.0), verdict.largest_error)
            stepwise = max(stepwise, verdict.stepwise_only)
        if any(largest.values()) and not failures:
            summary += "; largest relative error " + ", ".join(f"{e:.1e} ({d})" for d, e in largest.items() if e)
        elif self.checked and not failures:
            summary += f" agree with {subject.reference.path if subject.reference else 'NumPy'}"
        if stepwise:
            self.notes.append(
                f"up to {plural(stepwise, 'value')} in a run agree with NumPy only when it too works step by step in "
                "float32: there the formula as written overflows, cancels or sits on a rounding edge"
            )
        left_out = sum(samples.left_out for samples in self._samples.values())
        if left_out:
            total = left_out + sum(len(samples) for samples in self._samples.values() if samples.golden)
            self.notes.append(
                f"{left_out:,} of {total:,} sample points were left out: the last bits of a library function decide "
                "the result there, or sin or cos is out of range"
            )
        return Stage.of("values", summary, len(cases), failures)


def _fits(case: Case) -> bool:
    """With 0 counted as 1, since NumPy refuses an empty array whose other dims overflow."""
    return all(math.prod(dim or 1 for dim in shape) <= MAX_ELEMENTS for shape in case.shapes.values())


def _on(case: Case) -> str:
    return f"on {case.style}, " if case.style else ""


def _repeats(values: Array, period: int) -> bool:
    bits = values.view(f"u{values.itemsize}")
    return len(bits) > period and bool(np.array_equal(bits[period:], bits[:-period]))
