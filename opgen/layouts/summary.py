"""What a project's README says of an operator."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from opgen.base.signature import Attr, format_attr_value
from opgen.emit import cpp
from opgen.layouts.layout import MATH, Role
from opgen.schedules.schedule import Schedule


@dataclass(frozen=True)
class Summary:
    name: str
    snake: str
    description: str
    formula: list[str]
    parameters: list[tuple[str, str, str]]  # name, role and type
    tensor_count: int
    chips: list[str]
    has_math: bool
    callers: Sequence[str]


def summarise(schedule: Schedule, roles: Container[Role]) -> Summary:
    """`roles` are those of the project's files."""
    op = schedule.op
    parameters = []
    for index, name in enumerate(op.tensor_names):
        dtypes = dict.fromkeys(row.dtypes[index].name for row in schedule.plan.variants)
        parameters.append((name, "input" if index < len(op.inputs) else "output", ", ".join(dtypes)))
    return Summary(
        name=op.name,
        snake=op.snake,
        description=_markdown(op.description),
        formula=[cpp.printable(line) for line in op.formula.lines] if op.formula else [],
        parameters=parameters + [(attr.name, "attribute", _describe(attr)) for attr in op.attrs],
        tensor_count=len(op.tensors),
        chips=[family.name for family in op.families],
        has_math=Role(MATH, op.name) in roles,
        callers=[caller for caller in op.callers if Role(caller, op.name) in roles],
    )


def _describe(attr: Attr) -> str:
    default = "" if attr.default is None else f", default {format_attr_value(attr.default) or repr('')}"
    choices = f" ({', '.join(map(format_attr_value, attr.choices))})" if attr.choices else ""
    return _markdown(f"{attr.type}{choices}{default}")


def _markdown(text: str) -> str:
    plain = " ".join(cpp.printable(text).split()).replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"([\\`*_\[\]|]|^[#>+~-])", r"\\\1", plain)
