"""The files that vllm-ascend expects of an operator, and the lines that its shared files need."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from opgen.layouts.layout import Role
from opgen.layouts.repository.layout import SOURCE_PATHS, RepositoryLayout
from opgen.layouts.summary import summarise
from opgen.schedules.schedule import Schedule
from opgen.schedules.sources import SourceWriter

_TEMPLATES = "layouts/vllm_ascend/"
_CHIPS = ("ascend310p", "ascend910b", "ascend910_93", "ascend950")  # that the repository builds for


class VllmAscend(RepositoryLayout):
    name = "vllm-ascend"
    infers_dtypes_apart = False
    operator_paths = SOURCE_PATHS | {
        "adapter": "{0}_torch_adpt.h",
        "pytorch_meta": "{0}_meta.h",
        "aclnn_cases": "tests/{0}_cases.py",
        "torch_test": "tests/test_{0}.py",
    }

    def other_files(self, schedule: Schedule, writer: SourceWriter, sources: Container[Role]) -> dict[Role, str]:
        from opgen.layouts.vllm_ascend.adapter import adapter_files

        op, render = schedule.op, self.templates.render
        files = adapter_files(schedule, self.templates)
        readme = {"op": summarise(schedule, sources), "has_adapter": bool(files), "steps": self.steps(schedule)}
        return files | {
            Role("CMakeLists.txt"): render(f"{_TEMPLATES}CMakeLists.txt"),
            Role("op_host/CMakeLists.txt"): render(f"{_TEMPLATES}host_CMakeLists.txt", {"op": op}),
            Role("README.md"): render(f"{_TEMPLATES}README.md", readme),
        }

    def warnings(self, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
        from opgen.layouts.calling.plugins import FRAMEWORKS
        from opgen.layouts.vllm_ascend.adapter import adapter_obstacle

        op = schedules[0].op
        yield from (
            f"{op.name} is not built for {family.name}, which vllm-ascend does not support"
            for family in op.families
            if family.name not in _CHIPS
        )
        if obstacle := adapter_obstacle(schedules[0]):
            yield f"{op.name} gets no PyTorch adapter, since {obstacle}"
        yield from (
            f"{op.name} gets no {c} plugin, since vllm-ascend builds none" for c in op.callers if c in FRAMEWORKS
        )
        if op.gradient:
            yield f"{op.name} gets no gradient, since vllm-ascend registers none"

    def steps(self, schedule: Schedule) -> list[str]:
        from opgen.layouts.calling.binding import describe_binding
        from opgen.layouts.vllm_ascend.adapter import adapter_obstacle

        binding = None if adapter_obstacle(schedule) else describe_binding(schedule)
        chips = [family.name for family in schedule.op.families if family.name in _CHIPS] or _CHIPS
        steps = {"op": schedule.op, "binding": binding, "chips": chips}
        return self.templates.render(f"{_TEMPLATES}steps.md", steps).splitlines()
