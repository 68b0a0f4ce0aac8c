"""Element types and memory formats, under each of their names."""

from __future__ import annotations

from typing import Literal, NamedTuple

Kind = Literal["float", "int", "bool"]


class DType(NamedTuple):
    name: str  # NumPy's
    kind: Kind
    size: int
    cpp: str
    enum: str
    code: int

    def __str__(self) -> str:
        return self.name

    @property
    def stored_as(self) -> str:
        """The C++ type that the copy calls move it as: they do not take bool."""
        return "int8_t" if self.kind == "bool" else self.cpp


FLOAT16 = DType("float16", "float", 2, "half", "DT_FLOAT16", 1)
FLOAT32 = DType("float32", "float", 4, "float", "DT_FLOAT", 0)
BFLOAT16 = DType("bfloat16", "float", 2, "bfloat16_t", "DT_BF16", 27)
INT32 = DType("int32", "int", 4, "int32_t", "DT_INT32", 3)
INT64 = DType("int64", "int", 8, "int64_t", "DT_INT64", 9)
BOOL = DType("bool", "bool", 1, "bool", "DT_BOOL", 12)

DTYPES = {
    dtype.name: dtype
    for dtype in (
        FLOAT16,
        FLOAT32,
        BFLOAT16,
        DType("float64", "float", 8, "double", "DT_DOUBLE", 11),
        DType("int8", "int", 1, "int8_t", "DT_INT8", 2),
        DType("uint8", "int", 1, "uint8_t", "DT_UINT8", 4),
        DType("int16", "int", 2, "int16_t", "DT_INT16", 6),
        DType("uint16", "int", 2, "uint16_t", "DT_UINT16", 7),
        INT32,
        DType("uint32", "int", 4, "uint32_t", "DT_UINT32", 8),
        INT64,
        DType("uint64", "int", 8, "uint64_t", "DT_UINT64", 10),
        BOOL,
    )
}
UNDEFINED_CODE = 28

_SPELLINGS = {
    spelling.lower(): dtype for dtype in DTYPES.values() for spelling in (dtype.name, dtype.cpp, dtype.enum)
} | {"fp16": FLOAT16, "fp32": FLOAT32, "bf16": BFLOAT16, "fp64": DTYPES["float64"]}

FORMATS = {
    "NCHW": 0,
    "NHWC": 1,
    "ND": 2,
    "NC1HWC0": 3,
    "FRACTAL_Z": 4,
    "CHWN": 14,
    "HWCN": 16,
    "NDHWC": 27,
    "FRACTAL_NZ": 29,
    "NCDHW": 30,
    "DHWCN": 31,
    "NDC1HWC0": 32,
    "FRACTAL_Z_3D": 33,
    "NCL": 47,
}


def promote(a: DType, b: DType) -> DType | None:
    """The common dtype, as aclnn operators choose it: any float beats any integer. Wide unsigned types have none."""
    if a == b:
        return a
    if any(dtype.name.startswith("uint") and dtype.size > 1 for dtype in (a, b)):
        return None
    if (a.kind, a.size) == (b.kind, b.size):
        return FLOAT32 if a.kind == "float" else DTYPES["int16"]
    return max(a, b, key=lambda dtype: (("bool", "int", "float").index(dtype.kind), dtype.size))


def find_dtype(spelling: str) -> DType | None:
    """Reads NumPy's name or one of the vendor's, in any letter case."""
    return _SPELLINGS.get(spelling.strip().lower().removeprefix("ge::"))
