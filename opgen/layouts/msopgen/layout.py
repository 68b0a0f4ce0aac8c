"""Which files a project has, and where each goes."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from opgen.layouts.layout import HOST, HOST_LIB, KERNEL, KERNEL_LIB, MATH, TILING_DATA, Layout, Role
from opgen.layouts.msopgen.build import build_files
from opgen.layouts.summary import Summary, summarise
from opgen.schedules.schedule import Schedule
from opgen.schedules.sources import Sources, render_sources

OPERATOR_PATHS = {
    HOST: "op_host/{0}.cpp",
    KERNEL: "op_kernel/{0}.cpp",
    TILING_DATA: "op_kernel/{0}_tiling.h",
    MATH: "op_kernel/{0}_math.h",
    "prototype": "op_proto/{0}.h",
    "prototype_inference": "op_proto/{0}.cpp",
    "tensorflow": "framework/tf_plugin/tensorflow_{0}_plugin.cc",
    "onnx": "framework/onnx_plugin/{0}_plugin.cc",
    "aclnn": "examples/{0}_aclnn.cpp",
    "aclnn_cases": "examples/{0}_cases.py",
    "pytorch": "pytorch/{0}_torch.cpp",
    "pytorch_meta": "pytorch/{0}_meta.h",
}


class Msopgen(Layout):
    name = "msopgen"
    operator_paths = OPERATOR_PATHS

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

            files |= caller_files(schedules, self.templates, self.pytorch_files)
        files |= self.library(included[HOST_LIB], included[KERNEL_LIB])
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

    def pytorch_files(self, schedules: Sequence[Schedule], shared: object) -> dict[Role, str]:
        """`shared` is what the callers' templates of the whole project are given."""
        from opgen.layouts.calling.pytorch import pytorch_files

        return pytorch_files(schedules, self.templates)
