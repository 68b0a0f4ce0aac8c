"""Merges new output into a file that the user may have edited."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.project.diff3 import merge
from opgen.project.reformat import in_project_style, merge_statements
from opgen.project.textfile import TextFile, split_lines

MARKERS = ("<<<<<<< your edit", "||||||| what opgen generated before", "=======", ">>>>>>> what opgen generates now")


class Merged(NamedTuple):
    text: str
    conflicts: int


def first_marker(text: str) -> int | None:
    """The line of the first conflict marker that opgen left in the text."""
    ours = tuple(marker for marker in MARKERS if " " in marker)
    return next((number for number, line in enumerate(text.split("\n"), 1) if line.lstrip().startswith(ours)), None)


def merge_file(base: str, ours: TextFile, theirs: str, file: Path) -> Merged:
    """`base` and `theirs` end their lines with LF. The user's lines are kept exactly, and new ones match them."""
    is_cpp = file.suffix in (".cpp", ".h")
    present = set(ours.unix.split("\n"))
    if is_cpp and not present.issuperset(base.split("\n")):
        styled = in_project_style(base, file)
        if styled is not None and len(set(styled.split("\n")) - present) < len(set(base.split("\n")) - present):
            base, theirs = styled, in_project_style(theirs, file) or theirs
    merged = merge_lines(base, ours, theirs)
    if merged.conflicts and is_cpp and (text := merge_statements(base, ours.text, theirs, ours.newline)) is not None:
        return Merged(text, 0)
    return merged


def merge_lines(base: str, ours: TextFile, theirs: str) -> Merged:
    newline = ours.newline
    old, mine, new = (
        split_lines(base.replace("\n", newline)),
        split_lines(ours.text),
        split_lines(theirs.replace("\n", newline)),
    )
    lines: list[str] = []
    conflicts = 0
    for chunk in merge(*([line.rstrip("\r\n") for line in version] for version in (old, mine, new))):
        sections = [_part(mine, chunk.ours), _part(old, chunk.base), _part(new, chunk.theirs)]
        if chunk.take == "conflict":
            conflicts += 1
            for marker, section in zip(MARKERS, [*sections, []], strict=True):
                lines += [marker + newline, *section]
        else:
            lines += sections[0 if chunk.take == "ours" else 2]
    ended = [line if line.endswith("\n") else line + newline for line in lines[:-1]]
    return Merged("".join(ended + lines[-1:]), conflicts)


def _part(lines: Sequence[str], span: range) -> Sequence[str]:
    return lines[span.start : span.stop]
