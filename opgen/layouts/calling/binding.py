"""What the C++ of every PyTorch binding has in common, however it launches the kernel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from opgen.emit.templates import Templates
from opgen.ir.operator import Operator
from opgen.layouts.calling.meta import returned_type, write_meta
from opgen.layouts.calling.parameters import Parameter, aclnn_parameters
from opgen.layouts.calling.schemas import allocates, device_source, own_operators, schema_lines
from opgen.layouts.layout import Role
from opgen.schedules.schedule import Schedule

META = "pytorch_meta"  # the role of an operator's Meta function


class Registration(NamedTuple):
    name: str
    lines: list[str]  # its schema, as C++ strings
    function: str
    meta: str  # an expression


class Binding(NamedTuple):
    """`Run<Op>` takes all the parameters. `Compute<Op>` takes those that are given, and allocates the outputs."""

    op: Operator
    parameters: list[Parameter]
    given: list[Parameter]
    outputs: list[Parameter]  # empty where there is no `Compute<Op>`
    returns: str
    device: str | None
    registrations: list[Registration]


def describe_binding(schedule: Schedule) -> Binding:
    op, parameters = schedule.op, aclnn_parameters(schedule)
    registrations = [
        Registration(each.name, schema_lines(each.schema), f"Compute{op.name}", f"&binding::{op.name}Meta")
        if each.allocates
        else Registration(each.name, schema_lines(each.schema), f"Run{op.name}", "binding::NothingToAllocate()")
        for each in own_operators(schedule)
    ]
    given = [parameter for parameter in parameters if not parameter.is_output]
    outputs = parameters[len(given) :] if allocates(schedule) else []
    return Binding(op, parameters, given, outputs, returned_type(op), device_source(parameters), registrations)


def meta_files(schedules: Sequence[Schedule], templates: Templates, folder: str = "pytorch/") -> dict[Role, str]:
    return {
        Role(META, schedule.op.name): templates.render("layouts/calling/meta.h", write_meta(schedule))
        for schedule in filter(allocates, schedules)
    } | {Role(f"{folder}torch_shapes.h"): templates.render("layouts/calling/torch_shapes.h")}
