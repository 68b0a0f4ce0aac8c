"""A failing run in full, whichever check made it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from opgen.base.arrays import Array
from opgen.base.signature import Shape, format_shape
from opgen.cases.case import Case
from opgen.cases.strided import Family
from opgen.hardware import DType
from opgen.model import Finding, RunResult
from opgen.verify.accuracy import Verdict, relative_error
from opgen.verify.report import Failure

_CLOSE = 0.02  # of a value's size, or of 1 if that is more: a miss within it is one of precision, not of indexing
_MOST_INPUTS = 6


@dataclass(frozen=True)
class Miss:
    """An output with wrong elements. The arrays are flat."""

    name: str
    shape: Shape
    dtype: DType
    wrong: Array
    values: tuple[Array, Array] | None = None  # actual and expected. None where the elements hold no value at all
    remark: str = ""  # on why they count as wrong
    indices: Array | None = None  # of the elements, where they are only a sample of the output, in order

    @staticmethod
    def of(name: str, dtype: DType, actual: Array, expected: Array, wrong: Array, verdict: Verdict) -> Miss:
        values = actual.reshape(-1), expected.reshape(-1)
        return Miss(name, actual.shape, dtype, wrong, values, f" ({verdict.problem})" if verdict.by_the_mean else "")

    @property
    def first(self) -> int:
        return int(self.wrong.argmax())

    @property
    def worst(self) -> int:
        """By the relative error, which means little where NaN or infinity is expected."""
        if self.values is None:
            return self.first
        finite = self.wrong & np.isfinite(self.values[1])
        wrong = np.flatnonzero(finite if finite.any() else self.wrong)
        return int(wrong[relative_error(*(values[wrong] for values in self.values)).argmax()])

    @property
    def is_close(self) -> bool:
        if self.values is None or self.dtype.kind != "float":
            return False
        actual, expected = (values[self.wrong].astype(np.float64) for values in self.values)
        with np.errstate(invalid="ignore"):
            return bool((np.abs(actual - expected) / np.maximum(np.abs(expected), 1) <= _CLOSE).all())

    def flat_index(self, at: int) -> int:
        return at if self.indices is None else int(self.indices[at])

    def index(self, at: int) -> Shape:
        return tuple(map(int, np.unravel_index(self.flat_index(at), self.shape)))

    def describe(self, inputs: Mapping[str, Array]) -> str:
        """How many elements are wrong, and the first, with the inputs at its place."""
        assert self.values is not None
        at, (actual, expected) = self.first, self.values
        first = f"{self.name}{format_shape(self.index(at))} is {actual[at]!s} and should be {expected[at]!s}"
        beside = [f"{name} = {x.flat[at]!s}" for name, x in inputs.items() if x.shape == self.shape]
        given = ", ".join(beside[:_MOST_INPUTS])
        count, total = int(self.wrong.sum()), f"{self.wrong.size:,}{'' if self.indices is None else ' sampled'}"
        counted = f"{count:,} of {total} elements are wrong" if self.wrong.size > 1 else "the one element is wrong"
        return f"{counted} in {self.name}{self.remark}: {first}" + (f", where {given}" if given else "")

    def sources(self, moved: Mapping[str, Array]) -> str:
        """Where the first wrong value, and the right one, stand in these inputs, if each stands in one place."""
        assert self.values is not None
        places = []
        for values in self.values:
            found = [(name, at) for name, x in moved.items() for at in np.argwhere(x == values[self.first])[:2]]
            places.append(f"{found[0][0]}{format_shape(found[0][1])}" if len(found) == 1 else "")
        actual, expected = places
        return f"; it holds {actual} in place of {expected}" if all(places) else f", from {expected}" * bool(expected)


@dataclass(frozen=True)
class Evidence:
    case: Case
    cause: str  # the same for failures that are most likely one bug
    message: str
    inputs: Mapping[str, Array]
    rerun: Callable[[], RunResult]  # the same launch, which goes on after faults and records its origins
    expected: Callable[[], Mapping[str, Array]] = dict
    actual: Mapping[str, Array] = field(default_factory=dict)  # empty after a fault
    misses: tuple[Miss, ...] = ()
    printed: str = ""
    finding: Finding | None = None
    out_shapes: Mapping[str, Shape] = field(default_factory=dict)  # that were used in place of InferShape's
    fixed: bool = False  # the user gave those, so they fit no other inputs


class Failed(NamedTuple):
    """What is kept of each failing case, since its tensors would fill the memory."""

    case: Case
    cause: str
    failure: Failure


class Bench(Protocol):
    """A check that can run any case again."""

    def examine(self, case: Case) -> Evidence | None:
        """None where the case passes, or is not one that the check would run."""

    def family(self, case: Case) -> Family | None:
        """The calls that differ from it only in their sizes, where a formula with views tells those."""

    def failure(self, case: Case, message: str) -> Failure: ...

    def heading(self, case: Case) -> str:
        """The case's inputs."""

    def output_names(self, case: Case, result: RunResult) -> list[str]:
        """The check's names for the outputs of a run."""

    def run_command(self, evidence: Evidence, files: Mapping[str, Path], out: Path) -> str: ...


def cause_of(finding: Finding) -> str:
    line = 0 if finding.kind == "ub-overflow" else finding.line  # which buffer is the last straw varies
    return f"{finding.kind} {finding.file}:{line}"
