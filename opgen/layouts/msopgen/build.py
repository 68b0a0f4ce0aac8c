"""The files of the whole project: those that build it, its README and its dotfiles."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.signature import Attr, format_attr_value
from opgen.emit import cpp
from opgen.emit.templates import Templates
from opgen.ir.operator import Operator
from opgen.layouts.layout import MATH, Role
from opgen.schedules.schedule import Schedule

PLUGIN_FOLDERS = {"tensorflow": "framework/tf_plugin", "onnx": "framework/onnx_plugin"}
_PATHS = (
    "CMakeLists.txt",
    "build.sh",
    "README.md",
    ".clang-format",
    ".gitignore",
    "op_host/CMakeLists.txt",
    "op_kernel/CMakeLists.txt",
)


@dataclass(frozen=True)
class Summary:
    """What the README says of one operator."""

    name: str
    snake: str
    description: str
    formula: list[str]
    parameters: list[tuple[str, str, str]]  # name, role and type
    tensor_count: int
    chips: list[str]
    has_math: bool
    callers: Sequence[str]


class _Build(NamedTuple):
    operators: Sequence[Summary]
    chips: list[str]
    aclnn: bool
    narrow_constants: bool
    binaries: bool
    lacks_inputs: bool
    chips_differ: bool
    plugins: list[str]


def build_files(operators: Sequence[Operator], summaries: Sequence[Summary], templates: Templates) -> dict[Role, str]:
    build = _Build(
        operators=summaries,
        chips=list(dict.fromkeys(chip for summary in summaries for chip in summary.chips)),
        aclnn=not any(op.graph_only for op in operators),
        narrow_constants=any(op.narrow_constants for op in operators),
        binaries=not any(op.selection for op in operators),
        lacks_inputs=not all(op.inputs for op in operators),
        chips_differ=len({frozenset(summary.chips) for summary in summaries}) > 1,
        plugins=[folder for caller, folder in PLUGIN_FOLDERS.items() if any(caller in op.callers for op in operators)],
    )
    return {Role(path): templates.render(f"layouts/msopgen/{path.removeprefix('.')}", build) for path in _PATHS}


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
