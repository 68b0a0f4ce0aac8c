"""Renders every file of a project."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from opgen.base.errors import problem
from opgen.base.signature import Attr, format_attr_value
from opgen.emit import cpp
from opgen.emit.headers import helper_files
from opgen.emit.host import host_context
from opgen.emit.kernel import kernel_context, kernel_template
from opgen.emit.legacy import LEGACY_HEADERS, legacy_files
from opgen.emit.names import Names
from opgen.emit.overrides import fit_to_templates, require_current_parts
from opgen.emit.templates import Templates
from opgen.ir.packaging import narrow_constants
from opgen.schedules.general.code import shared_context
from opgen.schedules.skeleton.code import length_fields
from opgen.spec import Operator
from opgen.spec.models import CALLERS
from opgen.vector.maths import MATH_FUNCTIONS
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
    plans = [fit_to_templates(plan, templates) for plan in plans]
    users: dict[str, list[Operator]] = {caller: [] for caller in CALLERS}
    graph_only = first_graph_only(plans)
    for plan in plans:
        op, names = plan.op, Names(plan)
        host, kernel = host_context(plan, names), kernel_context(plan, names)
        own = {
            f"op_host/{op.snake}.cpp": render("op_host/op.cpp", host),
            f"op_kernel/{op.snake}.cpp": render(kernel_template(plan), kernel),
            f"op_kernel/{op.snake}_tiling.h": render(
                "op_kernel/op_tiling.h",
                {"op": op, "fields": _fields(plan, names), "schedule": host["schedule"], "foreach": host["foreach"]},
            ),
        }
        require_current_parts(op, host, own[f"op_host/{op.snake}.cpp"])
        if kernel["helpers"]:
            text = "\n".join(
                render(f"math/{MATH_FUNCTIONS[name].template}.h", kernel["math"]) for name in kernel["helpers"]
            )
            own[f"op_kernel/{op.snake}_math.h"] = render("op_kernel/op_math.h", {"op": op, "helper_text": text})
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
        headers.update(host["helper_headers"])
        kernel_headers.update(kernel["shared_headers"])
        summaries.append(_summary(plan, bool(kernel["helpers"])) | {"callers": written})
    shared = shared_context(plans)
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


def _fields(plan: Plan, names: Names) -> list[dict[str, str]]:
    fields = length_fields(plan, names)
    for field in plan.fields:
        node = plan.op.formula.nodes[field.source] if plan.op.formula and isinstance(field.source, int) else None
        note = cpp.comment(node.text) if node and node.op != "attr" else ""
        fields.append({"type": field.type, "id": names.field(field), "note": note})
    return fields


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
        "own_lengths": plan.own_lengths,
    }
