"""The errors that opgen reports, each with the exit status of the command that meets it."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Position(NamedTuple):
    """A place in a file. Lines and columns count from 1, and 0 means unknown."""

    file: str = ""
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


class Diagnostic(NamedTuple):
    position: Position
    message: str
    hint: str = ""

    def __str__(self) -> str:
        place = f"{self.position}: " if self.position.file else ""
        return f"{place}error: {self.message}" + (f". {self.hint}" if self.hint else "")


class OpgenError(Exception):
    """Base of every error that is meant for the user's eyes."""

    exit_status = 1


class InputError(OpgenError):
    """A spec, a file or an argument is wrong. It carries every problem that was found."""

    exit_status = 2

    def __init__(self, problems: str | Iterable[Diagnostic], hint: str = "") -> None:
        if isinstance(problems, str):
            problems = [Diagnostic(Position(), problems, hint)]
        self.diagnostics = tuple(sorted(set(problems)))
        super().__init__("\n".join(map(str, self.diagnostics)))


class RefusalError(OpgenError):
    """An operator refuses its inputs: their shapes, their dtypes or its attributes."""

    def __str__(self) -> str:
        return f"refused: {super().__str__()}"


def problem(position: Position, message: str, hint: str = "") -> InputError:
    return InputError([Diagnostic(position, message, hint)])


@contextlib.contextmanager
def collecting(problems: list[Diagnostic]) -> Iterator[None]:
    """Adds an InputError to the problems in place of raising it, so that one run reports them all."""
    try:
        yield
    except InputError as error:
        problems += error.diagnostics


def suggest(word: str, known: Iterable[str], what: str = "Choices") -> str:
    """Names the nearest known word, or else lists them all."""
    by_lower = {name.lower(): name for name in known}
    for match in difflib.get_close_matches(word.lower()[:80], by_lower, n=1, cutoff=0.65):
        return f"Did you mean '{by_lower[match]}'?"
    return f"{what}: {', '.join(by_lower.values())}" if by_lower else ""
