"""Timelines in Chrome's trace format, which Perfetto opens: a process for each core, and a thread for each pipe."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from opgen.model.estimate import PIPES, CoreTimeline, Estimate

TRACE_SPANS = 200_000


def cut_note(estimates: Sequence[Estimate]) -> str | None:
    cores = [core for estimate in estimates for core in estimate.cores]
    if not any(core.spans_cut for core in cores):
        return None
    kept, cut = sum(len(core.spans) for core in cores), sum(core.spans_cut for core in cores)
    return (
        f"the trace holds the first {kept:,} of {kept + cut:,} spans, most of them on core 0. "
        "A span named 'cut' covers the rest of each core's time"
    )


def chrome_trace(launches: Sequence[tuple[str, Estimate]]) -> bytes:
    """The launches, each with its kernel's name, follow one another."""
    events: list[dict[str, Any]] = []
    processes: dict[str, int] = {}
    start = 0.0
    for kernel, estimate in launches:
        events.append(_slice(kernel, 0, 0, start, estimate.time_us, {"bottleneck": estimate.bottleneck}))
        for core in estimate.cores:
            events += _slices(core, processes.setdefault(core.name, len(processes) + 1), start)
        start += estimate.time_us
    names = [_name("process", pid, 0, name) for name, pid in {"launches (an estimate)": 0, **processes}.items()]
    tracks = dict.fromkeys((event["pid"], event["tid"]) for event in events if event["pid"])
    names += [_name("thread", pid, tid, (*PIPES, "cut")[tid - 1]) for pid, tid in tracks]
    estimates = [estimate for _, estimate in launches]
    about = {
        "kind": "an estimate, not a measurement",
        "error": next((estimate.error for estimate in estimates), None),
        "unsupported": list(dict.fromkeys(name for estimate in estimates for name in estimate.unsupported)),
        "cut": cut_note(estimates),
    }
    document = {"traceEvents": names + events, "displayTimeUnit": "ns", "otherData": about}
    return json.dumps(document, separators=(",", ":")).encode()


def _slices(core: CoreTimeline, pid: int, start: float) -> Iterator[dict[str, Any]]:
    for span in core.spans:
        name = f"wait: {span.call or 'all pipes'}" if span.waits else span.call  # no call stands for ~TPipe
        where = {"source": f"{span.file}:{span.line}", "tile": span.tile} if span.line else {}
        yield _slice(name, pid, PIPES.index(span.pipe) + 1, start + span.begin_us, span.end_us - span.begin_us, where)
    if core.spans_cut:
        begin = min(max((span.end_us for span in core.spans), default=core.begin_us), core.end_us)
        yield _slice("cut", pid, len(PIPES) + 1, start + begin, core.end_us - begin, {"spans": core.spans_cut})


def _slice(name: str, pid: int, tid: int, begin: float, length: float, about: dict[str, Any]) -> dict[str, Any]:
    # Both ends are rounded to the viewer's nanoseconds, so that spans that touch do not overlap.
    begin, end = round(begin, 3), round(begin + length, 3)
    return {"name": name, "ph": "X", "pid": pid, "tid": tid, "ts": begin, "dur": round(end - begin, 3), "args": about}


def _name(kind: str, pid: int, tid: int, name: str) -> dict[str, Any]:
    return {"name": f"{kind}_name", "ph": "M", "pid": pid, "tid": tid, "args": {"name": name}}
