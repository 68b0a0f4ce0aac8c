"""An explanation as plain text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rich.cells import cell_len

from opgen.schedules.explaining import Figure, Table
from opgen.teach.explain.cube_picture import cube_as_text
from opgen.teach.explain.formats import duration
from opgen.teach.explain.story import Story
from opgen.teach.explain.timing import Timed

_COLUMNS = 100
_MAX_CELL = 40  # a longer cell pushes its own row aside, and no other
_TIMELINE_COLUMNS = 72
# A line may break at a space, or between Chinese characters, but not before their punctuation.
_WORD = re.compile(r"\s*(?:[!-~]+|\S)[\u3001\u3002\uff09\uff0c\uff1a\uff1b]*")


def as_text(story: Story) -> str:
    lines = [story.title, *_wrap(story.description), *(f"    {line}" for line in story.formula), ""]
    lines += _table(Table((), story.summary()))
    for number, (title, blocks) in enumerate(story.sections().items(), 1):
        lines += ["", f"{number}. {title}"]
        for block in blocks:
            if isinstance(block, Figure):
                shown = list(_drawn(story, block))
            else:
                shown = list(_wrap(block) if isinstance(block, str) else _table(block))
            lines += ["", *(f"   {line}".rstrip() for line in shown)] if shown else []
    return "\n".join(lines)


def _drawn(story: Story, figure: Figure) -> Iterator[str]:
    """The tiles and UB are drawn on the page alone."""
    if figure.name == "timeline":
        yield from _timelines(story)
    elif figure.name == "cube":
        yield from cube_as_text(story.facts.stages[figure.stage].account.memories, story.say)


def _wrap(text: str) -> Iterator[str]:
    line = ""
    for word in _WORD.findall(text):
        if line and cell_len(line + word) > _COLUMNS:
            yield line
            line = ""
        line += word if line else word.lstrip()
    if line:
        yield line


def _table(table: Table) -> Iterator[str]:
    rows = [table.head, *table.rows] if table.head else table.rows
    widths = [min(max(map(cell_len, column)), _MAX_CELL) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [gaps[at] + cell if at in table.numbers else cell + gaps[at] for at, cell in enumerate(row)]
        yield "  ".join(cells).rstrip()


def _timelines(story: Story) -> Iterator[str]:
    """Each bar is drawn with the number of its step."""
    assert isinstance(story.timed, Timed)
    timelines = {depth: story.timed.timeline(depth) for depth in story.timed.by_buffers}
    scale = _TIMELINE_COLUMNS / max(bar.end for bars in timelines.values() for bar in bars)
    for depth, bars in timelines.items():
        yield story.say(f"timeline-{depth}", time=duration(max(bar.end for bar in bars)))
        for phase in story.timed.phases.values():
            row = [" "] * _TIMELINE_COLUMNS
            for bar in (bar for bar in bars if bar.stage == phase):
                start = min(round(bar.start * scale), _TIMELINE_COLUMNS - 1)
                length = max(round(bar.end * scale) - start, 1)
                row[start : start + length] = str(bar.step) * length
            yield f"  {phase:8}|{''.join(row)}|"
