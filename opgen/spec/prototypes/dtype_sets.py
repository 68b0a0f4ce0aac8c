"""The dtypes of `TensorType::NumberType()` and its like. They differ from msopgen's collections of the same names."""

_SIGNED = "int8 int16 int32 int64"
_UNSIGNED = "uint8 uint16 uint32 uint64"
_REAL = f"float16 float32 float64 {_SIGNED} {_UNSIGNED}"
_COMPLEX = "complex32 complex64 complex128"
_QUANTIZED = "qint8 quint8 qint16 quint16 qint32"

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
