"""Merges new output into a file that the user may have edited."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.base.text import CPP_SUFFIXES
from opgen.project.diff3 import merge
from opgen.project.insertions import join_insertions
from opgen.project.notes import is_note
from opgen.project.reformat import in_project_style, merge_statements
from opgen.project.textfile import TextFile, split_lines

MARKERS = ("<<<<<<< your edit", "||||||| what opgen generated before", "=======", ">>>>>>> what opgen generates now")


class Merged(NamedTuple):
    text: str
    conflicts: int


def first_marker(text: str) -> int | None:
    """The line of the first conflict marker that opgen left in the text."""
    ours = tuple(marker for marker in MARKERS if " " in marker)
    if not any(marker in text for marker in ours):
        return None
    return next((number for number, line in enumerate(text.split("\n"), 1) if line.lstrip().startswith(ours)), None)


def resolved(text: str, *, for_user: bool) -> str:
    """With every conflict settled for one side. The other lines are left empty, so that each keeps its number."""
    lines, section = [], None
    for line in text.split("\n"):
        is_marker = line == MARKERS[0] or (section is not None and line in MARKERS)
        if is_marker:
            section = None if line == MARKERS[-1] else line
        lines.append("" if is_marker or section not in (None, MARKERS[0 if for_user else 2]) else line)
    return "\n".join(lines)


def merge_file(base: str, ours: TextFile, theirs: str, file: Path) -> Merged:
    """`base` and `theirs` end their lines with LF. The user's lines are kept exactly, and new ones match them."""
    is_cpp = file.suffix in CPP_SUFFIXES
    present = set(ours.unix.split("\n"))
    if is_cpp and not present.issuperset(base.split("\n")):
        styled = in_project_style(base, file)
        if styled is not None and len(set(styled.split("\n")) - present) < len(set(base.split("\n")) - present):
            base, theirs = styled, in_project_style(theirs, file) or theirs
    merged = merge_lines(base, ours, theirs, is_cpp=is_cpp)
    if merged.conflicts and is_cpp and (text := merge_statements(base, ours.text, theirs, ours.newline)) is not None:
        return Merged(text, 0)
    return merged


def merge_lines(base: str, ours: TextFile, theirs: str, *, is_cpp: bool = False) -> Merged:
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
        if chunk.take != "conflict":
            lines += sections[0 if chunk.take == "ours" else 2]
            continue
        settled = _settle_notes(*sections)
        if settled is None and is_cpp and not chunk.base:
            settled = join_insertions(mine[: chunk.ours.start], sections[0], sections[2], mine[chunk.ours.stop :])
        if settled is not None:
            lines += settled
        else:
            conflicts += 1
            for marker, section in zip(MARKERS, [*sections, []], strict=True):
                lines += [marker + newline, *section]
    ended = [line if line.endswith("\n") else line + newline for line in lines[:-1]]
    return Merged("".join(ended + lines[-1:]), conflicts)


def _settle_notes(mine: Sequence[str], old: Sequence[str], new: Sequence[str]) -> list[str] | None:
    """Teaching comments give way to an edit of the code around them. None for any other conflict."""
    my_code, old_code, new_code = ([line for line in lines if not is_note(line)] for lines in (mine, old, new))
    my_notes, old_notes = ({line.strip() for line in lines if is_note(line)} for lines in (mine, old))
    if old_code != new_code or not my_notes <= old_notes:
        return None
    # New comments stay unless the user has replaced the code that they explain, or deleted the old ones.
    return my_code if old_code or my_notes != old_notes else [*my_code, *new]


def _part(lines: Sequence[str], span: range) -> Sequence[str]:
    return lines[span.start : span.stop]
