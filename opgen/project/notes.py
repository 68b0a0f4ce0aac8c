"""Tells the comments of teaching mode from all other lines of a file."""

from __future__ import annotations

from opgen.project.textfile import split_lines

MARK = "//> "  # a comment made from a user's text always has a space after its slashes


def is_note(line: str) -> bool:
    return line.lstrip().startswith(MARK)


def without_notes(text: str) -> str:
    """The C++ as it is with teaching mode off."""
    return "".join(line for line in split_lines(text) if not is_note(line))
