"""What each family offers of the calls that the model runs and generated kernels never make."""

from __future__ import annotations

from opgen.hardware import Family
from opgen.hardware.isa import ApiTable

_LIKE_TANH = (
    *("Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh", "Erfc", "Log", "Log2", "Log10"),
    *("Ceil", "Round", "Trunc", "Frac", "Sign", "Silu", "Swish", "FasterGelu", "Fmod", "ClampMax", "ClampMin"),
)
ROUTINES = frozenset({"Tanh", "Erf", "Sin", "Cos", "Sigmoid", "Gelu", "Power", "Floor", *_LIKE_TANH})

# By the manual, each exists on the same chips and for the same element types as the call that it is paired with.
_PEERS = {
    **dict.fromkeys(_LIKE_TANH, "Tanh"),
    **dict.fromkeys(("Floor", "MulAddDst", "FusedMulAddRelu", "MulAddRelu"), "Exp"),
    "CreateVecIndex": "Add",
    "Compares": "CompareScalar",
    **dict.fromkeys(("ReduceRepeat", "RepeatReduceSum", "PairReduceSum", "ReducePairElem"), "WholeReduceSum"),
    "ReduceDataBlock": "BlockReduceSum",
}

# By architecture, the element types that the toolkit has and the manual leaves out. They draw a warning.
_UNLISTED = {300: {"Abs": "int8_t int32_t", "Not": "int8_t uint8_t int32_t uint32_t"}}


def apis_of(family: Family) -> ApiTable:
    paired = {api: family.apis[peer] for api, peer in _PEERS.items() if peer in family.apis}
    unlisted = {f"{api}(unlisted)": frozenset(types.split()) for api, types in _UNLISTED.get(family.arch, {}).items()}
    return {**paired, **unlisted, **family.apis}
