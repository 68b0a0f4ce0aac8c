"""The strided schedule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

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
from opgen.schedules.strided.host_code import HostStage, HostWriter
from opgen.schedules.strided.kernel_code import KernelStage, KernelWriter
from opgen.schedules.strided.plan import PlannedStage, StridedPlan, plan_stages
from opgen.schedules.strided.stage_schedule import StageSchedule
from opgen.stages.stage import Stage, require_plain_formats

if TYPE_CHECKING:
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.strided.tiling import StridedTiler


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
    stage_schedules: ClassVar[Sequence[type[StageSchedule]]] = ()  # for the stages that have an anchor

    def __init__(self, strided: StridedPlan) -> None:
        super().__init__(strided.plan)
        self.strided = strided
        self.stages = [self._schedule_for(planned)(strided, planned) for planned in strided.stages]

    def _schedule_for(self, planned: PlannedStage) -> type[StageSchedule]:
        if (fused := planned.stage.fused) is None:
            return StageSchedule
        return next(
            each for each in self.stage_schedules if planned.stage.graph.nodes[fused.node].op in each.operations
        )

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
        cls.require_anchors(op)
        return cls(plan_stages(op))

    @classmethod
    def require_anchors(cls, op: Operator) -> None:
        """Raises InputError for one that a chip cannot do."""
        assert op.formula is not None
        for node in map(op.formula.nodes.__getitem__, op.formula.live()):
            for schedule in (each for each in cls.stage_schedules if node.op in each.operations):
                schedule.require(op, node)

    def require_room(self) -> None:
        for each in self.stages:
            if (buffers := each.buffer_count) > MAX_BUFFERS:
                message = f"a stage of {self.op.name} needs {buffers} UB buffers, and a kernel has {MAX_BUFFERS}"
                raise problem(self.op.position, message, "Keep a value halfway in the workspace, as in `h = copy(h)`")

    def names(self) -> Names:
        """The operands claim theirs first, so that they do not depend on the order in which code asks."""
        names = super().names()
        for each in self.stages:
            for side in each.planned.sides:
                tiles = [name for operand in side.stage.operands for name in (operand.name, *operand.tiles)]
                for name in (name for name in (*tiles, *side.stage.held) if name not in names.tensors):
                    names.local(name)
            each.declared(names)
        return names

    def kernel_writer(self, names: Names, types: RowTypes) -> KernelWriter:
        return KernelWriter(self.strided, names, types)

    def code(self, names: Names, types: RowTypes) -> Code:
        strided, stages = self.strided, self.stages
        host, kernel = HostWriter(strided, names), self.kernel_writer(names, types)
        host_stages = [host.stage(s.planned, self.purpose(s.planned), s.host_lines(host, names)) for s in stages]
        tensors, cubes = list(host.tensors()), any(each.takes_cubes for each in stages)
        kernel_stages = [each.kernel_stage(kernel, names, self.purpose(each.planned)) for each in stages]
        for at in range(1, len(stages)):
            waits = strided.stages[at - 1].stage.level < strided.stages[at].stage.level
            function = "NextStage" if not waits else "AwaitAllCores" if cubes else "AwaitStages"
            kernel_stages[at] = kernel_stages[at]._replace(before=f"{function}(pipe);")
        headers = [name for each in stages for name in each.kernel_headers]
        return StridedCode(
            shapes=(),
            fields=[field for each in stages for field in each.declared(names)],
            host_headers=[*dict.fromkeys(each.host_header for each in stages), *sorted(host.headers)],
            kernel_headers=list(dict.fromkeys(headers + ["row_reduce_integers.h"] * strided.plan.folds_integers)),
            tiling_headers=list(dict.fromkeys(each.tiling_header for each in stages)),
            namespaces=["op_stages"],
            ub_columns=list(host.columns.values()),
            sizes_by_element=False,
            syncs=strided.waits or any(each.takes_workspace for each in stages),
            cores="vector" if not cubes else "mixed" if len(stages) > 1 or stages[0].planned.variants else "cube",
            tensors=tensors,
            host_stages=host_stages,
            stages=kernel_stages,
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
        verb = "gives" if planned.computes else "copies"
        verb = verb if planned.stage.inputs or planned.stage.fused else "fills"
        return f"Stage {planned.number} {verb} {' and '.join(written)}."

    def tiler(self) -> StridedTiler:
        from opgen.schedules.strided.tiling import StridedTiler

        return StridedTiler(self.strided, self.names(), self.stages)

    def case_maker(self, effort: Effort) -> CaseMaker:
        from opgen.schedules.strided.cases import StridedCases

        return StridedCases(self.plan, effort, self.tiler())

    def explain(self, launch: Launch) -> Account:
        from opgen.schedules.strided.explanation import explain_strided

        return explain_strided(launch, self.strided, self.stages, self.tiler().tile(launch.case))
