"""The reference of `grid_view.h`: whether tensors that the box engine has lined up are a grid."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from opgen.base.signature import Row
from opgen.schedules.general.space import Space, SpaceTensor
from opgen.schedules.grid.cut import OVERLAP_LENGTH, is_narrow
from opgen.schedules.grid.operands import ANY, ELEMENTS, POSITIONS, RESULTS, SCALAR
from opgen.schedules.grid.plan import GridPlan

COLUMNS, ROWS, BATCHES = 1, 2, 4  # each is a dim of the space


class Strides(NamedTuple):
    batch: int
    row: int
    column: int


class View(NamedTuple):
    sizes: tuple[int, int, int]
    strides: Mapping[str, Strides]


def view_as_grid(grid: GridPlan, space: Space, row: Row) -> View | None:
    along = ROWS if grid.direction.along == "rows" else COLUMNS
    if len(space.dims) > 3 or space.reduced != along * grid.plan.reduces or space.flat or not space.count(space.all):
        return None
    batches, rows, columns = (space.count(dim & space.all) for dim in (BATCHES, ROWS, COLUMNS))
    if is_narrow(columns, grid.ub_bytes(row)):
        return None
    if along == COLUMNS and batches > 1 and rows * columns < OVERLAP_LENGTH // 4:
        return None
    wanted = {ELEMENTS: space.all, RESULTS: space.all & ~along, POSITIONS: along, SCALAR: 0}
    strides = {}
    for tensor in space.tensors:
        kind = grid.placing.operands[tensor.name].kind
        if kind == ANY and (own := _strides(space, tensor)):
            strides[tensor.name] = own
        elif tensor.spans != wanted.get(kind):
            return None
    return View((batches, rows, columns), strides)


def _strides(space: Space, tensor: SpaceTensor) -> Strides | None:
    """None where the kernel cannot expand such elements. In a space of one row, that row counts as spanned."""
    spans = tensor.spans | (ROWS & ~space.all & tensor.spans << 1)
    if spans & (ROWS | COLUMNS) == ROWS and tensor.size not in (2, 4):
        return None
    return Strides(*(space.count(spans & (dim - 1)) if spans & dim else 0 for dim in (BATCHES, ROWS, COLUMNS)))
