"""One run of an operator that has no spec: its data, and the verdict on it."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.base.errors import InputError, RefusalError
from opgen.base.signature import Shape, format_attr_value, format_shape, owner
from opgen.cases import extremes
from opgen.cases.case import Case
from opgen.hardware import DType
from opgen.model import Call, FaultError, Finding, OpDef, Project, RunResult
from opgen.model.project import Inference
from opgen.verify.accuracy import judge
from opgen.verify.answer import Answer
from opgen.verify.diagnosis.evidence import Evidence, Miss, cause_of
from opgen.verify.reference import Reference
from opgen.verify.repeating import repeat_command, run_command
from opgen.verify.report import Failure

Shapes = Mapping[str, Shape]


class Outcome(NamedTuple):
    case: Case
    cause: str = ""  # the same for failures that are most likely one bug; empty where nothing went wrong
    message: str = ""
    skipped: InputError | RefusalError | None = None  # by the reference or by the operator
    finding: Finding | None = None
    warnings: Sequence[Finding] = ()
    scalar_accesses: int = 0
    compared: bool = False
    output_size: int = 0
    notes: Mapping[str, str] = {}  # by their subjects, on each of which a report shows one

    @property
    def shapes(self) -> Shapes:
        return self.case.shapes

    @property
    def sound(self) -> bool:
        """It ran, and put each value in its place, if not to the last digit."""
        return self.skipped is None and self.cause in ("", "precision")

    @property
    def host_crashed(self) -> bool:
        return self.finding is not None and self.finding.kind in ("crash", "hang") and self.finding.core is None


@dataclass(frozen=True)
class Trial:
    """All that a run needs. Each run gives the case its own shapes."""

    root: Path
    project: Project
    op: OpDef
    case: Case
    reference: Reference | None
    strict: bool
    out_shapes: Mapping[str, Shape]  # that the user gives

    @property
    def dtypes(self) -> dict[str, DType]:
        return dict(zip(self.op.tensor_names, self.case.row.dtypes, strict=True))

    def run(self, shapes: Shapes, style: str = "") -> Outcome:
        """With ordinary data, or in one of the extreme styles."""
        return self._attempt(shapes, style)[0]

    def examine(self, case: Case) -> Evidence | None:
        trial = replace(self, case=case)
        try:
            if case.style and case.style not in trial.styles(case.shapes):
                return None
            return trial._attempt(case.shapes, case.style)[1]
        except InputError:  # a shape that nobody asked for may lead to what the model lacks
            return None

    def _attempt(self, shapes: Shapes, style: str) -> tuple[Outcome, Evidence | None]:
        case = self.case._replace(shapes=shapes, style=style)
        try:
            inputs = self._inputs(shapes, style)
        except InputError as error:
            return Outcome(case, skipped=error), None
        given, notes = dict(self.out_shapes), dict[str, str]()
        expected: Answer | None = None

        def launch(**options: Any) -> RunResult:
            options |= {"strict": self.strict, "counts": case.counts, "output_shapes": given}
            return self.project.run(self.op, case.chip, inputs, self.dtypes, case.attrs, **options)

        def evidence(cause: str, message: str, **more: Any) -> Evidence:
            rerun = functools.partial(launch, keep_going=True, origins=True)
            golden = expected.golden if expected else {}
            more |= {"out_shapes": given, "fixed": bool(self.out_shapes)}
            return Evidence(case, cause, message, inputs, rerun, lambda: golden, **more)

        try:
            call, _, remarks = self._infer(shapes, inputs)
            notes |= {note.partition(" the ")[0]: note for note in remarks if note.startswith("InferDataType")}
            try:
                expected = Answer(self.reference, inputs, case.attrs, self._dtypes_of(call)) if self.reference else None
            except InputError as error:
                return Outcome(case, skipped=error), None
            if expected:
                overruled = self._overruled(call, expected)
                given = {name: expected.golden[name].shape for name in overruled} | given
                notes |= {name: note for name, note in overruled.items() if note}
            result = launch()
        except RefusalError as refusal:
            return Outcome(case, skipped=refusal), None
        except FaultError as error:
            found = error.finding
            outcome = Outcome(case, cause_of(found), str(found), finding=found, notes=notes)
            return outcome, evidence(outcome.cause, outcome.message, printed=error.output, finding=found)
        cause, message, misses = _verdict(result, expected, inputs, style) if expected else ("", "", ())
        if self.strict and notes and not cause:
            cause, message = "inference", next(iter(notes.values()))
        notes |= {note: note for note in result.notes if "--out-shape" in note}
        size = max((array.size for array in result.outputs.values()), default=0)
        accesses = result.counts.scalar_accesses
        outcome = Outcome(case, cause, message, None, None, result.warnings, accesses, bool(expected), size, notes)
        ran = {"actual": result.outputs, "misses": tuple(misses), "printed": result.printed}
        return outcome, evidence(cause, message, **ran) if cause else None

    def _overruled(self, call: Call, expected: Answer) -> dict[str, str]:
        """The outputs that take the reference's shape, each with a note if InferShape gives another.

        A reference that only drops or adds a dim of 1, or flattens, does not contradict InferShape.
        """
        first = next((tensor.shape for tensors in call.inputs for tensor in tensors), None)
        overruled = {}
        for name, parameter, tensor in zip(call.output_names, call.spread(self.op.outputs), call.outputs, strict=True):
            own, wanted = tensor.shape, expected.golden[name].shape
            if name in self.out_shapes or (self.op.infers_shape and parameter.shape_from_kernel):
                continue
            if not self.op.infers_shape or own == wanted:
                overruled[name] = ""
            elif math.prod(own) != math.prod(wanted) or min(own, default=0) < 0 or (own == first and len(wanted) > 1):
                shapes = f"{format_shape(own)} where the reference has {format_shape(wanted)}"
                overruled[name] = f"InferShape gives {name} the shape {shapes}, so the reference's shapes were used"
        return overruled

    def styles(self, shapes: Shapes) -> list[str]:
        """The extreme styles that suit the operator, as far as its reference tells."""
        if self.reference is None or not all(0 < math.prod(s) <= extremes.MAX_EXTREME_LENGTH for s in shapes.values()):
            return []
        try:
            inputs = self._inputs(shapes, "")
            mixes = Answer(
                self.reference, inputs, self.case.attrs, self._dtypes_of(self._infer(shapes, inputs).call)
            ).mixes
        except (InputError, RefusalError, FaultError):
            return []
        return extremes.styles_for([self.dtypes[owner(name)] for name in self._data_proper(inputs)], mixes)

    def tiling_of(self, shapes: Shapes) -> object:
        """What the host makes of these shapes, to tell which of them it looks at."""
        try:
            return self.project.host.tile([self._infer(shapes, self.case.values).call])[0].value
        except (RefusalError, FaultError):
            return None

    def family(self, case: Case) -> None:
        return None

    def heading(self, case: Case) -> str:
        inputs = (f"{name}: {self.dtypes[owner(name)]} {format_shape(shape)}" for name, shape in case.shapes.items())
        changed = [(name, value) for name, value in case.attrs.items() if value != self.case.attrs[name]]
        return ", ".join([*inputs, *(f"{name} = {format_attr_value(value)}" for name, value in changed)])

    def failure(self, case: Case, message: str) -> Failure:
        command = repeat_command(self.root, self.op, case, self.reference, self.strict, self.project, self.out_shapes)
        return Failure(f"{case.chip.name}, {self.heading(case)}: {message}", command)

    def output_names(self, case: Case, result: RunResult) -> list[str]:
        return list(result.outputs)

    def run_command(self, evidence: Evidence, files: Mapping[str, Path], out: Path) -> str:
        case, shapes = evidence.case, evidence.out_shapes
        return run_command(self.root, self.op, case, files, out, self.strict, self.project, shapes)

    def _infer(self, shapes: Shapes, values: Mapping[str, Array | Sequence[int]]) -> Inference:
        case = self.case
        return self.project.infer(
            self.op, case.chip, shapes, self.dtypes, case.attrs, values, case.counts, self.out_shapes
        )

    def _dtypes_of(self, call: Call) -> dict[str, DType]:
        return {name: self.dtypes[owner(name)] for name in call.output_names}

    def _inputs(self, shapes: Shapes, style: str) -> dict[str, Array]:
        inputs = {name: self._data(name, shape, index) for index, (name, shape) in enumerate(shapes.items())}
        rng = np.random.default_rng(0)
        for name in self._data_proper(inputs) if style else ():
            if extremes.applies(style, dtype := self.dtypes[owner(name)]):
                data = extremes.extreme(style, dtype, shapes[name], rng)
                inputs[name] = data + (data == 0) if dtype.kind == "int" else data  # it may be a divisor
        made = self.reference.inputs(0, shapes, self.dtypes, self.case.attrs) if self.reference else {}
        return inputs | {name: array for name, array in made.items() if name not in self.case.values}

    def _data_proper(self, inputs: Mapping[str, Array]) -> list[str]:
        """The largest inputs, but for what is most likely a mask or an index."""
        names = self.reference.data_inputs if self.reference else []
        if self.case.row.dtypes[0].kind == "float":
            names = [name for name in names if self.dtypes[name].kind == "float"]
        return extremes.largest_inputs(inputs, names)

    def _data(self, name: str, shape: Shape, index: int) -> Array:
        """Multiples of 1/64, whose sums are exact in any order. A quarter are -1, 0 or 1, so that values tie."""
        dtype, random = self.dtypes[owner(name)], np.random.default_rng(index)
        if name in self.case.values:
            return convert(np.reshape(self.case.values[name], shape), dtype)
        size = math.prod(shape)
        if dtype.kind == "float":
            data = np.where(
                random.random(size, np.float32) < 0.25,
                random.integers(-1, 2, size, np.int16),
                random.integers(-256, 257, size, np.int16) / np.float32(64),
            )
        elif dtype.kind == "bool" or (
            index and self.case.row.dtypes[0].kind == "float"
        ):  # a mask or an index, most likely
            data = random.integers(0, 2, size)
        else:
            data = random.integers(0 if dtype.name.startswith("u") else -11, 12, size)
            data += (data == 0) & (index > 0)  # it may be a divisor
        return convert(data.reshape(shape), dtype)


def _compare(result: RunResult, expected: Answer, style: str) -> list[Miss]:
    """Elements where the reference is not finite lie outside the operator's domain, and are left out."""
    misses = []
    for name, own in result.outputs.items():
        golden, stepwise = expected.golden[name], expected.stepwise[name]
        # The ordinary data has exact sums, which leave no doubt.
        actual = expected.settled(name, own.reshape(golden.shape), extreme=True).actual if style else own
        kept = np.flatnonzero(np.isfinite(golden))
        got, wanted, plain = (array.reshape(-1)[kept] for array in (actual, golden, stepwise))
        verdict = judge(got, wanted, plain, result.dtypes[name])
        if verdict.wrong is not None:
            wrong = np.zeros(own.size, bool)
            wrong[kept] = verdict.wrong
            misses.append(Miss.of(name, result.dtypes[name], own, golden, wrong, verdict))
    return misses


def _verdict(
    result: RunResult, expected: Answer, inputs: Mapping[str, Array], style: str
) -> tuple[str, str, Sequence[Miss]]:
    """The cause and the message, which are empty if the outputs are right."""
    for name, actual in result.outputs.items():
        if actual.size != (golden := expected.golden[name]).size:
            shapes = f"{format_shape(actual.shape)}, and the reference's is {format_shape(golden.shape)}"
            return "shape", f"the shape of {name} is {shapes}", ()
    if not (misses := _compare(result, expected, style)):
        return "", "", ()
    message = misses[0].describe(inputs)
    if style:
        return "range", f"on {style}, {message}", misses
    if misses[0].is_close:
        return "precision", f"close, but outside the accuracy rule: {message}", misses
    return "values", message, misses
