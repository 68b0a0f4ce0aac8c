"""What `explain` gives: the figures of one launch, as text, JSON or a page."""

from __future__ import annotations

import itertools
from typing import Any

from opgen.cases.case import Case
from opgen.schedules.schedule import Schedule
from opgen.teach.explain.facts import Facts
from opgen.teach.explain.page import as_page
from opgen.teach.explain.story import Story
from opgen.teach.explain.terminal import as_text


class Explanation:
    def __init__(self, schedule: Schedule, case: Case, language: str) -> None:
        """Raises RefusalError where InferShape or tiling would refuse."""
        self._facts = Facts.of(schedule, case, language)
        self._story = Story(self._facts)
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
        launch, account, program, regions, estimate, timelines = self._facts
        starts = itertools.accumulate((region.total for region in regions), initial=0)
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
            "buffers": [
                {
                    "name": region.name,
                    "role": region.role,
                    "start": start,
                    "bytes": region.size,
                    "copies": region.copies,
                    "live": [list(span) for span in regions[region]],
                }
                for region, start in zip(regions, starts, strict=False)
            ],
            "calls": [{"code": line.code, "purpose": line.purpose, "of": line.subject} for line in program],
            "estimate": {
                "time_us": estimate.time(account.queue_depth),
                "bottleneck": estimate.bottleneck,
                "launch_us": estimate.launch,
                "memory_us": estimate.memory,
                "vector_us": estimate.vector,
                "gm_read_bytes": estimate.read_bytes,
                "gm_write_bytes": estimate.written_bytes,
                "busiest_core": estimate.core,
                "busiest_core_calls": estimate.vector_calls,
                **{
                    name: {"time_us": estimate.time(depth), "timeline": [bar._asdict() for bar in timelines[depth]]}
                    for depth, name in enumerate(("single_buffer", "double_buffer"), 1)
                },
            },
        }
