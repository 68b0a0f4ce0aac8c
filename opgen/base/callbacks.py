"""The JSON in which an operator answers a graph: the rows that it offers, and whether it supports a call."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from opgen.base.signature import Row
from opgen.hardware.dtypes import FORMAT_NAMES, find_dtype, find_format

Offer = dict[str, dict[str, str]]


class Support(NamedTuple):
    supported: bool
    reason: str = ""

    def to_json(self) -> dict[str, str]:
        return {"ret_code": str(int(self.supported)), "reason": self.reason}


def _keys(inputs: Sequence[str], outputs: Sequence[str]) -> dict[str, str]:
    sides = (("input", inputs), ("output", outputs))
    return {f"{side}{index}": name for side, names in sides for index, name in enumerate(names)}


def write_offer(inputs: Sequence[str], outputs: Sequence[str], rows: Sequence[Row]) -> Offer:
    return {
        key: {
            "name": name,
            "dtype": ",".join(row.dtypes[index].vendor_name for row in rows),
            "format": ",".join(FORMAT_NAMES[row.formats[index]] for row in rows),
            "unknownshape_format": ",".join(FORMAT_NAMES[(row.unknown_formats or row.formats)[index]] for row in rows),
        }
        for index, (key, name) in enumerate(_keys(inputs, outputs).items())
    }


def _read_object(text: str) -> dict[str, object]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise ValueError(f"{text[:200]!r} is not a JSON object")
    return data


def read_offer(text: str, inputs: Sequence[str], outputs: Sequence[str]) -> tuple[Row, ...]:
    """Raises ValueError, worded for the user."""
    data = _read_object(text)
    columns: list[tuple[list[Any], ...]] = []
    for key, name in _keys(inputs, outputs).items():
        entry = data.get(key)
        if not isinstance(entry, dict) or entry.get("name") != name:
            raise ValueError(f"it has no {key} with the name '{name}'")
        spelled = [entry.get("dtype"), entry.get("format"), entry.get("unknownshape_format", entry.get("format"))]
        dtypes, formats, unknown = (str(each).split(",") for each in spelled)
        columns.append((list(map(find_dtype, dtypes)), *(list(map(find_format, each)) for each in (formats, unknown))))
        if any(None in column for column in columns[-1]):
            raise ValueError(f"{key} lacks its dtypes or formats, or has one that does not exist")
    if len({len(column) for own in columns for column in own}) > 1:
        raise ValueError("its lists differ in length")
    by_row = [zip(*(own[part] for own in columns), strict=True) for part in range(3)]
    return tuple(Row.of(*parts) for parts in zip(*by_row, strict=True))


def read_support(text: str, succeeded: bool) -> Support:
    """Raises ValueError, worded for the user."""
    data = _read_object(text)
    if data.get("ret_code") != str(int(succeeded)):
        status = "GRAPH_SUCCESS" if succeeded else "GRAPH_FAILED"
        raise ValueError(f'it returns {status}, which goes with the ret_code "{int(succeeded)}": {text[:200]}')
    return Support(succeeded, str(data.get("reason", "")))
