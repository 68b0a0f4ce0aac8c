"""Samples launches that are too large to run in full, where a 32-bit offset or length goes wrong."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opgen.base.text import plural
from opgen.cases.case import Case
from opgen.cases.effort import MAX_ELEMENTS
from opgen.cases.facts import extent
from opgen.model import Finding
from opgen.model.compiler import in_parallel
from opgen.model.sampling import TOO_SLOW, Sample, Sampling, Use
from opgen.verify.data import Data
from opgen.verify.diagnosis.evidence import Miss
from opgen.verify.diagnosis.inquiry import with_places
from opgen.verify.diagnosis.layout import Layout
from opgen.verify.report import Failure, Stage
from opgen.verify.strided_twins import StridedTwin
from opgen.verify.subject import Run, Subject
from opgen.verify.twins import Twin
from opgen.verify.uses import Uses

# The calls that a launch may make in one pass over its tensors.
GENERATED_CALLS = 12_000_000
EDITED_CALLS = 30_000_000
FIRST_EDITED_CALLS = 300_000_000  # for the first on each chip
GIVEN_CALLS = 2_000_000_000
_CHEAP_CALLS = 4_000_000  # for which all cores of edited code run
_CHOSEN = 4  # cores: the last two and the first two
_FILLERS = (0x00, 0x7B, 0xFB)  # in every dtype: zero, a large number and a negative one
_EVEN = 0.9  # of an equal share


class Verdict(NamedTuple):
    problem: str = ""
    skipped: str = ""  # why there is none
    unread: bool = False  # the problem is one that a kernel which looks at its data may have for a good reason
    all_cores: bool = False
    compared: int = 0
    warnings: tuple[Finding, ...] = ()
    miss: Miss | None = None  # where the problem is wrong values
    layout: Layout | None = None  # of that


class Launch:
    """One large case. It fails only for what no core that was left out, and no guessed value, could explain."""

    def __init__(self, subject: Subject, data: Data, run: Run) -> None:
        self._subject, self._data, (self._case, self._call, self._tiling) = subject, data, run
        self._shapes = subject.outputs_of(run.case, run.call)
        self._names = dict(zip(run.call.output_names, self._shapes, strict=True))
        self._lengths = {name: math.prod(shape) for name, shape in run.case.shapes.items()}
        self._lengths |= {name: math.prod(self._shapes[own]) for name, own in self._names.items()}

    def run(self, calls: int) -> Verdict:
        subject, case = self._subject, self._case
        if subject.op.is_strided:
            found = StridedTwin(subject.op, case).data(subject, self._data, self._shapes)
        elif (twin := Twin(subject, case)).fits:
            inputs = self._data.to_repeat(twin.case, case)
            found = None if inputs is None else (twin.repeated(inputs), twin.expected(inputs, self._shapes))
        else:
            return Verdict(skipped="it has too many short dims for its data to repeat")
        if found is None:
            return Verdict(skipped="`values` or the reference's `inputs` rule out data that repeats a small case's")
        self._inputs, self._expected = found

        cores = range(self._tiling.block_dim)
        order = tuple(dict.fromkeys([*cores[:-3:-1], *cores[:2], *cores]))
        sampling = Sampling(order[:_CHOSEN], calls)
        sample, verdict = self._try(sampling)
        if not verdict.all_cores and not verdict.skipped:
            cheap = self._subject.edited and sample.calls * len(order) <= _CHEAP_CALLS * _CHOSEN
            if verdict.problem or cheap or not self._has_its_share(sample):
                sampling = Sampling(order, calls * len(order) // _CHOSEN if verdict.problem else calls)
                sample, whole = self._try(sampling)
                verdict = verdict if whole.skipped and not verdict.problem else whole
        if verdict.problem and (sample.guesses or (verdict.unread and sample.scalar_reads)):
            for filler in _FILLERS:
                other, again = self._try(sampling._replace(filler=filler, fills_known=verdict.unread))
                if other.trace != sample.trace or other.stopped or (other.fault and not sample.fault):
                    return Verdict(skipped="where the kernel reads or writes depends on the data")
                if again.problem != verdict.problem:
                    return Verdict(all_cores=verdict.all_cores)
        if verdict.miss:
            verdict = verdict._replace(problem=verdict.miss.describe({}), layout=self._layout(verdict.miss, sampling))
        return verdict._replace(warnings=()) if sample.guesses else verdict

    def _try(self, sampling: Sampling) -> tuple[Sample, Verdict]:
        sample = self._subject.project.sample(self._call, self._case.row, self._tiling, self._inputs, sampling)
        verdict = Verdict(all_cores=len(sampling.cores) == self._tiling.block_dim, warnings=sample.warnings)
        return sample, self._judge(sample, verdict)

    def _layout(self, miss: Miss, sampling: Sampling) -> Layout | None:
        """It runs again, to record who wrote the wrong values."""
        origins = self._try(sampling._replace(origins=True))[0].origins
        return Layout(miss, origins.outputs[list(self._shapes).index(miss.name)], origins) if origins else None

    def _judge(self, sample: Sample, verdict: Verdict) -> Verdict:
        if sample.fault:
            return verdict._replace(problem=str(sample.fault))
        if sample.stopped:
            return Verdict(skipped=sample.stopped)
        for name, use, written, certain in self._whole_uses(sample) if verdict.all_cores else ():
            if use.gap_begin < use.gap_end:
                gap = f"elements {use.gap_begin} to {use.gap_end - 1} of the {self._lengths[name]} in"
                problem = f"{gap} output {name} are never written" if written else f"{gap} input {name} are never read"
                return verdict._replace(problem=problem, unread=not certain)
        for name, elements in sample.outputs.items():
            if (expected := self._expected.get(self._names[name])) and len(elements.values):
                if found := expected.problem(self._names[name], elements):
                    return verdict._replace(problem=found.example, miss=found.miss)
                verdict = verdict._replace(compared=verdict.compared + len(elements.values))
        if self._subject.strict and sample.warnings:
            return verdict._replace(problem=f"{sample.warnings[0]}; --strict makes that a fault")
        return verdict

    def _whole_uses(self, sample: Sample) -> Iterator[tuple[str, Use, bool, bool]]:
        """What must have no gap: each tensor's name and use, whether that is its writes, and whatever the data is."""
        plan, opdef = self._subject.plan, self._subject.opdef
        formula = plan.op.maths
        for name, parameter in zip(self._names, self._call.spread(opdef.outputs), strict=True):
            has_values = parameter.initial_bits is not None or name in self._case.shapes
            use = sample.writes.get(name)
            if use and not parameter.shape_from_kernel and (not has_values or (formula and use.elements)):
                yield name, use, True, not has_values
        if formula and all(map(math.prod, self._shapes.values())):
            whole = [name for name in self._case.shapes if len(plan.stage.accesses(name)) == plan.stage.pieces(name)]
            for name in Uses(plan.op, self._case).whole if formula.strided else whole:
                if (use := sample.reads.get(name)) and use.elements:
                    yield name, use, False, False

    def _has_its_share(self, sample: Sample) -> bool:
        """If not, the work may just be shared out in another way. Only a run of all cores can tell."""
        share = _EVEN * _CHOSEN / self._tiling.block_dim
        return all(
            use.reaches_end and use.elements >= share * self._lengths[name]
            for name, use, _, _ in self._whole_uses(sample)
            if self._lengths[name] > MAX_ELEMENTS
        )


