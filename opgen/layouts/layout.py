"""What the rest of opgen asks of a layout."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Sequence
from typing import ClassVar, NamedTuple

from opgen.base.errors import problem
from opgen.emit.templates import Templates
from opgen.schedules.schedule import Schedule

# The roles of an operator's own sources, and how those of the shared headers begin. A layout adds its own.
HOST, KERNEL, TILING_DATA, MATH = "host", "kernel", "kernel_tiling", "kernel_math"
HOST_LIB, KERNEL_LIB = "host_lib/", "kernel_lib/"
RELEASED = "released"  # msopgen as release 0.1.0 wrote it. A project may be in this layout, but nobody can ask for it


class Role(NamedTuple):
    """What a file is for, whatever its path. Edits follow a role."""

    name: str
    operator: str = ""  # none for a file of the whole project

    @property
    def is_shared_header(self) -> bool:
        return self.name.startswith((HOST_LIB, KERNEL_LIB))


class Rendered(NamedTuple):
    files: dict[str, str]  # by path
    roles: dict[str, Role]  # by path
    schedules: dict[str, str]  # the name of each operator's


class Layout(ABC):
    name: ClassVar[str]

    def __init__(self, templates: Templates) -> None:
        self.templates = templates

    @classmethod
    @abstractmethod
    def path(cls, role: Role) -> str: ...

    @abstractmethod
    def files(self, schedules: Sequence[Schedule]) -> dict[Role, str]:
        """The text of each file of a project with these operators, of which there is at least one."""

    def warnings(self, schedules: Sequence[Schedule], changed: Container[str]) -> Iterator[str]:
        """`changed` names the operators that this run generates."""
        yield from ()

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
