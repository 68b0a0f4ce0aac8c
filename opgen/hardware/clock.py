"""The constants of the clock, in cycles of a core unless they say otherwise.

docs/reference/measurements/calibration.md gives the source of each.

They describe A2 and A3. Other chips get the same with their own clock rate, cores and L2, and nothing supports that.
"""

from __future__ import annotations

from typing import NamedTuple

from opgen.hardware.chips import Chip

CONSTANTS = {
    "launch": 7440,  # before the first core starts
    "launch_per_core": 32.7,  # by which each further core starts later
    "issue": 22,  # of the scalar pipe, for a copy or a computing call
    "flag_issue": 1,  # and for SetFlag or WaitFlag
    "queue_call": 22,  # InitBuffer, AllocTensor, EnQue, DeQue or FreeTensor
    "scalar_access": 11.3,  # GetValue or SetValue, with the arithmetic around it
    "flag": 37,  # from the end of one pipe's work to the start of another's
    "far_flag": 900,  # the same between cores, and so a SyncAll after the last core arrives
    "copy_call": 22,  # the least that a copy takes of its pipe
    "burst": 5.83,  # and that a piece of a burst does
    "vector_port": 64,  # bytes a cycle, into or out of a core
    "cube_port": 110,
    "window": 16384,  # bytes that a pipe has under way
    "l2_latency": 160,  # of a write, or a read that hits L2
    "gm_latency": 390,
    "gm_latency_per_core": 12.6,
    "gm_rate": 1.4e6,
    "gm_write_rate": 0.82e6,
    "l2_rate": 5.2e6,
    "least_past_l2": 156,  # bytes that a piece costs if it bypasses L2
    "same_address": 2.07,  # the factor on a piece whose 512 bytes another core is moving
    "move_rate": 256,  # bytes a cycle, from L1 to L0
    "product_call": 10,  # of Mmad, beside its fractals
}
PER_MICROSECOND = ("gm_rate", "gm_write_rate", "l2_rate")  # these count bytes a microsecond
MEASURED_FAMILIES = ("ascend910b", "ascend910_93")


class Calibration(NamedTuple):
    """Of the vendor's published times that the constants were not fitted to, how many the clock gets within 15%."""

    within: int
    rows: int


CALIBRATION = Calibration(14, 19)

CYCLES_PER_US = 1800
_CLOCKS = {"Ascend910B1": 1850, "Ascend910B4": 1500, "Ascend950PR_9599": 1650}


class Rate(NamedTuple):
    """The cycles of a vector call, and those of each repeat of 256 bytes."""

    call: float
    of_halves: float = 1
    of_floats: float = 1
    by_lane: bool = False  # a repeat with fewer lanes takes less


def _table(*rows: tuple[str, Rate]) -> dict[str, Rate]:
    return {name: rate for names, rate in rows for name in names.split()}


# Those of the manual and of the vendor's own formulas. Where the two differ, the slower.
PLAIN_CALL = Rate(22)
RATES = _table(
    ("Exp Ln Sqrt", Rate(29, 4, 2)),
    ("Div", Rate(29, 5.9, 2.9)),
    ("WholeReduceSum RepeatReduceSum ReduceRepeat", Rate(32, 7, 7)),
    ("WholeReduceMax WholeReduceMin", Rate(20, 7, 7)),
    ("PairReduceSum ReducePairElem", Rate(37, 7, 7)),
    ("BlockReduceSum BlockReduceMax BlockReduceMin ReduceDataBlock", Rate(17, 7, 1.3)),
    ("Brcb Copy DataCopy Or", Rate(13)),
    ("Duplicate And", Rate(17)),
    ("Select", Rate(44)),
    ("MulAddDst", Rate(22, 2, 2)),
    ("Gather", Rate(15, 25.6, 12.8, by_lane=True)),
    ("Gatherb", Rate(22, 3, 3)),
    ("GatherMask", Rate(14, 2, 2)),
    ("Sort32 MrgSort", Rate(22, 64, 32)),
    ("Sigmoid", Rate(116, 12.9, 8)),
    ("Tanh", Rate(154, 25.3, 10)),
    ("Erf", Rate(458, 89.5, 38.6)),
    ("Sign", Rate(119, 10.9, 10.9)),
    ("Power", Rate(730, 85, 42)),
)
_TWO_SOURCES = Rate(22, 2, 2)  # a routine's scratch tensors start in the same group of banks


