"""The reference of a strided kernel's tiling function."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from opgen.base.division import ceil_div
from opgen.cases.case import Case
from opgen.emit.names import Names
from opgen.schedules.strided.call import StagedCall
from opgen.schedules.strided.plan import StridedPlan
from opgen.schedules.strided.stage_schedule import StageSchedule
from opgen.schedules.strided.tiled import Tiled
from opgen.schedules.tiler import BATCH_MODE, BLOCK_DIM, SCHEDULE_MODE, WORKSPACE, Fields, Tiler, Tiling, check_cores


@dataclass(frozen=True)
class StridedTiling(Tiling):
    cuts: Sequence[Tiled | None]  # by stage; None where the call gives it nothing to do
    waits: bool  # its cores wait for each other, within a stage or between two

    @property
    def syncs(self) -> bool:
        return self.waits


class StridedTiler(Tiler[StridedTiling]):
    def __init__(self, strided: StridedPlan, names: Names, stages: Sequence[StageSchedule]) -> None:
        super().__init__(strided.plan, names)
        self.strided, self.stages = strided, stages

    def tile(self, case: Case) -> StridedTiling:
        call = StagedCall(self.strided, case)
        cuts = [each.cut(call) if call.holds(each.planned.stage.guard) else None for each in self.stages]
        cores = max((cut.cores for cut in cuts if cut), default=1)
        in_pairs = any(each.takes_cubes for each in self.stages)
        waits = any(each.shares(cut) for each, cut in self.working(cuts))
        waits |= self.strided.waits and (cores > 1 or in_pairs)
        return StridedTiling(ceil_div(cores, 1 + in_pairs), 0, "strided", call.workspace_bytes, cuts, waits)

    def working(self, cuts: Sequence[Tiled | None]) -> list[tuple[StageSchedule, Tiled]]:
        return [(each, cut) for each, cut in zip(self.stages, cuts, strict=True) if cut]

    def paths(self, case: Case) -> frozenset[Hashable]:
        """What a launch exercises of the kernel. Raises RefusalError."""
        cuts = self.tile(case).cuts
        cores = max((cut.cores for cut in cuts if cut), default=1)
        idle = ((number, "nothing to do") for number, cut in enumerate(cuts) if cut is None)
        marks = ((each.planned.number, mark) for each, cut in self.working(cuts) for mark in each.marks(cut, cores))
        return frozenset([*idle, *marks])

    def field_names(self) -> list[str]:
        return [name for each in self.stages for name in each.field_names(self.names)]

    def fields(self, case: Case, tiling: StridedTiling) -> Fields:
        found: dict[str, Any] = {}
        for each, cut in zip(self.stages, tiling.cuts, strict=True):
            found |= each.field_values(self.names, cut)
        if self.strided.waits or any(each.takes_workspace for each in self.stages):
            found[WORKSPACE] = case.chip.family.system_workspace + tiling.workspace_bytes
            found[SCHEDULE_MODE] = BATCH_MODE if tiling.syncs else 0
        return found

    def broken_invariants(self, case: Case, reference: StridedTiling, actual: Fields) -> Iterator[str]:
        per_block = 1 + any(each.takes_cubes for each in self.stages)
        yield from check_cores(actual[BLOCK_DIM] * per_block, case.chip)
        for each, cut in self.working(reference.cuts):
            if actual[f"{each.fields(self.names).stage}.cores"] > actual[BLOCK_DIM] * per_block:
                yield f"{each.fields(self.names).stage} has a core that is not launched"
            yield from each.broken_invariants(self.names, cut, case.chip, actual)
