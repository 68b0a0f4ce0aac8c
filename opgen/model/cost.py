"""Estimates a launch's time from the work that the model counted, with the figures in `hardware.costs`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from opgen.hardware import Chip, costs
from opgen.model.calls import ROUTINES

# The basic calls in a library routine, and how many of them are slow. Those not named here get a typical figure.
_ROUTINE_CALLS = {
    **dict.fromkeys(["Floor", "Ceil", "Round", "Trunc"], (1, 0)),
    **dict.fromkeys(["Frac", "ClampMax", "ClampMin"], (2, 0)),
    **dict.fromkeys(["Log", "Log2", "Log10"], (2, 1)),
    **dict.fromkeys(["Sigmoid", "Silu", "Swish", "FasterGelu"], (5, 2)),
    **dict.fromkeys(["Tanh", "Sinh", "Cosh", "Atanh", "Sign", "Fmod"], (8, 2)),
}
_TYPICAL_ROUTINE = (20, 2)


class CoreWork(NamedTuple):
    scalar_accesses: int
    overlapped_tiles: int
    vector: Sequence[tuple[str, int, int, int]]  # the API, its element size, its calls and their repeats


@dataclass(frozen=True)
class Estimate:
    """In microseconds, and never measured. `vector_us` and `scalar_us` are those of the busiest core."""

    time_us: float
    launch_us: float
    memory_us: float
    vector_us: float
    scalar_us: float
    bottleneck: str

    def __str__(self) -> str:
        parts = ", ".join(
            f"{part} {getattr(self, f'{part}_us'):,.1f}" for part in ("launch", "memory", "vector", "scalar")
        )
        return f"Estimate, not a measurement: {self.time_us:,.1f} us ({parts}). Bottleneck: {self.bottleneck}"


def estimate(chip: Chip, gm_bytes: int, counted: Sequence[Sequence[Any]]) -> Estimate:
    """`counted` has the fields of a CoreWork for each physical core that ran."""
    clock = costs.cycles_per_us(chip)
    vector, scalar, tiles = max(
        (
            (
                sum(_cycles(*tally) for tally in work.vector) / clock,
                work.scalar_accesses * costs.SCALAR_ACCESS_CYCLES / clock,
                work.overlapped_tiles,
            )
            for work in map(CoreWork._make, counted)
        ),
        key=lambda core: core[0] + core[1],
    )
    launch, memory = costs.LAUNCH_US_PER_CORE * len(counted), gm_bytes / costs.bytes_per_us(len(counted))
    bottleneck = costs.longest(launch=launch, memory=memory, vector=vector, scalar=scalar)
    return Estimate(
        costs.total_time(launch, memory, vector + scalar, tiles), launch, memory, vector, scalar, bottleneck
    )


def _cycles(api: str, size: int, calls: int, repeats: int) -> float:
    lanes = repeats * costs.REPEAT_BYTES / size
    if api in ROUTINES:
        basic, slow = _ROUTINE_CALLS.get(api, _TYPICAL_ROUTINE)
        return basic * calls * costs.CALL_CYCLES + (basic - slow) * repeats + slow * lanes / costs.SLOW_RATE
    if "Reduce" in api and not (api.startswith("Block") and size == 4):
        return calls * costs.CALL_CYCLES + lanes / (costs.WHOLE_REDUCE_RATE * 4 / size)
    return calls * costs.CALL_CYCLES + (lanes / costs.RATES[api] if api in costs.RATES else repeats)