def _made_of(plain: int, pairs: int = 0, exps: int = 0, divs: int = 0, *, widens: bool = True) -> Rate:
    """So many passes over the data: with one source, with two, of Exp or the like, and of Div.

    A routine that `widens` casts half to float and back.
    """
    parts = ((plain, PLAIN_CALL), (pairs, _TWO_SOURCES), (exps, RATES["Exp"]), (divs, RATES["Div"]))
    call, of_halves, of_floats = (sum(count * rate[field] for count, rate in parts) for field in range(3))
    return Rate(call, 2 * (of_floats + 2) if widens else of_halves, of_floats)


# The toolkit composes the calls below from basic ones, which are counted here. No time is published for any of them.
OTHER_ROUTINE = _made_of(12, 8, 1, 1)
_TWO_REDUCTIONS = Rate(2 * RATES["WholeReduceSum"].call, 7, 7)  # of which the second has little left to do
COMPOSED_RATES = _table(
    ("ReduceSum ReduceMax ReduceMin", _TWO_REDUCTIONS),
    (
        "CreateVecIndex",
        Rate(8 * 11.3 + 7 * 23, 23, 23),
    ),  # scalar code fills a block; an Adds each further block and repeat
    ("Floor Ceil Round Trunc", _made_of(1)),
    ("Frac", _made_of(1, 1)),
    ("ClampMax ClampMin", _made_of(1, widens=False)),
    ("Log Log2 Log10", _made_of(1, 0, 1, widens=False)),
    ("Silu Swish FasterGelu", _made_of(2, 0, 1, 1, widens=False)),
    ("Gelu", _made_of(6, 4, 2, 1, widens=False)),
    ("Erfc", _made_of(22, 15, 1, 2)),
    ("Sin", _made_of(18, 11)),
    ("Cos", _made_of(24, 12)),
)
# Those that the model has by their meaning alone. The pattern forms of ReduceSum and the like are among them.
ROUTINE_RATES = _table(
    ("Broadcast BroadCast", Rate(3 * PLAIN_CALL.call)),
    ("Arange ArithProgression Extract Concat Pad UnPad Axpy", _made_of(2, widens=False)),
    ("Xor Select SelectWithBytesMask DropOut", _made_of(2, 2, widens=False)),
    ("Sum Mean", _TWO_REDUCTIONS),
    ("ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceAll ReduceAny", Rate(6 * PLAIN_CALL.call, 2, 2)),
    ("AscendDequant", _made_of(1, 1)),
    ("AscendQuant AscendAntiQuant", _made_of(2, 1, widens=False)),
    ("ReGlu", _made_of(1, 1)),
    ("SwiGLU", _made_of(2, 1, 1, 1)),
    ("GeGLU", _made_of(3, 3, 1, 1)),
    ("SimpleSoftMax", _made_of(0, 1, 1, 1)),
    ("SoftMax LogSoftMax SoftmaxFlash SoftmaxFlashV2 SoftmaxFlashV3", _made_of(2, 3, 1, 1)),
    ("RmsNorm", _made_of(1, 4)),
    ("LayerNorm DeepNorm GroupNorm BatchNorm", _made_of(6, 7, 1, 1)),
    ("Normalize WelfordUpdate", _made_of(1, 5)),
    ("Sort TopK", Rate(4 * PLAIN_CALL.call, 256, 128)),
)


def cycles_per_us(chip: Chip) -> int:
    return _CLOCKS.get(chip.name, CYCLES_PER_US)
