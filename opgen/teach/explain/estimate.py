"""Estimates a launch's time from its plan and its tiling, with the figures in `hardware.costs`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from opgen.base.signature import owner
from opgen.hardware import costs
from opgen.hardware.costs import CALL_CYCLES, RATES, REPEAT_BYTES, SLOW_RATE
from opgen.teach.explain.program import Line
from opgen.teach.explain.reducing import Work, fold, spread
from opgen.teach.explain.walk import Visit, Walk
from opgen.vector.helpers import HELPERS, Helper
from opgen.vector.steps import SPREAD

FITTED_FAMILY = costs.FITTED_FAMILY
TIMELINE_STEPS = 6
STAGES = ("CopyIn", "Compute", "CopyOut")

_BASIC = Helper("")
_SAMPLES = 48
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly, and fall in with no period of the walk


class Bar(NamedTuple):
    """One stage of one step on the timeline, in microseconds."""

    stage: str
    step: int
    start: float
    end: float


class Estimate(NamedTuple):
    """Times are in microseconds."""

    read_bytes: int
    written_bytes: int
    bytes_per_us: float
    core: int  # the busiest
    steps: int  # of that core, as are the calls
    vector_calls: int
    launch: float
    memory: float
    vector: float

    def time(self, buffers: int) -> float:
        return costs.total_time(self.launch, self.memory, self.vector, self.steps if buffers > 1 else 1)

    @property
    def bottleneck(self) -> str:
        return costs.longest(launch=self.launch, memory=self.memory, vector=self.vector)


def basic_calls(api: str) -> int:
    helper = HELPERS.get(api, _BASIC)
    return helper.calls + helper.small


def _total(runs: Sequence[range], measure: Callable[[int], float]) -> float:
    """The sum over a core's steps. Of a long run it takes both ends, and a sample of the rest."""
    samples, total = max(_SAMPLES // max(len(runs), 1), 1), 0.0
    for run in runs:
        if len(run) <= samples + 2:
            total += sum(map(measure, run))
        else:
            inner = run[1:-1]
            sample = sum(measure(inner[int(number * _GOLDEN % 1 * len(inner))]) for number in range(samples))
            total += measure(run[0]) + measure(run[-1]) + sample * len(inner) / samples
    return total


class Estimator:
    def __init__(self, walk: Walk, program: Sequence[Line]) -> None:
        self._walk, self._program, self._launch = walk, program, walk.launch
        cores = self._launch.block_dim
        self._core = max(range(cores), key=walk.load_on)
        self._bandwidth = costs.bytes_per_us(cores)
        self._clock = costs.cycles_per_us(self._launch.chip)

    def estimate(self) -> Estimate:
        launch, runs = self._launch, self._walk.runs_on(self._core)
        read = round(sum(map(self._read_by, range(launch.block_dim))))
        outputs = (name for name in launch.shapes if owner(name) in launch.plan.stored)
        written = sum(math.prod(launch.shapes[name]) * launch.dtype_of(name).size for name in outputs)
        return Estimate(
            read,
            written,
            self._bandwidth,
            self._core,
            self._walk.steps_on(self._core),
            round(_total(runs, lambda step: sum(calls for calls, _ in self._vector_work(step)))),
            costs.LAUNCH_US_PER_CORE * launch.block_dim,
            (read + written) / self._bandwidth,
            _total(runs, self._compute_time),
        )

    def timeline(self, buffers: int) -> list[Bar]:
        """The first steps of the busiest core. Copies in and out share the path to GM, so they take turns."""
        steps = min(self._walk.steps_on(self._core), TIMELINE_STEPS)
        rate = self._bandwidth / self._launch.block_dim
        bars: dict[tuple[str, int], Bar] = {}
        free = {"GM": 0.0, "vector": 0.0}

        def issue(stage: str, step: int, unit: str, time: float, *needs: tuple[str, int]) -> None:
            start = max(free[unit], *(bars[need].end if need in bars else 0.0 for need in needs))
            bars[stage, step] = Bar(stage, step, start, start + time)
            free[unit] = start + time if time else free[unit]

        for ahead in range(steps + buffers - 1):
            if ahead < steps:
                issue("CopyIn", ahead, "GM", self._read(self._core, ahead) / rate, ("Compute", ahead - buffers))
            if (step := ahead - buffers + 1) >= 0:
                issue(
                    "Compute", step, "vector", self._compute_time(step), ("CopyIn", step), ("CopyOut", step - buffers)
                )
                issue("CopyOut", step, "GM", self._written(step) / rate, ("Compute", step))
        return [bar for bar in bars.values() if bar.end > bar.start]

    def _bytes(self, names: Sequence[str], visit: Visit) -> int:
        launch, tile = self._launch, visit.tile
        return sum(self._walk.part(n, tile).length * launch.plan.pieces(n) * launch.dtypes[n].size for n in names)

    def _read_by(self, core: int) -> float:
        return _total(self._walk.runs_on(core), lambda step: self._read(core, step))

    def _read(self, core: int, step: int) -> int:
        names = [name for name in self._launch.plan.loaded if self._walk.loads(name, core, step)]
        return self._bytes(names, self._walk.visit(core, step))

    def _written(self, step: int) -> int:
        visit = self._walk.visit(self._core, step)
        return self._bytes([name for name in self._launch.plan.stored if self._walk.stores(name, visit)], visit)

    def _compute_time(self, step: int) -> float:
        return sum(calls * CALL_CYCLES + cycles for calls, cycles in self._vector_work(step)) / self._clock

    def _vector_work(self, step: int) -> Iterator[Work]:
        """For each line that runs in this step: its basic calls, and the cycles that their elements take."""
        walk = self._walk
        visit = walk.visit(self._core, step)
        count = results = visit.tile.size[0]
        if cut := walk.layout(visit.tile):
            count, results = (
                1 + sum(max(size - 1, 0) * stride for size, stride in zip(visit.tile.size, strides, strict=True))
                for strides in (cut.tile_strides, cut.result_strides)
            )
        for line in self._program:
            length = results if line.on_results else count
            plain = length * line.element_bytes / REPEAT_BYTES
            if visit.after(line.after) < 0 or (line.purpose == "collect" and not walk.stores(line.subject, visit)):
                continue
            if cut and line.api == SPREAD:
                yield spread(cut, visit.tile.count(cut.reduced_dims), results)
            elif cut and line.folds_in is not None:
                if visit.after(line.folds_in) == 0:  # the total is cleared
                    yield Work(1, cut.result_length * line.element_bytes / REPEAT_BYTES)
                if visit.after(line.folds_in + 1) <= 0 <= visit.after(line.folds_in):
                    yield fold(cut, visit.tile.count(cut.reduced_dims), results, line.integers)
            elif line.api == "Gather":
                copies = 1 + (line.purpose == "gather" and self._launch.placed[line.subject].reused)
                fresh = line.purpose == "collect" or walk.loads(line.subject, self._core, step)
                words = length * max(line.element_bytes // 4, self._launch.plan.pieces(line.subject))
                yield Work(copies + 1, copies * plain + words / RATES["Gather"]) if fresh else Work(1, plain)
            elif line.api in RATES:
                yield Work(1, length / RATES[line.api])
            else:
                helper = HELPERS.get(line.api, _BASIC)
                cycles = (helper.calls - helper.slow) * plain + helper.slow * length / SLOW_RATE + helper.small
                yield Work(basic_calls(line.api), cycles)
