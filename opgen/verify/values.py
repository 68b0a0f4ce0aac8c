"""Runs the kernel on the model, and holds its outputs against NumPy."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from opgen.arrays import Array
from opgen.formula.evaluate import QUIRKS, Evaluator
from opgen.hardware import Chip
from opgen.model import Call, FaultError, Finding, RunResult, Tiling
from opgen.model.compiler import in_parallel
from opgen.progress import Progress
from opgen.signature import AttrValue, Row, format_shape, members
from opgen.text import plural
from opgen.verify.accuracy import Verdict, judge
from opgen.verify.cases import Case, attr_sets, attrs_for, fit_shape, output_names, same_for_all, value_lengths
from opgen.verify.report import Failure, Stage
from opgen.verify.samples import Samples, make_samples
from opgen.verify.subject import Subject

MAX_ELEMENTS = 2**28


@dataclass
class Outcome:
    failure: Failure | None = None
    warnings: tuple[Finding, ...] = ()
    verdicts: list[tuple[str, Verdict]] = field(default_factory=list)  # with the name of each output's dtype


class ValueCheck:
    def __init__(self, subject: Subject, progress: Progress) -> None:
        self._subject = subject
        self._progress = progress
        self._samples: dict[object, Samples] = {}
        self.warnings: list[str] = []
        self.notes: list[str] = []
        self.checked = False

    def samples(self, row: Row, attrs: Mapping[str, AttrValue], chip: Chip | None = None) -> Samples:
        op = self._subject.plan.op
        traits = chip.family.traits & QUIRKS if chip else frozenset()
        key = (row.dtypes, repr(attrs), traits)
        if key not in self._samples:
            dtypes = op.dtypes(row)
            evaluator = (
                Evaluator(op.formula, dtypes, attrs, traits=traits)
                if op.formula and not self._subject.reference
                else None
            )
            self._samples[key] = make_samples({tensor.name: dtypes[tensor.name] for tensor in op.inputs}, evaluator)
        return self._samples[key]

    def choose_cases(self, chips: Sequence[Chip], rows: Sequence[Row]) -> list[Case]:
        """Every boundary length with the default attributes, and all the sample points with each set of them."""
        plan, rng = self._subject.plan, random.Random(3)
        sets = attr_sets(plan.op)
        chosen = [(chip, row, lengths) for chip, row, lengths in value_lengths(plan, chips) if row in rows]
        pools = {(row, chip.family.traits & QUIRKS): (row, chip) for chip, row, _ in chosen}
        in_parallel(
            lambda job: self.samples(*job), [(row, attrs, chip) for row, chip in pools.values() for attrs in sets]
        )
        cases, covered = [], set()
        for chip, row, lengths in chosen:
            runs = [(length, sets[0]) for length in lengths]
            if (chip.family.arch, row.dtypes) not in covered:
                covered.add((chip.family.arch, row.dtypes))
                runs += [(len(self.samples(row, attrs, chip)), attrs) for attrs in sets]
            cases += [
                Case(chip, row, same_for_all(plan.op, fit_shape(plan.op, n, rng)), attrs_for(plan.op, row, attrs))
                for n, attrs in runs
            ]
        return cases

    def run(self, cases: Sequence[Case]) -> Stage:
        subject = self._subject
        calls = subject.calls_with_outputs(cases)
        replies = subject.project.host.tile(calls)
        runs = [(case, call, r.value) for case, call, r in zip(cases, calls, replies, strict=True) if r.value]
        # The first case of each kernel builds it. One that does not build is reported once.
        firsts = {(case.chip.family.arch, case.row): case for case, _, _ in reversed(runs)}
        unbuilt = [failure for failure in in_parallel(self._build, firsts.values()) if failure is not None]
        if unbuilt:
            distinct = list({failure.message.partition("]: ")[2]: failure for failure in unbuilt}.values())
            return Stage.of("kernel", "the kernel does not build", 1, distinct)
        done = itertools.count(1)

        def attempt(run: tuple[Case, Call, Tiling]) -> Outcome:
            if (number := next(done)) % 100 == 1:
                self._progress(f"Running {subject.opdef.name} on the model: case {number} of {len(runs)}")
            return self._attempt(*run)

        return self._summarise([case for case, _, _ in runs], in_parallel(attempt, runs))

    def _build(self, case: Case) -> Failure | None:
        try:
            self._subject.project.kernel(self._subject.opdef, case.chip.family, case.row)
        except FaultError as error:
            return self._subject.failure(case, str(error))
        return None

    def _inputs(self, case: Case) -> dict[str, Array]:
        samples = self.samples(case.row, case.attrs, case.chip)
        return {name: np.resize(values, case.shapes[name]) for name, values in samples.inputs.items()}

    def _attempt(self, case: Case, call: Call, tiling: Tiling) -> Outcome:
        subject, inputs = self._subject, self._inputs(case)
        op = subject.plan.op
        arrays = [inputs.get(name) for tensor in op.inputs for name in members(tensor.name, inputs) or [tensor.name]]
        try:
            result = subject.project.launch(call, case.row, tiling, arrays, case.length % 7)
        except FaultError as error:
            return Outcome(subject.failure(case, str(error.finding)))
        names = output_names(op, case)  # an output in place goes by the kernel's name for it
        result = replace(
            result,
            outputs=dict(zip(names, result.outputs.values(), strict=True)),
            dtypes=dict(zip(names, result.dtypes.values(), strict=True)),
        )
        outcome = Outcome(warnings=result.warnings)
        if subject.strict and result.warnings:
            outcome.failure = subject.failure(case, f"{result.warnings[0]}; --strict makes that a fault")
        for name, actual, golden, stepwise in self._comparisons(case, inputs, result):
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
                outcome.failure = subject.failure(case, f"{verdict.problem} in {name}: {example}")
        return outcome

    def _comparisons(
        self, case: Case, inputs: Mapping[str, Array], result: RunResult
    ) -> Iterator[tuple[str, Array, Array, Array]]:
        """Each output's name and values, with what float64 gives and what float32 gives."""
        reference = self._subject.reference
        if reference is not None:
            # NumPy has no answer for some functions of no elements, such as their maximum.
            if any(actual.size for actual in result.outputs.values()):
                golden, stepwise = (
                    reference.outputs(inputs, case.attrs, result.dtypes, real) for real in (np.float64, np.float32)
                )
                yield from ((name, actual, golden[name], stepwise[name]) for name, actual in result.outputs.items())
            return
        samples = self.samples(case.row, case.attrs, case.chip)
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

    def _summarise(self, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Stage:
        subject = self._subject
        failures = [outcome.failure for outcome in outcomes if outcome.failure is not None]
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


def _repeats(values: Array, period: int) -> bool:
    bits = values.view(f"u{values.itemsize}")
    return len(bits) > period and bool(np.array_equal(bits[period:], bits[:-period]))
