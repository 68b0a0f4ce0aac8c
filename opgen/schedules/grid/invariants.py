"""What any cut of a grid must keep to, however it was chosen."""

from __future__ import annotations

from collections.abc import Iterator

from opgen.base.division import ceil_div, round_up
from opgen.cases.case import Case
from opgen.schedules.grid.cut import MAX_PACKED_LENGTH, MAX_TILE_COLUMNS, REPEAT_LENGTH, Grid, Mode, or_one
from opgen.schedules.grid.plan import GridPlan
from opgen.schedules.limits import BLOCK_BYTES, LANES
from opgen.schedules.tiler import check_cores, check_ub

BLOCK = 8  # the 4-byte elements of one
MAX_REPEATS = 255


def check_grid(plan: GridPlan, mode: Mode, grid: Grid, sizes: Grid, case: Case, block_dim: int) -> Iterator[str]:
    """`sizes` has the right batches, rows and columns."""
    if (grid.batches, grid.rows, grid.columns) != (sizes.batches, sizes.rows, sizes.columns):
        yield "the grid has other sizes than the tensors"
        return
    tile = (grid.tile_batches, grid.tile_rows, grid.tile_columns, grid.pitch, grid.buffers)
    if min(*tile, grid.core_tiles, grid.core_parts, grid.sharing_cores) < 1:
        yield "every length of a tile, and every share, must be at least 1"
        return
    yield from check_cores(block_dim, case.chip)
    yield from _check_cover(plan, mode, grid, block_dim)
    yield from _check_tile(plan, mode, grid, case)
    if grid.buffers > plan.most_buffers:
        yield f"a queue has {grid.buffers} buffers, and there are event ids for {plan.most_buffers}"
    if grid.scratch_length < (needed := scratch_length(plan, mode, grid)):
        yield f"the scratch buffer has {grid.scratch_length} elements, and the kernel uses {needed}"
    yield from check_ub(ub_bytes(plan, grid, case), case.chip)


def ub_bytes(plan: GridPlan, grid: Grid, case: Case) -> int:
    lengths = (grid.tile_length, grid.result_length)
    dtypes = plan.plan.op.dtypes(case.row)
    return 4 * grid.scratch_length + sum(
        round_up(lengths[buffer.on_results] * buffer.bits(dtypes) // 8 + buffer.gap, BLOCK_BYTES)
        * (grid.buffers if buffer.is_queue else 1)
        for buffer in plan.plan.buffers_for(case.row)
    )


def scratch_length(plan: GridPlan, mode: Mode, grid: Grid) -> int:
    """The most that a function of the kernel's library uses, and the tables of a packed tile behind that."""
    rows, by_rows = grid.tile_rows, plan.direction.along == "columns"
    totals = grid.sharing_cores * round_up(rows if by_rows else grid.pitch, REPEAT_LENGTH) * (grid.sharing_cores > 1)
    blocks = round_up(rows, BLOCK) * BLOCK
    if not mode.packed:
        folded = blocks + rows * LANES * plan.plan.reduces if by_rows else rows // 2 * grid.pitch
        repeated = round_up(grid.rows, REPEAT_LENGTH) if plan.repeated and grid.tile_batches > 1 else 0
        return max(totals, blocks, folded, repeated)
    if by_rows:
        return 3 * grid.tile_length
    # One batch is first halved to 8 rows, which lie behind their turned copy.
    halves = 2 * BLOCK * grid.pitch + rows // (2 * BLOCK) * BLOCK * grid.tile_columns
    turned = halves if grid.tile_batches == 1 and rows > BLOCK else rows * grid.pitch
    return max(totals, turned, grid.tile_length) + 3 * grid.tile_length


def _check_cover(plan: GridPlan, mode: Mode, grid: Grid, block_dim: int) -> Iterator[str]:
    down, across = ceil_div(grid.rows, grid.tile_rows), ceil_div(grid.columns, grid.tile_columns)
    kept, along = (across, or_one(down)) if plan.direction.along == "rows" else (down, or_one(across))
    tiles, parts = ceil_div(grid.batches, grid.tile_batches) * kept, 1
    if not plan.plan.reduces:
        tiles *= along
    elif mode.in_passes:
        parts = along
    elif along > 1:
        yield "a tile does not hold the whole reduced axis, and this key takes no passes"
    groups, cores = divmod(block_dim, grid.sharing_cores)
    if (grid.tiles, grid.parts) != (tiles, parts) or groups * grid.core_tiles < tiles:
        yield f"the cores do not cover {tiles} tiles of {parts} parts each"
    if cores or grid.sharing_cores != ceil_div(parts, grid.core_parts):
        yield "a core that shares the reduced axis has no part of it, or a part has no core"
    if grid.sharing_cores > 1 and (groups, grid.core_tiles) != (tiles, 1):
        yield "the cores do not all reach SyncAll equally often"


def _check_tile(plan: GridPlan, mode: Mode, grid: Grid, case: Case) -> Iterator[str]:
    by_rows = plan.direction.along == "columns"
    results = grid.tile_rows if by_rows else grid.pitch
    abreast = 1 if by_rows else grid.tile_batches  # the batches that lie side by side
    whole = mode.stacks and grid.tile_rows == grid.tile_batches * grid.rows if by_rows else grid.tile_rows >= grid.rows
    if grid.tile_batches > 1 and not (whole and grid.tile_columns >= grid.columns):
        yield "this kernel cannot put these batches in one tile"
    if mode.packed:
        batch, width = grid.tile_rows * grid.tile_columns, abreast * grid.tile_columns
        elements = abreast * batch
        if elements > MAX_PACKED_LENGTH or results % BLOCK or grid.tile_columns != grid.columns:
            yield "a packed tile is too long for its tables, lacks columns, or has results that end within a block"
        if grid.pitch != (width if by_rows or grid.tile_batches > 1 else round_up(width, BLOCK)):
            yield "the pitch of a packed tile is not the one that its tables are built for"
        if not by_rows:
            if grid.tile_columns % BLOCK == 0 and grid.tile_batches > MAX_REPEATS:
                yield "the repeats of a call overflow"
            # The padding looks results up too, and one batch has a table for 8 rows however few it has.
            batches, rest = divmod(round_up(elements, REPEAT_LENGTH), batch)
            results = max(results, batches * grid.tile_columns + min(rest, grid.tile_columns))
            elements = max(elements, BLOCK * grid.pitch * (grid.tile_batches == 1))
    else:
        elements, block = grid.tile_rows * grid.pitch, plan.ub_bytes(case.row).block
        if grid.pitch % (block * abreast) or grid.pitch < abreast * grid.tile_columns:
            yield "the rows of a tile overlap, or do not start on blocks"
        if grid.tile_rows > grid.max_tile_rows or grid.pitch > MAX_TILE_COLUMNS:
            yield "the repeats of a call, or the gap between two bursts, overflow"
    buffers = ((elements, grid.tile_length), (results, grid.result_length))
    if any(round_up(count, REPEAT_LENGTH) > length for count, length in buffers):
        yield "the buffers are shorter than the whole repeats of a tile"
