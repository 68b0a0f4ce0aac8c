"""Which element types each vector and copy call takes, and which conversions exist, by architecture.

The lists follow the vendor's manual, also where a chip's own files allow more.
"""

from __future__ import annotations

from collections.abc import Mapping

ApiTable = Mapping[str, frozenset[str]]
CastTable = Mapping[tuple[str, str], frozenset[str]]

_REALS = "half float"
_NUMBERS = "int16_t int32_t half float"
_WORDS = "int16_t uint16_t int32_t uint32_t half float"
_STORABLE = f"int8_t uint8_t {_WORDS} int64_t uint64_t double"


def _apis(rows: Mapping[str, str]) -> dict[str, frozenset[str]]:
    return {api: frozenset(types.split()) for apis, types in rows.items() for api in apis.split()}


_EVERYWHERE = _apis(
    {
        "Add Sub Mul Max Min Adds Muls Maxs Mins": _NUMBERS,
        "Div Abs LeakyRelu Exp Ln Sqrt Rsqrt Reciprocal Axpy FusedMulAdd Compare CompareScalar Select": _REALS,
        "ReduceSum WholeReduceSum BlockReduceSum": _REALS,
        "ReduceMax WholeReduceMax BlockReduceMax ReduceMin WholeReduceMin BlockReduceMin": _REALS,
        "Relu": f"int32_t {_REALS}",
        "AddRelu SubRelu": f"int16_t {_REALS}",
        "And Or Not": "int16_t uint16_t",
        "Duplicate Gather GatherMask": _WORDS,
        "TransDataTo5HD": f"int8_t uint8_t {_WORDS}",
        "DataCopy": _STORABLE,
    }
)
_SHIFTS = _apis({"ShiftLeft ShiftRight": "int16_t uint16_t int32_t uint32_t"})
_LIBRARY = _apis(
    {
        "Tanh Erf Sin Cos Sigmoid Gelu": _REALS,
        "Power": f"int32_t {_REALS}",
        "Broadcast": f"int8_t uint8_t {_REALS}",
    }
)

APIS_220: ApiTable = (
    _EVERYWHERE
    | _SHIFTS
    | _LIBRARY
    | _apis(
        {
            "Compare CompareScalar": f"int32_t {_REALS}",
            "Duplicate Gather GatherMask Brcb Copy": f"bfloat16_t {_WORDS}",
            "DataCopy DataCopyPad DataCopy(UB->UB)": f"bfloat16_t {_STORABLE}",
            "SetAtomicAdd SetAtomicMax SetAtomicMin": f"int8_t bfloat16_t {_NUMBERS}",
        }
    )
)
APIS_300: ApiTable = (
    _EVERYWHERE
    | _SHIFTS
    | _apis(
        {
            "Abs": f"int16_t {_REALS}",
            "AddRelu SubRelu": _REALS,
            "CompareScalar Copy": _WORDS,
            "Gather DataCopyPad": f"int8_t uint8_t {_WORDS}",
            "DataCopy(UB->UB)": _STORABLE,
            "SetAtomicAdd": _NUMBERS,
        }
    )
)
# The chip has many more types for most calls. These are those that the model runs.
APIS_310: ApiTable = {
    **APIS_220,
    **_apis({"Abs": _NUMBERS, "DataCopy DataCopyPad DataCopy(UB->UB)": f"bool bfloat16_t {_STORABLE}"}),
}
APIS_200: ApiTable = (
    _EVERYWHERE | _LIBRARY | _apis({"Brcb": _WORDS, "DataCopy(UB->UB)": _STORABLE, "SetAtomicAdd": f"int16_t {_REALS}"})
)

_DIRECTED = "FLOOR CEIL ROUND TRUNC"
_ROUNDED = f"RINT {_DIRECTED}"


def _casts(rows: Mapping[str, str]) -> dict[tuple[str, str], frozenset[str]]:
    return {
        (pair.split(">")[0], pair.split(">")[1]): frozenset(f"CAST_{mode}" for mode in modes.split())
        for pairs, modes in rows.items()
        for pair in pairs.split()
    }


_PLAIN_CASTS = _casts({"int8_t>half uint8_t>half half>float int32_t>int16_t int32_t>half": "NONE"})

CASTS_300: CastTable = _PLAIN_CASTS | _casts(
    {
        "int16_t>float int32_t>int64_t int64_t>int32_t": "NONE",
        "int16_t>half half>int8_t half>uint8_t int32_t>float": f"NONE {_ROUNDED}",
        "half>int16_t half>int32_t float>int16_t float>int32_t float>int64_t float>float int64_t>float": _ROUNDED,
        "float>half": f"NONE ODD {_ROUNDED}",
    }
)
CASTS_220: CastTable = {
    **CASTS_300,
    **_casts({"bfloat16_t>float": "NONE", "bfloat16_t>int32_t float>bfloat16_t": _ROUNDED}),
}
CASTS_310: CastTable = _PLAIN_CASTS | _casts(
    {
        "int16_t>float int16_t>int32_t int32_t>int64_t int64_t>int32_t bfloat16_t>float": "NONE",
        "int16_t>half half>int8_t half>uint8_t half>int16_t half>int32_t half>bfloat16_t bfloat16_t>half": _ROUNDED,
        "bfloat16_t>int32_t int32_t>float int64_t>float": _ROUNDED,
        "float>int16_t float>int32_t float>int64_t float>float float>bfloat16_t": _ROUNDED,
        "float>half": f"NONE ODD {_ROUNDED}",
    }
)
CASTS_200: CastTable = _PLAIN_CASTS | _casts(
    {
        "int16_t>half int32_t>float": "NONE",
        "half>int8_t half>uint8_t": f"NONE {_DIRECTED}",
        "half>int16_t": "RINT",
        "half>int32_t float>int32_t": _ROUNDED,
        "float>half": "NONE ODD",
    }
)
