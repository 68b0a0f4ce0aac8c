"""A direct-launch project whose package, schemas and build script are those that the benchmark asks for."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from opgen.layouts.direct.layout import Build, Direct
from opgen.layouts.torch_operator import TorchOperator
from opgen.schedules.schedule import Schedule


class CannBench(Direct):
    name = "cann-bench"
    package = "cann_bench"
    copies_inputs = False

    def torch_operators(self, schedules: Sequence[Schedule]) -> list[TorchOperator]:
        from opgen.layouts.cann_bench.tasks import task_operators

        return task_operators(schedules)

    def extension(self, schedules: Sequence[Schedule]) -> str:
        from opgen.layouts.cann_bench.extension import extension_text

        return extension_text(schedules, self.templates, self.package)

    def differentiable(self, schedules: Sequence[Schedule]) -> Sequence[Schedule]:
        return []

    def build_templates(self, build: Build) -> dict[str, str]:
        return super().build_templates(build) | {
            name: f"layouts/cann_bench/{name}" for name in ("README.md", "build.sh")
        }

    def warnings(self, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
        from opgen.layouts.cann_bench.tasks import task_warnings

        yield from super().warnings(schedules, changed)
        yield from task_warnings(schedules, changed)
