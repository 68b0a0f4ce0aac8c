"""Teaching mode: a pass over rendered C++ that adds whole lines of comment, and changes no other line."""

from __future__ import annotations

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from opgen.base.language import catalogue
from opgen.ir.formula.operations import OPERATIONS
from opgen.project.notes import MARK, without_notes

NOTES = "texts/notes"
_NOT_CODE = re.compile(r'//(?:\\\n|[^\n])*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"', re.DOTALL)


def annotate(files: Mapping[str, str], language: str) -> dict[str, str]:
    """The files with each note above the first statement that its anchor matches. Earlier notes are replaced."""
    notes = [*catalogue(NOTES).values(), *_operation_notes()]
    return {
        path: _annotate(path, without_notes(text), notes, language) if path.endswith((".cpp", ".h")) else text
        for path, text in files.items()
    }


def _operation_notes() -> Iterator[Mapping[str, str]]:
    for operation in OPERATIONS.values():
        if operation.note:
            yield {"in": "op_kernel/*.cpp", "at": rf"\b{operation.call}\(", **operation.note}


def _annotate(path: str, text: str, notes: Sequence[Mapping[str, str]], language: str) -> str:
    # Comments and strings hold users' text, which must not be taken for an anchor. Each becomes a blot, and its
    # line breaks become continuations, so that no note lands inside one.
    code = _NOT_CODE.sub(lambda found: "\0" + "\\\n" * found[0].count("\n"), text)
    lines, code_lines = text.split("\n"), code.split("\n")
    placed = defaultdict(list)
    for note in notes:
        if fnmatch.fnmatchcase(path, note["in"]) and (found := re.search(note["at"], code, re.MULTILINE)):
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
