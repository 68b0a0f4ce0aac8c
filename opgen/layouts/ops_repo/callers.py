"""The example that every operator of a repository has, and what a spec's `callers` ask for."""

from __future__ import annotations

from collections.abc import Iterator

from opgen.emit.templates import Templates
from opgen.layouts.calling.cases import choose_examples
from opgen.layouts.calling.cpp_case import CppCase
from opgen.layouts.calling.gradients import gradient_warnings
from opgen.layouts.calling.obstacles import aclnn_obstacle
from opgen.layouts.calling.parameters import FORMAT_BY_CODE, Parameter, aclnn_parameters
from opgen.layouts.calling.plugins import FRAMEWORKS, onnx_header, onnx_warning, plugin_text
from opgen.layouts.calling.pytorch import pytorch_files
from opgen.layouts.layout import Role
from opgen.schedules.schedule import Schedule


def caller_files(schedule: Schedule, case: CppCase | None, templates: Templates) -> dict[Role, str]:
    op = schedule.op
    files = {Role(name, op.name): plugin_text(op, name, templates) for name in FRAMEWORKS if name in op.callers}
    if "onnx" in op.callers and op.attrs:
        files[Role("framework/onnx_attributes.h")] = onnx_header(templates)
    if "pytorch" in op.callers and not aclnn_obstacle(schedule, "pytorch"):
        files |= pytorch_files([schedule], templates)
    if case and not aclnn_obstacle(schedule, "aclnn"):
        example = {"op": op, "arguments": [_argument(case, each) for each in aclnn_parameters(schedule)]}
        files[Role("example", op.name)] = templates.render("layouts/ops_repo/examples/test_aclnn.cpp", example)
        files[Role("examples/acl_arguments.h")] = templates.render("layouts/ops_repo/examples/acl_arguments.h")
        files[Role("examples/device.h")] = templates.render("layouts/calling/device.h")
    return files


def caller_warnings(schedule: Schedule) -> Iterator[str]:
    op = schedule.op
    if obstacle := aclnn_obstacle(schedule, "aclnn"):
        yield f"{op.name} gets no example, since {obstacle}"
    if not choose_examples(schedule):
        yield f"{op.name} gets no example and no unit tests, since opgen found no call whose outputs' shapes it knows"
    if "pytorch" in op.callers:
        obstacle = aclnn_obstacle(schedule, "pytorch")
        yield from (
            [f"{op.name} gets no pytorch caller, since {obstacle}"] if obstacle else gradient_warnings([schedule])
        )
    if "onnx" in op.callers and onnx_warning(op):
        yield onnx_warning(op)


def _argument(case: CppCase, parameter: Parameter) -> str:
    value = f"data.{parameter.id}"
    if parameter.is_tensor:
        layout = FORMAT_BY_CODE[case.example.launch.row.formats[case.op.tensor_names.index(parameter.name)]]
        return f"acl.{parameter.getter}({value}{f', ACL_FORMAT_{layout}' * (layout != 'ND')})"
    if parameter.getter == "String":
        return f"&{value}[0]"
    values = ".values" * (parameter.name in case.op.constants)
    return f"acl.{parameter.getter}({value}{values})" if parameter.getter.endswith("Array") else value
