"""The figures and the formula behind every estimate of a launch's time, which is good for comparing tilings only.

The rates are those in the vendor's manual for A2. The cost of a call, of a launch and of a scalar access, and the
bandwidth of one core, are guesses, fitted to the times that the vendor publishes for one Add kernel.
"""

from __future__ import annotations

from opgen.hardware.chips import Chip

GM_BYTES_PER_US = 1.6e6
CORE_BYTES_PER_US = 5e4
LAUNCH_US_PER_CORE = 0.3
CYCLES_PER_US = 1800
CALL_CYCLES = 22
SCALAR_ACCESS_CYCLES = 11
REPEAT_BYTES = 256  # of one cycle, in most calls
FITTED_FAMILY = "ascend910b"

# Elements in a cycle, where that is less than a repeat. The rate of a reduction is for float, and twice that for half.
SLOW_RATE = 32
RATES = {"Exp": SLOW_RATE, "Ln": SLOW_RATE, "Sqrt": SLOW_RATE, "Div": SLOW_RATE, "Gather": 5}
WHOLE_REDUCE_RATE = 9

_CLOCKS = {"Ascend910B1": 1850, "Ascend910B4": 1500, "Ascend950PR_9599": 1650}


def cycles_per_us(chip: Chip) -> int:
    return _CLOCKS.get(chip.name, CYCLES_PER_US)


def bytes_per_us(cores: int) -> float:
    return min(GM_BYTES_PER_US, cores * CORE_BYTES_PER_US)


def total_time(launch: float, memory: float, compute: float, overlapped_tiles: int) -> float:
    """Where tiles overlap, the shorter of copying and computing is hidden, except for one tile's worth."""
    shorter, longer = sorted((memory, compute))
    return launch + longer + shorter / max(overlapped_tiles, 1)


def longest(**times: float) -> str:
    return max(times, key=times.__getitem__)
