"""A three-way merge of sequences."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from typing import NamedTuple


class Chunk(NamedTuple):
    """A stretch of the result, as positions in the three versions."""

    take: str  # ours, theirs or conflict
    base: range
    ours: range
    theirs: range


class _Edit(NamedTuple):
    start: int
    end: int
    side: int  # 0 for ours, 1 for theirs
    lines: Sequence[str]

    @property
    def growth(self) -> int:
        return len(self.lines) - (self.end - self.start)


def _edits(base: Sequence[str], other: Sequence[str], side: int) -> list[_Edit]:
    # Matching the ends first keeps repeated lines, such as braces and barriers, from being paired far apart.
    shortest = min(len(base), len(other))
    head = next((n for n in range(shortest) if base[n] != other[n]), shortest)
    tail = next((n for n in range(shortest - head) if base[-1 - n] != other[-1 - n]), shortest - head)
    matcher = difflib.SequenceMatcher(
        None, base[head : len(base) - tail], other[head : len(other) - tail], autojunk=False
    )
    return [
        _Edit(head + start, head + end, side, other[head + other_start : head + other_end])
        for tag, start, end, other_start, other_end in matcher.get_opcodes()
        if tag != "equal"
    ]


def merge(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[Chunk]:
    """Edits conflict where they overlap, or insert at one place. Unlike in git, merely touching is no conflict."""
    edits = sorted(_edits(base, ours, 0) + _edits(base, theirs, 1))
    groups: list[list[_Edit]] = []
    for edit in edits:
        if groups and any(_collide(earlier, edit, base) for earlier in groups[-1]):
            groups[-1].append(edit)
        else:
            groups.append([edit])

    chunks: list[Chunk] = []
    done, shifts = 0, [0, 0]

    def advance(end: int, group: Sequence[_Edit]) -> None:
        nonlocal done
        before = list(shifts)
        for edit in group:
            shifts[edit.side] += edit.growth
        mine, yours = (range(done + old, end + new) for old, new in zip(before, shifts, strict=True))
        sides = {edit.side for edit in group}
        same = ours[mine.start : mine.stop] == theirs[yours.start : yours.stop]
        chunks.append(
            Chunk(
                "ours" if same or 1 not in sides else "conflict" if 0 in sides else "theirs",
                range(done, end),
                mine,
                yours,
            )
        )
        done = end

    for group in groups:
        advance(group[0].start, ())
        advance(max(edit.end for edit in group), group)
    advance(len(base), ())
    return chunks


def _collide(earlier: _Edit, edit: _Edit, base: Sequence[str]) -> bool:
    if edit.start != earlier.end:
        return edit.start < earlier.end
    # Where they touch, two insertions have no order, and a new line that both bring would be doubled.
    return earlier.start == edit.end or bool(set(earlier.lines).intersection(edit.lines).difference(base))
