"""The broadcast schedule."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from opgen.emit.code import Code
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.emit.streaming import bypass_l2
from opgen.ir.operator import Operator
from opgen.schedules.flat.schedule import Flat
from opgen.schedules.general.code import box_code
from opgen.schedules.general.schedule import General, box_buffers
from opgen.schedules.limits import MAX_BUFFERS
from opgen.schedules.schedule import Schedule
from opgen.stages.stage import Stage
from opgen.vector.plan import Plan, make_plan

if TYPE_CHECKING:
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.general.tiling import BoxTiler


class Broadcast(Schedule):
    name = "broadcast"
    reserved_names = General.reserved_names

    @classmethod
    def fits(cls, op: Operator, stage: Stage) -> bool:
        return not stage.along_axes

    @classmethod
    def of(cls, op: Operator, stage: Stage) -> Schedule:
        plan = replace(make_plan(op, stage), staggers=True)
        unpadded = [family.name for family in op.families if not family.pads]
        notes = [
            f"{name} has no DataCopyPad, so there the inputs must have one shape, or be scalars" for name in unpadded
        ]
        schedule = cls(replace(plan, notes=(*plan.notes, *notes)))
        if schedule.buffer_count > MAX_BUFFERS:
            return without_broadcasting(plan, "it has too many tensors")
        return schedule

    @property
    def own_buffers(self) -> int:
        return box_buffers(self.plan)

    def code(self, names: Names, types: RowTypes) -> Code:
        plan = self.plan
        full = [f"{names.tensors[name]}In_.Full()" for name in plan.loaded]
        bypass = bypass_l2(plan, names, types, "tiling.totalLength", plan.moved, full)
        return replace(box_code(plan, names, types), bypass_l2=bypass)

    def tiler(self) -> BoxTiler:
        from opgen.schedules.general.tiling import BoxTiler

        return BoxTiler(self.plan, self.names())

    def case_maker(self, effort: Effort) -> CaseMaker:
        from opgen.schedules.broadcast.cases import BroadcastCases

        return BroadcastCases(self.plan, effort)

    def explain(self, launch: Launch) -> Account:
        from opgen.schedules.broadcast.explanation import explain_broadcast

        return explain_broadcast(launch, self.tiler().tile(launch.case))


def without_broadcasting(plan: Plan, why: str) -> Flat:
    return Flat(replace(plan, notes=(*plan.notes, f"the kernel does not broadcast, since {why}")))
