"""The skeleton schedule."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opgen.emit.code import Code
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.emit.placeholders import Placeholder, placeholders
from opgen.ir.operator import Operator
from opgen.schedules.schedule import Schedule
from opgen.schedules.skeleton.code import skeleton_code
from opgen.schedules.skeleton.plan import has_own_lengths
from opgen.stages.stage import Stage

if TYPE_CHECKING:
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.skeleton.tiling import SkeletonTiler


class Skeleton(Schedule):
    name = "skeleton"
    relates_dims = False

    @classmethod
    def fits(cls, op: Operator, stage: Stage) -> bool:
        return has_own_lengths(op)

    def code(self, names: Names, types: RowTypes) -> Code:
        return skeleton_code(self.plan, names, types)

    def placeholders(self, names: Names) -> list[Placeholder]:
        return list(placeholders(self.plan, names, copies_inputs=False))

    def tiler(self) -> SkeletonTiler:
        from opgen.schedules.skeleton.tiling import SkeletonTiler

        return SkeletonTiler(self.plan, self.names())

    def case_maker(self, effort: Effort) -> CaseMaker:
        from opgen.schedules.skeleton.cases import SkeletonCases

        return SkeletonCases(self.plan, effort)

    def explain(self, launch: Launch) -> Account:
        from opgen.schedules.skeleton.explanation import explain_skeleton

        return explain_skeleton(launch, self.tiler().tile(launch.case))
