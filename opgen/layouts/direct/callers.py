"""What calls a kernel that is launched directly: a program that checks itself, and PyTorch."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from typing import Protocol

from opgen.base.signature import Attr
from opgen.emit.names import free_identifier
from opgen.emit.templates import Templates
from opgen.hardware import DTYPES
from opgen.layouts.calling.binding import describe_binding, meta_files
from opgen.layouts.calling.cases import choose_examples
from opgen.layouts.calling.cpp_case import case_files, cpp_case
from opgen.layouts.calling.gradients import gradient_warnings, gradients_text
from opgen.layouts.calling.parameters import TORCH_DTYPES, Parameter
from opgen.layouts.calling.plugins import FRAMEWORKS
from opgen.layouts.calling.schemas import torch_obstacle
from opgen.layouts.direct.chips import launches_directly
from opgen.layouts.layout import Role
from opgen.schedules.schedule import Schedule

_TEMPLATES = "layouts/direct/"


class Extended(Protocol):
    """What a layout settles about its PyTorch extension."""

    templates: Templates
    package: str
    copies_inputs: bool

    def extension(self, schedules: Sequence[Schedule]) -> str: ...

    def differentiable(self, schedules: Sequence[Schedule]) -> Sequence[Schedule]: ...


def program_files(schedule: Schedule, templates: Templates) -> dict[Role, str]:
    op, case, names = schedule.op, cpp_case(schedule, large=True), schedule.names()
    if case is None:
        return {}
    inputs, outputs = ([t for t in side if not t.in_place] for side in (op.inputs, op.outputs))
    described = {
        t.name: f"{'Constant' if t.constant else ''}Arg(data.{names.tensors[t.name]})" for t in inputs + outputs
    }
    program = {
        "op": op,
        "arguments": [
            *(described[tensor.name] for tensor in inputs),
            *(f"data.{names.attrs[attr.name]}" for attr in op.attrs),
            *(described[tensor.name] for tensor in outputs),
        ],
        "uploads": [(names.tensors[t.name], t.is_list) for t in inputs + outputs if not t.constant],
    }
    return case_files(case, templates) | {
        Role("program", op.name): templates.render(f"{_TEMPLATES}examples/main.cpp", program),
        Role("examples/arguments.h"): templates.render(f"{_TEMPLATES}examples/arguments.h"),
        Role("examples/device.h"): templates.render("layouts/calling/device.h"),
    }


def pytorch_files(layout: Extended, schedules: Sequence[Schedule]) -> dict[Role, str]:
    bound, templates = [schedule for schedule in schedules if not torch_obstacle(schedule)], layout.templates
    if not bound:
        return {}
    files = meta_files(bound, templates)
    for binding in map(describe_binding, bound):
        plan = free_identifier("plan", [parameter.id for parameter in binding.parameters])
        variables = {"binding": binding, "plan": plan, "arguments": list(map(_argument, binding.parameters))}
        files[Role("binding", binding.op.name)] = templates.render(f"{_TEMPLATES}pytorch/binding.h", variables)
    dtypes = [(aten, DTYPES[name].enum) for name, (aten, _) in TORCH_DTYPES.items() if name in DTYPES]
    shared = {"torch_dtypes": dtypes, "copies_inputs": layout.copies_inputs}
    files[Role("pytorch/torch_direct.h")] = templates.render(f"{_TEMPLATES}pytorch/torch_direct.h", shared)
    files[Role("pytorch/extension.cpp")] = layout.extension(bound)
    gradients = gradients_text(layout.differentiable(bound), templates)
    return files | ({Role(f"{layout.package}/gradients.py"): gradients} if gradients else {})


def _argument(parameter: Parameter) -> str:
    """For `Plan<Op>`."""
    if not isinstance(parameter.source, Attr):
        return f"binding::{'' if parameter.is_tensor else 'Constant'}Arg({parameter.id})"
    kind = {"list_int": "int64_t", "list_float": "float", "list_bool": "bool"}.get(parameter.source.type)
    return f"binding::Vector<{kind}>({parameter.value})" if kind else parameter.value


def caller_warnings(layout: Extended, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
    for schedule in schedules:
        op = schedule.op
        if obstacle := torch_obstacle(schedule):
            yield f"{op.name} gets no PyTorch binding, since {obstacle}"
        if op.name not in changed:
            continue
        if not choose_examples(schedule):
            yield f"{op.name} gets no program, since opgen found no call whose outputs' shapes it knows"
        if others := [family.name for family in op.families if not launches_directly(family)]:
            yield f"{op.name} is not built for {' or '.join(others)}, which takes no direct launch"
        for caller in [*(name for name in op.callers if name in FRAMEWORKS), *["legacy"] * bool(op.legacy)]:
            yield f"{op.name} gets no {caller} files, since no graph calls a kernel that is launched directly"
    yield from gradient_warnings(layout.differentiable([each for each in schedules if not torch_obstacle(each)]))
