"""Everything that is worked out about a launch, before any of it is put in words or drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.schedules.flat.tiling import Split
from opgen.schedules.general.cut import Cut
from opgen.teach.explain.estimate import Bar, Estimate, Estimator
from opgen.teach.explain.launch import Launch
from opgen.teach.explain.list_walk import ListWalk
from opgen.teach.explain.program import Line, program_of
from opgen.teach.explain.ub import Buffer, buffers_of
from opgen.teach.explain.walk import BoxWalk, FlatWalk, Walk


def walk_of(launch: Launch) -> Walk:
    if isinstance(tiling := launch.tiling, Cut):
        return BoxWalk(launch, tiling)
    if isinstance(tiling, Split) and not launch.plan.foreach:
        return FlatWalk(launch, tiling)
    return ListWalk(launch, tiling)


class Facts(NamedTuple):
    launch: Launch
    walk: Walk
    program: Sequence[Line]
    buffers: Sequence[Buffer]
    estimate: Estimate
    timelines: Mapping[int, Sequence[Bar]]  # by the buffers to a queue

    @staticmethod
    def of(launch: Launch) -> Facts:
        walk, program = walk_of(launch), program_of(launch)
        estimator = Estimator(walk, program)
        timelines = {depth: estimator.timeline(depth) for depth in (1, 2)}
        return Facts(launch, walk, program, buffers_of(launch), estimator.estimate(), timelines)

    @property
    def ub_bytes(self) -> int:
        return sum(buffer.total for buffer in self.buffers)
