"""The flat schedule as a skeleton."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from opgen.ir.operator import Operator
from opgen.schedules.flat.schedule import Flat
from opgen.schedules.outline import Outline, Reason
from opgen.schedules.skeleton.plan import has_own_lengths

if TYPE_CHECKING:
    from opgen.schedules.explaining import Account, Launch


class FlatSkeleton(Outline, Flat):
    @classmethod
    def obstacle(cls, op: Operator) -> str:
        return "its tensors may differ in length" if has_own_lengths(op) else ""

    @classmethod
    def reason(cls, op: Operator) -> Reason | None:
        return Reason("why-flat")

    def explain(self, launch: Launch) -> Account:
        return replace(super().explain(launch), reasons=[self.why(launch.language)])
