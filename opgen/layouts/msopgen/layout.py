"""Which files a project has, and where each goes."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import partial

from opgen.hardware import snake_case
from opgen.layouts.headers import shared_headers
from opgen.layouts.layout import HOST, HOST_LIB, KERNEL, KERNEL_LIB, MATH, TILING_DATA, File, Layout, Role
from opgen.layouts.msopgen.build import Summary, build_files, summarise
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
        """Most projects have neither callers nor legacy prototypes, so those modules load on demand."""
        files: list[File] = []
        included: dict[str, set[str]] = {HOST_LIB: set(), KERNEL_LIB: set()}
        for schedule in schedules:
            op, sources = schedule.op, self.sources(schedule)
            own = {HOST: sources.host, KERNEL: sources.kernel, TILING_DATA: sources.tiling_data}
            included[HOST_LIB].update(sources.host_headers)
            included[KERNEL_LIB].update(sources.kernel_headers)
            if sources.math:
                own[MATH] = sources.math
            if op.legacy:
                from opgen.layouts.msopgen.prototypes import LEGACY_HEADER, prototype_files

                own |= prototype_files(schedule, self.templates, self.lib)
                included[HOST_LIB].add(LEGACY_HEADER)
            files += [File(Role(role, op.name), text) for role, text in own.items()]
        if any(schedule.op.callers for schedule in schedules):
            from opgen.layouts.msopgen.callers import caller_files

            files += caller_files(schedules, self.templates)
        yield from files
        variables = self.header_variables(schedules)
        for library, side in SIDES.items():
            yield from shared_headers(library, included[library], partial(self._header, side, variables))
        roles = {file.role for file in files}
        summaries = [self.summary(schedule, roles) for schedule in schedules]
        yield from build_files([schedule.op for schedule in schedules], summaries, self.templates)

    def warnings(self, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
        if any(schedule.op.callers for schedule in schedules):
            from opgen.layouts.msopgen.callers import caller_warnings

            yield from caller_warnings(schedules, changed)

    def sources(self, schedule: Schedule) -> Sources:
        return render_sources(schedule, self.templates, "layouts/msopgen/op_host/host.cpp")

    def summary(self, schedule: Schedule, roles: Container[Role]) -> Summary:
        return summarise(schedule, roles)

    def header_template(self, side: str, header: str) -> str:
        return f"lib/{side}/{header}"

    def header_variables(self, schedules: Sequence[Schedule]) -> object:
        """None, so that a header is the same in every project."""
        return None

    def _header(self, side: str, variables: object, header: str) -> str | None:
        template = self.header_template(side, header)
        return self.templates.render(template, variables) if self.templates.has(template) else None
