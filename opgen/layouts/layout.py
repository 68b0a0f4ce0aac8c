"""What the rest of opgen asks of a layout."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, NamedTuple

from opgen.base.errors import problem
from opgen.emit.templates import Templates
from opgen.hardware import Family, snake_case
from opgen.layouts.headers import shared_headers
from opgen.layouts.torch_operator import TorchOperator
from opgen.schedules.schedule import Schedule

# The roles of an operator's own sources, and how those of the shared headers begin. A layout adds its own.
# One that spreads the host or the kernel over several files calls the further ones `host.inference` and so on.
HOST, KERNEL, TILING_DATA, MATH = "host", "kernel", "kernel_tiling", "kernel_math"
HOST_LIB, KERNEL_LIB = "host_lib/", "kernel_lib/"
SIDES = {HOST_LIB: "op_host", KERNEL_LIB: "op_kernel"}
RELEASED = "released"  # msopgen as release 0.1.0 wrote it. A project may be in this layout, but nobody can ask for it


class Role(NamedTuple):
    """What a file is for, whatever its path. Edits follow a role."""

    name: str
    operator: str = ""  # none for a file of the whole project

    @property
    def is_shared_header(self) -> bool:
        return self.name.startswith((HOST_LIB, KERNEL_LIB))

    @property
    def whole(self) -> str:
        """The role that it is a part of."""
        return self.name.partition(".")[0] if self.operator else self.name


class Rendered(NamedTuple):
    files: dict[str, str]  # by path
    roles: dict[str, Role]  # by path
    schedules: dict[str, str]  # the name of each operator's


class Layout(ABC):
    name: ClassVar[str]
    operator_paths: ClassVar[Mapping[str, str]] = {}  # by role; `{0}` is the operator's name in snake case
    lib = "lib/"  # where each side keeps its shared headers

    def __init__(self, templates: Templates) -> None:
        self.templates = templates

    @classmethod
    def path(cls, role: Role) -> str:
        """A file of the whole project has its path for a role."""
        if role.operator:
            return cls.operator_paths[role.name].format(snake_case(role.operator))
        for library, side in SIDES.items():
            if role.name.startswith(library):
                return f"{side}/{cls.lib}{role.name.removeprefix(library)}"
        return role.name

    @abstractmethod
    def files(self, schedules: Sequence[Schedule]) -> dict[Role, str]:
        """The text of each file of a project with these operators, of which there is at least one."""

    def warnings(self, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
        """`changed` names the operators that this run generates."""
        yield from ()

    def instructions(self, schedules: Sequence[Schedule], folder: str) -> Iterator[str]:
        """Lines on what the user must do outside the project, whose folder has this name."""
        yield from ()

    def torch_operators(self, schedules: Sequence[Schedule]) -> list[TorchOperator]:
        """The schemas that it dictates to PyTorch. An operator that none of them reaches has its own."""
        return []

    def builds_for(self, family: Family) -> bool:
        return True

    def program(self, schedule: Schedule) -> list[str]:
        """The sources of a program that launches the kernel itself and checks it, if the layout has one."""
        return []

    def library(self, host: Iterable[str], kernel: Iterable[str]) -> dict[Role, str]:
        """These shared headers, and those that they include."""
        return {
            Role(library + name): text
            for (library, side), included in zip(SIDES.items(), (host, kernel), strict=True)
            for name, text in self.headers(side, set(included)).items()
        }

    def headers(self, side: str, included: set[str]) -> dict[str, str]:
        return shared_headers(self.templates, f"lib/{side}", included)

    def render(self, schedules: Sequence[Schedule]) -> Rendered:
        """The same schedules always give the same bytes."""
        operators = {schedule.op.name: schedule.op for schedule in schedules}
        files, roles = {}, {}
        for role, text in self.files(schedules).items() if schedules else ():
            path = self.path(role)
            if path in files:
                op = operators[role.operator]
                message = f"{op.name} and another operator of the project both get the file name {op.snake}"
                raise problem(op.position, message)
            files[path], roles[path] = text, role
        return Rendered(dict(sorted(files.items())), roles, {each.op.name: each.record for each in schedules})
