"""Where each element of a launch's outputs came from, and what each core printed. A launch records it on request."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from opgen.base.arrays import Array
from opgen.model.findings import tidy_path
from opgen.model.process import Answer, source_lines

JOB_LINE = "origins"
NOBODY = -1
# A run of bytes with one origin, as runtime/kernel/origins.cpp saves it. Three of the fields index the calls.
_RUN = np.dtype(
    [(name, "i8") for name in ["core", "tile", "stored", "computed", "converted", "atomic", "begin", "end"]]
)
_KNOWN, _GARBAGE = 0xFF, 0xCD


@dataclass(frozen=True)
class Place:
    """A call of the API. For one in a folder named `lib`, the line is that of the code which called the library."""

    api: str
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.api} at {self.file}:{self.line}"


@dataclass(frozen=True)
class Writes:
    """The last write to each element of one output."""

    runs: Array  # in elements, in order. One more stands at the end, for the elements that no call wrote
    blank: Array  # whether each element holds no value. Empty in a sampled launch

    def run_of(self, indices: Array) -> Array:
        found = np.searchsorted(self.runs["end"][:-1], indices, "right")
        return np.where(self.runs["begin"][found] <= indices, found, len(self.runs) - 1)


@dataclass(frozen=True)
class Origins:
    outputs: tuple[Writes, ...]  # in the order of the call's outputs
    calls: tuple[Place, ...]
    printed: Mapping[int, str]  # by core


def read_writes(file: Path, size: int) -> Writes:
    """`file` is the output's own, and `size` that of its elements."""
    runs = np.append(np.fromfile(f"{file}.origins", _RUN), np.full(1, NOBODY, _RUN))
    runs["begin"] //= size
    runs["end"] //= size
    unknown = (np.fromfile(f"{file}.shadow", np.uint8).reshape(-1, size) != _KNOWN).any(axis=1)
    writes = Writes(runs, unknown)
    if len(doubted := np.flatnonzero(unknown)):  # a raw pointer leaves no record, but it changes the bytes
        untouched = (np.fromfile(file, np.uint8).reshape(-1, size)[doubted] == _GARBAGE).all(axis=1)
        unknown[doubted] = untouched | (runs["core"][writes.run_of(doubted)] != NOBODY)
    return writes


def read_origins(answers: Sequence[Answer], executable: Path, outputs: Sequence[Writes]) -> Origins:
    printed: dict[int, str] = {}
    for answer in answers:
        core = answer.data.get("turn", answer.data.get("core"))  # a warning interrupts a core's turn
        if answer.output and core is not None:
            printed[core] = printed.get(core, "") + answer.output
    calls = next(answer.data["calls"] for answer in answers if "calls" in answer.data)
    stacks = source_lines(executable, [call["callers"].split() for call in calls])
    places = (
        Place(call["api"], *(caller(call, stack) or _site(call))) for call, stack in zip(calls, stacks, strict=True)
    )
    return Origins(tuple(outputs), tuple(places), printed)


def caller(call: Mapping[str, Any], stack: Sequence[tuple[str, int]]) -> tuple[str, int] | None:
    """The line that called the library in which the call stands, if the stack is that of this call."""
    if not stack or stack[0][0] != _site(call)[0]:
        return None
    return next((place for place in stack if "lib" not in Path(place[0]).parts), None)


def _site(call: Mapping[str, Any]) -> tuple[str, int]:
    return tidy_path(call["file"]), call["line"]
