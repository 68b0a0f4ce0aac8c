"""The reference of `grid_tiling.h` and `pass_tiling.h`, in unbounded integers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up

REPEAT_LENGTH = 128
MAX_TILE_COLUMNS = 255 * 64
MAX_TILE_ROWS = 248
MAX_PACKED_LENGTH = 8192
BURST_BLOCKS = 4
SPARE_BYTES = 3072
OVERLAP_LENGTH = 8192
MIN_SHARED_LENGTH = 8192


class UbBytes(NamedTuple):
    queued: int  # for each element of a tile, in one buffer of each queue
    work: int
    result: int
    block: int


class Budget(NamedTuple):
    cores: int
    ub_bytes: int
    buffers: int
    need: UbBytes

    def element(self, buffers: int) -> int:
        return buffers * self.need.queued + self.need.work


def budget_of(cores: int, ub_bytes: int, need: UbBytes, buffers: int) -> Budget:
    rounding = REPEAT_LENGTH * (2 * need.queued + need.work + 2 * need.result) + SPARE_BYTES
    return Budget(cores, max(ub_bytes - rounding, 0), buffers, need)


def is_narrow(columns: int, need: UbBytes) -> bool:
    return columns < BURST_BLOCKS * need.block


@dataclass
class Grid:
    """The kernel's `grid.h`."""

    batches: int
    rows: int
    columns: int
    tiles: int = 0
    core_tiles: int = 0
    parts: int = 1
    core_parts: int = 1
    sharing_cores: int = 1
    tile_batches: int = 1
    tile_rows: int = 0
    tile_columns: int = 0
    pitch: int = 0
    buffers: int = 0
    tile_length: int = 0
    result_length: int = 0
    scratch_length: int = 0

    @property
    def max_tile_rows(self) -> int:
        return MAX_TILE_ROWS if self.columns * 8 < 2**32 else 1

    @property
    def exchange_bytes(self) -> int:
        return 2 * self.tiles * self.sharing_cores * self.result_length * 4 if self.sharing_cores > 1 else 0


class Mode(NamedTuple):
    """What one tiling key runs."""

    name: str
    cut: Callable[[Grid, Budget], bool]  # fills the grid in, unless this kind of tile does not suit
    function: str  # the same in C++
    header: str  # that has it
    packed: bool = False
    in_passes: bool = False
    stacks: bool = False  # a tile may hold several batches, one below the other


def or_one(count: int) -> int:
    return max(count, 1)


def even_part(length: int, most: int, multiple: int) -> int:
    return round_up(ceil_div(or_one(length), ceil_div(or_one(length), most // multiple * multiple)), multiple)


def tile_share(count: int, length: int, most: int, multiple: int) -> int:
    half = round_up(ceil_div(count, 2), multiple)
    return even_part(count, min(most, half) if count > OVERLAP_LENGTH // length else most, multiple)


def deal_tiles(grid: Grid, cores: int) -> int:
    """Gives the block dim."""
    grid.core_tiles = or_one(ceil_div(grid.tiles, cores // grid.sharing_cores))
    return or_one(ceil_div(grid.tiles, grid.core_tiles)) * grid.sharing_cores


def sharing_cores(cores: int, tiles: int, elements_each: int) -> int:
    return or_one(min(cores // tiles, elements_each // MIN_SHARED_LENGTH)) if tiles else 1


def cut_parts(grid: Grid, length: int, cores: int, most: int, multiple: int) -> int:
    share = ceil_div(or_one(length), cores)
    part = even_part(share, most, multiple)
    grid.parts, grid.core_parts = ceil_div(or_one(length), part), ceil_div(share, part)
    grid.sharing_cores = ceil_div(grid.parts, grid.core_parts)
    return part
