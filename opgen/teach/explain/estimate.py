"""Estimates a launch's time from its plan and its tiling, with the figures in `hardware.costs`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from opgen.hardware import costs
from opgen.hardware.costs import CALL_CYCLES, RATES, REPEAT_BYTES, SLOW_RATE, WHOLE_REDUCE_RATE
from opgen.plan.helpers import HELPERS
from opgen.plan.steps import REDUCE, SPREAD
from opgen.teach.explain.program import Line
from opgen.teach.explain.walk import Visit, Walk
from opgen.tiling.box_cut import Cut, ceil_div
from opgen.tiling.box_reduce import LANES

FITTED_FAMILY = costs.FITTED_FAMILY
TIMELINE_STEPS = 6
STAGES = ("CopyIn", "Compute", "CopyOut")

_MAX_STRIP_PITCH = 1024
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
    return HELPERS[api].calls if api in HELPERS else 1


def _total(steps: int, measure: Callable[[int], float]) -> float:
    """The sum over a core's steps. Of a long walk it takes both ends, and a sample of the rest."""
    if steps <= _SAMPLES + 2:
        return sum(map(measure, range(steps)))
    sample = sum(measure(1 + int(number * _GOLDEN % 1 * (steps - 2))) for number in range(_SAMPLES))
    return measure(0) + measure(steps - 1) + sample * (steps - 2) / _SAMPLES


class Estimator:
    def __init__(self, walk: Walk, program: Sequence[Line]) -> None:
        self._walk, self._program, self._launch = walk, program, walk.launch
        cores = self._launch.block_dim
        self._core = max(range(cores), key=walk.steps_on)
        self._bandwidth = costs.bytes_per_us(cores)
        self._clock = costs.cycles_per_us(self._launch.chip)

    def estimate(self) -> Estimate:
        launch, steps = self._launch, self._walk.steps_on(self._core)
        read = round(sum(map(self._read_by, range(launch.block_dim))))
        written = sum(math.prod(launch.shapes[name]) * launch.dtypes[name].size for name in launch.plan.stored)
        return Estimate(
            read,
            written,
            self._bandwidth,
            self._core,
            steps,
            round(_total(steps, lambda step: sum(calls for calls, _ in self._vector_work(step)))),
            costs.LAUNCH_US_PER_CORE * launch.block_dim,
            (read + written) / self._bandwidth,
            _total(steps, self._compute_time),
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
        return sum(self._walk.part(name, visit.tile).length * self._launch.dtypes[name].size for name in names)

    def _read_by(self, core: int) -> float:
        return _total(self._walk.steps_on(core), lambda step: self._read(core, step))

    def _read(self, core: int, step: int) -> int:
        names = [name for name in self._launch.plan.loaded if self._walk.loads(name, core, step)]
        return self._bytes(names, self._walk.visit(core, step))

    def _written(self, step: int) -> int:
        visit = self._walk.visit(self._core, step)
        return self._bytes([name for name in self._launch.plan.stored if self._walk.stores(name, visit)], visit)

    def _compute_time(self, step: int) -> float:
        return sum(calls * CALL_CYCLES + cycles for calls, cycles in self._vector_work(step)) / self._clock

    def _vector_work(self, step: int) -> Iterator[tuple[int, float]]:
        """For each line that runs in this step: its basic calls, and the cycles that their elements take."""
        walk, cut = self._walk, self._launch.tiling
        visit = walk.visit(self._core, step)
        count = results = visit.tile.size[0]
        if isinstance(cut, Cut):
            count, results = (
                1 + sum(max(size - 1, 0) * stride for size, stride in zip(visit.tile.size, strides, strict=True))
                for strides in (cut.tile_strides, cut.result_strides)
            )
        for line in self._program:
            length = results if line.on_results else count
            plain = length * line.element_bytes / REPEAT_BYTES
            if visit.after(line.after) < 0 or (line.purpose == "collect" and not walk.stores(line.subject, visit)):
                continue
            if isinstance(cut, Cut) and line.api in (REDUCE, SPREAD):
                if line.folds_in is None or visit.after(line.folds_in + 1) <= 0 <= visit.after(line.folds_in):
                    yield _reducer_work(line.api, cut, visit.tile.count(cut.reduced_dims), results, plain)
            elif line.api == "Gather":
                copies = 1 + (line.purpose == "gather" and self._launch.placed[line.subject].reused)
                fresh = line.purpose == "collect" or walk.loads(line.subject, self._core, step)
                yield (copies + 1, copies * plain + length / RATES["Gather"]) if fresh else (1, plain)
            elif line.api in RATES:
                yield 1, length / RATES[line.api]
            else:
                calls, slow = basic_calls(line.api), HELPERS[line.api].slow if line.api in HELPERS else 0
                yield calls, (calls - slow) * plain + slow * length / SLOW_RATE


def _reducer_work(api: str, cut: Cut, width: int, results: int, plain: float) -> tuple[int, float]:
    """Columns are halved or doubled. Rows go in strips or one by one, and end in one WholeReduce."""
    if not cut.by_rows:
        return width.bit_length() + (api == REDUCE) * max(width.bit_count() - 1, 0), plain
    calls = ceil_div(width, LANES) if cut.pitch <= _MAX_STRIP_PITCH else results * (1 + bool(width % LANES))
    if api == SPREAD:
        return calls + 1, plain
    return calls + 3, plain + results * (1 + LANES / WHOLE_REDUCE_RATE)
