"""Runs a learner's project on the model, case by case, up to the first that fails."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from opgen.base.advice import with_advice
from opgen.base.arrays import Array, convert
from opgen.base.errors import RefusalError
from opgen.base.language import Texts
from opgen.base.signature import Shape, format_shape
from opgen.base.text import decode, find_lookalike
from opgen.hardware import DTYPES
from opgen.model import Call, FaultError, Finding, OpDef, Project, TensorDesc
from opgen.teach import exercises
from opgen.teach.exercises import Case, Demand, Exercise
from opgen.teach.lessons import Lesson
from opgen.verify.accuracy import judge

_SURPRISES = 4


class Trial(NamedTuple):
    case: str
    problem: str = ""  # empty if it passed
    warnings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Grade:
    """The cases that were tried. Only the last can have failed."""

    trials: tuple[Trial, ...]
    language: str

    @property
    def passed(self) -> bool:
        return not self.trials[-1].problem

    def __str__(self) -> str:
        texts = Texts("texts/course", self.language)
        lines = [f"  {texts('fail' if trial.problem else 'ok')}  {trial.case}" for trial in self.trials]
        lines += [f"        {line}" for line in self.trials[-1].problem.splitlines()]
        warnings = {(w.file, w.line, w.kind): w for trial in self.trials for w in trial.warnings}
        if warnings and self.passed:  # until then they would only distract from the failure
            lines += [texts("warned"), *(f"  {warning}" for warning in warnings.values())]
        return with_advice("\n".join(lines), self.language)


def grade(lesson: Lesson, folder: Path, language: str) -> Grade:
    trials = []
    for trial in _trials(lesson, folder, Texts("texts/course", language)):
        trials.append(trial)
        if trial.problem:
            break
    return Grade(tuple(trials), language)


def _trials(lesson: Lesson, folder: Path, texts: Texts) -> Iterator[Trial]:
    try:
        project = Project(folder)
        op, tensors = project.host.operators.get(lesson.op), (*lesson.inputs, "y")
        if op is None or tuple(op.tensor_names) != tensors:
            yield Trial(texts("building"), texts("changed-operator", op=lesson.op, tensors=", ".join(tensors)))
            return
        # Seeded by the answer itself: the same code always gets the same verdict, and cannot list the cases.
        random = Random(b"".join(path.read_bytes() for path in sorted(folder.glob("op_*/*.cpp"))))
        if lesson.has_kernel:
            yield from _KernelCheck(project, op, exercises.EXERCISES[lesson.name], texts).trials(random)
        else:
            yield from _broadcast_trials(project, op, random, texts)
    except FaultError as error:
        yield Trial(texts("building"), _describe(error, folder, texts))


def _describe(error: FaultError, folder: Path, texts: Texts) -> str:
    """What the code printed, the line at fault, and the fault."""
    finding, lines = error.finding, [error.output.rstrip()]
    if finding.line:
        with contextlib.suppress(OSError, IndexError, UnicodeDecodeError):
            code = decode((folder / finding.file).read_bytes()).split("\n")[finding.line - 1].strip()
            lines.append(f"{finding.line} | {code}")
            if finding.kind == "compile" and (found := find_lookalike(code.partition("//")[0])):
                lines.append(texts("lookalike", character=found[0]))
    return "\n".join(filter(None, [*lines, str(finding)]))


def _folded(trials: Sequence[Trial], texts: Texts) -> Trial:
    """The first that fails, or else one line for them all."""
    summary = Trial(texts("more-shapes", count=len(trials)), "", tuple(w for t in trials for w in t.warnings))
    return next((trial for trial in trials if trial.problem), summary)


class _KernelCheck(NamedTuple):
    project: Project
    op: OpDef
    exercise: Exercise
    texts: Texts

    def trials(self, random: Random) -> Iterator[Trial]:
        yield from map(self._attempt, self.exercise.cases)
        yield self._attempt(self.exercise.large, self.exercise.demands)
        yield _folded([self._attempt(self.exercise.surprise(random)) for _ in range(_SURPRISES)], self.texts)

    def _attempt(self, case: Case, demands: Sequence[Demand] = ()) -> Trial:
        usual = Case(case.shape)
        label = f"x: {case.dtype} {format_shape(case.shape)}"
        label += "" if case.values == usual.values else ", {:g} .. {:g}".format(*case.values)
        label += "" if case.soc == usual.soc else f", {case.soc}"
        x = convert(np.random.default_rng(case.shape).uniform(*case.values, case.shape), DTYPES[case.dtype])
        inputs = {"x": x, **self.exercise.further_inputs(x)}
        try:
            run = self.project.run(self.op, self.project.chip(self.op, case.soc), inputs, {"x": case.dtype})
        except FaultError as error:
            return Trial(label, _describe(error, self.project.builder.root, self.texts))
        except RefusalError as error:
            return Trial(label, f"{self.texts('refused')}\n{error}")
        problem = self._compare(case, inputs, run.outputs["y"])
        problem = problem or next(filter(None, (demand(run, x.size, self.texts) for demand in demands)), "")
        return Trial(label, problem and run.printed + problem, run.warnings)

    def _compare(self, case: Case, inputs: Mapping[str, Array], y: Array) -> str:
        dtype, (x, *further) = DTYPES[case.dtype], inputs.values()
        expected, stepwise = (
            convert(self.exercise.reference(x.astype(real), *further), dtype) for real in (np.float64, np.float32)
        )
        if y.shape != expected.shape:
            return self.texts("wrong-shape", actual=format_shape(y.shape), expected=format_shape(expected.shape))
        verdict = judge(y.reshape(-1), expected.reshape(-1), stepwise.reshape(-1), dtype)
        if not verdict.problem:
            return ""
        at = verdict.index
        index = format_shape(tuple(map(int, np.unravel_index(at, y.shape))))
        problem = self.texts("wrong-values", index=index, actual=float(y.flat[at]), expected=float(expected.flat[at]))
        return problem + (
            "\n" + self.texts("where", index=index, given=float(x.flat[at])) if x.shape == y.shape else ""
        )


def _broadcast_trials(project: Project, op: OpDef, random: Random, texts: Texts) -> Iterator[Trial]:
    pairs = [*exercises.BROADCAST_CASES, *exercises.more_broadcast_cases(random)]
    chip, dtype = project.chip(op), DTYPES["float32"]
    calls = [
        Call(op, chip, tuple((TensorDesc(dtype, shape),) for shape in pair), (TensorDesc(dtype),), ()) for pair in pairs
    ]
    trials = [
        Trial(
            f"a: {format_shape(a)}, b: {format_shape(b)}", _misfit(a, b, reply.value[0] if reply.value else None, texts)
        )
        for (a, b), reply in zip(pairs, project.host.infer_shapes(calls), strict=True)
    ]
    shown = len(exercises.BROADCAST_CASES)
    yield from trials[:shown]
    yield _folded(trials[shown:], texts)


def _misfit(a: Shape, b: Shape, actual: Shape | None, texts: Texts) -> str:
    choices = exercises.broadcast_choices(a, b)
    if choices is None:
        return "" if actual is None else texts("not-refused", actual=format_shape(actual))
    if actual is None:
        return texts("refused")
    if len(actual) == len(choices) and all(dim in dims for dim, dims in zip(actual, choices, strict=True)):
        return ""
    return texts("wrong-shape", actual=format_shape(actual), expected=format_shape(tuple(dims[0] for dims in choices)))
