"""The columns schedule."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.ir.operator import Operator
from opgen.schedules.columns import cut
from opgen.schedules.grid.cut import Budget, Grid, Mode, is_narrow
from opgen.schedules.grid.operands import (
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
from opgen.stages.stage import Stage


class Columns(GridSchedule):
    name = "columns"
    direction = Direction(name, "rows", "ColumnTile", "PackedColumns")

    @classmethod
    def declared(cls, stage: Stage, runs: Sequence[Run]) -> Placing | None:
        if [run.reduced for run in runs] not in ([True, False], [False, True, False]):
            return None
        sizes, kept = Sizes(*[None, *runs][-3:]), tuple(run for run in runs if not run.reduced)
        kinds = {tuple(runs): ELEMENTS, kept: RESULTS, (runs[-2],): POSITIONS, (): SCALAR}
        found = {name: kinds.get(tuple(run for run in runs if name in run.inputs)) for name in stage.inputs}
        inputs = {name: Operand(kind, kind in (ELEMENTS, RESULTS)) for name, kind in found.items() if kind}
        outputs = declared_outputs(stage, sizes)
        return Placing(inputs | outputs, sizes) if outputs and len(inputs) == len(found) else None

    @classmethod
    def likely(cls, op: Operator, stage: Stage) -> Placing | None:
        ends_in_axis = stage.axes is None or (isinstance(stage.axes, tuple) and -1 in stage.axes)
        operands = None if ends_in_axis else likely_operands(op, stage, RESULTS, ELEMENTS)
        return Placing(operands) if operands else None

    def possible_modes(self, budgets: Sequence[Budget], packs: bool) -> list[Mode]:
        _, rows, columns = (run.size if run else None for run in self.placing.sizes or (None,) * 3)
        narrow = packs and (columns is None or any(is_narrow(columns, own.need) for own in budgets))
        if rows is None or columns is None:
            return [cut.WHOLE, cut.LONG, *([cut.PACKED, cut.LONG_PACKED] if narrow else [])]
        modes = [*([cut.PACKED, cut.LONG_PACKED] if narrow else []), cut.WHOLE, cut.LONG]
        grids = [(batches, rows, columns) for batches in (0, 1)]
        taken = {next((m for m in modes if m.cut(Grid(*grid), own)), None) for own in budgets for grid in grids}
        return [mode for mode in (cut.WHOLE, cut.LONG, cut.PACKED, cut.LONG_PACKED) if mode in taken]
