"""What `explain` gives: the figures of one launch, as text, JSON or a page."""

from __future__ import annotations

import itertools
from typing import Any

from opgen.schedules.general.cut import Cut
from opgen.schedules.lists.tiling import ALL_CORES, ListCut
from opgen.teach.explain.facts import Facts
from opgen.teach.explain.launch import Launch
from opgen.teach.explain.story import Story
from opgen.teach.explain.terminal import as_text
from opgen.teach.explain.ub import lifetimes


class Explanation:
    def __init__(self, launch: Launch, language: str) -> None:
        self._facts = Facts.of(launch)
        self._story = Story(self._facts, language)
        self.schedule = launch.schedule
        self.block_dim = launch.block_dim
        self.tiling_key = launch.tiling_key
        self.ub_bytes = self._facts.ub_bytes

    def __str__(self) -> str:
        return as_text(self._story)

    def to_html(self) -> str:
        from opgen.teach.explain.page import as_page

        return as_page(self._story)

    def to_json(self) -> dict[str, Any]:
        launch, walk, program, buffers, estimate, timelines = self._facts
        starts = itertools.accumulate((buffer.total for buffer in buffers), initial=0)
        return {
            "op": launch.plan.op.name,
            "soc": launch.chip.name,
            "block_dim": self.block_dim,
            "tiling_key": self.tiling_key,
            "ub_bytes": self.ub_bytes,
            "schedule": self.schedule,
            "why": self._story.reasons(),
            "tensors": {
                name: {"shape": list(shape), "dtype": launch.dtype_of(name).name}
                for name, shape in launch.shapes.items()
            },
            "tiling": self._tiling(),
            "shares": [share._asdict() for share in walk.shares()],
            "buffers": [
                {
                    "name": buffer.name,
                    "role": buffer.role,
                    "start": start,
                    "bytes": buffer.size,
                    "copies": buffer.copies,
                    "live": [list(span) for span in lifetimes(launch, program, buffer)],
                }
                for buffer, start in zip(buffers, starts, strict=False)
            ],
            "calls": [{"code": line.code, "purpose": line.purpose, "of": line.subject} for line in program],
            "estimate": {
                "time_us": estimate.time(launch.queue_depth),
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

    def _tiling(self) -> dict[str, Any]:
        launch, walk = self._facts.launch, self._facts.walk
        cut = launch.tiling
        common: dict[str, Any] = {"tiles": walk.tiles, "buffers": launch.queue_depth}
        if launch.plan.foreach:
            common["lengths"] = list(launch.lengths)
        if isinstance(cut, ListCut):
            owners = [None if member.core == ALL_CORES else member.core for member in cut.members]
            extents = [member.extent for member in cut.members]
            return {"tile_length": cut.tile_length, "extents": extents, "owners": owners, **common}
        if not isinstance(cut, Cut):
            return {name: getattr(cut, name) for name in ("total_length", "core_length", "tile_length")} | common
        numbers = ("groups", "parts", "teams", "members", "passes", "tile_length", "result_length")
        return {
            "dims": list(cut.dims[::-1]),
            "box": cut.extents[::-1],
            "reduced": [bool(cut.reduced_dims >> k & 1) for k in reversed(range(len(cut.dims)))],
            **{name: getattr(cut, "team_size" if name == "members" else name) for name in numbers},
            **common,
            "routes": {name: launch.route_of(name) for name in launch.placed},
        }
