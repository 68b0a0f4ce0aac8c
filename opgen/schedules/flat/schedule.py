"""The flat schedule."""

from __future__ import annotations

from opgen.ir.operator import Operator
from opgen.schedules.schedule import Schedule
from opgen.stages.stage import Stage


class Flat(Schedule):
    name = "flat"

    @classmethod
    def fits(cls, op: Operator, stage: Stage) -> bool:
        return not (stage.broadcasts or stage.needs_boxes)

    # Code

    # Reference tiling and cases

    # Explanation
