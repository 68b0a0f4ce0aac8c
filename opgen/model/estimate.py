"""What the clock tells of a launch. All times are microseconds, and none is a measurement."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

PIPES = ("S", "V", "MTE2", "MTE3", "M", "MTE1", "FIX")
# What the longest chain of work can consist of, and the bottleneck that each part counts towards.
PARTS = {
    "launch": "launch",
    "bandwidth": "memory",
    "transfer": "memory",
    "latency": "memory",
    "vector": "vector",
    "scalar": "scalar",
    "cube": "cube",
    "sync": "sync",
}
_MEANINGS = {
    "launch": "starting the cores",
    "bandwidth": "the bandwidth of GM and L2, which all cores share",
    "transfer": "one core's copies: their bytes, bursts and calls",
    "latency": "waiting for copies that nothing overlaps",
    "vector": "the vector pipe",
    "scalar": "scalar accesses and issuing calls",
    "cube": "the cube unit",
    "sync": "flags and SyncAll",
}
_SHOWN_LINES = 3


class Timing(NamedTuple):
    """How to time a launch."""

    time_only: bool = False  # it computes only what follows from the inputs that are given
    warm: bool = False  # L2 holds what the same launch left there
    spans: int = 0  # the most that the timeline keeps
    buffers: int = 0  # if 1 or 2, it is timed as if each queue had so many


@dataclass(frozen=True)
class LineTime:
    """What one call in the source took, in all, on the core that ends last."""

    file: str
    line: int
    call: str
    pipe: str
    us: float
    times: int
    waits_for: str | None = None  # a pipe, "all pipes" or "another core"

    def __str__(self) -> str:
        verb = f"waits for {self.waits_for}" if self.waits_for else "works"
        return f"{self.file}:{self.line}: {self.call}: {self.pipe} {verb}, {self.us:,.1f} us"


class Span(NamedTuple):
    pipe: str
    call: str
    file: str
    line: int
    waits: bool
    tile: int  # the number of the queue buffer that the pipe took last, among all that its queue gave out
    begin_us: float
    end_us: float


class CoreTimeline(NamedTuple):
    name: str
    begin_us: float
    end_us: float
    busy_us: dict[str, float]  # by pipe
    spans: tuple[Span, ...]
    spans_cut: int  # those that came after the timeline was full


@dataclass(frozen=True)
class Estimate:
    """`memory_us`, `vector_us` and `scalar_us` are how long those pipes work on the core that ends last.

    They overlap. `path_us` has the parts of the longest chain of work instead, which add up to `time_us`.
    """

    time_us: float
    launch_us: float
    memory_us: float
    vector_us: float
    scalar_us: float
    bottleneck: str
    busiest_core: int  # the one that ends last; cube cores count after the vector cores
    busiest_core_calls: int  # on its vector pipe
    path_us: dict[str, float]
    bank_conflict_us: float  # of `vector_us`
    traffic_bytes: dict[str, int]  # in whole pieces, over all cores
    waits: tuple[LineTime, ...]  # the longest first
    work: tuple[LineTime, ...]
    error: str  # of the clock, as measured
    unsupported: tuple[str, ...]  # what went into it that no published figure supports
    cores: tuple[CoreTimeline, ...] = field(repr=False, default=())

    @property
    def cause(self) -> str:
        """The largest part of the bottleneck."""
        return max((part for part in PARTS if PARTS[part] == self.bottleneck), key=self.path_us.__getitem__)

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(replace(self, cores=())).items() if key != "cores"}

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield f"Estimate, not a measurement: {self.time_us:,.1f} us ({self.error})"
        yield f"Bottleneck: {self.bottleneck} ({_MEANINGS[self.cause]})"
        yield "Longest chain, in us: " + ", ".join(
            f"{part} {us:,.1f}" for part, us in self.path_us.items() if us >= 0.05
        )
        busy = f"memory {self.memory_us:,.1f}, vector {self.vector_us:,.1f}, scalar {self.scalar_us:,.1f}"
        conflicts = f" (bank conflicts: {self.bank_conflict_us:,.1f})" if self.bank_conflict_us >= 0.05 else ""
        yield f"Pipes of the last core, in us: {busy}{conflicts}"
        for title, lines in (("Longest waits:", self.waits), ("Longest work:", self.work)):
            if shown := [f"  {line}" for line in lines[:_SHOWN_LINES] if line.us >= 0.05]:
                yield from (title, *shown)
        if self.unsupported:
            yield f"No published figure supports the cost of: {', '.join(self.unsupported)}"
