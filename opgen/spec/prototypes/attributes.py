"""Attribute types and defaults, in the many ways that prototypes spell them."""

from __future__ import annotations

import math
import re
from typing import Any

from opgen.base.errors import Position, problem, suggest
from opgen.base.signature import ATTR_TYPES, read_attr_value
from opgen.base.text import lookalike_hint
from opgen.hardware import find_dtype
from opgen.hardware.dtypes import UNDEFINED_CODE
from opgen.spec.prototypes.prototype import Remarks, Word

_PLAIN = {"int": "int", "float": "float", "bool": "bool", "str": "str", "string": "str", "ascendstring": "str"}
_NEAR = {"integer": "int", "long": "int", "boolean": "bool", "type": "int", "dtype": "int"}
_ZEROS = {"int": 0, "float": 0.0, "bool": False, "str": ""}
_LISTED = re.compile(r"((?:list|vector){0,3})(.*)", re.DOTALL)


def read_type(name: str, spelling: Word, remarks: Remarks) -> Word:
    """Reads `list_int`, `ListInt` or `list(int)`. A sized number such as `int32` is the type that can hold it."""
    lists, element = _LISTED.findall(re.sub(r"[\s_()<>\[\]-]", "", spelling.text.lower()))[0]
    dtype = find_dtype(element) or find_dtype(f"{element[:-1]}_t")
    scalar = _PLAIN.get(element) or _NEAR.get(element) or (dtype.kind if dtype and dtype.kind != "other" else element)
    result = "list_" * len(re.findall("list|vector", lists)) + scalar
    if result not in ATTR_TYPES:
        if lists or element in ("tensor", "bytes", "namedattrs"):
            message = f"attribute '{name}' has the type {spelling.text[:80]}, which an OpDef cannot declare"
            raise problem(spelling.position, message, f"It has: {', '.join(ATTR_TYPES)}")
        hint = lookalike_hint(spelling.text) or suggest(spelling.text, ATTR_TYPES)
        raise problem(spelling.position, f"unknown attribute type {spelling.text[:80]!r}", hint)
    if element not in _PLAIN:
        holding = ", which holds a dtype's number in ge::DataType" if element in ("type", "dtype") else ""
        remarks.note(spelling.position, f"attribute '{name}' of type {spelling.text} is read as {result}{holding}")
    return Word(result, spelling.position)


def zero(attr_type: str) -> Any:
    return _ZEROS.get(attr_type, ())


def read_default(name: str, attr_type: str, given: Any, position: Position) -> Any:
    """`given` is text or nested lists of it. Gives None where it only says that there is no default."""
    if given == {} or given == []:
        given = [] if attr_type.startswith("list_") else None
    if isinstance(given, str) and attr_type != "str":
        empty = ("", "none", "null") if attr_type.startswith("list_") else ("", "none", "null", "{}", "[]")
        given = None if given.strip().lower() in empty else given
    try:
        return None if given is None else _value(attr_type, given)
    except ValueError as error:
        message = f"the default of attribute '{name}': {str(error)[:200]}"
        raise problem(position, message, lookalike_hint(str(given))) from None


def _value(attr_type: str, given: Any) -> Any:
    if attr_type.startswith("list_"):
        if isinstance(given, str):
            given = _split(given)
        if not isinstance(given, list):
            raise ValueError("expected a list")
        return tuple(_value(attr_type.removeprefix("list_"), item) for item in given)
    if isinstance(given, list) and len(given) == 1:
        return _value(attr_type, given[0])
    if isinstance(given, str) and attr_type != "str":
        given = _number(given.strip(), attr_type)
    return read_attr_value(attr_type, given)


def _split(text: str) -> list[str]:
    """The items of `1, 2`, `[1, 2]`, `(1, 2)` or `{{1}, {2}}`."""
    items = list(read_attr_value("list_str", text.translate(str.maketrans("{}()", "[][]"))))
    while items and not items[-1].strip():
        items.pop()
    return items


def _number(text: str, attr_type: str) -> str:
    """Without what C++ adds to a number. For an int, also a whole float, a truth value or a dtype."""
    if found := re.fullmatch(r"([-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?)[fFlLuU]{1,3}", text):
        text = found[1]
    if attr_type != "int" or re.fullmatch(r"[-+]?[0-9]+", text):
        return text
    if dtype := find_dtype(text):
        return str(dtype.code)
    try:
        number = float(text)
    except ValueError:
        named = {"true": 1, "false": 0, "dt_undefined": UNDEFINED_CODE, "int32_max": 2**31 - 1, "int64_max": 2**63 - 1}
        return str(named.get(text.lower().removeprefix("ge::"), text))
    return str(int(number)) if math.isfinite(number) and number.is_integer() and abs(number) <= 2**53 else text
