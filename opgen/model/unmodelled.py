"""The error for code of which the model can say nothing, because the gap is or may be its own."""

from __future__ import annotations

from collections.abc import Iterable

from opgen.base.errors import Diagnostic, InputError, Position
from opgen.model.findings import Finding

_NO_FAULT = "That is no fault in the project. `opgen check` type-checks it against a real toolkit"
_DOUBT = "That may be a mistake, or a gap in the model. `opgen check` type-checks the project against a real toolkit"


class NotModelledError(InputError):
    """The project uses a part of the toolkit that the model lacks, so nothing is known about it either way."""

    def __init__(self, what: str, place: Finding, more: Iterable[tuple[str, Finding]] = ()) -> None:
        gaps = sorted((Position(at.file, at.line), name) for name, at in [(what, place), *more])
        lacking = "not modelled: {} is missing from opgen's CPU model"
        super().__init__(
            Diagnostic(position, lacking.format(name), _NO_FAULT if (position, name) == gaps[-1] else "")
            for position, name in gaps
        )


class UndecidedError(NotModelledError):
    """The code does not compile on the model, and the toolkit may or may not take it."""

    def __init__(self, error: Finding, hint: str = _DOUBT) -> None:
        message = f"cannot tell whether the toolkit takes this; on the CPU model, {error.message}"
        InputError.__init__(self, [Diagnostic(Position(error.file, error.line), message, hint)])
