"""NumPy arrays of the chip's dtypes. NumPy has no bfloat16, so such values travel as float32."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opgen.hardware.dtypes import BFLOAT16, DType

Array = NDArray[Any]


def numpy_type(dtype: DType) -> np.dtype[Any]:
    """A dtype that NumPy lacks, such as qint8, travels as its bits."""
    if dtype.kind == "other" and dtype.name not in ("complex64", "complex128"):
        return np.dtype(f"u{dtype.size}")
    return np.dtype("float32" if dtype == BFLOAT16 else dtype.name)


def convert(values: Any, dtype: DType) -> Array:
    """Rounds to a dtype as the chip does. To an integer, floats are truncated and saturate, and NaN gives 0."""
    array = np.asarray(values)
    with np.errstate(all="ignore"):
        if dtype.kind == "int" and array.dtype.kind == "f":
            limits = np.iinfo(dtype.name)
            wide = np.maximum(np.nan_to_num(array.astype(np.float64)), limits.min)
            array = np.where(wide >= limits.max, np.array(limits.max, dtype.name), wide.astype(dtype.name))
        array = array.astype(numpy_type(dtype), copy=False)
    if dtype != BFLOAT16:
        return array
    bits = array.reshape(-1).view(np.uint32)
    rounded = (bits + np.uint32(0x7FFF) + ((bits >> np.uint32(16)) & np.uint32(1))) & np.uint32(0xFFFF0000)
    return np.where(np.isnan(array), np.float32("nan"), rounded.view(np.float32).reshape(array.shape))


def npy_bytes(array: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def to_device(array: Array, dtype: DType) -> Array:
    """A flat array with the bytes that the chip sees. The values must already be of the dtype."""
    flat = np.ascontiguousarray(array, numpy_type(dtype)).reshape(-1)
    return (flat.view(np.uint32) >> np.uint32(16)).astype(np.uint16) if dtype == BFLOAT16 else flat


def from_device(data: Array, dtype: DType) -> Array:
    """The values in a flat array of bytes."""
    if dtype == BFLOAT16:
        return (data.view(np.uint16).astype(np.uint32) << np.uint32(16)).view(np.float32)
    return data != 0 if dtype.kind == "bool" else data.view(numpy_type(dtype))
