"""Renders what a spec's `callers` ask for: framework plugins, an aclnn example and a PyTorch binding."""

from __future__ import annotations

import keyword
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.emit.opdef import attr_literal
from opgen.emit.templates import Templates
from opgen.hardware import DTYPES
from opgen.ir.operator import Operator
from opgen.ir.packaging import as_declared
from opgen.layouts.calling.cases import Case, choose_cases
from opgen.layouts.calling.parameters import FORMAT_BY_CODE, Parameter, aclnn_parameters
from opgen.layouts.calling.pytorch import TORCH_DTYPES, Binding, device_source, write_binding
from opgen.layouts.calling.reference import ReferenceWriter, data_range, takes_wide_longs
from opgen.layouts.calling.strided_reference import StridedWriter
from opgen.layouts.layout import Role
from opgen.layouts.msopgen.build import PLUGIN_FOLDERS
from opgen.schedules.schedule import Schedule

_TEMPLATES = "layouts/msopgen/"
# The shared files that a project gets only if an operator's file in this role has this line.
_ON_DEMAND = (
    ("aclnn_cases", "\nimport views\n", "examples/views.py"),
    ("pytorch", '\n#include "torch_shapes.h"', "pytorch/torch_shapes.h"),
)
_ONNX_TYPES = {
    "int": "int64_t",
    "float": "float",
    "bool": "bool",
    "str": "ge::AscendString",
    "list_int": "std::vector<int64_t>",
    "list_float": "std::vector<float>",
    "list_bool": "std::vector<bool>",
}


class _TensorList(NamedTuple):
    name: str
    side: str
    counter: str


class _OnnxAttr(NamedTuple):
    name: str
    type: str | None
    required: bool
    fallback: str  # the C++ of a default that the OpDef lacks


class _Plugin(NamedTuple):
    op: Operator
    tensor_lists: list[_TensorList]
    onnx_attrs: list[_OnnxAttr]


class _Example(NamedTuple):
    op: Operator
    parameters: list[Parameter]
    cases: list[Case]
    data_range: tuple[float, float]
    wide_int64: bool
    reference_lines: list[str]


class _Extension(NamedTuple):
    op: Operator
    parameters: list[Parameter]
    binding: Binding


class _Framework(NamedTuple):
    name: str
    short: str


class _PluginBuild(NamedTuple):
    plugin: _Framework


class _Shared(NamedTuple):
    examples: list[str]
    bindings: list[str]
    acl_dtypes: list[tuple[str, int]]
    acl_formats: list[tuple[str, int]]
    torch_dtypes: list[tuple[str, str]]


def _obstacles(schedules: Sequence[Schedule]) -> Iterator[tuple[Schedule, str, str]]:
    """Each caller that is asked for, with the reason why its operator cannot have it, if there is one."""
    # One such operator is enough to leave the whole project without an aclnn API.
    graph_only = next((schedule.op for schedule in schedules if schedule.op.graph_only), None)
    for schedule in schedules:
        for caller in schedule.op.callers:
            yield schedule, caller, _obstacle(schedule, caller, graph_only)


def _obstacle(schedule: Schedule, caller: str, graph_only: Operator | None) -> str:
    op = schedule.op
    if caller in PLUGIN_FOLDERS:
        return ""
    if graph_only:
        return op.graph_only or f"{graph_only.name} makes the project one for graphs only"
    for tensor in (tensor for tensor in op.inputs if tensor.value_depend and not tensor.constant):
        return f"aclnn takes '{tensor.name}' as an array on the host, and the formula reads it as a tensor"
    if caller == "pytorch" and keyword.iskeyword(op.snake):
        return f"'{op.snake}' is a keyword in PyTorch's schemas"
    if caller == "pytorch" and device_source(aclnn_parameters(schedule)) is None:
        return "no tensor tells its device"
    return ""


def caller_files(schedules: Sequence[Schedule], templates: Templates) -> dict[Role, str]:
    """An operator's file has the name of its caller for a role."""
    files: dict[Role, str] = {}
    having: dict[str, list[Operator]] = defaultdict(list)
    for schedule, caller, obstacle in _obstacles(schedules):
        if not obstacle:
            having[caller].append(schedule.op)
            own = _operator_files(schedule, caller, templates)
            files |= {Role(role, schedule.op.name): text for role, text in own.items()}
    shared = _shared_files(having, templates)
    for role, mention, path in _ON_DEMAND:
        if any(each.name == role and mention in text for each, text in files.items()):
            shared[path] = templates.render(_TEMPLATES + path)
    return files | {Role(path): text for path, text in shared.items()}


