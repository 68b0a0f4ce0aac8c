"""The Python reference of tiling for the rows and the columns schedule."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from opgen.base.errors import RefusalError
from opgen.base.signature import Attr
from opgen.cases.case import Case
from opgen.emit.names import Names
from opgen.ir.inference.arguments import resolve_axis
from opgen.ir.inference.reference import infer_shapes
from opgen.ir.names import camel_case
from opgen.schedules.flat.tiling import length_of
from opgen.schedules.general.tiling import find_space
from opgen.schedules.grid.compute import strides_field
from opgen.schedules.grid.cut import Budget, Grid, Mode, deal_tiles
from opgen.schedules.grid.invariants import check_grid
from opgen.schedules.grid.operands import ANY
from opgen.schedules.grid.plan import GridPlan
from opgen.schedules.grid.runs import AtAxis, Bound, Run
from opgen.schedules.grid.view import Strides, View, view_as_grid
from opgen.schedules.limits import MIN_CORE_LENGTH
from opgen.schedules.tiler import BLOCK_DIM, KEY, WORKSPACE, Fields, Tiler, Tiling, check_shared_totals
from opgen.schedules.weight import weight_of

GRID_FIELDS = {field.name: f"grid.{field.name[0]}{camel_case(field.name)[1:]}" for field in dataclasses.fields(Grid)}
TERMS = "grid.reducedCount"


@dataclass(frozen=True)
class GridTiling(Tiling):
    cut: Grid
    kind: Mode
    budget: Budget
    strides: Mapping[str, Strides]  # of the inputs whose shapes the spec leaves open


class GridTiler(Tiler[GridTiling]):
    def __init__(self, grid: GridPlan, names: Names) -> None:
        super().__init__(grid.plan, names)
        self.grid, self._weight = grid, weight_of(grid.plan.op)

    @property
    def modes(self) -> Mapping[int, str]:
        return {self.grid.key_of(mode): mode.name for mode in self.grid.keyed_modes}

    def takes(self, case: Case) -> bool:
        return self.find(case) is not None

    def tile(self, case: Case) -> GridTiling:
        tiling = self.find(case)
        assert tiling is not None
        return tiling

    def find(self, case: Case) -> GridTiling | None:
        """None where the case is left to a later schedule."""
        plan = self.grid
        view = self._declared(case) if plan.placing.sizes else view_as_grid(plan, find_space(self.plan, case), case.row)
        if view is None:
            return None
        cores = min(max(math.prod(view.sizes) // (MIN_CORE_LENGTH // self._weight), 1), case.chip.cores)
        budget = plan.budget(case.row, case.chip.family, cores)
        for mode in plan.tried_modes:
            if mode.cut(grid := Grid(*view.sizes), budget):
                block_dim = deal_tiles(grid, cores)
                return GridTiling(
                    block_dim, plan.key_of(mode), mode.name, grid.exchange_bytes, grid, mode, budget, view.strides
                )
        raise RefusalError("no tile of these shapes fits UB")

    def _declared(self, case: Case) -> View | None:
        op, stage, placing = self.plan.op, self.plan.stage, self.grid.placing
        shapes = {**case.shapes, **infer_shapes(op, case.shapes, case.attrs, case.values)}
        ranks = [len(shapes[run.owner]) for run in placing.runs]
        if max(ranks) < self.grid.least_rank:
            raise RefusalError("an axis is out of range")
        axis = (
            resolve_axis(int(str(case.attrs[stage.axes.name])), ranks[0], op.name)
            if isinstance(stage.axes, Attr)
            else 0
        )

        def at(bound: Bound) -> int | None:
            return axis + bound.after if isinstance(bound, AtAxis) else bound

        sizes: dict[Run | None, int] = {
            run: length_of(shapes[run.owner][at(run.begin) : at(run.end)]) for run in placing.runs
        }
        for name, runs in self.grid.runs_of_tensors().items():
            if length_of(shapes[name]) != length_of(tuple(sizes[run] for run in runs)):
                raise RefusalError(f"{name} has the wrong number of elements")
        terms = next((sizes[run] for run in placing.runs if run.reduced), 1)
        if not terms and any(operand.needs_elements for operand in stage.operands):
            raise RefusalError("a maximum or a minimum of no elements is undefined")
        if stage.indexes and terms >= 2**31:
            raise RefusalError("an index does not fit int32")
        batches, rows, columns = (sizes.get(run, 1) for run in placing.sizes or ())
        writes = bool(self.plan.reduced or length_of(shapes[self.plan.stored[0]]))
        return View((batches * writes, rows, columns), {}) if sizes.get(placing.only_if_one, 1) == 1 else None

    def field_names(self) -> list[str]:
        open_inputs = (name for name in self.grid.placing.of_kind(ANY) if name in self.plan.loaded)
        strides = [f"{strides_field(self.names, name)}.{dim}" for name in open_inputs for dim in Strides._fields]
        return [*GRID_FIELDS.values(), TERMS, *strides]

    def fields(self, case: Case, tiling: GridTiling) -> Fields:
        fields: dict[str, float] = {path: getattr(tiling.cut, name) for name, path in GRID_FIELDS.items()}
        for name, strides in tiling.strides.items():
            fields |= {f"{strides_field(self.names, name)}.{dim}": value for dim, value in strides._asdict().items()}
        if self.grid.counts_terms:
            fields[TERMS] = float(getattr(tiling.cut, self.grid.direction.along))
        syncs = bool(self.plan.form.passes)
        return {**fields, WORKSPACE: case.chip.family.system_workspace + tiling.workspace_bytes if syncs else 0}

    def broken_invariants(self, case: Case, reference: GridTiling, actual: Fields) -> Iterator[str]:
        mode = next(
            (mode for mode in (reference.kind, *self.grid.modes) if self.grid.key_of(mode) == actual[KEY]), None
        )
        if mode is None:
            yield f"the kernel has no tiling key {actual[KEY]}"
            return
        grid = Grid(**{name: actual[path] for name, path in GRID_FIELDS.items()})
        yield from check_grid(self.grid, mode, grid, reference.cut, case, actual[BLOCK_DIM])
        yield from check_shared_totals(actual, grid.exchange_bytes, case.chip)
