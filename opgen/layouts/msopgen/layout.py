"""Which files a project has, and where each goes."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from opgen.hardware import snake_case
from opgen.layouts.headers import shared_headers
from opgen.layouts.layout import HOST, HOST_LIB, KERNEL, KERNEL_LIB, MATH, TILING_DATA, Layout, Role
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

    def files(self, schedules: Sequence[Schedule]) -> dict[Role, str]:
        """Most projects have neither callers nor legacy prototypes, so those modules load on demand."""
        files: dict[Role, str] = {}
        included: dict[str, set[str]] = {HOST_LIB: set(), KERNEL_LIB: set()}
        for schedule in schedules:
            op, sources = schedule.op, self.sources(schedule)
            own = {HOST: sources.host, KERNEL: sources.kernel, TILING_DATA: sources.tiling_data}
            included[HOST_LIB].update(sources.host_headers)
            included[KERNEL_LIB].update(sources.kernel_headers)
            if sources.math:
                own[MATH] = sources.math
            if op.legacy:
                from opgen.layouts.msopgen.prototypes import prototype_files, prototype_headers

                own |= prototype_files(schedule, self.templates, self.lib)
                included[HOST_LIB].update(prototype_headers(op))
            files |= {Role(role, op.name): text for role, text in own.items()}
        if any(schedule.op.callers for schedule in schedules):
            from opgen.layouts.msopgen.callers import caller_files

            files |= caller_files(schedules, self.templates)
        for library, side in SIDES.items():
            files |= {Role(library + name): text for name, text in self.headers(side, included[library]).items()}
        summaries = [self.summary(schedule, files) for schedule in schedules]
        return files | build_files([schedule.op for schedule in schedules], summaries, self.templates)

    def warnings(self, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
        if any(schedule.op.callers for schedule in schedules):
            from opgen.layouts.msopgen.callers import caller_warnings

            yield from caller_warnings(schedules, changed)

    def sources(self, schedule: Schedule) -> Sources:
        return render_sources(schedule, self.templates, "layouts/msopgen/op_host/host.cpp")

    def summary(self, schedule: Schedule, roles: Container[Role]) -> Summary:
        return summarise(schedule, roles)

    def headers(self, side: str, included: set[str]) -> dict[str, str]:
        return shared_headers(self.templates, f"lib/{side}", included)
