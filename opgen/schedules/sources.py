"""Renders an operator's own sources, wherever a layout puts them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from opgen.emit.conditions import RowTypes
from opgen.emit.host import HostContext, host_context
from opgen.emit.kernel import KernelContext, TilingDataContext, kernel_context, tiling_data_context
from opgen.emit.templates import Templates
from opgen.ir.operator import Operator
from opgen.schedules.schedule import Schedule
from opgen.vector.compose import nearest_mode, rounds_floats
from opgen.vector.maths import MATH_FUNCTIONS


class Contexts(NamedTuple):
    host: HostContext
    kernel: KernelContext
    tiling_data: TilingDataContext
    simpler: Mapping[str, KernelContext]  # by the name of each schedule that tiling tries first


class MathContext(NamedTuple):
    op: Operator
    helper_text: str


class Rounding(NamedTuple):
    """What the template of a maths function is given."""

    rounds_floats: bool  # whether Cast rounds a float to a whole float
    nearest: str  # the mode that rounds to the nearest


class Sources(NamedTuple):
    host: str
    kernel: str
    tiling_data: str
    math: str  # empty where the kernel needs no maths function
    host_headers: Sequence[str]  # those of the library that they include
    kernel_headers: Sequence[str]


def _folder(schedule: Schedule) -> str:
    return f"schedules/{schedule.folder or schedule.name}"


def contexts_of(schedule: Schedule) -> Contexts:
    plan, names, last = schedule.plan, schedule.names(), schedule.parts[-1]
    types = RowTypes(plan, names)
    code = schedule.code(names, types)
    others = [part.plan for part in schedule.parts[:-1]]
    placeholders = [] if plan.op.maths else schedule.placeholders(names)
    return Contexts(
        host_context(plan, names, code, f"{_folder(last)}/tiling.j2"),
        kernel_context(plan, names, types, code, last.formula_writer(names, types), placeholders, others),
        tiling_data_context(plan, names, code),
        {
            part.name: kernel_context(part.plan, names, types, own, part.formula_writer(names, types), [])
            for part, own in zip(schedule.parts, code.simpler, strict=False)
        },
    )


def render_sources(schedule: Schedule, templates: Templates, host_template: str) -> Sources:
    """`host_template` is the layout's, which joins the parts under `templates/host`."""
    (host, kernel, tiling_data, simpler), folder = contexts_of(schedule), _folder(schedule.parts[-1])
    classes = [templates.render(f"schedules/{name}/class", context) for name, context in simpler.items()]
    return Sources(
        templates.render(host_template, host),
        templates.render(f"{folder}/kernel.cpp", replace(kernel, simpler_classes=classes)),
        templates.render(f"{folder}/tiling_data.h", tiling_data),
        render_math(kernel, templates, "kernel/math.h"),
        host.headers,
        [*kernel.schedule.kernel_headers, *kernel.schedule.tiling_headers],
    )


def render_math(kernel: KernelContext, templates: Templates, template: str) -> str:
    rounding = Rounding(rounds_floats(kernel.op.families), nearest_mode(kernel.op.families))
    text = "\n".join(templates.render(f"math/{MATH_FUNCTIONS[name].template}.h", rounding) for name in kernel.helpers)
    return text and templates.render(template, MathContext(kernel.op, text))
