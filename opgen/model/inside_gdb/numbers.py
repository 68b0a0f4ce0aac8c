"""The chip's element types, from bytes to text."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from typing import Any

import gdb


def _float32(raw: bytes) -> float:
    return float(struct.unpack("f", raw)[0])


# For each floating-point type: how to read it, the bits of its fraction, and the least exponent of a normal number.
_FLOATS: dict[str, tuple[Callable[[bytes], float], int, int]] = {
    "half": (lambda raw: struct.unpack("e", raw)[0], 10, -14),
    "bfloat16_t": (lambda raw: _float32(b"\0\0" + raw), 7, -126),
    "float": (_float32, 23, -126),
}


def _shortest(value: float, fraction_bits: int, least_exponent: int) -> str:
    """The exact value where that is short, and else the fewest digits that tell it from its neighbours."""
    if not math.isfinite(value) or (value.is_integer() and abs(value) < 1e9):
        return f"{value:.0f}"
    if float(f"{value:.6g}") == value:
        return f"{value:.6g}"
    mantissa, exponent = math.frexp(value)
    gap = 2.0 ** (max(exponent - 1, least_exponent) - fraction_bits)
    reach = gap / 4 if abs(mantissa) == 0.5 else gap / 2  # below a power of two, the numbers are closer
    texts = (f"{value:.{digits}g}" for digits in range(1, 18))
    return next(text for text in texts if abs(float(text) - value) < reach)


def number(raw: bytes, element: Any) -> Any:
    """As a value that gdb can compute with, and does not take for a letter."""
    if element.name in _FLOATS:
        return gdb.Value(struct.pack("f", _FLOATS[element.name][0](raw)), gdb.lookup_type("float"))
    if element.name == "int4b_t":
        return gdb.Value((raw[0] & 15 ^ 8) - 8)
    value = gdb.Value(raw, element)
    return gdb.Value(int(value)) if element.code == gdb.TYPE_CODE_INT and element.sizeof == 1 else value


def spell(raw: bytes, element: Any) -> str:
    if element.name in _FLOATS:
        read, fraction_bits, least_exponent = _FLOATS[element.name]
        return _shortest(read(raw), fraction_bits, least_exponent)
    return str(number(raw, element))


class ScalarPrinter:
    TYPES = ("half", "bfloat16_t", "int4b_t")

    def __init__(self, value: Any) -> None:
        self._value, self._type = value, value.type.strip_typedefs().unqualified()

    def to_string(self) -> str:
        bits = int(self._value[self._type.fields()[0]])
        return spell(bits.to_bytes(self._type.sizeof, "little"), self._type)
