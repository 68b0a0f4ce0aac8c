"""The names that stand for several dtypes. msopgen and the toolkit's headers each have their own."""

from __future__ import annotations

from collections.abc import Mapping

from opgen.hardware import find_dtype
from opgen.importing.prototype import Remarks, Word

_SIGNED = "int8 int16 int32 int64"
_UNSIGNED = "uint8 uint16 uint32 uint64"
_REAL = f"float16 float32 float64 {_SIGNED} {_UNSIGNED}"
_COMPLEX = "complex32 complex64 complex128"
_QUANTIZED = "qint8 quint8 qint16 quint16 qint32"

MSOPGEN_SETS = {
    "all": f"{_REAL} bfloat16 bool {_COMPLEX} {_QUANTIZED} int2 string resource variant",
    "basictype": f"{_REAL} {_COMPLEX} {_QUANTIZED} int2",
    "indexnumbertype": "int32 int64",
    "numbertype": f"{_REAL} qint8 quint8 {_COMPLEX} qint32 int2",
    "quantizedtype": _QUANTIZED,
    "realnumbertype": _REAL,
}
HEADER_SETS = {
    "all": f"{_REAL} bfloat16 bool {_COMPLEX} {_QUANTIZED} string resource",
    "basictype": f"{_REAL} bfloat16 {_COMPLEX} {_QUANTIZED}",
    "complexdatatype": _COMPLEX,
    "float": "float16 float32 bfloat16",
    "floatingdatatype": "float16 float32 float64",
    "indexnumbertype": "int32 int64",
    "integerdatatype": f"{_SIGNED} {_UNSIGNED}",
    "numbertype": f"{_REAL} bfloat16 {_COMPLEX} qint8 quint8 qint32",
    "ordinarytype": f"{_REAL} bfloat16 bool {_COMPLEX}",
    "quantifiedtype": _QUANTIZED,
    "realnumbertype": f"{_REAL} bfloat16",
    "signeddatatype": _SIGNED,
    "unarydatatype": f"float16 float32 float64 bfloat16 {_COMPLEX}",
    "unsigneddatatype": _UNSIGNED,
}


def members(name: Word, sets: Mapping[str, str], remarks: Remarks) -> tuple[Word, ...]:
    """The dtypes of a set, without those that a spec cannot name."""
    everything = sets[name.text.lower()].split()
    known = [dtype for dtype in everything if find_dtype(dtype)] or everything
    if lacking := [dtype for dtype in everything if dtype not in known]:
        remarks.note(name.position, f"{name.text} is read without {', '.join(lacking)}, which no kernel can take")
    return tuple(Word(dtype, name.position) for dtype in known)
