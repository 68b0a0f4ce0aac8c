"""Renders every file of a project."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from opgen.base.errors import problem
from opgen.base.signature import Attr, format_attr_value
from opgen.emit import cpp
from opgen.emit.headers import helper_files
from opgen.emit.legacy import LEGACY_HEADERS, legacy_files
from opgen.emit.templates import Templates
from opgen.ir.packaging import narrow_constants
from opgen.layouts.released.sources import render_released_sources
from opgen.layouts.released.variables import header_variables
from opgen.schedules.registry import choose_schedule
from opgen.spec import Operator
from opgen.spec.models import CALLERS
from opgen.vector.plan import Plan

PLUGIN_FOLDERS = {"tensorflow": "framework/tf_plugin", "onnx": "framework/onnx_plugin"}
_PROJECT_FILES = {
    "CMakeLists.txt": "CMakeLists.txt",
    "build.sh": "build.sh",
    "README.md": "README.md",
    ".clang-format": "clang-format",
    ".gitignore": "gitignore",
    "op_host/CMakeLists.txt": "op_host/CMakeLists.txt",
    "op_kernel/CMakeLists.txt": "op_kernel/CMakeLists.txt",
}


class Rendered(NamedTuple):
    files: dict[str, str]  # by path
    owners: dict[str, str]  # the operator of each path that has one


def first_graph_only(plans: Sequence[Plan]) -> Operator | None:
    """One such operator is enough to leave the whole project without an aclnn API."""
    return next((plan.op for plan in plans if plan.op.graph_only), None)


def render_project(plans: Sequence[Plan], templates: Templates | None = None) -> Rendered:
    """The same plans always give the same bytes."""
    if not plans:
        return Rendered({}, {})
    templates = templates or Templates()
    render = templates.render
    owners: dict[str, str] = {}
    files: dict[str, str] = {}
    headers: set[str] = set()
    kernel_headers: set[str] = set()
    summaries = []
    rendered = [render_released_sources(choose_schedule(plan.op), templates) for plan in plans]
    users: dict[str, list[Operator]] = {caller: [] for caller in CALLERS}
    graph_only = first_graph_only(plans)
    for schedule, sources in rendered:
        plan = schedule.plan
        op, names = plan.op, schedule.names()
        own = {
            f"op_host/{op.snake}.cpp": sources.host,
            f"op_kernel/{op.snake}.cpp": sources.kernel,
            f"op_kernel/{op.snake}_tiling.h": sources.tiling_data,
        }
        if sources.math:
            own[f"op_kernel/{op.snake}_math.h"] = sources.math
        written = []
        if op.callers:
            from opgen.emit import callers  # only now, since most operators have none

            written = callers.written_callers(plan, graph_only)
            own |= callers.own_files(plan, written, templates)
            for caller in written:
                users[caller].append(op)
        if op.legacy:
            own |= legacy_files(plan, names, templates)
            headers.update(LEGACY_HEADERS)
        if not files.keys().isdisjoint(own):
            raise problem(
                op.position, f"{op.name} and another operator of the project both get the file name {op.snake}"
            )
        files |= own
        owners |= dict.fromkeys(own, op.name)
        headers.update(sources.host_headers)
        kernel_headers.update(sources.kernel_headers)
        summaries.append(
            _summary(plan, bool(sources.math)) | {"callers": written, "own_lengths": schedule.name == "skeleton"}
        )
    shared = header_variables([schedule for schedule, _ in rendered])
    files |= helper_files("op_host", headers, templates, shared)
    files |= helper_files("op_kernel", kernel_headers, templates, shared)
    context: dict[str, Any] = {
        "operators": summaries,
        "chips": list(dict.fromkeys(family.name for plan in plans for family in plan.op.families)),
        "aclnn": graph_only is None,
        "narrow_constants": any(narrow_constants(plan.op) for plan in plans),
        "binaries": not any(plan.op.selection for plan in plans),
        "lacks_inputs": not all(plan.op.inputs for plan in plans),
        "chips_differ": len({frozenset(family.name for family in plan.op.families) for plan in plans}) > 1,
        "plugins": [folder for caller, folder in PLUGIN_FOLDERS.items() if users[caller]],
    }
    files |= {path: render(template, context) for path, template in _PROJECT_FILES.items()}
    if any(users.values()):
        files |= callers.shared_files(users, templates)
        _require_plugins_built(plans, context["plugins"], files)
    return Rendered(dict(sorted(files.items())), owners)


def _require_plugins_built(plans: Sequence[Plan], plugins: Sequence[str], files: dict[str, str]) -> None:
    """An override that predates plugins would leave them out in silence."""
    if plugins and "framework" not in files["CMakeLists.txt"]:
        op = next(plan.op for plan in plans if PLUGIN_FOLDERS.keys() & plan.op.callers)
        hint = "Take `opgen template CMakeLists.txt.j2` afresh, and repeat your changes in it"
        raise problem(op.position, f"the project's own templates do not build the plugin of {op.name}", hint)


def _markdown(text: str) -> str:
    plain = " ".join(cpp.printable(text).split()).replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"([\\`*_\[\]|]|^[#>+~-])", r"\\\1", plain)


def _describe_attr(attr: Attr) -> str:
    default = "" if attr.default is None else f", default {format_attr_value(attr.default) or repr('')}"
    choices = f" ({', '.join(map(format_attr_value, attr.choices))})" if attr.choices else ""
    return _markdown(f"{attr.type}{choices}{default}")


def _summary(plan: Plan, has_math: bool) -> dict[str, Any]:
    op = plan.op
    tensors = [
        (
            name,
            "input" if index < len(op.inputs) else "output",
            ", ".join(dict.fromkeys(r.dtypes[index].name for r in plan.variants)),
        )
        for index, name in enumerate(op.tensor_names)
    ]
    return {
        "name": op.name,
        "snake": op.snake,
        "description": _markdown(op.description),
        "formula": [cpp.printable(line) for line in op.formula.lines] if op.formula else [],
        "parameters": tensors + [(attr.name, "attribute", _describe_attr(attr)) for attr in op.attrs],
        "tensor_count": len(tensors),
        "chips": [family.name for family in op.families],
        "has_math": has_math,
    }
