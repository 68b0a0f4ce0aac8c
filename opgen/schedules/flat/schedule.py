"""The flat schedule."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from opgen.emit.code import Code
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.emit.streaming import bypass_l2
from opgen.ir.operator import Operator
from opgen.schedules.schedule import Schedule
from opgen.schedules.weight import weight_of
from opgen.stages.stage import Stage
from opgen.vector.plan import make_plan

if TYPE_CHECKING:
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.flat.tiling import FlatTiler


class Flat(Schedule):
    name = "flat"

    @classmethod
    def fits(cls, op: Operator, stage: Stage) -> bool:
        return not stage.along_axes and (op.updates_flat or not stage.broadcasts)

    @classmethod
    def of(cls, op: Operator, stage: Stage) -> Schedule:
        """A project may have this kernel for a stage that broadcasts."""
        plan = replace(make_plan(op, stage), staggers=True)
        notes = ["the kernel does not broadcast, since it was generated without that"] if stage.broadcasts else []
        return cls(replace(plan, notes=(*plan.notes, *notes)))

    def as_tiled_by(self, host: str) -> Flat:
        """A host file of release 0.1.0 holds even an unused input to the shape of the others."""
        stage = self.plan.stage
        free = tuple(name for name in stage.bystanders if f'Describe("{name}"' not in host)
        return Flat(replace(self.plan, stage=replace(stage, bystanders=free)))

    def code(self, names: Names, types: RowTypes) -> Code:
        plan = self.plan
        bypass = bypass_l2(plan, names, types, "tiling.totalLength", plan.moved) if self.op.formula else []
        shapes = [name for name in self.op.tensor_names if name not in plan.stage.bystanders]
        return Code(shapes=shapes, weight=weight_of(self.op), bypass_l2=bypass)

    def tiler(self) -> FlatTiler:
        from opgen.schedules.flat.tiling import FlatTiler

        return FlatTiler(self.plan, self.names())

    def case_maker(self, effort: Effort) -> CaseMaker:
        from opgen.schedules.flat.cases import FlatCases

        return FlatCases(self.plan, effort, weight_of(self.op))

    def explain(self, launch: Launch) -> Account:
        from opgen.schedules.flat.explanation import FlatWalk, explain_flat

        tiling = self.tiler().tile(launch.case)
        return explain_flat(FlatWalk(launch, tiling, tiling.cut))
