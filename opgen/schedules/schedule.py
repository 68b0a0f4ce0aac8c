"""What the rest of opgen asks of a schedule."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from opgen.base.errors import problem
from opgen.emit.code import Code
from opgen.emit.conditions import RowTypes
from opgen.emit.formulas import FormulaWriter
from opgen.emit.names import Names
from opgen.emit.placeholders import Placeholder, placeholders
from opgen.emit.routine import RoutineWriter
from opgen.ir.operator import Operator
from opgen.schedules.limits import ALIGN_LENGTH, MAX_BUFFERS, RESERVED_UB_BYTES
from opgen.stages.stage import Stage
from opgen.vector.plan import Plan, make_plan
from opgen.vector.routine import Routine

if TYPE_CHECKING:
    from opgen.cases.case import Case
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.tiler import Tiler

RELEASED_MARK = "+released"  # after the name of a skeleton that is still that of release 0.1.0


class Schedule(ABC):
    """One way to cut an operator's work into tiles and to move them. An instance is the kernel of one operator."""

    name: str
    folder: ClassVar[str] = ""  # of its templates, unless that has its name
    reserved_names = ""  # the variables of its templates, which no tensor may be called
    reduced_count: ClassVar[str] = ""  # how its kernel spells the number of elements that each result covers
    relates_dims: ClassVar[bool] = True  # whether it knows which dims of the tensors belong together
    limits_sizes: ClassVar[bool] = False  # tiling refuses ordinary calls too, as where a row does not fit UB

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.op = plan.op
        self.first_key = 0  # of tiling, where other schedules have those before it

    @property
    def record(self) -> str:
        """What a project's state calls it."""
        return self.name + RELEASED_MARK * self.op.released_skeleton

    @property
    def parts(self) -> Sequence[Schedule]:
        """In the order in which tiling tries them. The last one takes whatever the others leave."""
        return (self,)

    @property
    def key_count(self) -> int:
        """The tiling keys that it takes beside other schedules."""
        return 2

    def part_for(self, case: Case) -> Schedule:
        """The one that runs a launch. Raises RefusalError."""
        return self

    # Planning

    @classmethod
    @abstractmethod
    def fits(cls, op: Operator, stage: Stage) -> bool:
        """Whether it covers every shape that the spec admits."""

    @classmethod
    def helps(cls, op: Operator, stage: Stage) -> bool:
        """Whether it takes some of them, beside a later schedule. It then has `class.j2` and `cut.j2` too."""
        return False

    @classmethod
    def of(cls, op: Operator, stage: Stage) -> Schedule:
        """Raises InputError for what this schedule, or a chip, cannot do."""
        return cls(make_plan(op, stage))

    @property
    def own_buffers(self) -> int:
        """The most UB buffers that its kernel takes beside those of the plan."""
        return 0

    @property
    def buffer_count(self) -> int:
        plan = self.plan
        return self.own_buffers + max(sum(each.copies for each in plan.buffers_for(row)) for row in plan.variants)

    def require_room(self) -> None:
        buffers = self.buffer_count
        for family, rows in self.plan.rows.items():
            most = (family.ub_reported_bytes - RESERVED_UB_BYTES) // ALIGN_LENGTH
            for size in map(self.plan.ub_bytes_per_element, rows):
                if buffers > MAX_BUFFERS or size > most:
                    needs = f"{buffers} UB buffers with {size} bytes per element"
                    message = f"{self.op.name} needs {needs}, and {family.name} has room for {MAX_BUFFERS} with {most}"
                    hint = "Split it into two operators, or keep fewer values alive at once"
                    raise problem(self.op.position, message, hint)

    # Code, with `kernel.cpp.j2`, `tiling_data.h.j2` and `tiling.j2` in `templates/schedules/<name>`

    @abstractmethod
    def code(self, names: Names, types: RowTypes) -> Code: ...

    def names(self) -> Names:
        """The C++ identifiers, as the generated code has them."""
        return Names(self.plan, self.reserved_names.split())

    def writer(self, routine: Routine, names: Names) -> RoutineWriter:
        return RoutineWriter(routine, self.plan, names, self.reduced_count)

    def formula_writer(self, names: Names, types: RowTypes) -> FormulaWriter:
        return FormulaWriter(self.plan, names, self.writer)

    def placeholders(self, names: Names) -> list[Placeholder]:
        return list(placeholders(self.plan, names, copies_inputs=True))

    # Reference tiling and cases. A schedule imports these on demand, since `generate` needs neither them nor NumPy.

    @abstractmethod
    def tiler(self) -> Tiler[Any]: ...

    @abstractmethod
    def case_maker(self, effort: Effort) -> CaseMaker: ...

    # Explanation, which is imported on demand too

    @abstractmethod
    def explain(self, launch: Launch) -> Account:
        """Raises RefusalError where tiling must refuse the shapes."""
