"""What the model reports about the code that it compiles and runs."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from opgen.base.errors import OpgenError

_AUTO_SYNC = "auto-sync normally adds one)"


@dataclass(frozen=True)
class Finding:
    """A fault would go wrong on the chip. A warning is something that the toolkit normally covers.

    Each kind has advice in `templates/texts/advice.yaml`, which `base.advice` adds under a finding as it is shown.
    """

    kind: str
    message: str
    file: str = ""
    line: int = 0
    core: int | None = None
    severity: Literal["fault", "warning"] = "fault"

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.line else f"{self.file}: " if self.file else ""
        core = "" if self.core is None else f" on core {self.core}"
        return f"{place}{self.severity} [{self.kind}]{core}: {self.message}"


def list_findings(findings: Sequence[Finding]) -> list[str]:
    """A line for each. Most kernels lean on auto-sync throughout, so one warning of each kind stands for those."""
    covered = [each for each in findings if each.severity == "warning" and each.message.endswith(_AUTO_SYNC)]
    firsts = {each.kind: each for each in reversed(covered)}
    others = [each for each in covered if each is not firsts[each.kind]]
    lines = [str(each) for each in findings if each not in others]
    if others:
        places = ", ".join(dict.fromkeys(f"{posixpath.basename(each.file)}:{each.line}" for each in others))
        lines.insert(findings.index(others[0]), f"note: auto-sync is needed likewise at {places}")
    return lines


class FaultError(OpgenError):
    """The operator's code does not compile, crashes, hangs, or breaks a rule of the chip."""

    def __init__(self, finding: Finding, warnings: Sequence[Finding] = (), output: str = "") -> None:
        super().__init__("\n".join(filter(None, [output.rstrip(), *list_findings(warnings), str(finding)])))
        self.finding = finding
        self.warnings = tuple(warnings)
        self.output = output


def tidy_path(path: str) -> str:
    return posixpath.normpath(path) if path else ""
