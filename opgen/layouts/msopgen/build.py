"""The files of the whole project: those that build it, its README and its dotfiles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from opgen.emit.templates import Templates
from opgen.ir.operator import Operator
from opgen.layouts.layout import Role
from opgen.layouts.summary import Summary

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
