"""The header that calls an operator from PyTorch by the repository's EXEC_NPU_CMD, and its test."""

from __future__ import annotations

from opgen.emit.templates import Templates
from opgen.layouts.calling.binding import describe_binding, meta_files
from opgen.layouts.calling.numpy_cases import TEMPLATES, numpy_cases, views_module
from opgen.layouts.calling.obstacles import aclnn_obstacle
from opgen.layouts.calling.parameters import Parameter, aclnn_parameters
from opgen.layouts.layout import Role
from opgen.schedules.schedule import Schedule


def adapter_obstacle(schedule: Schedule) -> str:
    if obstacle := aclnn_obstacle(schedule, "pytorch"):
        return obstacle
    others = (each.name for each in aclnn_parameters(schedule) if each.getter in ("FloatArray", "BoolArray"))
    return next((f"EXEC_NPU_CMD cannot pass '{name}', a list that is not of integers" for name in others), "")


def adapter_files(schedule: Schedule, templates: Templates) -> dict[Role, str]:
    if adapter_obstacle(schedule):
        return {}
    op, binding, cases = schedule.op, describe_binding(schedule), numpy_cases(schedule)
    passed = list(map(_passed, binding.parameters))
    adapter = {
        "binding": binding,
        "locals": [line for _, lines in passed for line in lines],
        "passed": [a for a, _ in passed],
    }
    runner = {"runner": f"test_{op.snake}.py"}
    own = {
        "adapter": templates.render("layouts/vllm_ascend/torch_adpt.h", adapter),
        "aclnn_cases": templates.render(f"{TEMPLATES}cases.py", cases._asdict() | runner),
        "torch_test": templates.render("layouts/vllm_ascend/test.py", {"binding": binding, "wide": cases.wide_int64}),
    }
    harness = templates.render(f"{TEMPLATES}harness.py", runner)
    shared = {"harness.py": harness} | views_module(own.values(), templates)
    files = {Role(role, op.name): text for role, text in own.items()} | meta_files([schedule], templates, folder="")
    return files | {Role(f"tests/{name}"): text for name, text in shared.items()}


def _passed(parameter: Parameter) -> tuple[str, list[str]]:
    """The macro takes variables of the types that it converts. Gives one, with the lines that make it."""
    name, lines = parameter.id, []
    if parameter.fallback:
        name, lines = f"{name}Attr", [f"const auto {name}Attr = {parameter.value};"]
    if parameter.getter == "String":
        return f"{parameter.id}Local", [*lines, f"char* {parameter.id}Local = const_cast<char*>({name}.c_str());"]
    if parameter.getter == "IntArray" and parameter.fallback:
        return f"{parameter.id}Local", [*lines, f"const at::IntArrayRef {parameter.id}Local = {name};"]
    return name, lines
