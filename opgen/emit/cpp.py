"""C++ literals, comments and line breaks. Whatever a user wrote stays text."""

from __future__ import annotations

import bisect
import math
import re
import textwrap
import unicodedata
from collections.abc import Iterable

from opgen.base.signature import AttrValue, shortest_float

COLUMNS = 120
_FLOAT32_LIMIT = 2.0**128 - 2.0**103  # from here on, a double rounds to infinity
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
_LEXEME = re.compile(r'"(?:\\.|[^"\\])*"|//.*|, | (?:&&|\|\|) |[(){}]')


def string(text: str) -> str:
    """In ASCII, so that the compiler's idea of the source encoding does not matter. `??` would start a trigraph."""
    body = "".join(
        _ESCAPES.get(char)
        or (char if " " <= char <= "~" else "".join(f"\\{byte:03o}" for byte in char.encode(errors="replace")))
        for char in text
    )
    return '"' + re.sub(r"(?<=\?)\?", r"\\?", body) + '"'


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(" " if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") else char for char in text)


def comment(text: str) -> str:
    """One line of text for a // comment. A backslash at its end would swallow the next line of code."""
    line = printable(text).strip().replace("??/", "?? /")
    return line + "." if line.endswith("\\") else line


def comment_lines(text: str) -> list[str]:
    return [f"// {comment(line)}".rstrip() for line in text.split("\n")]


def float32(value: float, *, host: bool = False) -> str:
    if math.isnan(value):
        return "std::numeric_limits<float>::quiet_NaN()"
    if abs(value) >= _FLOAT32_LIMIT:
        infinity = "std::numeric_limits<float>::infinity()" if host else "__builtin_inff()"
        return f"-{infinity}" if value < 0 else infinity
    return shortest_float(value) + "f"


def double(value: float) -> str:
    return {math.inf: "HUGE_VAL", -math.inf: "-HUGE_VAL"}.get(value) or repr(float(value))


def integer(value: int) -> str:
    return {-(2**31): "INT32_MIN", -(2**63): "INT64_MIN"}.get(value) or str(value)


def braced(items: Iterable[str | int]) -> str:
    return "{" + ", ".join(map(str, items)) + "}"


def attr_value(attr_type: str, value: AttrValue) -> str:
    if attr_type.startswith("list_"):
        return braced(attr_value(attr_type.removeprefix("list_"), item) for item in value)
    if attr_type == "float":
        return float32(value, host=True)
    return string(value) if attr_type == "str" else integer(value) if attr_type == "int" else str(value).lower()


def wrap(source: str) -> str:
    """Breaks the lines that are too long. Names from the spec make lengths unknown to the templates."""
    return "\n".join(["\n".join(_wrap(line)) if len(line) > COLUMNS else line for line in source.split("\n")])


def _wrap(line: str) -> list[str]:
    code = line.lstrip()
    indent = line[: len(line) - len(code)]
    if code.startswith("//"):
        pieces = textwrap.wrap(code[2:], COLUMNS - len(indent) - 4, break_long_words=False, break_on_hyphens=False)
        return [f"{indent}// {comment(piece)}" for piece in pieces]
    if code.startswith(("#", "{")):
        return [line]
    deepest = 2 if code.startswith(".") else 1  # a chained call holds one long braced list
    breaks: list[int] = []
    outer: list[int] = []  # between the terms of a condition, where no call is split
    depth = 0
    for found in _LEXEME.finditer(line):
        text = found[0]
        if text.startswith("//"):
            return [*_wrap(indent + text), *wrap(line[: found.start()].rstrip()).split("\n")]
        depth += (text in "({") - (text in ")}")
        if text in (", ", " || ", " && ") and depth <= deepest:
            breaks.append(found.end())
            if depth == 0 and text != ", ":
                outer.append(found.end())
    pieces, start, margin = [], 0, ""
    ends = outer or breaks
    while len(margin) + len(line) - start > COLUMNS and (nearest := bisect.bisect(ends, start)) < len(ends):
        furthest = bisect.bisect(ends, start + COLUMNS + 1 - len(margin)) - 1
        end = ends[max(nearest, furthest)]
        pieces.append(margin + line[start:end].rstrip())
        start, margin = end, indent + " " * 4
    return [*pieces, margin + line[start:]]
