"""What `explain` gives: the figures of one launch, as text, JSON or a page."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from opgen.base.progress import Progress, silent
from opgen.cases.case import Case
from opgen.schedules.schedule import Schedule
from opgen.teach.explain.facts import Facts
from opgen.teach.explain.page import as_page
from opgen.teach.explain.story import Story
from opgen.teach.explain.terminal import as_text
from opgen.teach.explain.timing import Timed, time_launch


class Explanation:
    def __init__(
        self, schedule: Schedule, case: Case, language: str, timed: bool = True, progress: Progress = silent
    ) -> None:
        """Raises RefusalError where InferShape or tiling would refuse."""
        self._facts = Facts.of(schedule, case, language)
        time = time_launch(schedule, self._facts, progress) if timed else self._facts.launch.wording()("not-asked")
        self._story = Story(self._facts, time)
        tiling = self._facts.account.walk.tiling
        self.schedule = tiling.mode
        self.block_dim = tiling.block_dim
        self.tiling_key = tiling.key
        self.ub_bytes = self._facts.ub_bytes

    def __str__(self) -> str:
        return as_text(self._story)

    def to_html(self) -> str:
        return as_page(self._story)

    def to_json(self) -> dict[str, Any]:
        facts, timed = self._facts, self._story.timed
        launch, account = facts.launch, facts.account
        parts = [({"stage": number}, each) for number, each in facts.stages.items()] or [({}, facts)]
        return {
            "op": launch.plan.op.name,
            "soc": launch.case.chip.name,
            "block_dim": self.block_dim,
            "tiling_key": self.tiling_key,
            "ub_bytes": self.ub_bytes,
            "schedule": self.schedule,
            "why": list(account.reasons),
            "tensors": {
                name: {"shape": list(shape), "dtype": launch.dtype_of(name).name}
                for name, shape in launch.shapes.items()
            },
            "tiling": dict(account.figures),
            "shares": [share._asdict() for share in account.walk.shares()],
            "buffers": [buffer | stage for stage, each in parts for buffer in _buffers(each)],
            "calls": [
                {"code": line.code, "purpose": line.purpose, "of": line.subject, **stage}
                for stage, each in parts
                for line in each.program
            ],
            "estimate": _estimate(timed) if isinstance(timed, Timed) else _no_estimate(),
        }


def _buffers(facts: Facts) -> Iterator[dict[str, Any]]:
    starts = itertools.accumulate((region.total for region in facts.regions), initial=0)
    for (region, spans), start in zip(facts.regions.items(), starts, strict=False):
        sizes = {"start": start, "bytes": region.size, "copies": region.copies}
        yield {"name": region.name, "role": region.role, **sizes, "live": [list(span) for span in spans]}


def _estimate(timed: Timed) -> dict[str, Any]:
    """That of `run`, with the traffic and both timelines."""
    timelines = {
        name: {
            "time_us": timed.by_buffers[buffers].time_us,
            "timeline": [
                dict(zip(("stage", "step", "start", "end"), bar, strict=False)) for bar in timed.timeline(buffers)
            ],
        }
        for buffers, name in enumerate(("single_buffer", "double_buffer"), 1)
    }
    traffic = {"gm_read_bytes": timed.counts.gm_read_bytes, "gm_write_bytes": timed.counts.gm_write_bytes}
    return timed.estimate.to_json() | traffic | timelines


def _no_estimate() -> dict[str, Any]:
    times = ("time_us", "bottleneck", "launch_us", "memory_us", "vector_us")
    counts = ("gm_read_bytes", "gm_write_bytes", "busiest_core", "busiest_core_calls")
    timelines: dict[str, Any] = {name: {"time_us": None, "timeline": []} for name in ("single_buffer", "double_buffer")}
    return dict.fromkeys(times + counts) | timelines
