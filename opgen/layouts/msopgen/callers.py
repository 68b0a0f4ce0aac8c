"""Renders what a spec's `callers` ask for: framework plugins, an aclnn example and a PyTorch binding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from opgen.emit.templates import Templates
from opgen.hardware import DTYPES
from opgen.layouts.calling.cases import choose_cases
from opgen.layouts.calling.gradients import gradient_warnings
from opgen.layouts.calling.numpy_cases import numpy_cases, views_module
from opgen.layouts.calling.obstacles import aclnn_obstacle
from opgen.layouts.calling.parameters import FORMAT_BY_CODE, TORCH_DTYPES
from opgen.layouts.calling.plugins import FRAMEWORKS, onnx_header, onnx_warning, plugin_text
from opgen.layouts.layout import Role
from opgen.layouts.msopgen.build import PLUGIN_FOLDERS
from opgen.schedules.schedule import Schedule

_TEMPLATES = "layouts/msopgen/"
_EXAMPLE_FILES = ("run.sh", "harness.py", "report.py", "acl_case.h", "acl_timer.h")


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
    constants: list[tuple[str, list[str]]]  # the operators that have constant inputs, with those


def _obstacles(schedules: Sequence[Schedule]) -> Iterator[tuple[Schedule, str, str]]:
    """Each caller that is asked for, with the reason why its operator cannot have it, if there is one."""
    # One such operator is enough to leave the whole project without an aclnn API.
    graph_only = next((schedule.op for schedule in schedules if schedule.op.graph_only), None)
    for schedule in schedules:
        for caller in schedule.op.callers:
            if caller in FRAMEWORKS:
                yield schedule, caller, ""
            elif graph_only and not schedule.op.graph_only:
                yield schedule, caller, f"{graph_only.name} makes the project one for graphs only"
            else:
                yield schedule, caller, aclnn_obstacle(schedule, caller)


def _having(schedules: Sequence[Schedule]) -> dict[str, list[Schedule]]:
    """By caller."""
    having: dict[str, list[Schedule]] = defaultdict(list)
    for schedule, caller, obstacle in _obstacles(schedules):
        having[caller] += [] if obstacle else [schedule]
    return having


def caller_files(
    schedules: Sequence[Schedule],
    templates: Templates,
    pytorch_files: Callable[[Sequence[Schedule], object], dict[Role, str]],
) -> dict[Role, str]:
    """An operator's file has the name of its caller for a role."""
    having = _having(schedules)
    shared = _Shared(
        examples=[schedule.op.snake for schedule in having["aclnn"]],
        bindings=[schedule.op.snake for schedule in having["pytorch"]],
        acl_dtypes=[(dtype.name, dtype.code) for dtype in DTYPES.values()],
        acl_formats=[(name, code) for code, name in FORMAT_BY_CODE.items()],
        torch_dtypes=list(TORCH_DTYPES.values()),
        constants=[(each.op.name, list(each.op.constants)) for each in having["aclnn"] if each.op.constants],
    )
    files = _plugin_files(having, templates)
    files |= _example_files(having["aclnn"], templates, shared) if shared.examples else {}
    return files | (pytorch_files(having["pytorch"], shared) if shared.bindings else {})


def caller_warnings(schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
    """A caller that is left out is named on every run, and a TODO when its operator is generated."""
    for schedule, caller, obstacle in _obstacles(schedules):
        op = schedule.op
        if obstacle:
            yield f"{op.name} gets no {caller} caller, since {obstacle}"
        elif op.name not in changed:
            continue
        elif caller == "onnx" and onnx_warning(op):
            yield onnx_warning(op)
        elif caller == "aclnn" and not choose_cases(schedule):
            yield f"{op.name}: opgen found no cases for its example; add some to examples/{op.snake}_cases.py"
    yield from gradient_warnings(_having(schedules)["pytorch"])


def _plugin_files(having: Mapping[str, Sequence[Schedule]], templates: Templates) -> dict[Role, str]:
    files = {}
    for framework in (_Framework("tensorflow", "tf"), _Framework("onnx", "onnx")):
        for op in (schedule.op for schedule in having[framework.name]):
            files[Role(framework.name, op.name)] = plugin_text(op, framework.name, templates)
        if having[framework.name]:
            text = templates.render(f"{_TEMPLATES}framework/CMakeLists.txt", _PluginBuild(framework))
            files[Role(f"{PLUGIN_FOLDERS[framework.name]}/CMakeLists.txt")] = text
    if any(schedule.op.attrs for schedule in having["onnx"]):
        files[Role(f"{PLUGIN_FOLDERS['onnx']}/onnx_attributes.h")] = onnx_header(templates)
    return files


def _example_files(schedules: Sequence[Schedule], templates: Templates, shared: _Shared) -> dict[Role, str]:
    files = {}
    for example in map(numpy_cases, schedules):
        files[Role("aclnn", example.op.name)] = templates.render(f"{_TEMPLATES}examples/aclnn.cpp", example)
        files[Role("aclnn_cases", example.op.name)] = templates.render(f"{_TEMPLATES}examples/cases.py", example)
    texts = {name: templates.render(f"{_TEMPLATES}examples/{name}", shared) for name in _EXAMPLE_FILES}
    texts |= views_module(files.values(), templates)
    return files | {Role(f"examples/{name}"): text for name, text in texts.items()}
