"""Estimates a launch's time from its plan and its tiling, with the figures in `hardware.costs`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from opgen.base.signature import owner
from opgen.hardware import costs
from opgen.hardware.costs import CALL_CYCLES, RATES, REPEAT_BYTES, SLOW_RATE
from opgen.ir.formula.access import Access
from opgen.ir.formula.operations import MathFunction
from opgen.schedules.explaining import Line, Visit, Walk, Work
from opgen.vector.maths import MATH_FUNCTIONS

TIMELINE_STEPS = 6
PHASES = ("CopyIn", "Compute", "CopyOut")

_BASIC = MathFunction("", "")
_SAMPLES = 48
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly, and fall in with no period of the walk


class Bar(NamedTuple):
    """One phase of one step on the timeline, in microseconds."""

    stage: str  # one of PHASES; the JSON has this name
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
    helper = MATH_FUNCTIONS.get(api, _BASIC)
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
        self._core = max(walk.cores, key=walk.load_on)
        self._bandwidth = costs.bytes_per_us(len(walk.cores))
        self._clock = costs.cycles_per_us(self._launch.case.chip)

    def estimate(self) -> Estimate:
        launch, runs = self._launch, self._walk.runs_on(self._core)
        read = round(sum(map(self._read_by, self._walk.cores)))
        outputs = (name for name in launch.shapes if owner(name) in launch.plan.stored)
        written = sum(math.prod(launch.shapes[name]) * launch.dtype_of(name).size for name in outputs)
        return Estimate(
            read,
            written,
            self._bandwidth,
            self._core,
            self._walk.steps_on(self._core),
            round(_total(runs, lambda step: sum(calls for calls, _ in self._vector_work(step)))),
            costs.LAUNCH_US_PER_CORE * len(self._walk.cores),
            (read + written) / self._bandwidth,
            _total(runs, self._compute_time),
        )

    def timeline(self, buffers: int) -> list[Bar]:
        """The first steps of the busiest core. Copies in and out share the path to GM, so they take turns."""
        steps = min(self._walk.steps_on(self._core), TIMELINE_STEPS)
        rate = self._bandwidth / len(self._walk.cores)
        bars: dict[tuple[str, int], Bar] = {}
        free = {"GM": 0.0, "vector": 0.0}

        def issue(phase: str, step: int, unit: str, time: float, *needs: tuple[str, int]) -> None:
            start = max(free[unit], *(bars[need].end if need in bars else 0.0 for need in needs))
            bars[phase, step] = Bar(phase, step, start, start + time)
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
        launch, part, tile = self._launch, self._walk.part, visit.tile
        return sum(part(Access(n), tile).length * launch.plan.pieces(n) * launch.dtypes[n].size for n in names)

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
        count, results = walk.counts(visit.tile)
        for line in (line for line in self._program if visit.after(line.after) >= 0):
            length = results if line.on_results else count
            plain = length * line.element_bytes / REPEAT_BYTES
            if (work := walk.engine_work(line, visit, step)) is not None:
                yield from work
            elif line.api in RATES:
                yield Work(1, length / RATES[line.api])
            else:
                helper = MATH_FUNCTIONS.get(line.api, _BASIC)
                cycles = (helper.calls - helper.slow) * plain + helper.slow * length / SLOW_RATE + helper.small
                yield Work(basic_calls(line.api), cycles)
