"""The skeleton schedule."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opgen.emit.code import Code
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.emit.placeholders import Placeholder, placeholders
from opgen.ir.operator import Operator
from opgen.schedules.outline import Outline, Reason
from opgen.schedules.skeleton.code import skeleton_code
from opgen.schedules.skeleton.plan import goes_member_by_member

if TYPE_CHECKING:
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.skeleton.tiling import SkeletonTiler


class Skeleton(Outline):
    name = "skeleton"
    relates_dims = False

    @classmethod
    def reason(cls, op: Operator) -> Reason | None:
        lists = [tensor.name for tensor in op.tensors if tensor.is_list]
        if not lists or op.released_skeleton:
            return Reason("why-lengths")
        return Reason("why-members-alike" if goes_member_by_member(op) else "why-members", lists)

    def names(self) -> Names:
        walks_members = any(tensor.is_list for tensor in self.op.tensors) and not self.op.released_skeleton
        return Names(self.plan, ["member", "members"] if walks_members else [])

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

        return explain_skeleton(launch, self.tiler().tile(launch.case), self.why(launch.language))
