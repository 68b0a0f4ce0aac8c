"""Draws the UB map with its lifetimes, and the timelines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from opgen.model.estimate import Span
from opgen.schedules.explaining import Wording
from opgen.schedules.limits import RESERVED_UB_BYTES
from opgen.teach.explain.drawing import WIDTH, Label, Picture, Rect
from opgen.teach.explain.facts import Facts
from opgen.teach.explain.formats import duration
from opgen.teach.explain.timing import PHASES, Timed

_LEFT = 130
_ROW = 20
_COPY_WIDTH = 70  # of the columns for CopyIn and CopyOut
_NARROWEST = 3  # of a wait or a gap that the timeline shows
_PHASE_COLOURS = {"": "aid", "CopyIn": "in", "Split": "wide", "Compute": "work", "CopyOut": "out"}
_COLOURS = {"input": "in", "output": "out", "wide": "wide", "tile": "wide"} | dict.fromkeys(
    ("work", "mask", "total", "result"), "work"
)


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


def draw_timelines(timed: Timed, say: Wording) -> Picture:
    picture = Picture(say("picture-timeline"))
    timelines = {buffers: timed.timeline(buffers) for buffers in timed.by_buffers}
    scale = (WIDTH - _LEFT) / max(bar.end for bars in timelines.values() for bar in bars)
    y = 0
    for buffers, bars in timelines.items():
        core, end = timed.first_core(buffers), max(bar.end for bar in bars)
        picture.labels.append(Label(_LEFT, y + 12, say(f"timeline-{buffers}", time=duration(end)), "strong"))
        y += 24
        for pipe, name in {"S": "", **timed.phases}.items():
            style = _PHASE_COLOURS[name]
            picture.labels.append(Label(_LEFT - 8, y + _ROW / 2, f"{name} ({pipe})" if name else pipe, "end"))
            picture.add(Rect(_LEFT, y, WIDTH - _LEFT, _ROW, "free"))
            picture.add(Rect(_LEFT, y, core.begin_us * scale, _ROW, "kept", say("tip-launch")), say("part-launch"))
            spans = [span for span in core.spans if span.pipe == pipe and span.begin_us < end]
            for run in _runs(spans, _NARROWEST / scale):
                first, time = run[0], min(run[-1].end_us, end) - run[0].begin_us
                place = (_LEFT + first.begin_us * scale, y + _ROW * 0.4 * first.waits, max(time * scale, 1))
                rect = Rect(
                    *place, _ROW * (0.2 if first.waits else 1), "kept" if first.waits else style, _tip(run, say)
                )
                picture.add(rect, *([str(first.tile)] if name else []))
            y += _ROW + 2
        y += 8
    picture.height = y
    return picture


def _runs(spans: Sequence[Span], least: float) -> Iterator[list[Span]]:
    """The waits that are long enough to see, and the stretches of work on one tile between them."""
    run: list[Span] = []
    for span in (span for span in spans if not span.waits or span.end_us - span.begin_us >= least):
        if run and (
            span.waits or run[-1].waits or span.tile != run[-1].tile or span.begin_us - run[-1].end_us >= least
        ):
            yield run
            run = []
        run.append(span)
    if run:
        yield run


def _tip(run: Sequence[Span], say: Wording) -> str:
    first, calls = run[0], list(dict.fromkeys(span.call for span in run))
    return say(
        "tip-wait" if first.waits else "tip-bar",
        calls=", ".join(calls if len(calls) <= 5 else [*calls[:5], "..."]),
        source=f"{first.file}:{first.line}",
        start=duration(first.begin_us),
        time=duration(run[-1].end_us - first.begin_us),
    )