def _failure(subject: Subject, case: Case, verdict: Verdict) -> Failure:
    failure = subject.failure(case, verdict.problem)
    return with_places(failure, [verdict.layout]) if verdict.layout else failure


def check_large(subject: Subject, data: Data, cases: Sequence[Case]) -> list[Stage]:
    """Gives no stage where nothing could run."""
    remarks = subject.remarks
    if not cases:
        remarks.notes.append("no large launch was run: no shape past 2^29 elements was found that tiling accepts")
        return []
    subject.progress(f"Sampling {plural(len(cases), 'large case')} of {subject.opdef.name} on the model")
    runs = subject.runs(cases)

    def attempt(run: Run) -> tuple[Case, Verdict]:
        first = run is next(other for other in runs if other.case.chip == run.case.chip)
        calls = (FIRST_EDITED_CALLS if first else EDITED_CALLS) if subject.edited else GENERATED_CALLS
        return run.case, Launch(subject, data, run).run(GIVEN_CALLS if run.case.given else calls)

    results = in_parallel(attempt, runs)
    for reason in dict.fromkeys(verdict.skipped for _, verdict in results if verdict.skipped):
        skipped = [case for case, verdict in results if verdict.skipped == reason]
        example = f"{skipped[0].chip.name}, {subject.call(skipped[0])}"
        hint = ". A --shape gets more time" if reason == TOO_SLOW and not skipped[0].given else ""
        remarks.notes.append(f"{plural(len(skipped), 'large run')} had no verdict, since {reason}: {example}{hint}")
    ran = [(case, verdict) for case, verdict in results if not verdict.skipped]
    if not ran:
        return []
    blind = [case for case, verdict in ran if not verdict.compared and not verdict.problem]
    if blind and subject.op.is_strided and subject.op.maths:
        remarks.notes.append(
            f"{plural(len(blind), 'large run')} had addresses checked and no values, since no small call gives those, "
            f"as where the long dim is reduced, sliced or reshaped: {blind[0].chip.name}, {subject.call(blind[0])}"
        )
    failures = [_failure(subject, case, verdict) for case, verdict in ran if verdict.problem]
    compared, longest = sum(verdict.compared for _, verdict in ran), max(extent(subject.op, case) for case, _ in ran)
    remarks.findings += [found for _, verdict in ran for found in verdict.warnings]
    remarks.values_checked |= compared > 0
    summary = f"{plural(len(ran), 'sampled run')} of up to {longest:,} elements"
    if not failures:
        cores = "all" if all(verdict.all_cores for _, verdict in ran) else "at least the first two and last two"
        values = f"the {compared:,} values of a few tiles" if compared else "no values"
        summary += f": the addresses of {cores} cores, and {values}"
    return [Stage.of("large", summary, len(ran), failures)]
