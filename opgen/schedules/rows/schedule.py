"""The rows schedule."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.ir.operator import Operator
from opgen.schedules.grid.cut import Budget, Grid, Mode
from opgen.schedules.grid.operands import (
    ANY,
    ELEMENTS,
    POSITIONS,
    RESULTS,
    SCALAR,
    Operand,
    Placing,
    Sizes,
    declared_outputs,
    likely_operands,
)
from opgen.schedules.grid.plan import Direction
from opgen.schedules.grid.runs import Run
from opgen.schedules.grid.schedule import GridSchedule
from opgen.schedules.rows import cut
from opgen.stages.stage import Stage

_KINDS = {(True, True): ELEMENTS, (True, False): RESULTS, (False, True): POSITIONS, (False, False): SCALAR}


class Rows(GridSchedule):
    name = "rows"
    direction = Direction(name, "columns", "RowTile", "PackedRows")

    @classmethod
    def declared(cls, stage: Stage, runs: Sequence[Run]) -> Placing | None:
        rest = runs[-1] if runs[-1].may_lack_dims else None
        own = runs[:-1] if rest else runs
        if len(own) > 3 or [run.reduced for run in own] != [*[False] * (len(own) - 1), stage.reduces]:
            return None
        sizes = Sizes(*[None, None, *own][-3:])

        def operand(name: str) -> Operand:
            batches, rows, columns = (run is not None and name in run.inputs for run in sizes)
            return Operand(_KINDS[rows if sizes.rows else columns, columns], batches)

        outputs = declared_outputs(stage, sizes)
        return Placing({name: operand(name) for name in stage.inputs} | outputs, sizes, rest) if outputs else None

    @classmethod
    def likely(cls, op: Operator, stage: Stage) -> Placing | None:
        never_last = isinstance(stage.axes, tuple) and max(stage.axes, default=0) < -1
        operands = None if never_last else likely_operands(op, stage, POSITIONS, ANY)
        return Placing(operands) if operands else None

    def possible_modes(self, budgets: Sequence[Budget], packs: bool) -> list[Mode]:
        sizes = self.placing.sizes
        columns = sizes.columns.size if sizes and sizes.columns else None

        def suits(mode: Mode) -> set[bool]:
            return {True, False} if columns is None else {mode.cut(Grid(1, 2, columns), own) for own in budgets}

        packed = [cut.PACKED] if packs and sizes and sizes.rows and True in suits(cut.PACKED) else []
        reducing = [mode for mode, fits in ((cut.WHOLE, True), (cut.LONG, False)) if fits in suits(cut.WHOLE)]
        modes = [*(reducing if self.plan.reduces else [cut.STRIPS]), *packed]
        return [cut.stacked(mode) if self._stacks() and not mode.in_passes else mode for mode in modes]

    def _stacks(self) -> bool:
        """Whether batches can share a tile: each input has rows of its own in it, or can be repeated for all."""
        sizes = self.placing.sizes

        def allows(name: str) -> bool:
            kind, batched = self.placing.operands[name]
            if kind in (POSITIONS, SCALAR):
                return not batched
            return batched or all(self.op.dtypes(row)[name].size in (2, 4) for row in self.op.rows)

        return bool(sizes and sizes.batches) and all(map(allows, self.plan.loaded))
