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


def contexts_of(schedule: Schedule, tiling_header: str = "", *, macros: bool = True) -> Contexts:
    plan, names, last = schedule.plan, schedule.names(), schedule.parts[-1]
    types = RowTypes(plan, names, macros=macros)
    code = schedule.code(names, types)
    others = [part.plan for part in schedule.parts[:-1]]
    placeholders = [] if plan.op.maths else schedule.placeholders(names)
    writer = last.formula_writer(names, types)
    return Contexts(
        host_context(plan, names, code, f"{_folder(last)}/tiling.j2"),
        kernel_context(plan, names, types, code, writer, placeholders, others, tiling_header),
        tiling_data_context(plan, names, code),
        {
            part.name: kernel_context(part.plan, names, types, own, part.formula_writer(names, types), [])
            for part, own in zip(schedule.parts, code.simpler, strict=False)
        },
    )


class SourceWriter:
    """For a layout that spreads the host or the kernel over several files.

    `tiling_header` is what the kernel includes for its tiling struct. Without `macros`, the entry takes its dtypes as
    template parameters.
    """

    def __init__(
        self, schedule: Schedule, templates: Templates, tiling_header: str = "", *, macros: bool = True
    ) -> None:
        self._templates, self._folder = templates, _folder(schedule.parts[-1])
        self.contexts = contexts_of(schedule, tiling_header, macros=macros)
        code = self.contexts.kernel.schedule
        self.kernel_headers = [*code.kernel_headers, *code.tiling_headers]

    def host(self, template: str, **more: object) -> str:
        """The template joins parts of those under `templates/host`."""
        return self._templates.render(template, vars(self.contexts.host) | more)

    def kernel(self, outline: str = "kernel/outline.cpp", **more: object) -> str:
        """Another `outline` extends the usual one."""
        simpler = self.contexts.simpler.items()
        classes = [self._templates.render(f"schedules/{name}/class", context) for name, context in simpler]
        context = replace(self.contexts.kernel, simpler_classes=classes, outline=f"{outline}.j2")
        return self._templates.render(f"{self._folder}/kernel.cpp", vars(context) | more)

    def tiling_data(self) -> str:
        return self._templates.render(f"{self._folder}/tiling_data.h", self.contexts.tiling_data)

    def math(self) -> str:
        return render_math(self.contexts.kernel, self._templates, "kernel/math.h")


def render_sources(schedule: Schedule, templates: Templates, host_template: str) -> Sources:
    """With the host and the kernel in one file each."""
    writer = SourceWriter(schedule, templates)
    texts = writer.host(host_template), writer.kernel(), writer.tiling_data(), writer.math()
    return Sources(*texts, writer.contexts.host.headers, writer.kernel_headers)


def render_math(kernel: KernelContext, templates: Templates, template: str) -> str:
    rounding = Rounding(rounds_floats(kernel.op.families), nearest_mode(kernel.op.families))
    text = "\n".join(templates.render(f"math/{MATH_FUNCTIONS[name].template}.h", rounding) for name in kernel.helpers)
    return text and templates.render(template, MathContext(kernel.op, text))
