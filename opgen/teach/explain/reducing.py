"""Counts the calls that `box_reducer.h` makes for one tile, and the cycles that their elements take."""

from __future__ import annotations

from typing import NamedTuple

from opgen.base.division import ceil_div
from opgen.hardware.costs import RATES, WHOLE_REDUCE_RATE
from opgen.schedules.general.cut import Cut
from opgen.schedules.general.reduce import LANES, MAX_STRIP_PITCH, MAX_STRIP_ROWS, columns_by_row, worth_strips

_BLOCK = 8  # the lanes that halving leaves of a row of integers


class Work(NamedTuple):
    calls: int
    cycles: float


def fold(cut: Cut, width: int, results: int, integers: bool) -> Work:
    """`width` elements of the tile go into each of its results."""
    if not cut.by_rows:
        return _fold_columns(width, cut.pitch)
    by_row = columns_by_row(results, width, cut.pitch)
    rest = results * (by_row < width) if cut.pitch > MAX_STRIP_PITCH else ceil_div(width - by_row, LANES)
    calls, cycles = 1 + results * (by_row > 0) + rest, results * (1 + ceil_div(width, LANES))
    if integers:
        return Work(calls + 3 + 2 * _BLOCK, cycles + results * (3 + _BLOCK / RATES["Gather"]))
    return Work(calls + 2, cycles + results * LANES / WHOLE_REDUCE_RATE)


def _fold_columns(rows: int, pitch: int) -> Work:
    calls, cycles, strips = 0, 0, ceil_div(pitch, LANES)
    while rows:
        calls += rows % 2 + (rows > 1)
        cycles += rows % 2 * strips + ceil_div(rows // 2 * pitch, LANES)
        rows //= 2
        if worth_strips(rows, pitch):
            calls, cycles, rows = calls + strips, cycles + strips * (rows - 1), 1
    return Work(calls, cycles)


def spread(cut: Cut, width: int, results: int) -> Work:
    strips = ceil_div(cut.pitch, LANES)
    if cut.by_rows:
        by_row = columns_by_row(results, cut.pitch, cut.pitch)
        return Work(1 + results * (by_row > 0) + strips - by_row // LANES, results * (1 / _BLOCK + strips))
    first = min(width, MAX_STRIP_ROWS)
    calls, done = (strips, first) if worth_strips(first, cut.pitch) else (1, 1)
    doublings = (ceil_div(max(width, 1), done) - 1).bit_length()
    return Work(calls + doublings, done * strips + max(width - done, 0) * cut.pitch / LANES)
