"""The lists schedule as a skeleton, whose maths applies to each member in turn."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from opgen.ir.operator import Operator
from opgen.schedules.lists.plan import Foreach
from opgen.schedules.lists.schedule import Lists
from opgen.schedules.outline import Outline
from opgen.schedules.schedule import Schedule
from opgen.schedules.skeleton.plan import goes_member_by_member
from opgen.stages.stage import Stage
from opgen.vector.plan import make_plan

if TYPE_CHECKING:
    from opgen.schedules.explaining import Account, Launch


class ListSkeleton(Outline, Lists):
    """Only a spec that names it gets it, since that gives each member of an output a shape of its own."""

    @classmethod
    def obstacle(cls, op: Operator) -> str:
        if not (op.is_foreach and goes_member_by_member(op)):
            return "each output must be a list with the shapes of an input list"
        if any(tensor.optional or tensor.constant for tensor in op.inputs) or op.legacy or op.workspace is not None:
            return "it takes no optional or constant input, no `legacy` and no `workspace`"
        sized = all(dtype.fits_cpp for row in op.rows for dtype in row.dtypes)
        return "" if sized else "it cannot copy elements of these dtypes"

    @classmethod
    def of(cls, op: Operator, stage: Stage) -> Schedule:
        shared = tuple(tensor.name for tensor in op.inputs if not tensor.is_list)
        return cls(make_plan(op, stage), Foreach(shared, (), 0, False, False))

    def explain(self, launch: Launch) -> Account:
        return replace(super().explain(launch), reasons=[self.why(launch.language)])
