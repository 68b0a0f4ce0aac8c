"""Asks the compiler where the fields of a tiling struct lie, so that its bytes can be read by name."""

from __future__ import annotations

import struct
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from opgen.model.build import Builder

_PROBE = """\
#include "opgen_model/fields.h"
#include "{header}"
{declarations}

int main()
{{
    static {name} tiling;
    {calls}
}}
"""
_CODES = {"i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I", "i8": "q", "u8": "Q", "f4": "f", "f8": "d"}


class Field(NamedTuple):
    offset: int
    code: str  # of the struct module
    length: int  # 0 unless it is an array

    def read(self, data: bytes) -> int | float | tuple[int | float, ...] | None:
        """None where the data ends before the field does."""
        try:
            values = struct.unpack_from(f"={self.length or 1}{self.code}", data, self.offset)
        except struct.error:
            return None
        return values if self.length else values[0]

    def holds(self, value: int | float) -> bool:
        try:
            struct.pack(f"={self.code}", value)
        except (struct.error, OverflowError):
            return False
        return True


def find_fields(builder: Builder, header: str, name: str, fields: Sequence[str]) -> dict[str, Field]:
    """A field of a struct within the struct goes by its path, as in `boxes.rank`."""
    source = _PROBE.format(
        header=header,
        name=name,
        declarations="\n".join(f"OPGEN_FIELD({number}, {field})" for number, field in enumerate(fields)),
        calls=" ".join(f"Probe{number}(tiling, 0);" for number in range(len(fields))),
    )
    unit = builder.preprocess(builder.write_source(source), header, ["-std=c++11", "-I."])
    listing = subprocess.run([builder.executable([unit])], capture_output=True, text=True, check=False).stdout
    rows = map(str.split, listing.splitlines())
    return {field: Field(int(at), _CODES[kind], int(length)) for field, at, kind, length in rows if kind in _CODES}
