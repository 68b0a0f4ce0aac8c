"""The strided schedule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from opgen.base.errors import problem
from opgen.emit import cpp
from opgen.emit.code import Code
from opgen.emit.conditions import RowTypes
from opgen.emit.names import Names
from opgen.ir.formula.graph import Reduction
from opgen.ir.formula.views import View
from opgen.ir.operator import Operator
from opgen.schedules.limits import MAX_BUFFERS
from opgen.schedules.schedule import Schedule
from opgen.schedules.strided.fields import StageFields
from opgen.schedules.strided.host_code import HostStage, HostWriter
from opgen.schedules.strided.kernel_code import KernelStage, KernelWriter
from opgen.schedules.strided.plan import BY_ROWS, PlannedStage, StridedPlan, plan_stages
from opgen.stages.stage import Stage, require_plain_formats

if TYPE_CHECKING:
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.strided.tiling import StridedTiler

_ENGINE_BUFFERS = 6  # two for each queue, the gap and the scratch


@dataclass(frozen=True, kw_only=True)
class StridedCode(Code):
    tensors: Sequence[str]  # the statements of ChooseTiling that declare them
    host_stages: Sequence[HostStage]
    stages: Sequence[KernelStage]
    waits: bool
    formula: Sequence[str]  # as comments


class Strided(Schedule):
    name = "strided"
    reserved_names = "l2Bytes needs plan sources space stage target tile view " + " ".join(
        f"{kind}{number}" for kind in ("sum", "prod", "max", "min") for number in range(MAX_BUFFERS)
    )
    limits_sizes = True

    def __init__(self, strided: StridedPlan) -> None:
        super().__init__(strided.plan)
        self.strided = strided

    @classmethod
    def fits(cls, op: Operator, stage: Stage) -> bool:
        return op.is_strided

    @classmethod
    def of(cls, op: Operator, stage: Stage) -> Schedule:
        assert op.formula is not None
        for family in (family for family in op.families if not family.pads):
            message = f"{family.name} has no DataCopyPad, which views, optional tensors and stages need"
            raise problem(op.soc_position, message, "Leave it out of `soc`, or leave `compute` out for a skeleton")
        for node in (node for node in op.formula.nodes if isinstance(node.value, View | Reduction)):
            require_plain_formats(op, node)
        return cls(plan_stages(op))

    def require_room(self) -> None:
        for planned in self.strided.stages:
            own = sum(2 if operand.path.index else 1 for operand in planned.stage.operands)
            if (buffers := _ENGINE_BUFFERS + own + len(planned.buffers)) > MAX_BUFFERS:
                message = f"a stage of {self.op.name} needs {buffers} UB buffers, and a kernel has {MAX_BUFFERS}"
                raise problem(self.op.position, message, "Keep a value halfway in the workspace, as in `h = copy(h)`")

    def names(self) -> Names:
        """The operands claim theirs first, so that they do not depend on the order in which code asks."""
        names = super().names()
        for planned in self.strided.stages:
            for operand in planned.stage.operands:
                for name in (name for name in (operand.name, *operand.tiles) if name not in names.tensors):
                    names.local(name)
            list(StageFields(self.strided, planned, names).declared())
        return names

    def code(self, names: Names, types: RowTypes) -> Code:
        strided, stages = self.strided, self.strided.stages
        host, kernel = HostWriter(strided, names), KernelWriter(strided, names, types)
        host_stages = [host.stage(each, self.purpose(each)) for each in stages]
        tensors = list(host.tensors())
        headers = {
            "stage_move.h": not all(each.variants for each in stages),
            "stage_input.h": any(each.variants for each in stages),
            "stage_output.h": any(each.variants for each in stages),
            "stage_index.h": any(operand.path.index for each in stages for operand in each.stage.inputs),
            "stage_reducer.h": any(each.stage.reduced for each in stages),
            "stage_rows.h": any(BY_ROWS in uses for each in stages for uses in each.uses.values()),
            "row_reduce_integers.h": strided.plan.folds_integers,
        }
        return StridedCode(
            shapes=(),
            fields=[field for each in stages for field in StageFields(strided, each, names).declared()],
            host_headers=["stage_plan.h", *sorted(host.headers)],
            kernel_headers=[name for name in headers if headers[name]],
            tiling_headers=["stage.h"],
            namespaces=["op_stages"],
            ub_columns=list(host.columns.values()),
            sizes_by_element=False,
            syncs=strided.waits or headers["stage_reducer.h"],
            tensors=tensors,
            host_stages=host_stages,
            stages=[kernel.stage(each, self.purpose(each)) for each in stages],
            waits=strided.waits,
            formula=cpp.comment_lines("\n".join(self.op.formula.lines if self.op.formula else ())),
        )

    def purpose(self, planned: PlannedStage) -> str:
        """A sentence on what a stage writes. Empty where it is the only one."""
        if len(self.strided.stages) == 1:
            return ""
        declared = {tensor.name: tensor.declared for tensor in self.op.outputs}
        written = []
        for path in (operand.path for operand in planned.stage.outputs):
            parts = [step.arguments[2] for step in path.steps if step.method in ("part", "piece")]
            name = declared.get(path.tensor) or f"{path.tensor} in the workspace"
            written.append("".join(f"part {number} of " for number in reversed(parts)) + name)
        verb = "fills" if not planned.stage.inputs else "gives" if planned.variants else "copies"
        return f"Stage {planned.number} {verb} {' and '.join(written)}."

    def tiler(self) -> StridedTiler:
        from opgen.schedules.strided.tiling import StridedTiler

        return StridedTiler(self.strided, self.names())

    def case_maker(self, effort: Effort) -> CaseMaker:
        from opgen.schedules.strided.cases import StridedCases

        return StridedCases(self.plan, effort, self.tiler())

    def explain(self, launch: Launch) -> Account:
        from opgen.schedules.strided.explanation import explain_strided

        return explain_strided(launch, self.strided, self.tiler().tile(launch.case))
