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
from opgen.model.estimate import Estimate, Span, Timing
from opgen.schedules.explaining import Launch
from opgen.schedules.schedule import Schedule
from opgen.verify.uses import Uses

TIMELINE_STEPS = 6
PHASES = ("CopyIn", "Compute", "CopyOut")

_PHASE_OF = dict(zip(("MTE2", "V", "MTE3"), PHASES, strict=True))
_MOST_ELEMENTS = 2**32  # of all tensors
_MOST_INDICES = 2**26
_SPANS = 8000


class Bar(NamedTuple):
    """What one pipe of core 0 does for one tile, in microseconds from the start of the launch."""

    stage: str  # one of PHASES; the JSON has this name
    step: int
    start: float
    end: float
    spans: Sequence[Span]


class Timed(NamedTuple):
    counts: Counts
    estimate: Estimate
    by_buffers: Mapping[int, Estimate]  # with one and with two buffers to a queue, of which one is the launch as it is
    in_stages: bool = False  # each numbers its tiles from 0, so the timeline ends with the first

    def timeline(self, buffers: int) -> list[Bar]:
        groups: dict[tuple[str, int], list[Span]] = {}
        every = self.by_buffers[buffers].cores[0].spans
        drained = (span.end_us for span in every if self.in_stages and (span.pipe, span.call) == ("S", "PipeBarrier"))
        ends = [*sorted(drained), math.inf]
        work = [span for span in every if not span.waits and span.pipe in _PHASE_OF]
        end = next(end for end in ends if not work or end > min(span.begin_us for span in work))
        for span in work:
            if span.tile < TIMELINE_STEPS and span.begin_us < end:
                groups.setdefault((_PHASE_OF[span.pipe], span.tile), []).append(span)
        bars = (Bar(*key, spans[0].begin_us, spans[-1].end_us, spans) for key, spans in groups.items())
        return sorted(bars, key=lambda bar: bar.start)


def time_launch(schedule: Schedule, launch: Launch, buffers: int, progress: Progress) -> Timed | str:
    """`buffers` is how many the launch has to a queue. Where it cannot be timed, gives the reason."""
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
    return Timed(own.counts, own.estimate, by_buffers, launch.plan.op.is_strided)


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
