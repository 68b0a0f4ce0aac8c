"""The sources of an operator whose definition, inference and tiling go into three libraries of a repository."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Container, Iterator, Sequence
from typing import ClassVar

from opgen.base.errors import problem
from opgen.layouts.layout import HOST, KERNEL, MATH, TILING_DATA, Layout, Role
from opgen.schedules.schedule import Schedule
from opgen.schedules.sources import SourceWriter

SOURCE_PATHS = {
    HOST: "op_host/{0}_tiling.cpp",
    "host.common": "op_host/{0}_common.h",
    "host.definition": "op_host/{0}_def.cpp",
    "host.inference": "op_host/{0}_infershape.cpp",
    KERNEL: "op_kernel/{0}.h",
    "kernel.entry": "op_kernel/{0}.cpp",
    TILING_DATA: "op_kernel/{0}_tiling_data.h",
    MATH: "op_kernel/{0}_math.h",
}
_TEMPLATES = "layouts/repository/"


class RepositoryLayout(Layout):
    infers_dtypes_apart: ClassVar[bool]  # from the shapes, in a file of the subclass's

    @abstractmethod
    def other_files(self, schedule: Schedule, writer: SourceWriter, sources: Container[Role]) -> dict[Role, str]:
        """Those that build, call, test and describe the operator."""

    def files(self, schedules: Sequence[Schedule]) -> dict[Role, str]:
        schedule, op = schedules[0], schedules[0].op
        for other in (each.op for each in schedules[1:]):
            message = f"the layout {self.name} is the folder of one operator, and this one has {op.name}"
            raise problem(other.position, message, f"Generate {other.name} into a folder {other.snake} beside it")
        writer = SourceWriter(schedule, self.templates, f"{op.snake}_tiling_data.h")
        tiled = [index for index, tensor in enumerate(op.inputs) if tensor.value_depend]
        inferred = [index for index in tiled if op.inputs[index].value_depend != "tiling"]
        own = {
            HOST: writer.host(f"{_TEMPLATES}op_host/tiling.cpp", values_read=tiled),
            "host.common": writer.host(f"{_TEMPLATES}op_host/common.h", inline="inline "),
            "host.definition": writer.host(f"{_TEMPLATES}op_host/def.cpp", tiling_function=""),
            "host.inference": writer.host(
                f"{_TEMPLATES}op_host/infershape.cpp", values_read=inferred, with_dtypes=not self.infers_dtypes_apart
            ),
            KERNEL: writer.kernel(f"{_TEMPLATES}op_kernel/kernel.h"),
            "kernel.entry": writer.kernel(f"{_TEMPLATES}op_kernel/entry.cpp"),
            TILING_DATA: writer.tiling_data(),
            MATH: writer.math(),
        }
        files = {Role(role, op.name): text for role, text in own.items() if text}
        files |= self.library(writer.contexts.host.headers, writer.kernel_headers)
        return files | self.other_files(schedule, writer, files)

    def instructions(self, schedules: Sequence[Schedule], folder: str) -> Iterator[str]:
        if folder != (name := schedules[0].op.snake):
            yield f"Name this folder {name}: the repository's build knows an operator by its folder."
        yield from self.steps(schedules[0])

    @abstractmethod
    def steps(self, schedule: Schedule) -> list[str]:
        """The lines on the repository's own files, and on how to build."""
