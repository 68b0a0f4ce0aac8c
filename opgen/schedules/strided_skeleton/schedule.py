"""The strided schedule as a skeleton, whose maths gets every input through its view, its look-up or its anchor."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from opgen.base.errors import InputError, problem
from opgen.base.language import Texts
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.emit.placeholders import Placeholder
from opgen.ir.operator import Operator
from opgen.schedules.outline import Outline
from opgen.schedules.schedule import Schedule
from opgen.schedules.staged import Staged
from opgen.schedules.strided_skeleton.code import SkeletonWriter
from opgen.schedules.strided_skeleton.plan import plan_skeleton
from opgen.stages.stage import Stage

if TYPE_CHECKING:
    from opgen.schedules.explaining import Account, Chapter, Launch


class StridedSkeleton(Outline, Staged):
    """Only a spec that names it gets it, since an output's shape does not prove where its elements come from."""

    takes_work_buffers = True

    @classmethod
    def obstacle(cls, op: Operator) -> str:
        try:
            plan_skeleton(op)
        except InputError as error:
            return error.diagnostics[0].message
        return ""

    @classmethod
    def of(cls, op: Operator, stage: Stage) -> Schedule:
        strided = plan_skeleton(op)
        cls.require_anchors(strided.plan.op)
        return cls(strided)

    def require_room(self) -> None:
        try:
            super().require_room()
        except InputError as error:
            hint = "Ask for fewer `work_buffers`, or split it into two operators"
            raise problem(self.op.position, error.diagnostics[0].message, hint) from None

    def kernel_writer(self, names: Names, types: RowTypes) -> SkeletonWriter:
        return SkeletonWriter(self.strided, names, types)

    def placeholders(self, names: Names) -> list[Placeholder]:
        types = RowTypes(self.plan, self.names())  # it claims names, so it gets its own
        return self.kernel_writer(names, types).placeholders()

    def explain(self, launch: Launch) -> Account:
        def by_hand(chapters: Sequence[Chapter]) -> list[Chapter]:
            """They have no routine, but placeholders."""
            return [
                each._replace(
                    account=(own := each.account) and replace(own, only_moves=False, sides=by_hand(own.sides))
                )
                for each in chapters
            ]

        account, say = super().explain(launch), Texts("texts/skeletons", launch.language)
        chapters = by_hand(account.chapters)
        return replace(account, reasons=[self.why(launch.language), say("views-from-shapes")], chapters=chapters)
