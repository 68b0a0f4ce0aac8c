"""Generates the project in a scratch folder, and times the launch on the CPU model as `run --time-only` does."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.base.errors import InputError, OpgenError
from opgen.base.progress import Progress
from opgen.base.writing import write_all
from opgen.layouts.registry import render_project
from opgen.model import Project, RunResult
from opgen.model.counts import Counts
from opgen.model.estimate import CoreTimeline, Estimate, Span, Timing
from opgen.schedules.explaining import Launch
from opgen.schedules.schedule import Schedule
from opgen.teach.explain.facts import Facts
from opgen.verify.uses import Uses

TIMELINE_STEPS = 6
CUBE_STEPS = 10  # in place of those, tiles in L0
PHASES = ("CopyIn", "Compute", "CopyOut")

_VECTOR_PIPES = dict(zip(("MTE2", "V", "MTE3"), PHASES, strict=True))
_CUBE_PIPES = {"MTE2": "CopyIn", "MTE1": "Split", "M": "Compute", "FIX": "CopyOut"}
_MOST_ELEMENTS = 2**32  # of all tensors
_MOST_INDICES = 2**26
_SPANS = 8000


class Bar(NamedTuple):
    """What one pipe of core 0 does for one tile, in microseconds from the start of the launch."""

    stage: str  # its phase; the JSON has this name
    step: int
    start: float
    end: float
    spans: Sequence[Span]


class Timed(NamedTuple):
    counts: Counts
    estimate: Estimate
    by_buffers: Mapping[int, Estimate]  # with one and with two buffers to a queue, of which one is the launch as it is
    in_stages: bool = False  # each numbers its tiles from 0, so the timeline ends with the first
    on_cubes: bool = False  # that stage is a matrix product, so the timeline is that of a cube core

    @property
    def phases(self) -> Mapping[str, str]:
        """By pipe."""
        return _CUBE_PIPES if self.on_cubes else _VECTOR_PIPES

    def first_core(self, buffers: int) -> CoreTimeline:
        kind = "cube" if self.on_cubes else "vector"
        cores = self.by_buffers[buffers].cores
        return next((core for core in cores if core.name.startswith(kind)), cores[0])

    def timeline(self, buffers: int) -> list[Bar]:
        groups: dict[tuple[str, int], list[Span]] = {}
        every, steps = self.first_core(buffers).spans, CUBE_STEPS if self.on_cubes else TIMELINE_STEPS
        drained = (span.end_us for span in every if self.in_stages and (span.pipe, span.call) == ("S", "PipeBarrier"))
        work = [span for span in every if not span.waits and span.pipe in self.phases]
        unshown = (span.begin_us for span in work if span.pipe == "M" and span.tile >= steps)
        ends = sorted([*drained, *unshown, math.inf])
        end = next(end for end in ends if not work or end > min(span.begin_us for span in work))
        for span in work:
            if span.tile < steps and span.begin_us < end:
                groups.setdefault((self.phases[span.pipe], span.tile), []).append(span)
        bars = (Bar(*key, spans[0].begin_us, min(spans[-1].end_us, end), spans) for key, spans in groups.items())
        return sorted(bars, key=lambda bar: bar.start)


def time_launch(schedule: Schedule, facts: Facts, progress: Progress) -> Timed | str:
    """Where it cannot be timed, gives the reason."""
    launch, buffers = facts.launch, facts.account.queue_depth
    if sum(map(math.prod, launch.shapes.values())) > _MOST_ELEMENTS:
        return launch.wording()("too-large", most=_MOST_ELEMENTS)
    try:
        with tempfile.TemporaryDirectory(prefix="opgen-") as scratch:
            _write_project(schedule, Path(scratch))
            project = Project(Path(scratch), progress)
            own, other = (_run(project, launch, depth) for depth in (0, 3 - buffers))
    except OpgenError as error:
        return launch.wording()("not-timed", reason=str(error).removeprefix("error: "))
    assert own.estimate and other.estimate
    by_buffers = dict(sorted({buffers: own.estimate, 3 - buffers: other.estimate}.items()))
    first = next(iter(facts.stages.values()), facts)
    return Timed(own.counts, own.estimate, by_buffers, launch.plan.op.is_strided, bool(first.account.memories))


def _write_project(schedule: Schedule, root: Path) -> None:
    for name, text in render_project([schedule]).files.items():
        write_all((root / name).parent, {Path(name).name: text.encode()})


def _run(project: Project, launch: Launch, buffers: int) -> RunResult:
    case, op = launch.case, project.operator()
    constants = {name: np.reshape(value, case.shapes[name]) for name, value in case.values.items()}
    constants |= _indices(launch) if launch.plan.op.is_strided else {}
    result = project.run(
        op,
        case.chip,
        constants,
        dict(zip(op.tensor_names, case.row.dtypes, strict=True)),
        case.attrs,
        counts=case.counts,
        timing=Timing(time_only=True, spans=_SPANS, buffers=buffers),
        blanks={name: shape for name, shape in case.shapes.items() if name not in constants},
    )
    if result.estimate is None:
        raise InputError(result.notes[-1])
    return result


def _indices(launch: Launch) -> dict[str, Array]:
    """Where a gather reads depends on them. They are drawn evenly from those that are in range."""
    op, case, rng = launch.plan.op, launch.case, np.random.default_rng(0)
    return {
        name: convert(rng.integers(0, max(min(lengths), 1), case.shapes[name]), launch.dtypes[name])
        for name, lengths in Uses(op, case).indices.items()
        if name not in case.values and math.prod(case.shapes[name]) <= _MOST_INDICES
    }
