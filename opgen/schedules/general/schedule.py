"""The general schedule."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from opgen.base.errors import problem
from opgen.emit.code import Code
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.ir.operator import Operator
from opgen.schedules.general.code import box_code
from opgen.schedules.schedule import Schedule
from opgen.stages.stage import Stage
from opgen.vector.plan import Plan, make_plan

if TYPE_CHECKING:
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.general.tiling import BoxTiler


class General(Schedule):
    name = "general"
    reserved_names = "blocks box boxes budget buffers cut needs results shared slots space worthwhile"
    reduced_count = "tiling_.boxes.reducedCount"

    @classmethod
    def fits(cls, op: Operator, stage: Stage) -> bool:
        return True

    @classmethod
    def of(cls, op: Operator, stage: Stage) -> Schedule:
        require_padded_copies(op, stage)
        return cls(replace(make_plan(op, stage), staggers=not stage.reduces))

    @property
    def own_buffers(self) -> int:
        return box_buffers(self.plan)

    def code(self, names: Names, types: RowTypes) -> Code:
        return box_code(self.plan, names, types)

    def tiler(self) -> BoxTiler:
        from opgen.schedules.general.tiling import BoxTiler

        return BoxTiler(self.plan, self.names())

    def case_maker(self, effort: Effort) -> CaseMaker:
        from opgen.schedules.general.cases import BoxCases

        return BoxCases(self.plan, effort)

    def explain(self, launch: Launch) -> Account:
        from opgen.schedules.general.explanation import explain_general

        return explain_general(launch, self.tiler().tile(launch.case))


def box_buffers(plan: Plan) -> int:
    """Each tensor may need a buffer for Gather, and the kernel has one for scratch and two for tables."""
    return len(plan.moved) + 3


def require_padded_copies(op: Operator, stage: Stage) -> None:
    for family in (family for family in op.families if not family.pads):
        message = f"{family.name} has no DataCopyPad, which a formula that {stage.along_axes} needs"
        raise problem(op.soc_position, message, "Leave it out of `soc`, or leave `compute` out for a skeleton")
