"""One run of an operator that has no spec: its data, and the verdict on it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from opgen.arrays import Array, convert
from opgen.errors import InputError, RefusalError
from opgen.hardware import Chip, DType
from opgen.model import FaultError, Finding, OpDef, Project, RunResult
from opgen.signature import Row, Shape, format_shape, owner
from opgen.verify.accuracy import judge
from opgen.verify.reference import Reference
from opgen.verify.repeating import repeat_command
from opgen.verify.report import Failure

Shapes = Mapping[str, Shape]

_CLOSE = 0.02  # of a value's size, or of 1 if that is more: a miss within it is one of precision, not of indexing


class Outcome(NamedTuple):
    shapes: Shapes
    cause: str = ""  # the same for failures that are most likely one bug; empty where nothing went wrong
    message: str = ""
    skipped: InputError | RefusalError | None = None  # by the reference or by the operator
    finding: Finding | None = None
    warnings: Sequence[Finding] = ()
    scalar_accesses: int = 0
    compared: bool = False

    @property
    def sound(self) -> bool:
        """It ran, and put each value in its place, if not to the last digit."""
        return self.skipped is None and self.cause in ("", "precision")

    @property
    def host_crashed(self) -> bool:
        return self.finding is not None and self.finding.kind in ("crash", "hang") and self.finding.core is None


@dataclass(frozen=True)
class Trial:
    """All that a run needs but the inputs' shapes."""

    root: Path
    project: Project
    op: OpDef
    chip: Chip
    row: Row
    attrs: Mapping[str, Any]
    values: Mapping[str, Sequence[Any]]
    counts: Mapping[str, Any]
    reference: Reference | None
    strict: bool

    @property
    def dtypes(self) -> dict[str, DType]:
        return dict(zip(self.op.tensor_names, self.row.dtypes, strict=True))

    def run(self, shapes: Shapes) -> Outcome:
        inputs = {name: self._data(name, shape, index) for index, (name, shape) in enumerate(shapes.items())}
        try:
            call = self.project.infer(self.op, self.chip, shapes, self.dtypes, self.attrs, inputs, self.counts).call
            outputs = {name: self.dtypes[owner(name)] for name in call.output_names}
            expected = []
            try:
                if reference := self.reference:
                    expected = [reference.outputs(inputs, self.attrs, outputs, t) for t in (np.float64, np.float32)]
            except InputError as error:
                return Outcome(shapes, skipped=error)
            result = self.project.run(
                self.op,
                self.chip,
                inputs,
                self.dtypes,
                self.attrs,
                strict=self.strict,
                counts=self.counts,
                output_shapes={name: array.shape for name, array in expected[0].items()} if expected else None,
            )
        except RefusalError as refusal:
            return Outcome(shapes, skipped=refusal)
        except FaultError as error:
            found = error.finding
            line = 0 if found.kind == "ub-overflow" else found.line  # which buffer is the last straw varies
            return Outcome(shapes, f"{found.kind} {found.file}:{line}", str(found), finding=found)
        cause, message = _compare(result, *expected) if expected else ("", "")
        return Outcome(
            shapes, cause, message, None, None, result.warnings, result.counts.scalar_accesses, bool(expected)
        )

    def tiling_of(self, shapes: Shapes) -> object:
        """What the host makes of these shapes, to tell which of them it looks at."""
        try:
            call = self.project.infer(self.op, self.chip, shapes, self.dtypes, self.attrs, self.values, self.counts)
            return self.project.host.tile([call.call])[0].value
        except (RefusalError, FaultError):
            return None

    def failure(self, outcome: Outcome) -> Failure:
        command = repeat_command(
            self.root,
            self.op.name,
            self.chip,
            shapes=outcome.shapes,
            values=self.values,
            counts=self.counts,
            dtypes=self.dtypes,
            attrs=self.attrs,
            reference=self.reference,
            strict=self.strict,
        )
        return Failure(self.describe(outcome), command)

    def describe(self, outcome: Outcome) -> str:
        inputs = (f"{name}: {self.dtypes[owner(name)]} {format_shape(shape)}" for name, shape in outcome.shapes.items())
        return f"{self.chip.name}, {', '.join(inputs)}: {outcome.message}"

    def _data(self, name: str, shape: Shape, index: int) -> Array:
        """Multiples of 1/64, whose sums are exact in any order. A quarter are -1, 0 or 1, so that values tie."""
        dtype, random = self.dtypes[owner(name)], np.random.default_rng(index)
        if name in self.values:
            return convert(np.reshape(self.values[name], shape), dtype)
        size = math.prod(shape)
        if dtype.kind == "float":
            data = np.where(
                random.random(size, np.float32) < 0.25,
                random.integers(-1, 2, size, np.int16),
                random.integers(-256, 257, size, np.int16) / np.float32(64),
            )
        elif dtype.kind == "bool" or (index and self.row.dtypes[0].kind == "float"):  # a mask or an index, most likely
            data = random.integers(0, 2, size)
        else:
            data = random.integers(0 if dtype.name.startswith("u") else -11, 12, size)
            data += (data == 0) & (index > 0)  # it may be a divisor
        return convert(data.reshape(shape), dtype)


def _compare(result: RunResult, golden: Mapping[str, Array], stepwise: Mapping[str, Array]) -> tuple[str, str]:
    """Elements where the reference is not finite lie outside the operator's domain, and are left out."""
    for name, actual in result.outputs.items():
        if actual.size != golden[name].size:
            shapes = f"{format_shape(actual.shape)}, and the reference's is {format_shape(golden[name].shape)}"
            return "shape", f"the shape of {name} is {shapes}"
        kept = np.flatnonzero(np.isfinite(golden[name]))
        got, wanted, plain = (array.reshape(-1)[kept] for array in (actual, golden[name], stepwise[name]))
        verdict = judge(got, wanted, plain, result.dtypes[name])
        if not verdict.problem:
            continue
        size = np.maximum(np.abs(wanted.astype(np.float64)), 1)
        far = ~(np.abs(got.astype(np.float64) - wanted) <= _CLOSE * size)
        imprecise = result.dtypes[name].kind == "float" and not far.any()
        at = int(far.argmax()) if far.any() else verdict.index
        place = format_shape(np.unravel_index(kept[at], actual.shape))
        message = f"{verdict.problem}: {name}{place} is {got[at]!s}, and should be {wanted[at]!s}"
        return ("precision", f"close, but outside the accuracy rule: {message}") if imprecise else ("values", message)
    return "", ""
