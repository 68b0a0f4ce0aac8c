"""Which files a direct-launch project has, and where each goes."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from opgen.hardware import Family
from opgen.layouts.direct.chips import architectures, launches_directly
from opgen.layouts.layout import HOST, KERNEL, MATH, TILING_DATA, Layout, Role
from opgen.layouts.summary import Summary, summarise
from opgen.schedules.schedule import Schedule

_TEMPLATES = "layouts/direct/"


class Build(NamedTuple):
    package: str  # in Python, and the operators' namespace in PyTorch
    operators: list[Summary]
    programs: list[str]  # the operators that have one
    architectures: list[str]  # as the compiler calls them; the first is the default
    has_bindings: bool
    functions: list[str]  # their names in PyTorch
    has_gradients: bool


class Direct(Layout):
    name = "direct"
    package = "custom_ops"
    copies_inputs = True  # where they are not contiguous
    operator_paths = {  # noqa: RUF012
        HOST: "op_host/{0}.cpp",
        "host.header": "op_host/{0}.h",
        "host.harness": "harness/{0}_def.cpp",
        KERNEL: "op_kernel/{0}.h",
        "kernel.launch": "op_kernel/{0}_launch.asc",
        "kernel.launch_header": "op_kernel/{0}_launch.h",
        "kernel.harness": "harness/{0}_entry.cpp",
        TILING_DATA: "op_kernel/{0}_tiling.h",
        MATH: "op_kernel/{0}_math.h",
        "program": "examples/{0}_main.cpp",
        "example_case": "examples/{0}_case.h",
        "binding": "pytorch/{0}_torch.h",
        "pytorch_meta": "pytorch/{0}_meta.h",
    }

    def files(self, schedules: Sequence[Schedule]) -> dict[Role, str]:
        from opgen.layouts.direct.callers import program_files, pytorch_files
        from opgen.layouts.direct.sources import DirectSources

        files: dict[Role, str] = {}
        host_headers, kernel_headers = ["list_table.h"], []
        for schedule in schedules:
            sources = DirectSources(schedule, self.templates)
            files |= sources.files() | program_files(schedule, self.templates)
            host_headers += sources.host_headers
            kernel_headers += sources.kernel_headers
        files |= pytorch_files(self, schedules) | self.library(host_headers, kernel_headers)
        build = Build(
            package=self.package,
            operators=[summarise(schedule, files) for schedule in schedules],
            programs=[each.op.snake for each in schedules if Role("program", each.op.name) in files],
            architectures=architectures([schedule.op for schedule in schedules]),
            has_bindings=Role("pytorch/extension.cpp") in files,
            functions=self._functions([each for each in schedules if Role("binding", each.op.name) in files]),
            has_gradients=Role(f"{self.package}/gradients.py") in files,
        )
        return files | {
            Role(path): self.templates.render(name, build) for path, name in self.build_templates(build).items()
        }

    def _functions(self, schedules: Sequence[Schedule]) -> list[str]:
        dictated = {route.schedule: each.name for each in self.torch_operators(schedules) for route in each.routes}
        return list(dict.fromkeys(dictated.get(schedule, schedule.op.snake) for schedule in schedules))

    def build_templates(self, build: Build) -> dict[str, str]:
        """By path."""
        names = ["CMakeLists.txt", "README.md", *(["pyproject.toml", "setup.py"] * build.has_bindings)]
        templates = {name: _TEMPLATES + name for name in names}
        templates |= {".gitignore": f"{_TEMPLATES}gitignore", ".clang-format": "layouts/msopgen/clang-format"}
        return templates | ({f"{self.package}/__init__.py": f"{_TEMPLATES}package.py"} if build.has_bindings else {})

    def extension(self, schedules: Sequence[Schedule]) -> str:
        """The C++ that registers these operators with PyTorch."""
        from opgen.layouts.calling.binding import describe_binding

        bindings = list(map(describe_binding, schedules))
        return self.templates.render(
            f"{_TEMPLATES}pytorch/extension.cpp", {"package": self.package, "bindings": bindings}
        )

    def differentiable(self, schedules: Sequence[Schedule]) -> Sequence[Schedule]:
        """Those that autograd may know by their own schemas."""
        return schedules

    def builds_for(self, family: Family) -> bool:
        return launches_directly(family)

    def program(self, schedule: Schedule) -> list[str]:
        return [self.path(Role(role, schedule.op.name)) for role in ("program", HOST, "kernel.launch")]

    def warnings(self, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
        from opgen.layouts.direct.callers import caller_warnings

        return caller_warnings(self, schedules, changed)
