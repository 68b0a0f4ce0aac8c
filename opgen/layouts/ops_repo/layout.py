"""The files that the vendor's ops repositories expect of an operator, under the names that their CMake looks for."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from opgen.emit import cpp
from opgen.hardware import CHIPS
from opgen.layouts.layout import Role
from opgen.layouts.prototype import prototype_links
from opgen.layouts.repository.layout import SOURCE_PATHS, RepositoryLayout
from opgen.layouts.summary import summarise
from opgen.schedules.schedule import Schedule
from opgen.schedules.sources import SourceWriter

_TEMPLATES = "layouts/ops_repo/"


class OpsRepo(RepositoryLayout):
    name = "ops-repo"
    infers_dtypes_apart = True
    operator_paths = SOURCE_PATHS | {
        "host.dtypes": "op_graph/{0}_graph_infer.cpp",
        "graph_prototype": "op_graph/{0}_proto.h",
        "tensorflow": "framework/{0}_tf_plugin.cpp",
        "onnx": "framework/{0}_onnx_plugin.cpp",
        "example": "examples/test_aclnn_{0}.cpp",
        "example_case": "examples/{0}_case.h",
        "inference_test": "tests/ut/op_host/test_{0}_infershape.cpp",
        "tiling_test": "tests/ut/op_host/test_{0}_tiling.cpp",
        "kernel_test": "tests/ut/op_kernel/test_{0}.cpp",
        "kernel_test_tiling": "tests/ut/op_kernel/{0}_tiling.h",
        "pytorch": "pytorch/{0}_torch.cpp",
        "pytorch_meta": "pytorch/{0}_meta.h",
    }

    def other_files(self, schedule: Schedule, writer: SourceWriter, sources: Container[Role]) -> dict[Role, str]:
        from opgen.layouts.calling.cpp_case import case_files, cpp_case
        from opgen.layouts.ops_repo.callers import caller_files
        from opgen.layouts.ops_repo.unit_tests import unit_test_files

        op, render = schedule.op, self.templates.render
        heading = cpp.comment_lines(op.description) if op.description else []
        prototype = {"op": op, "heading": heading, "links": prototype_links(schedule.plan)}
        files = {
            Role("host.dtypes", op.name): writer.host(f"{_TEMPLATES}op_graph/graph_infer.cpp"),
            Role("graph_prototype", op.name): render(f"{_TEMPLATES}op_graph/proto.h", prototype),
            Role("CMakeLists.txt"): render(f"{_TEMPLATES}CMakeLists.txt", {"op": op}),
        }
        case = cpp_case(schedule, large=False)
        files |= caller_files(schedule, case, self.templates)
        if case:
            files |= case_files(case, self.templates) | unit_test_files(schedule, case, self.templates)
        readme = {
            "op": summarise(schedule, sources),
            "roles": {role.name for role in files},
            "steps": self.steps(schedule),
        }
        return files | {Role("README.md"): render(f"{_TEMPLATES}README.md", readme)}

    def warnings(self, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
        from opgen.layouts.ops_repo.callers import caller_warnings

        return caller_warnings(schedules[0])

    def steps(self, schedule: Schedule) -> list[str]:
        op = schedule.op
        tested = next(chip.family for chip in CHIPS.values() if chip.family in op.families)  # by the unit tests
        return self.templates.render(f"{_TEMPLATES}steps.md", {"op": op, "soc": tested.name}).splitlines()
