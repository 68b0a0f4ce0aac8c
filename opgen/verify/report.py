"""What `verify` found."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from opgen.base.advice import with_advice
from opgen.base.signature import Shape, format_shape
from opgen.cases.effort import FULL
from opgen.model import Finding
from opgen.model.origins import Place

MAX_FAILURES = 3  # of a stage; the rest are counted


@dataclass(frozen=True)
class Element:
    """A wrong element of an output. It has no core if no call of the API wrote it."""

    index: Shape
    actual: str | None  # None where it holds no value
    expected: str | None
    core: int | None = None
    tile: int | None = None  # among those of this output that the core wrote
    atomic: bool = False  # then other cores may have a share in it
    stored_by: Place | None = None
    computed_by: Place | None = None
    converted_by: Place | None = None

    @property
    def writer(self) -> str:
        if self.core is None:
            return "no copy and no SetValue"
        tile = "" if self.tile is None else f", tile {self.tile}"
        return f"core {self.core}{tile}" + (", as the last atomic copy" if self.atomic else "")

    @property
    def makers(self) -> str:
        return ", then ".join(str(place) for place in (self.computed_by, self.converted_by) if place)


@dataclass(frozen=True)
class Wrong:
    """The wrong elements of one output."""

    output: str
    shape: Shape
    count: int
    judged: int  # all its elements, or those that a large launch sampled
    first: Element
    worst: Element

    def rows(self) -> Iterator[tuple[str, str]]:
        first, worst = self.first, self.worst
        if first.actual is None:
            place = f"{self.output}{format_shape(first.index)}"
            yield (
                "no value in",
                place if self.count == 1 else f"{self.count:,} of {self.judged:,} elements, from {place} on",
            )
        yield "written by", first.writer + (f", with {first.stored_by}" if first.stored_by else "")
        yield "computed by", first.makers
        if worst != first:
            value = f"{self.output}{format_shape(worst.index)} is {worst.actual} and should be {worst.expected}"
            makers = f", by {worst.makers}" if worst.makers not in ("", first.makers) else ""
            yield "worst", f"{value}, from {worst.writer}{makers}"


@dataclass(frozen=True)
class Saved:
    folder: str
    files: tuple[str, ...]
    command: str  # runs the kernel on them


@dataclass(frozen=True)
class Failure:
    message: str
    command: str = ""  # repeats it
    wrong: Wrong | None = None
    also_wrong: tuple[str, ...] = ()  # further outputs
    patterns: tuple[str, ...] = ()
    extent: str = ""  # of the wrong elements, in the largest case that was searched for a pattern
    shrunk_from: str = ""  # the inputs of the case that was found first
    smaller: str = ""  # the command for a smaller case than the user's own
    printed: str = ""  # its last lines
    printed_by: int | None = None  # where that is the text of one core alone
    saved: Saved | None = None

    def lines(self) -> Iterator[str]:
        yield from self.message.splitlines()
        yield from (f"{label + ':':<12} {text}" for label, text in self._findings() if text)
        if self.printed:
            yield "printed:" if self.printed_by is None else f"printed by core {self.printed_by}:"
            yield from (f"  {line}" for line in self.printed.splitlines())
        yield from (f"{label + ':':<12} {text}" for label, text in self._commands() if text)

    def _findings(self) -> Iterator[tuple[str, str]]:
        yield from self.wrong.rows() if self.wrong else ()
        yield "also wrong", ", ".join(self.also_wrong[:4]) + ", ..." * (len(self.also_wrong) > 4)
        yield from (("pattern", pattern) for pattern in self.patterns)
        yield "extent", self.extent
        yield "shrunk from", self.shrunk_from

    def _commands(self) -> Iterator[tuple[str, str]]:
        yield "repeat with", self.command
        yield "smaller", self.smaller
        if self.saved:
            yield "saved in", self.saved.folder
            yield "run with", self.saved.command


@dataclass(frozen=True)
class Stage:
    name: str
    summary: str
    cases: int
    failures: tuple[Failure, ...] = ()
    failed: int = 0

    @staticmethod
    def of(name: str, summary: str, cases: int, failures: list[Failure]) -> Stage:
        return Stage(name, summary, cases, tuple(failures[:MAX_FAILURES]), len(failures))


@dataclass
class Remarks:
    """What the checks of one operator gather beside their stages."""

    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    values_checked: bool = False

    @property
    def warnings(self) -> list[str]:
        """The first of each kind in each place."""
        by_place = {(found.file, found.line, found.kind): found for found in reversed(self.findings)}
        return [str(by_place[place]) for place in sorted(by_place)]


@dataclass(frozen=True)
class OperatorReport:
    op: str
    stages: tuple[Stage, ...]
    values_checked: bool
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return not any(stage.failed for stage in self.stages)

    def lines(self) -> Iterator[str]:
        yield self.op
        for stage in self.stages:
            failed = f"{stage.failed:,} of {stage.cases:,} cases: " if stage.failed and stage.cases > 1 else ""
            yield f"  {'FAIL' if stage.failed else 'ok':<4}  {stage.name:<7} {failed}{stage.summary}"
            for failure in stage.failures:
                yield from (f"        {line}" for line in failure.lines())
        yield from (f"  {warning}" for warning in self.warnings)
        yield from (f"  note: {note}" for note in self.notes)


@dataclass(frozen=True)
class Report:
    operators: tuple[OperatorReport, ...]
    effort: str = FULL.name

    @property
    def passed(self) -> bool:
        return all(operator.passed for operator in self.operators)

    def __str__(self) -> str:
        unchecked = ", ".join(operator.op for operator in self.operators if not operator.values_checked)
        verdict = "Passed on the CPU model" + ("" if self.effort == FULL.name else f" with a {self.effort} effort")
        verdict += f", but the values of {unchecked} were not checked" if unchecked else ""
        ending = f"{verdict}. Nothing ran on an NPU." if self.passed else "Failed."
        return with_advice("\n".join([*(line for operator in self.operators for line in operator.lines()), ending]))

    def to_json(self) -> dict[str, Any]:
        operators = [{"passed": op.passed, **asdict(op)} for op in self.operators]
        return {"passed": self.passed, "effort": self.effort, "operators": operators}
