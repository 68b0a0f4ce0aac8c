"""Splits JSON or C++ into tokens that know where they stand. Both have the same strings and comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from opgen.base.errors import InputError, Position, problem
from opgen.base.text import lookalike_hint
from opgen.spec.document import MAX_VALUES

MAX_TOKENS = 2 * MAX_VALUES

_STRING = r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'"""
_COMMENT = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_TOKEN = re.compile(
    rf"(?P<space>[\s\ufeff\u200b]+|\#(?:\\\n|[^\n])*)|(?P<comment>{_COMMENT})|(?P<string>{_STRING})"
    r"|(?P<word>[-+]?\.?[0-9](?:[eE][-+]|[\w.])*|[-+]?\w+)|(?P<open>[\"'][^\n]*)|(?P<mark>::|.)"
)


class Token(NamedTuple):
    kind: str  # string, word, mark, open (a string that its line does not close), or end
    text: str
    position: Position

    def unexpected(self, context: str, wanted: str) -> InputError:
        if self.kind == "open":
            return problem(self.position, f"{context}: this text has no closing quote", lookalike_hint(self.text))
        found = "the end of the file" if self.kind == "end" else f"`{ascii_controls(self.text[:40])}`"
        hint = lookalike_hint(self.text) if self.kind != "string" else ""
        return problem(self.position, f"{context}: expected {wanted}, not {found}", hint)


def ascii_controls(text: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def tokens(text: str, file: str) -> Iterator[Token]:
    """Without comments, among which are lines that start with #. The last token is an `end`."""
    line, line_start, count = 1, 0, 0
    for found in _TOKEN.finditer(text):
        kind, piece = found.lastgroup or "", found[0]
        count += not piece.isspace()
        if count > MAX_TOKENS:
            raise problem(Position(file, line), f"the file has more than {MAX_TOKENS:,} words and marks")
        if kind not in ("space", "comment"):
            yield Token(kind, piece, Position(file, line, found.start() - line_start + 1))
        elif piece.startswith("/*") and not piece[2:].endswith("*/"):
            raise problem(Position(file, line, found.start() - line_start + 1), "this comment is never closed")
        elif "\n" in piece:
            line, line_start = line + piece.count("\n"), found.start() + piece.rindex("\n") + 1
    yield Token("end", "", Position(file, line, len(text) - line_start + 1))


def without_comments(text: str) -> str:
    """For a spec written as JSON, which YAML reads but for its comments. Everything else stays in its place."""
    return _TOKEN.sub(lambda found: re.sub(".", " ", found[0]) if found.lastgroup == "comment" else found[0], text)
