"""Renders what a spec's `callers` ask for: framework plugins, an aclnn example and a PyTorch binding."""

from __future__ import annotations

import keyword
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from opgen.base.signature import Attr
from opgen.emit.calling.cases import choose_cases
from opgen.emit.calling.parameters import FORMAT_BY_CODE, aclnn_parameters
from opgen.emit.calling.pytorch import TORCH_DTYPES, binding_context, device_source
from opgen.emit.calling.reference import data_range, reference_lines, takes_wide_longs
from opgen.emit.files import PLUGIN_FOLDERS, first_graph_only
from opgen.emit.opdef import attr_literal
from opgen.emit.templates import Templates
from opgen.hardware import DTYPES
from opgen.ir.packaging import as_declared
from opgen.layouts.released.sources import require_current_callers
from opgen.spec import Operator
from opgen.vector.plan import Plan

_ONNX_TYPES = {
    "int": "int64_t",
    "float": "float",
    "bool": "bool",
    "str": "ge::AscendString",
    "list_int": "std::vector<int64_t>",
    "list_float": "std::vector<float>",
    "list_bool": "std::vector<bool>",
}


def _obstacle(plan: Plan, caller: str, graph_only: Operator | None) -> str:
    """Why the operator cannot have this caller, if it cannot."""
    if caller in PLUGIN_FOLDERS:
        return ""
    if graph_only:
        return plan.op.graph_only or f"{graph_only.name} makes the project one for graphs only"
    for tensor in (tensor for tensor in plan.op.inputs if tensor.value_depend and not tensor.constant):
        return f"aclnn takes '{tensor.name}' as an array on the host, and the formula reads it as a tensor"
    if caller == "pytorch" and keyword.iskeyword(plan.op.snake):
        return f"'{plan.op.snake}' is a keyword in PyTorch's schemas"
    if caller == "pytorch" and device_source(aclnn_parameters(plan)) is None:
        return "no tensor tells its device"
    return ""


def written_callers(plan: Plan, graph_only: Operator | None) -> list[str]:
    return [caller for caller in plan.op.callers if not _obstacle(plan, caller, graph_only)]


def caller_warnings(plans: Sequence[Plan], changed: Container[str]) -> Iterator[str]:
    """A caller that is left out is named on every run, and a TODO when its operator is generated."""
    graph_only = first_graph_only(plans)
    for plan in plans:
        op = plan.op
        for caller in op.callers:
            if reason := _obstacle(plan, caller, graph_only):
                yield f"{op.name} gets no {caller} caller, since {reason}"
            elif op.name not in changed:
                continue
            elif caller == "onnx" and (_lists(op) or any(attr.type not in _ONNX_TYPES for attr in op.attrs)):
                yield f"{op.name}: its ONNX plugin has a TODO for each tensor list and each list of lists"
            elif caller == "aclnn" and not choose_cases(plan):
                yield f"{op.name}: opgen found no cases for its example; add some to examples/{op.snake}_cases.py"


def own_files(plan: Plan, callers: Sequence[str], templates: Templates) -> dict[str, str]:
    op, render = plan.op, templates.render
    files = {}
    if "tensorflow" in callers:
        path = f"{PLUGIN_FOLDERS['tensorflow']}/tensorflow_{op.snake}_plugin.cc"
        files[path] = render("framework/tensorflow_plugin.cpp", {"op": op, "tensor_lists": _lists(op)})
    if "onnx" in callers:
        context = {"op": op, "tensor_lists": _lists(op), "onnx_attrs": list(map(_onnx_attr, op.attrs))}
        files[f"{PLUGIN_FOLDERS['onnx']}/{op.snake}_plugin.cc"] = render("framework/onnx_plugin.cpp", context)
    if "aclnn" in callers:
        context = {
            "op": op,
            "parameters": aclnn_parameters(plan),
            "cases": choose_cases(plan),
            "data_range": data_range(op.formula),
            "wide_int64": takes_wide_longs(plan),
            "reference_lines": reference_lines(plan),
        }
        files[f"examples/{op.snake}_aclnn.cpp"] = render("examples/aclnn.cpp", context)
        files[f"examples/{op.snake}_cases.py"] = render("examples/cases.py", context)
    if "pytorch" in callers:
        parameters = aclnn_parameters(plan)
        context = {"op": op, "parameters": parameters, "binding": binding_context(plan, parameters)}
        files[f"pytorch/{op.snake}_torch.cpp"] = render("pytorch/binding.cpp", context)
    require_current_callers(op, files)
    return files


def shared_files(users: Mapping[str, Sequence[Operator]], templates: Templates) -> dict[str, str]:
    """`users` has, for every caller, the operators for which it is written."""
    files = {}
    for name, short in (("tensorflow", "tf"), ("onnx", "onnx")):
        if users[name]:
            plugin = {"plugin": {"name": name, "short": short}}
            files[f"{PLUGIN_FOLDERS[name]}/CMakeLists.txt"] = templates.render("framework/CMakeLists.txt", plugin)
    if any(op.attrs for op in users["onnx"]):
        files[f"{PLUGIN_FOLDERS['onnx']}/onnx_attributes.h"] = templates.render("framework/onnx_attributes.h", {})
    context = {
        "examples": [op.snake for op in users["aclnn"]],
        "bindings": [op.snake for op in users["pytorch"]],
        "acl_dtypes": [(dtype.name, dtype.code) for dtype in DTYPES.values()],
        "acl_formats": [(name, code) for code, name in FORMAT_BY_CODE.items()],
        "torch_dtypes": list(TORCH_DTYPES.values()),
    }
    paths = ["examples/run.sh", "examples/harness.py", "examples/acl_case.h"] * bool(context["examples"])
    paths += ["pytorch/custom_ops.py", "pytorch/torch_aclnn.h"] * bool(context["bindings"])
    return files | {path: templates.render(path, context) for path in paths}


def _onnx_attr(attr: Attr) -> dict[str, Any]:
    """`fallback` is the C++ of a default that the OpDef lacks."""
    cpp_type, required = _ONNX_TYPES.get(attr.type), as_declared(attr).default is None
    fallback = attr_literal(attr, attr.default) if required and attr.default is not None else ""
    fallback = f"{cpp_type}({fallback})" if fallback and attr.type == "str" else fallback
    return {"name": attr.name, "type": cpp_type, "required": required, "fallback": fallback}


def _lists(op: Operator) -> list[dict[str, Any]]:
    listed = [(tensor, "kInput" if tensor in op.inputs else "kOutput") for tensor in op.tensors if tensor.is_list]
    return [
        {"name": tensor.declared, "side": side, "counter": f"N{number if number > 1 else ''}"}
        for number, (tensor, side) in enumerate(listed, 1)
    ]
