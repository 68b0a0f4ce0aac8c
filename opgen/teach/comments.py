"""Teaching mode: a pass over rendered C++ that adds whole lines of comment, and changes no other line."""

from __future__ import annotations

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from opgen.base.language import catalogue
from opgen.ir.formula.operations import OPERATIONS
from opgen.layouts.layout import KERNEL
from opgen.project.notes import MARK

NOTES = "texts/notes"
_NOT_CODE = re.compile(r'//(?:\\\n|[^\n])*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"', re.DOTALL)


def _notes() -> Iterator[Mapping[str, str]]:
    yield from catalogue(NOTES).values()
    for operation in OPERATIONS.values():
        if operation.note:
            yield {"in": KERNEL, "at": rf"\b{operation.call}\(", **operation.note}


def annotate(role: str, text: str, language: str) -> str:
    """The C++ of a file in this role, with each note above the first statement that its anchor matches."""
    # Comments and strings hold users' text, which must not be taken for an anchor. Each becomes a blot, and its
    # line breaks become continuations, so that no note lands inside one.
    code = _NOT_CODE.sub(lambda found: "\0" + "\\\n" * found[0].count("\n"), text)
    lines, code_lines = text.split("\n"), code.split("\n")
    placed = defaultdict(list)
    for note in _notes():
        if fnmatch.fnmatchcase(role, note["in"]) and (found := re.search(note["at"], code, re.MULTILINE)):
            start = _statement_start(code_lines, code.count("\n", 0, found.start()))
            placed[start].append((found.start(), note[language]))
    for at in sorted(placed, reverse=True):
        indent = lines[at][: len(lines[at]) - len(lines[at].lstrip())]
        lines[at:at] = [indent + MARK + line for _, said in sorted(placed[at]) for line in said.splitlines()]
    return "\n".join(lines)


def _statement_start(code: list[str], at: int) -> int:
    """The first line of the statement or declaration that a line is part of, counting the comment above it."""
    while at > 0:
        above = code[at - 1].strip()
        ended = not above or above.rstrip("\0 ").endswith((";", "{", "}", "public:", "private:"))
        if (ended or above.startswith("#")) and not above.endswith("\\"):
            break
        at -= 1
    return at
