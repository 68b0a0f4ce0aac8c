"""The reference of `ub_needs.h`, `own_rows.h` and `own_columns.h`, in unbounded integers."""

from __future__ import annotations

from collections import Counter

from opgen.base.division import ceil_div, round_up
from opgen.schedules.grid.cut import REPEAT_LENGTH, SPARE_BYTES, Grid, even_part, or_one, tile_share
from opgen.schedules.grid_skeleton.plan import COLUMN, ELEMENT, ONCE, ROW
from opgen.schedules.rows.cut import ROW_SCRATCH, set_row_tile

PART_ALIGN_LENGTH = 512
STRIP_ALIGN_LENGTH = 64
STRIP_LENGTH = 256
BRCB_BYTES = 32


class UbNeeds:
    def __init__(self, ub_bytes: int, most_buffers: int) -> None:
        self.ub_bytes, self.most_buffers = ub_bytes, most_buffers
        self._queued, self._held = Counter[str](), Counter[str]()

    def add(self, per: str, queued: int, held: int, entries: int = 1) -> None:
        for total, size in ((self._queued, queued), (self._held, held)):
            total[per] += size * entries
            total[ONCE] += size * REPEAT_LENGTH

    def rows_that_fit(self, pitch: int, buffers: int, scratch: int) -> int:
        element, row, column, left = self._with(buffers)
        return max(left - pitch * column, 0) // (pitch * element + row + scratch)

    def columns_that_fit(self, rows: int, buffers: int, scratch: int) -> int:
        element, row, column, left = self._with(buffers)
        return max(left - rows * (row + scratch), 0) // or_one(rows * element + column)

    def _with(self, buffers: int) -> tuple[int, int, int, int]:
        element, row, column, fixed = (buffers * self._queued[k] + self._held[k] for k in (ELEMENT, ROW, COLUMN, ONCE))
        return element, row, column, self.ub_bytes - fixed - SPARE_BYTES


def _stack_whole_rows(grid: Grid, needs: UbNeeds, cores: int, work: int, buffers: int) -> bool:
    if fit := needs.rows_that_fit(grid.pitch, buffers, 4 * ROW_SCRATCH):
        share = min(grid.rows, ceil_div(grid.batches * grid.rows, cores))
        rows = tile_share(share, work, min(fit, grid.max_tile_rows), 1)
        set_row_tile(grid, rows, or_one(grid.columns), grid.pitch, buffers)
    return fit > 0


def cut_rows(grid: Grid, needs: UbNeeds, cores: int, work: int) -> bool:
    return any(_stack_whole_rows(grid, needs, cores, work, buffers) for buffers in (needs.most_buffers, 1))


def cut_rows_into_parts(grid: Grid, needs: UbNeeds, cores: int, work: int) -> bool:
    if _stack_whole_rows(grid, needs, cores, work, needs.most_buffers):
        return True
    if (fit := needs.columns_that_fit(1, needs.most_buffers, 4 * ROW_SCRATCH)) < PART_ALIGN_LENGTH:
        return False
    part = even_part(grid.columns, fit, PART_ALIGN_LENGTH)
    grid.parts = grid.core_parts = ceil_div(grid.columns, part)
    set_row_tile(grid, 1, part, part, needs.most_buffers)
    return True


def cut_strips(grid: Grid, needs: UbNeeds, cores: int, work: int) -> bool:
    needs.add(ELEMENT, 0, 2)
    grid.buffers = needs.most_buffers
    whole = needs.columns_that_fit(min(or_one(grid.rows), grid.max_tile_rows), grid.buffers, BRCB_BYTES)
    share = round_up(ceil_div(or_one(grid.columns), ceil_div(cores, or_one(grid.batches))), STRIP_ALIGN_LENGTH)
    grid.tile_columns = even_part(share, max(whole, STRIP_LENGTH), STRIP_ALIGN_LENGTH)
    grid.pitch = min(grid.pitch, grid.tile_columns)
    if not (fit := needs.rows_that_fit(grid.pitch, grid.buffers, BRCB_BYTES)):
        return False
    grid.tile_rows = even_part(grid.rows, min(fit, grid.max_tile_rows), 1)
    grid.parts = grid.core_parts = ceil_div(or_one(grid.rows), grid.tile_rows)
    grid.tile_length = round_up(grid.tile_rows * grid.pitch, REPEAT_LENGTH)
    grid.result_length = round_up(grid.pitch, REPEAT_LENGTH)
    grid.scratch_length = max(grid.tile_length // 2, round_up(grid.tile_rows, 8) * BRCB_BYTES // 4)
    grid.tiles = grid.batches * ceil_div(grid.columns, grid.tile_columns)
    return True


CUTS = {"rows": cut_rows, "long_rows": cut_rows_into_parts, "columns": cut_strips}
