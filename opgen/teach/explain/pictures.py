"""Draws the UB map with its lifetimes, and the timelines."""

from __future__ import annotations

from opgen.schedules.explaining import Wording
from opgen.schedules.limits import RESERVED_UB_BYTES
from opgen.teach.explain.drawing import WIDTH, Label, Picture, Rect
from opgen.teach.explain.estimate import PHASES
from opgen.teach.explain.facts import Facts
from opgen.teach.explain.formats import duration

_LEFT = 130
_ROW = 20
_COPY_WIDTH = 70  # of the columns for CopyIn and CopyOut
_COLOURS = {"input": "in", "output": "out", "wide": "wide"} | dict.fromkeys(("work", "mask", "total", "result"), "work")


def draw_ub(facts: Facts, say: Wording) -> Picture:
    picture = Picture(say("picture-ub"))
    _draw_map(picture, facts, say)
    _draw_lifetimes(picture, facts, say, 84)
    return picture


def _draw_map(picture: Picture, facts: Facts, say: Wording) -> None:
    size = facts.launch.case.chip.family.ub_reported_bytes
    blocks = [
        (_COLOURS.get(region.role, "aid") + (" spare" if copy else ""), region.name, region.size)
        for region in facts.regions
        for copy in range(region.copies)
    ]
    blocks += [
        ("free", say("free"), size - RESERVED_UB_BYTES - facts.ub_bytes),
        ("kept", say("reserved"), RESERVED_UB_BYTES),
    ]
    start, scale = 0, (WIDTH - _LEFT) / size
    for style, name, length in blocks:
        tip = f"{name}\n{say('tip-bytes', start=start, length=length)}"
        picture.add(
            Rect(_LEFT + start * scale, 4, length * scale, 36, style, tip),
            name,
            name.removesuffix("Queue_").removesuffix("Buf_"),
        )
        start += length
    picture.labels.append(Label(_LEFT - 8, 22, "UB", "end"))
    picture.labels += [
        Label(_LEFT + at * scale, 52, f"{at // 1024} KiB", "middle") for at in range(0, size - 8192, 32768)
    ]


def _draw_lifetimes(picture: Picture, facts: Facts, say: Wording, top: int) -> None:
    calls = len(facts.program)
    width = (WIDTH - _LEFT - 2 * _COPY_WIDTH) / max(calls, 1)
    edges = [_LEFT, *(_LEFT + _COPY_WIDTH + step * width for step in range(calls + 1)), WIDTH]
    steps = [PHASES[0], *map(str, range(1, calls + 1)), PHASES[2]]
    every = int(28 // width) + 1
    for step, text in enumerate(steps):
        if step in (0, calls + 1) or step % every == 0:
            picture.labels.append(Label((edges[step] + edges[step + 1]) / 2, top - 2, text, "middle"))
    y = top + 10
    for region, spans in facts.regions.items():
        style = _COLOURS.get(region.role, "aid")
        picture.labels.append(Label(_LEFT - 8, y + _ROW / 2, region.name[-18:], "end"))
        picture.add(Rect(_LEFT, y + 2, WIDTH - _LEFT, _ROW - 4, "free"))
        for first, last in spans:
            tip = f"{region.name}\n{say('tip-live', first=steps[first], last=steps[last])}"
            picture.add(Rect(edges[first], y + 2, edges[last + 1] - edges[first], _ROW - 4, style, tip))
        y += _ROW
    picture.height = y + 4


def draw_timelines(facts: Facts, say: Wording) -> Picture:
    picture = Picture(say("picture-timeline"))
    scale = (WIDTH - _LEFT) / max(bar.end for bars in facts.timelines.values() for bar in bars)
    y = 0
    for depth, bars in facts.timelines.items():
        title = say(f"timeline-{depth}", time=duration(max(bar.end for bar in bars)))
        picture.labels.append(Label(_LEFT, y + 12, title, "strong"))
        y += 24
        for phase, style in zip(PHASES, ("in", "work", "out"), strict=True):
            picture.labels.append(Label(_LEFT - 8, y + _ROW / 2, phase, "end"))
            picture.add(Rect(_LEFT, y, WIDTH - _LEFT, _ROW, "free"))
            for bar in (bar for bar in bars if bar.stage == phase):
                time = bar.end - bar.start
                tip = say("tip-bar", phase=phase, step=bar.step, start=duration(bar.start), time=duration(time))
                picture.add(Rect(_LEFT + bar.start * scale, y, max(time * scale, 2), _ROW, style, tip), str(bar.step))
            y += _ROW + 2
        y += 8
    picture.height = y
    return picture
