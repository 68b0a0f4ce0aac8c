"""The constants of the clock, in cycles of a core and in bytes. docs/timing.md gives the source of each.

They describe A2 and A3. Other chips get the same with their own clock rate, cores and L2, and nothing supports that.
"""

from __future__ import annotations

from typing import NamedTuple

from opgen.hardware.chips import Chip


class Constant(NamedTuple):
    value: float
    basis: str  # "published" by the vendor, "fitted" to its measurements, or "assumed"
    meaning: str


CONSTANTS = {
    "launch": Constant(3000, "fitted", "cycles before the first core starts"),
    "launch_per_core": Constant(60, "fitted", "cycles by which each further core starts later"),
    "issue": Constant(8, "fitted", "scalar cycles to issue a copy or a computing call"),
    "flag_issue": Constant(1, "assumed", "scalar cycles to issue SetFlag or WaitFlag"),
    "queue_call": Constant(8, "assumed", "scalar cycles of InitBuffer, AllocTensor, EnQue, DeQue or FreeTensor"),
    "scalar_access": Constant(11.3, "fitted", "cycles of GetValue or SetValue, with the arithmetic around it"),
    "flag": Constant(37, "published", "cycles from the end of one pipe's work to the start of another's"),
    "far_flag": Constant(900, "assumed", "the same between cores, and so of a SyncAll after the last core arrives"),
    "copy_call": Constant(22, "assumed", "the least cycles of a copy in its pipe, as for a vector call"),
    "burst": Constant(5.3, "fitted", "the least cycles of a piece of a burst"),
    "vector_port": Constant(64, "published", "bytes a cycle into or out of a vector core"),
    "cube_port": Constant(110, "published", "bytes a cycle into or out of a cube core"),
    "window": Constant(16384, "published", "bytes that a pipe has under way"),
    "l2_latency": Constant(160, "fitted", "cycles until a write, or a read that hits L2, has ended"),
    "gm_latency": Constant(390, "fitted", "cycles until a read from GM has ended"),
    "gm_latency_per_core": Constant(10, "fitted", "and what each launched core adds to that"),
    "gm_rate": Constant(1.48e6, "fitted", "bytes a microsecond from GM"),
    "gm_write_rate": Constant(0.95e6, "fitted", "bytes a microsecond to GM"),
    "l2_rate": Constant(5.2e6, "published", "bytes a microsecond through L2"),
    "least_past_l2": Constant(200, "fitted", "the least bytes that a piece costs if it bypasses L2"),
    "same_address": Constant(1.65, "fitted", "the factor on a piece whose 512 bytes another core is moving"),
    "move_rate": Constant(256, "published", "bytes a cycle from L1 to L0"),
    "product_call": Constant(10, "fitted", "cycles of Mmad beside those of its fractals"),
}
PER_MICROSECOND = ("gm_rate", "gm_write_rate", "l2_rate")
MEASURED_FAMILIES = ("ascend910b", "ascend910_93")
MEASURED_ERROR = "not yet calibrated"

CYCLES_PER_US = 1800
_CLOCKS = {"Ascend910B1": 1850, "Ascend910B4": 1500, "Ascend950PR_9599": 1650}


class Rate(NamedTuple):
    """The cycles of a vector call, and those of each repeat of 256 bytes."""

    call: float
    of_halves: float = 1
    of_floats: float = 1
    by_lane: bool = False  # a repeat with fewer lanes takes less


PLAIN_CALL = Rate(22)
_SLOW = Rate(29, 4, 2)
_WHOLE_REDUCTION = Rate(32, 7, 7)

RATES = {
    **dict.fromkeys(("Exp", "Ln", "Sqrt", "Div"), _SLOW),
    **dict.fromkeys(("WholeReduceSum", "WholeReduceMax", "WholeReduceMin"), _WHOLE_REDUCTION),
    **dict.fromkeys(("ReduceRepeat", "RepeatReduceSum"), _WHOLE_REDUCTION),
    **dict.fromkeys(("BlockReduceSum", "BlockReduceMax", "BlockReduceMin", "ReduceDataBlock"), Rate(32, 7, 1)),
    **dict.fromkeys(("Sort32", "MrgSort"), Rate(22, 64, 32)),
    "MulAddDst": Rate(22, 2, 2),
    "Select": Rate(44),
    "Duplicate": Rate(17),
    "Gather": Rate(15, 25.6, 12.8, by_lane=True),
    "Gatherb": Rate(22, 3, 3),
    "GatherMask": Rate(14, 2, 2),
}


def _made_of(plain: float, slow: float = 0, reductions: float = 0, *, widens: bool = True) -> Rate:
    """A routine of so many passes over its data. One that `widens` casts half to float and back."""
    parts = ((plain, PLAIN_CALL), (slow, _SLOW), (reductions, _WHOLE_REDUCTION))
    call, of_halves, of_floats = (sum(count * rate[field] for count, rate in parts) for field in range(3))
    return Rate(call, 2 * (of_floats + 2) if widens else of_halves, of_floats)


# The toolkit composes these from basic calls. No time is published for any of them.
OTHER_ROUTINE = _made_of(20, 2)
ROUTINE_RATES = {
    "ReduceSum": _made_of(1, 0, 1, widens=False)._replace(of_halves=7, of_floats=7),
    **dict.fromkeys(("ReduceMax", "ReduceMin"), _made_of(0, 0, 2)._replace(of_halves=7, of_floats=7)),
    **dict.fromkeys(("Floor", "Ceil", "Round", "Trunc"), _made_of(1)),
    **dict.fromkeys(("Frac", "ClampMax", "ClampMin"), _made_of(2, widens=False)),
    **dict.fromkeys(("Log", "Log2", "Log10"), _made_of(1, 1, widens=False)),
    **dict.fromkeys(("Sigmoid", "Silu", "Swish", "FasterGelu"), _made_of(3, 2, widens=False)),
    **dict.fromkeys(("Tanh", "Sinh", "Cosh", "Atanh", "Sign", "Fmod"), _made_of(6, 2)),
}


def cycles_per_us(chip: Chip) -> int:
    return _CLOCKS.get(chip.name, CYCLES_PER_US)
