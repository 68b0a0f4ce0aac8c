"""What the model reports about the code that it compiles and runs."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from opgen.base.errors import OpgenError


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


class FaultError(OpgenError):
    """The operator's code does not compile, crashes, hangs, or breaks a rule of the chip."""

    def __init__(self, finding: Finding, warnings: Sequence[Finding] = (), output: str = "") -> None:
        super().__init__("\n".join(filter(None, [output.rstrip(), *map(str, warnings), str(finding)])))
        self.finding = finding
        self.warnings = tuple(warnings)
        self.output = output


def tidy_path(path: str) -> str:
    return posixpath.normpath(path) if path else ""
