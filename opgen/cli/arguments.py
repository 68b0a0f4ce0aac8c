"""Reads `NAME=VALUE` options."""

from __future__ import annotations

from collections import Counter

from opgen.base.errors import InputError
from opgen.base.inputs import DIM
from opgen.base.signature import Shape
from opgen.base.text import lookalike_hint


def _split(option: str, values: list[str] | None, example: str) -> list[tuple[str, str]]:
    result = []
    for item in values or ():
        name, equals, value = item.partition("=")
        if not equals or not name.strip():
            raise InputError(
                f"{option} takes NAME=VALUE, not '{item}'", lookalike_hint(item) or f"For example {option} {example}"
            )
        result.append((name.strip(), value))
    return result


def pairs(option: str, values: list[str] | None, example: str) -> dict[str, str]:
    result: dict[str, str] = {}
    for name, value in _split(option, values, example):
        if name in result:
            raise InputError(f"{option} gives '{name}' twice")
        result[name] = value
    return result


def tensors(option: str, values: list[str] | None, example: str) -> dict[str, str]:
    """A name that is repeated gives the members of a list: `x[0]`, `x[1]` and so on."""
    items = _split(option, values, example)
    totals, seen, result = Counter(name for name, _ in items), Counter[str](), {}
    for name, value in items:
        result[f"{name}[{seen[name]}]" if totals[name] > 1 else name] = value
        seen[name] += 1
    return result


def ranges(values: list[str] | None, option: str = "--shape") -> dict[str, list[str]]:
    """Shapes in which a dim may also be a range, such as `1..8`."""
    result = {}
    for name, text in tensors(option, values, "x=2,3,4").items():
        dims = [dim.strip() for dim in text.strip().strip("[]()").strip().removesuffix(",").split(",")]
        if dims != [""] and not all(map(DIM.fullmatch, dims)):
            hint = lookalike_hint(text) or f"Write dims as in {name}=2,3,4, or {name}= for a scalar"
            raise InputError(f"{option} {name}={text} is not a shape", hint)
        result[name] = [dim for dim in dims if dim]
    return result


def shapes(values: list[str] | None, option: str = "--shape") -> dict[str, Shape]:
    given = ranges(values, option)
    for name, dims in given.items():
        if any(".." in dim for dim in dims):
            raise InputError(f"{option} {name}={','.join(dims)} is not a shape", "Only `infer` takes ranges")
    return {name: tuple(map(int, dims)) for name, dims in given.items()}
