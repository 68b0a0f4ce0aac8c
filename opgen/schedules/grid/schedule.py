"""The base of the rows and the columns schedule."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from opgen.emit.code import Code
from opgen.emit.conditions import RowTypes
from opgen.emit.formulas import FormulaWriter
from opgen.emit.names import Names
from opgen.ir.operator import Operator
from opgen.schedules.grid.code import grid_code
from opgen.schedules.grid.compute import GridFormulas, GridWriter
from opgen.schedules.grid.cut import Budget, Mode
from opgen.schedules.grid.operands import POSITIONS, Placing
from opgen.schedules.grid.plan import Direction, GridPlan
from opgen.schedules.grid.runs import Run, find_runs
from opgen.schedules.schedule import Schedule
from opgen.stages.stage import Stage
from opgen.vector.buffers import BUFFER_NUM, MAX_QUEUES
from opgen.vector.form import TileForm, find_passes
from opgen.vector.plan import Plan, make_plan
from opgen.vector.routine import Routine

if TYPE_CHECKING:
    from opgen.cases.effort import Effort
    from opgen.schedules.case_maker import CaseMaker
    from opgen.schedules.explaining import Account, Launch
    from opgen.schedules.grid.tiling import GridTiler


class GridSchedule(Schedule):
    direction: ClassVar[Direction]
    reserved_names = (
        "axis batches budget buffers columns grid index inner outer part parts rows tile view "
        "columnMax columnMin columnProd columnSum rowMax rowMin rowProd rowSum"
    )

    def __init__(self, plan: Plan, placing: Placing) -> None:
        super().__init__(plan)
        self.placing = placing
        grid = GridPlan(plan, self.direction, placing)
        budgets = [grid.budget(row, family, 1) for family, rows in plan.rows.items() for row in rows]
        # Gather repeats what is kept for a packed tile, and takes elements of 4 bytes.
        self.modes = self.possible_modes(budgets, _keeps_words(self.op, placing) and placing.sizes is not None)

    @classmethod
    @abstractmethod
    def declared(cls, stage: Stage, runs: Sequence[Run]) -> Placing | None:
        """For a spec that says how its tensors line up. None if they are no grid of this kind."""

    @classmethod
    @abstractmethod
    def likely(cls, op: Operator, stage: Stage) -> Placing | None:
        """For one that does not."""

    @abstractmethod
    def possible_modes(self, budgets: Sequence[Budget], packs: bool) -> list[Mode]:
        """In the order of their keys, without those that the spec's dims rule out."""

    @classmethod
    def place(cls, op: Operator, stage: Stage) -> Placing | None:
        plain = op.formula and not (op.is_foreach or stage.splits)
        # Each buffer of a queue holds one of 8 event ids.
        few = max(len(stage.inputs), len(op.outputs)) <= BUFFER_NUM * MAX_QUEUES
        if not (plain and few and (stage.reduces or stage.broadcasts) and all(family.pads for family in op.families)):
            return None
        runs = find_runs(op, stage)
        placing = cls.likely(op, stage) if runs is None else cls.declared(stage, runs)
        # Brcb repeats what is kept along the rows, and takes elements of 4 bytes.
        return None if placing and cls.direction.along == "rows" and not _keeps_words(op, placing) else placing

    @classmethod
    def fits(cls, op: Operator, stage: Stage) -> bool:
        placing = cls.place(op, stage)
        return placing is not None and placing.sizes is not None and placing.only_if_one is None

    @classmethod
    def helps(cls, op: Operator, stage: Stage) -> bool:
        return cls.place(op, stage) is not None

    @classmethod
    def of(cls, op: Operator, stage: Stage) -> Schedule:
        placing = cls.place(op, stage)
        assert placing is not None and op.formula is not None
        results = frozenset(name for name, operand in placing.operands.items() if operand.on_results)
        form = TileForm(results, frozenset(placing.of_kind(POSITIONS)), strided=True)
        passes = find_passes(op.formula, tuple(stage.inputs), op.updates) if stage.reduces else ()
        schedule = cls(replace(make_plan(op, stage, form._replace(passes=passes)), staggers=True), placing)
        if passes and not any(mode.in_passes for mode in schedule.modes):  # so their buffers can go too
            schedule.plan = replace(make_plan(op, stage, form), staggers=True)
        return schedule

    @property
    def own_buffers(self) -> int:
        return 1

    @property
    def key_count(self) -> int:
        return len(self.grid.keyed_modes)

    @property
    def grid(self) -> GridPlan:
        return GridPlan(self.plan, self.direction, self.placing, self.modes, self.first_key)

    def writer(self, routine: Routine, names: Names) -> GridWriter:
        return GridWriter(routine, self.grid, names, RowTypes(self.plan, self.names()))

    def formula_writer(self, names: Names, types: RowTypes) -> FormulaWriter:
        return GridFormulas(self.grid, names, types)

    def code(self, names: Names, types: RowTypes) -> Code:
        return grid_code(self.grid, names, types)

    def tiler(self) -> GridTiler:
        from opgen.schedules.grid.tiling import GridTiler

        return GridTiler(self.grid, self.names())

    def case_maker(self, effort: Effort) -> CaseMaker:
        from opgen.schedules.grid.cases import GridCases

        return GridCases(self.tiler(), effort)

    def explain(self, launch: Launch) -> Account:
        from opgen.schedules.grid.explanation import explain_grid

        return explain_grid(launch, self.tiler().tile(launch.case), self.grid)


def _keeps_words(op: Operator, placing: Placing) -> bool:
    """A 16-bit float is kept as float32."""
    kept = (op.dtypes(row)[name] for row in op.rows for name in placing.of_kind(POSITIONS))
    return all(dtype.size == 4 or dtype.kind == "float" for dtype in kept)
