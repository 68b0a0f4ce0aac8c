"""Element types and memory formats, under each of their names."""

from __future__ import annotations

from typing import Literal, NamedTuple

Kind = Literal["float", "int", "bool", "other"]


class DType(NamedTuple):
    name: str  # NumPy's
    kind: Kind
    size: int
    cpp: str  # for the kind `other`, which has no C++ type in a kernel, the unsigned integer that carries its bits
    enum: str
    code: int
    fits_cpp: bool = True  # False where one `cpp` is not one element, as with int4, complex128 and string

    def __str__(self) -> str:
        return self.name

    @property
    def vendor_name(self) -> str:
        """As the toolkit's JSON spells it."""
        return "double" if self.name == "float64" else self.name

    @property
    def stored_as(self) -> str:
        """The C++ type that the copy calls move it as: they do not take bool."""
        return "int8_t" if self.kind == "bool" else self.cpp


FLOAT16 = DType("float16", "float", 2, "half", "DT_FLOAT16", 1)
FLOAT32 = DType("float32", "float", 4, "float", "DT_FLOAT", 0)
BFLOAT16 = DType("bfloat16", "float", 2, "bfloat16_t", "DT_BF16", 27)
INT16 = DType("int16", "int", 2, "int16_t", "DT_INT16", 6)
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
        INT16,
        DType("uint16", "int", 2, "uint16_t", "DT_UINT16", 7),
        INT32,
        DType("uint32", "int", 4, "uint32_t", "DT_UINT32", 8),
        INT64,
        DType("uint64", "int", 8, "uint64_t", "DT_UINT64", 10),
        BOOL,
    )
}
UNDEFINED_CODE = 28


def _other(name: str, code: int, size: int) -> DType:
    return DType(name, "other", size or 1, f"uint{8 * (size or 1)}_t", f"DT_{name.upper()}", code, size > 0)


# An OpDef can declare these too, and nothing here computes with them. Each has its code, then its bytes, or 0.
# fmt: off
ALL_DTYPES = DTYPES | {
    name: _other(name, code, size)
    for name, code, size in (
        ("string", 13, 0), ("dual_sub_int8", 14, 1), ("dual_sub_uint8", 15, 1), ("complex64", 16, 8),
        ("complex128", 17, 0), ("qint8", 18, 1), ("qint16", 19, 2), ("qint32", 20, 4), ("quint8", 21, 1),
        ("quint16", 22, 2), ("resource", 23, 8), ("string_ref", 24, 0), ("dual", 25, 0), ("variant", 26, 8),
        ("int4", 29, 0), ("uint1", 30, 0), ("int2", 31, 0), ("uint2", 32, 0), ("complex32", 33, 4), ("hifloat8", 34, 1),
        ("float8_e5m2", 35, 1), ("float8_e4m3fn", 36, 1), ("float8_e8m0", 37, 1), ("float6_e3m2", 38, 0),
        ("float6_e2m3", 39, 0), ("float4_e2m1", 40, 0), ("float4_e1m2", 41, 0),
    )
}
# fmt: on

_SPELLINGS = (
    {spelling.lower(): dtype for dtype in ALL_DTYPES.values() for spelling in (dtype.name, dtype.enum)}
    | {dtype.cpp: dtype for dtype in DTYPES.values()}
    | {"fp16": FLOAT16, "fp32": FLOAT32, "bf16": BFLOAT16, "fp64": DTYPES["float64"]}
    | {"dt_half": FLOAT16, "dt_float32": FLOAT32, "dt_bfloat16": BFLOAT16}
)

_REAL = "float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64"
_QUANTIZED = "qint8 quint8 qint16 quint16 qint32"
_COMPLEX = "complex32 complex64 complex128"
# Each stands for the same dtypes as in msopgen.
COLLECTIONS = {
    name: tuple(ALL_DTYPES[dtype] for dtype in dtypes.split())
    for name, dtypes in {
        "realnumbertype": _REAL,
        "numbertype": f"{_REAL} qint8 quint8 qint32 {_COMPLEX} int2",
        "quantizedtype": _QUANTIZED,
        "basictype": f"{_REAL} {_QUANTIZED} {_COMPLEX} int2",
        "indexnumbertype": "int32 int64",
        "all": f"{_REAL} bfloat16 bool {_QUANTIZED} {_COMPLEX} int2 string resource variant",
    }.items()
}

FORMATS = {
    name: code
    for code, name in enumerate(
        """NCHW NHWC ND NC1HWC0 FRACTAL_Z NC1C0HWPAD NHWC1C0 FSR_NCHW FRACTAL_DECONV C1HWNC0 FRACTAL_DECONV_TRANSPOSE
        FRACTAL_DECONV_SP_STRIDE_TRANS NC1HWC0_C04 FRACTAL_Z_C04 CHWN FRACTAL_DECONV_SP_STRIDE8_TRANS HWCN NC1KHKWHWC0
        BN_WEIGHT FILTER_HWCK HASHTABLE_LOOKUP_LOOKUPS HASHTABLE_LOOKUP_KEYS HASHTABLE_LOOKUP_VALUE
        HASHTABLE_LOOKUP_OUTPUT HASHTABLE_LOOKUP_HITS C1HWNCoC0 MD NDHWC FRACTAL_ZZ FRACTAL_NZ NCDHW DHWCN NDC1HWC0
        FRACTAL_Z_3D CN NC DHWNC FRACTAL_Z_3D_TRANSPOSE FRACTAL_ZN_LSTM FRACTAL_Z_G RESERVED ALL NULL ND_RNN_BIAS
        FRACTAL_ZN_RNN NYUV NYUV_A NCL FRACTAL_Z_WINO C1HWC0""".split()  # noqa: SIM905
    )
}
FORMAT_NAMES = {code: name for name, code in FORMATS.items()}
_FORMAT_SPELLINGS = {name.upper(): code for name, code in FORMATS.items()}


def promote(a: DType, b: DType) -> DType | None:
    """The common dtype, as aclnn operators choose it: any float beats any integer. Wide unsigned types have none."""
    if a == b:
        return a
    if any(dtype.kind == "other" or (dtype.name.startswith("uint") and dtype.size > 1) for dtype in (a, b)):
        return None
    if (a.kind, a.size) == (b.kind, b.size):
        return FLOAT32 if a.kind == "float" else INT16
    return max(a, b, key=lambda dtype: (("bool", "int", "float").index(dtype.kind), dtype.size))


def find_dtype(spelling: str) -> DType | None:
    """Reads NumPy's name or one of the vendor's, in any letter case."""
    return _SPELLINGS.get(spelling.strip().lower().removeprefix("ge::"))


def find_dtypes(spelling: str) -> tuple[DType, ...]:
    """One dtype, those of a collection such as `realnumbertype`, or nothing."""
    dtype = find_dtype(spelling)
    return (dtype,) if dtype else COLLECTIONS.get(spelling.strip().lower(), ())


def find_format(spelling: str) -> int | None:
    return _FORMAT_SPELLINGS.get(spelling.strip().upper().removeprefix("GE::").removeprefix("FORMAT_"))
