"""Reads `NAME=VALUE` options."""

from __future__ import annotations

import re

from opgen.errors import InputError
from opgen.signature import Shape
from opgen.text import lookalike_hint


def pairs(option: str, values: list[str] | None, example: str) -> dict[str, str]:
    result: dict[str, str] = {}
    for item in values or ():
        name, equals, value = item.partition("=")
        if not equals or not name.strip():
            raise InputError(
                f"{option} takes NAME=VALUE, not '{item}'", lookalike_hint(item) or f"For example {option} {example}"
            )
        if name.strip() in result:
            raise InputError(f"{option} gives '{name.strip()}' twice")
        result[name.strip()] = value
    return result


def shapes(values: list[str] | None) -> dict[str, Shape]:
    result = {}
    for name, text in pairs("--shape", values, "x=2,3,4").items():
        dims = [dim.strip() for dim in text.strip().strip("[]()").strip().removesuffix(",").split(",")]
        if dims != [""] and not all(re.fullmatch(r"-?[0-9]{1,30}", dim) for dim in dims):
            hint = lookalike_hint(text) or f"Write dims as in {name}=2,3,4, or {name}= for a scalar"
            raise InputError(f"--shape {name}={text} is not a shape", hint)
        result[name] = tuple(int(dim) for dim in dims if dim)
    return result