def caller_warnings(schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
    """A caller that is left out is named on every run, and a TODO when its operator is generated."""
    for schedule, caller, obstacle in _obstacles(schedules):
        op = schedule.op
        if obstacle:
            yield f"{op.name} gets no {caller} caller, since {obstacle}"
        elif op.name not in changed:
            continue
        elif caller == "onnx" and (_lists(op) or any(attr.type not in _ONNX_TYPES for attr in op.attrs)):
            yield f"{op.name}: its ONNX plugin has a TODO for each tensor list and each list of lists"
        elif caller == "aclnn" and not choose_cases(schedule):
            yield f"{op.name}: opgen found no cases for its example; add some to examples/{op.snake}_cases.py"


def _operator_files(schedule: Schedule, caller: str, templates: Templates) -> dict[str, str]:
    """By role."""
    op, plan = schedule.op, schedule.plan
    if caller in PLUGIN_FOLDERS:
        plugin = _Plugin(op, _lists(op), list(map(_onnx_attr, op.attrs)))
        return {caller: templates.render(f"{_TEMPLATES}framework/{caller}_plugin.cpp", plugin)}
    parameters = aclnn_parameters(schedule)
    if caller == "pytorch":
        extension = _Extension(op, parameters, write_binding(plan, schedule.names(), parameters))
        return {caller: templates.render(f"{_TEMPLATES}pytorch/binding.cpp", extension)}
    writer = StridedWriter if op.is_strided else ReferenceWriter
    lines = writer(plan, op.maths).lines() if op.maths else []
    example = _Example(op, parameters, choose_cases(schedule), data_range(op.formula), takes_wide_longs(plan), lines)
    return {
        "aclnn": templates.render(f"{_TEMPLATES}examples/aclnn.cpp", example),
        "aclnn_cases": templates.render(f"{_TEMPLATES}examples/cases.py", example),
    }


def _shared_files(having: Mapping[str, Sequence[Operator]], templates: Templates) -> dict[str, str]:
    """By path. `having` gives the operators that have each caller."""
    files = {}
    for framework in (_Framework("tensorflow", "tf"), _Framework("onnx", "onnx")):
        if having[framework.name]:
            text = templates.render(f"{_TEMPLATES}framework/CMakeLists.txt", _PluginBuild(framework))
            files[f"{PLUGIN_FOLDERS[framework.name]}/CMakeLists.txt"] = text
    if any(op.attrs for op in having["onnx"]):
        text = templates.render(f"{_TEMPLATES}framework/onnx_attributes.h")
        files[f"{PLUGIN_FOLDERS['onnx']}/onnx_attributes.h"] = text
    shared = _Shared(
        examples=[op.snake for op in having["aclnn"]],
        bindings=[op.snake for op in having["pytorch"]],
        acl_dtypes=[(dtype.name, dtype.code) for dtype in DTYPES.values()],
        acl_formats=[(name, code) for code, name in FORMAT_BY_CODE.items()],
        torch_dtypes=list(TORCH_DTYPES.values()),
    )
    paths = []
    if shared.examples:
        paths += ["examples/run.sh", "examples/harness.py", "examples/acl_case.h"]
    if shared.bindings:
        paths += ["pytorch/custom_ops.py", "pytorch/torch_aclnn.h"]
    return files | {path: templates.render(_TEMPLATES + path, shared) for path in paths}


def _onnx_attr(attr: Attr) -> _OnnxAttr:
    cpp_type, required = _ONNX_TYPES.get(attr.type), as_declared(attr).default is None
    fallback = attr_literal(attr, attr.default) if required and attr.default is not None else ""
    fallback = f"{cpp_type}({fallback})" if fallback and attr.type == "str" else fallback
    return _OnnxAttr(attr.name, cpp_type, required, fallback)


def _lists(op: Operator) -> list[_TensorList]:
    listed = [tensor for tensor in op.tensors if tensor.is_list]
    return [
        _TensorList(
            tensor.declared, "kInput" if tensor in op.inputs else "kOutput", f"N{number}" if number > 1 else "N"
        )
        for number, tensor in enumerate(listed, 1)
    ]
