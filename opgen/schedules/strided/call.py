"""The accesses of one call, and its workspace: the reference of `stage_plan.h`."""

from __future__ import annotations

import math

from opgen.base.division import round_up
from opgen.base.errors import RefusalError
from opgen.cases.case import Case
from opgen.ir.formula.views import Argument
from opgen.ir.inference.formula_shapes import FormulaCall
from opgen.schedules.flat.tiling import MAX_LENGTH
from opgen.schedules.limits import RESERVED_UB_BYTES
from opgen.schedules.strided.access import Access
from opgen.schedules.strided.cut import Cut, cut_stage
from opgen.schedules.strided.plan import Needs, PlannedStage, StridedPlan
from opgen.schedules.strided.space import Space, SpaceOperand
from opgen.stages.access import Path, ReducedAxes, Steps
from opgen.stages.guards import Guard

NO_ROOM = "no tile of these shapes fits UB"
_WORKSPACE_ALIGN = 512


class StagedCall:
    """Its methods raise RefusalError."""

    def __init__(self, strided: StridedPlan, case: Case) -> None:
        self.row, self.chip, self.dtypes = case.row, case.chip, strided.dtypes[case.row]
        self.room = case.chip.family.ub_reported_bytes - RESERVED_UB_BYTES
        self.shapes = FormulaCall(strided.plan.op, case.shapes, case.attrs, case.values, case.counts)
        self.shapes.check_tiling(case.outputs)
        self.workspace_bytes = 0
        self._tensors = {name: Access.of(shape) for name, shape in {**case.shapes, **self.shapes.outputs()}.items()}
        for name, (node, guard) in strided.stored.items():
            if self.holds(guard):
                shape, size = self.shapes.shape(node), self.dtypes[name].size
                self._tensors[name] = Access.of(shape, self.reserve(math.prod(shape) * size) // size)

    def operands(self, planned: PlannedStage) -> list[SpaceOperand]:
        operands = []
        for operand in planned.stage.operands:
            dtype, uses = self.dtypes[operand.tiles[0]], planned.uses[operand.name]
            value_size = 4 if planned.computes and dtype.kind == "float" else dtype.size
            access = self.access(operand.path) if self.holds(operand.guard) else Access()
            is_output, index = operand not in planned.stage.inputs, operand.path.index
            index_size = self.dtypes[index.tensor].size if index and index.tensor else 4 if index else 0
            operands.append(
                SpaceOperand(access, dtype.size, value_size, uses, len(operand.nodes), is_output, index_size)
            )
        return operands

    def cut(self, space: Space, needs: Needs) -> Cut | None:
        if not space.dims:
            return None
        cut = cut_stage(space, needs, self.chip)
        if not cut.fits:
            raise RefusalError(NO_ROOM)
        totals = 2 * cut.cores * cut.tile.result_length * (1 + space.scans)
        cut.slots = self.reserve(totals * 4) // 4 if cut.members > 1 else 0
        return cut

    def holds(self, guard: Guard) -> bool:
        def answer(subject: int | str) -> bool:
            return self.shapes.has(subject) if isinstance(subject, str) else self.shapes.holds(subject)

        return any(all(answer(subject) == wanted for subject, wanted in way) for way in guard)

    def reserve(self, size: int) -> int:
        start = self.workspace_bytes
        self.workspace_bytes += round_up(size, _WORKSPACE_ALIGN)
        if self.workspace_bytes >= MAX_LENGTH:
            raise RefusalError("the size of the workspace overflows")
        return start

    def access(self, path: Path) -> Access:
        if not path.tensor and self.shapes.shape(path.node)[0] >= 2**31:
            raise RefusalError("an arange counts in int32, so it has fewer than 2^31 elements")
        start = self._tensors[path.tensor] if path.tensor else Access.of(self.shapes.shape(path.node))
        return self.after(start, path.steps)

    def after(self, access: Access, steps: Steps) -> Access:
        for step in steps:
            indices = [self.access(step.index)] if step.index else []
            access = getattr(access, step.method)(*map(self._argument, step.arguments), *indices)
        return access

    def _argument(self, argument: Argument | ReducedAxes) -> object:
        if isinstance(argument, ReducedAxes):
            return self.shapes.reduced(argument.node)
        if isinstance(argument, tuple):
            return self.shapes.numbers(argument)
        return None if argument is None else self.shapes.number(argument)
