"""The reference of the headers that cut a grid into tiles of rows."""

from __future__ import annotations

import functools
import math
from dataclasses import replace

from opgen.base.division import ceil_div, round_up
from opgen.schedules.grid.cut import (
    MAX_PACKED_LENGTH,
    MAX_TILE_COLUMNS,
    REPEAT_LENGTH,
    Budget,
    Grid,
    Mode,
    cut_parts,
    even_part,
    is_narrow,
    or_one,
    sharing_cores,
    tile_share,
)

ROW_SCRATCH = 64 + 8
STRIP = 256
STRIP_ROWS = 8


def columns_that_fit(budget: Budget, buffers: int) -> int:
    return min(budget.ub_bytes // budget.element(buffers), MAX_TILE_COLUMNS)


def set_row_tile(grid: Grid, rows: int, columns: int, pitch: int, buffers: int) -> None:
    grid.tile_rows, grid.tile_columns, grid.pitch, grid.buffers = rows, columns, pitch, buffers
    grid.tile_length = round_up(rows * pitch, REPEAT_LENGTH)
    grid.result_length = round_up(rows, REPEAT_LENGTH)
    grid.scratch_length = round_up(rows, 8) * ROW_SCRATCH
    grid.tiles = grid.batches * ceil_div(grid.rows, rows)


def _stack_rows(grid: Grid, budget: Budget, columns: int, buffers: int) -> None:
    pitch = round_up(columns, budget.need.block)
    fit = or_one(budget.ub_bytes // (pitch * budget.element(buffers) + budget.need.result + 4 * ROW_SCRATCH))
    strips = ceil_div(or_one(grid.columns), columns)
    share = min(grid.rows, ceil_div(grid.batches * grid.rows * strips, budget.cores))
    set_row_tile(grid, tile_share(share, pitch, min(fit, grid.max_tile_rows), 1), columns, pitch, buffers)
    grid.tiles *= strips


def cut_whole_rows(grid: Grid, budget: Budget) -> bool:
    pitch = round_up(or_one(grid.columns), budget.need.block)
    buffers = budget.buffers if pitch <= columns_that_fit(budget, budget.buffers) else 1
    if pitch > columns_that_fit(budget, buffers):
        return False
    _stack_rows(grid, budget, or_one(grid.columns), buffers)
    return True


def cut_row_strips(grid: Grid, budget: Budget) -> bool:
    fit = columns_that_fit(budget, budget.buffers)
    if fit < STRIP:
        return False
    most = max(fit // min(STRIP_ROWS, or_one(grid.rows)), STRIP)
    share = ceil_div(grid.columns, or_one(budget.cores // or_one(grid.batches * grid.rows)))
    _stack_rows(grid, budget, min(even_part(share, most, STRIP), or_one(grid.columns)), budget.buffers)
    return True


def cut_packed_rows(grid: Grid, budget: Budget) -> bool:
    columns = grid.columns
    if not is_narrow(columns, budget.need) or columns % budget.need.block == 0 or grid.rows < 2:
        return False
    row_bytes = columns * (budget.element(budget.buffers) + 3 * 4) + budget.need.result
    fit = min(budget.ub_bytes // row_bytes, MAX_PACKED_LENGTH // columns)
    if fit < 8:
        return False
    share = min(grid.rows, ceil_div(grid.batches * grid.rows, budget.cores))
    set_row_tile(grid, tile_share(share, columns, fit, 8), columns, columns, budget.buffers)
    grid.scratch_length = 3 * grid.tile_length
    return True


def cut_long_rows(grid: Grid, budget: Budget) -> bool:
    cores = sharing_cores(budget.cores, grid.batches * grid.rows, grid.columns)
    fit = columns_that_fit(
        budget._replace(ub_bytes=max(budget.ub_bytes - 4 * cores * REPEAT_LENGTH, 0)), budget.buffers
    )
    if fit < STRIP:
        return False
    columns = cut_parts(grid, grid.columns, cores, fit, STRIP)
    set_row_tile(grid, 1, columns, columns, budget.buffers)
    grid.scratch_length += cores * REPEAT_LENGTH
    return True


def _cut_stacked(mode: Mode, grid: Grid, budget: Budget) -> bool:
    whole = replace(grid, batches=1, rows=grid.batches * grid.rows)
    if grid.batches < 2 or not grid.rows or not mode.cut(whole, budget) or whole.tile_columns < grid.columns:
        return mode.cut(grid, budget)
    step = 8 // math.gcd(grid.rows, 8) if whole.pitch % budget.need.block else 1
    fit = whole.tile_rows // grid.rows // step * step
    if fit < 2:
        return mode.cut(grid, budget)
    vars(grid).update(vars(whole), batches=grid.batches, rows=grid.rows)
    grid.tile_batches = even_part(ceil_div(grid.batches, budget.cores), fit, step)
    grid.tile_rows, grid.tiles = grid.tile_batches * grid.rows, ceil_div(grid.batches, grid.tile_batches)
    return True


def stacked(mode: Mode) -> Mode:
    """The same mode, with several small batches to a tile."""
    return mode._replace(cut=functools.partial(_cut_stacked, mode), function=f"Stacked<{mode.function}>", stacks=True)


WHOLE = Mode("rows", cut_whole_rows, "CutWholeRows", "row_tiling.h")
STRIPS = Mode("rows", cut_row_strips, "CutRowStrips", "row_strip_tiling.h")
LONG = Mode("long rows", cut_long_rows, "CutLongRows", "long_row_tiling.h", in_passes=True)
PACKED = Mode("packed rows", cut_packed_rows, "CutPackedRows", "packed_row_tiling.h", packed=True)
