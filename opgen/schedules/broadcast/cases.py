"""The cases of an operator that may broadcast: those of both its modes."""

from __future__ import annotations

from opgen.cases.case import Case
from opgen.schedules.case_maker import Scope
from opgen.schedules.flat.cases import TILING_DRAWS, FlatCases
from opgen.schedules.general.cases import BoxCases
from opgen.schedules.weight import weight_of


class BroadcastCases(BoxCases):
    flat_draws = TILING_DRAWS // 4

    def for_values(self, scope: Scope) -> list[Case]:
        return FlatCases(self.plan, self.effort, weight_of(self.op)).for_values(scope) + super().for_values(scope)
