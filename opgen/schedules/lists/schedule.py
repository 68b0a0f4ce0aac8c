"""The lists schedule."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opgen.emit.code import Code
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.ir.operator import Operator
from opgen.schedules.general.schedule import General, require_padded_copies
from opgen.schedules.lists.code import list_code
from opgen.schedules.lists.plan import Foreach, plan_foreach
from opgen.schedules.schedule import Schedule
from opgen.stages.stage import Stage
from opgen.vector.plan import Plan, make_plan

if TYPE_CHECKING:
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.lists.tiling import ListTiler


class Lists(Schedule):
    name = "lists"
    reserved_names = (
        f"{General.reserved_names} extents fixedBytes lengths member members owners resultBytes scratchLength"
    )
    reduced_count = "boxes_.reducedCount"

    def __init__(self, plan: Plan, foreach: Foreach) -> None:
        super().__init__(plan)
        self.foreach = foreach

    @classmethod
    def fits(cls, op: Operator, stage: Stage) -> bool:
        return op.is_foreach

    @classmethod
    def of(cls, op: Operator, stage: Stage) -> Schedule:
        assert op.formula is not None
        foreach = plan_foreach(op, op.formula, stage)
        if stage.reduces:
            require_padded_copies(op, stage)
        return cls(make_plan(op, stage), foreach)

    @property
    def own_buffers(self) -> int:
        """The reducer's scratch and table."""
        return 2 if self.plan.reduces else 0

    def code(self, names: Names, types: RowTypes) -> Code:
        return list_code(self.plan, self.foreach, names)

    def tiler(self) -> ListTiler:
        from opgen.schedules.lists.tiling import ListTiler

        return ListTiler(self.plan, self.names())

    def case_maker(self, effort: Effort) -> CaseMaker:
        from opgen.schedules.lists.cases import ListCases

        return ListCases(self.plan, effort)

    def explain(self, launch: Launch) -> Account:
        from opgen.schedules.lists.explanation import explain_lists

        return explain_lists(launch, self.tiler().tile(launch.case), self.foreach)
