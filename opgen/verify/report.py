"""What `verify` found."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from opgen.base.advice import with_advice
from opgen.cases.effort import FULL
from opgen.model import Finding

MAX_FAILURES = 3  # of a stage; the rest are counted


@dataclass(frozen=True)
class Failure:
    message: str
    command: str = ""  # repeats it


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
                yield from (f"        {line}" for line in failure.message.splitlines())
                if failure.command:
                    yield f"        repeat with: {failure.command}"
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
