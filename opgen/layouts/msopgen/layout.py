"""Which files a project has, and where each goes."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import partial

from opgen.hardware import snake_case
from opgen.layouts.headers import shared_headers
from opgen.layouts.layout import HOST, HOST_LIB, KERNEL, KERNEL_LIB, MATH, TILING_DATA, File, Layout, Role
from opgen.layouts.msopgen import callers
from opgen.layouts.msopgen.build import Summary, build_files, summarise
from opgen.layouts.msopgen.prototypes import LEGACY_HEADER, prototype_files
from opgen.schedules.schedule import Schedule
from opgen.schedules.sources import Sources, render_sources

# By role. A file of the whole project has its path for a role.
OPERATOR_PATHS = {
    HOST: "op_host/{}.cpp",
    KERNEL: "op_kernel/{}.cpp",
    TILING_DATA: "op_kernel/{}_tiling.h",
    MATH: "op_kernel/{}_math.h",
    "prototype": "op_proto/{}.h",
    "prototype_inference": "op_proto/{}.cpp",
    "tensorflow": "framework/tf_plugin/tensorflow_{}_plugin.cc",
    "onnx": "framework/onnx_plugin/{}_plugin.cc",
    "aclnn": "examples/{}_aclnn.cpp",
    "aclnn_cases": "examples/{}_cases.py",
    "pytorch": "pytorch/{}_torch.cpp",
}
SIDES = {HOST_LIB: "op_host", KERNEL_LIB: "op_kernel"}


class Msopgen(Layout):
    name = "msopgen"
    lib = "lib/"  # where each side keeps its shared headers

    @classmethod
    def path(cls, role: Role) -> str:
        if role.operator:
            return OPERATOR_PATHS[role.name].format(snake_case(role.operator))
        for library, side in SIDES.items():
            if role.name.startswith(library):
                return f"{side}/{cls.lib}{role.name.removeprefix(library)}"
        return role.name

    def files(self, schedules: Sequence[Schedule]) -> Iterator[File]:
        included: dict[str, set[str]] = {HOST_LIB: set(), KERNEL_LIB: set()}
        summaries = []
        possible = callers.possible_callers(schedules)
        for schedule in schedules:
            op, sources = schedule.op, self.sources(schedule)
            own = {HOST: sources.host, KERNEL: sources.kernel, TILING_DATA: sources.tiling_data}
            included[HOST_LIB].update(sources.host_headers)
            included[KERNEL_LIB].update(sources.kernel_headers)
            if sources.math:
                own[MATH] = sources.math
            if op.legacy:
                own |= prototype_files(schedule, self.templates, self.lib)
                included[HOST_LIB].add(LEGACY_HEADER)
            own |= callers.operator_files(schedule, possible[op.name], self.templates)
            yield from (File(Role(role, op.name), text) for role, text in own.items())
            summaries.append(self.summary(schedule, possible[op.name], has_math=MATH in own))
        variables = self.header_variables(schedules)
        for library, side in SIDES.items():
            yield from shared_headers(library, included[library], partial(self._header, side, variables))
        operators = [schedule.op for schedule in schedules]
        shared = build_files(operators, summaries, self.templates)
        shared |= callers.shared_files(operators, possible, self.templates)
        yield from (File(Role(path), text) for path, text in shared.items())

    def warnings(self, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
        return callers.warnings(schedules, changed)

    def sources(self, schedule: Schedule) -> Sources:
        return render_sources(schedule, self.templates, "layouts/msopgen/op_host/host.cpp")

    def summary(self, schedule: Schedule, callers: Sequence[str], *, has_math: bool) -> Summary:
        return summarise(schedule, callers, has_math=has_math)

    def header_template(self, side: str, header: str) -> str:
        return f"lib/{side}/{header}"

    def header_variables(self, schedules: Sequence[Schedule]) -> object:
        """None, so that a header is the same in every project."""
        return None

    def _header(self, side: str, variables: object, header: str) -> str | None:
        template = self.header_template(side, header)
        return self.templates.render(template, variables) if self.templates.has(template) else None
