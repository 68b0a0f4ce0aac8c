"""The reference of the headers that cut a grid into strips of columns."""

from __future__ import annotations

import math

from opgen.base.division import ceil_div, round_up
from opgen.schedules.grid.cut import (
    BURST_BLOCKS,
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

FOLDING_ROWS = 32


def _strip_unit(budget: Budget) -> int:
    return 2 * BURST_BLOCKS * budget.need.block


def _width_that_fits(budget: Budget, rows: int) -> int:
    left = max(budget.ub_bytes - rows * 32, 0)
    return min(left // (rows * (budget.element(budget.buffers) + 2) + budget.need.result), MAX_TILE_COLUMNS)


def _set_tile(grid: Grid, batches: int, rows: int, columns: int, pitch: int, buffers: int) -> None:
    grid.tile_batches, grid.tile_rows, grid.tile_columns = batches, rows, columns
    grid.pitch, grid.buffers = pitch, buffers
    grid.tile_length = round_up(rows * pitch, REPEAT_LENGTH)
    grid.result_length = round_up(pitch, REPEAT_LENGTH)
    grid.scratch_length = rows // 2 * pitch + round_up(rows, 8) * 8
    grid.tiles = ceil_div(grid.batches, batches) * ceil_div(grid.columns, columns)


def cut_whole_columns(grid: Grid, budget: Budget) -> bool:
    rows, padded, unit = or_one(grid.rows), round_up(or_one(grid.columns), budget.need.block), _strip_unit(budget)
    fit = 0 if rows > grid.max_tile_rows else _width_that_fits(budget, rows)
    if fit < min(padded, unit):
        return False
    cores_each = or_one(budget.cores // or_one(grid.batches))
    if padded <= unit or (padded <= fit and cores_each == 1):
        batches = tile_share(ceil_div(grid.batches, budget.cores), rows * padded, fit // padded, 1)
        _set_tile(grid, batches, rows, or_one(grid.columns), batches * padded, budget.buffers)
    else:
        width = tile_share(ceil_div(grid.columns, cores_each), rows, fit, unit)
        _set_tile(grid, 1, rows, width, width, budget.buffers)
    return True


def cut_long_columns(grid: Grid, budget: Budget) -> bool:
    most = _width_that_fits(budget, 8)
    burst = BURST_BLOCKS * budget.need.block
    unit = budget.need.block if most < burst else burst
    if most < unit:
        return False
    cores_each = or_one(budget.cores // or_one(grid.batches))
    strips = cores_each // ceil_div(cores_each, ceil_div(or_one(grid.columns), 4 * burst))
    width = min(even_part(ceil_div(grid.columns, strips), most, unit), or_one(grid.columns))
    pitch = round_up(width, budget.need.block)

    slot_bytes, left = 4 * round_up(pitch, REPEAT_LENGTH), budget.ub_bytes - pitch * budget.need.result
    tiles = grid.batches * ceil_div(grid.columns, width)
    cores = min(sharing_cores(budget.cores, tiles, grid.rows * width), or_one(left // 2 // slot_bytes))
    row_bytes = pitch * (budget.element(budget.buffers) + 2) + 32
    fit = min((left - cores * slot_bytes) // row_bytes, grid.max_tile_rows)
    _set_tile(grid, 1, cut_parts(grid, grid.rows, cores, fit, 1), width, pitch, budget.buffers)
    grid.scratch_length += cores * slot_bytes // 4
    return True


def _packed_bytes(budget: Budget) -> int:
    return budget.element(budget.buffers) + 4 * 4


def _packed_length(grid: Grid, budget: Budget) -> int:
    if not is_narrow(grid.columns, budget.need) or not grid.batches * grid.rows * grid.columns:
        return 0
    fit = max(budget.ub_bytes - REPEAT_LENGTH * (budget.need.result + 4 * budget.cores), 0) // _packed_bytes(budget)
    return 0 if fit < FOLDING_ROWS * round_up(grid.columns, 8) else min(fit, MAX_PACKED_LENGTH)


def _set_packed_tile(grid: Grid, budget: Budget, batches: int, rows: int) -> None:
    _set_tile(grid, batches, rows, grid.columns, round_up(batches * grid.columns, 8), budget.buffers)
    least = FOLDING_ROWS * grid.pitch if batches == 1 else 0
    grid.tile_length = round_up(max(batches * rows * grid.columns, least), REPEAT_LENGTH)
    grid.result_length += REPEAT_LENGTH
    grid.scratch_length = max(grid.tile_length, grid.sharing_cores * REPEAT_LENGTH) + 3 * grid.tile_length


def cut_packed_columns(grid: Grid, budget: Budget) -> bool:
    batch = grid.rows * grid.columns
    if not 0 < batch <= _packed_length(grid, budget):
        return False
    step = 8 // math.gcd(grid.columns, 8)
    fit = budget.ub_bytes // (batch * _packed_bytes(budget) + grid.columns * budget.need.result)
    most = min(fit, MAX_PACKED_LENGTH // batch, grid.max_tile_rows if step == 1 else fit)
    share = ceil_div(grid.batches, budget.cores)
    _set_packed_tile(grid, budget, 1 if most < step or share == 1 else tile_share(share, batch, most, step), grid.rows)
    return True


def cut_long_packed_columns(grid: Grid, budget: Budget) -> bool:
    if not (length := _packed_length(grid, budget)) or grid.columns % budget.need.block == 0:
        return False
    cores = sharing_cores(budget.cores, grid.batches, grid.rows * grid.columns)
    _set_packed_tile(grid, budget, 1, cut_parts(grid, grid.rows, cores, length // grid.columns, 8))
    return True


WHOLE = Mode("columns", cut_whole_columns, "CutWholeColumns", "column_tiling.h")
LONG = Mode("long columns", cut_long_columns, "CutLongColumns", "long_column_tiling.h", in_passes=True)
PACKED = Mode("packed columns", cut_packed_columns, "CutPackedColumns", "packed_column_tiling.h", packed=True)
LONG_PACKED = PACKED._replace(
    name="long packed columns", cut=cut_long_packed_columns, function="CutLongPackedColumns", in_passes=True
)
