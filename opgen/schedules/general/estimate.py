"""Counts the calls that Gather and the reducer make for one tile, and the cycles that their elements take."""

from __future__ import annotations

import math

from opgen.base.division import ceil_div
from opgen.hardware.costs import RATES, REPEAT_BYTES, WHOLE_REDUCE_RATE
from opgen.schedules.explaining import Line, Tile, Visit, Work
from opgen.schedules.general.cut import Cut
from opgen.schedules.general.reduce import LANES, MAX_STRIP_PITCH, MAX_STRIP_ROWS, columns_by_row, worth_strips
from opgen.schedules.general.space import dims_in
from opgen.vector.steps import SPREAD

_BLOCK = 8  # the lanes that halving leaves of a row of integers


def call_counts(cut: Cut, tile: Tile) -> tuple[int, int]:
    count, results = (
        1 + sum(max(size - 1, 0) * stride for size, stride in zip(tile.size, strides, strict=True))
        for strides in (cut.tile_strides, cut.result_strides)
    )
    return count, results


def gather_work(line: Line, length: int, pieces: int, fresh: bool, kept: bool) -> Work:
    """A tile that is not fresh is copied from the kept one."""
    plain = length * line.element_bytes / REPEAT_BYTES
    copies, words = 2 if kept else 1, length * max(line.element_bytes // 4, pieces)
    return Work(copies + 1, copies * plain + words / RATES["Gather"]) if fresh else Work(1, plain)


def reducer_work(cut: Cut, line: Line, visit: Visit) -> list[Work] | None:
    """None for a line that neither folds nor spreads."""
    if line.api != SPREAD and line.folds_in is None:
        return None
    width, (_, results) = math.prod(visit.tile.size[k] for k in dims_in(cut.reduced_dims)), call_counts(cut, visit.tile)
    if line.folds_in is None:
        return [_spread(cut, width, results)]
    work = []
    if visit.after(line.folds_in) == 0:  # the total is cleared
        work.append(Work(1, cut.result_length * line.element_bytes / REPEAT_BYTES))
    if visit.after(line.folds_in + 1) <= 0 <= visit.after(line.folds_in):
        work.append(_fold(cut, width, results, line.integers))
    return work


def _fold(cut: Cut, width: int, results: int, integers: bool) -> Work:
    """`width` elements of the tile go into each of its results."""
    if not cut.by_rows:
        return _fold_columns(width, cut.pitch)
    by_row = columns_by_row(results, width, cut.pitch)
    rest = ceil_div(width - by_row, LANES)
    if rest and cut.pitch > MAX_STRIP_PITCH:
        rest = results
    calls, cycles = 1 + (results if by_row else 0) + rest, results * (1 + ceil_div(width, LANES))
    if integers:
        return Work(calls + 3 + 2 * _BLOCK, cycles + results * (3 + _BLOCK / RATES["Gather"]))
    return Work(calls + 2, cycles + results * LANES / WHOLE_REDUCE_RATE)


def _fold_columns(rows: int, pitch: int) -> Work:
    calls, cycles, strips = 0, 0, ceil_div(pitch, LANES)
    while rows:
        calls += rows % 2 + (1 if rows > 1 else 0)
        cycles += rows % 2 * strips + ceil_div(rows // 2 * pitch, LANES)
        rows //= 2
        if worth_strips(rows, pitch):
            calls, cycles, rows = calls + strips, cycles + strips * (rows - 1), 1
    return Work(calls, cycles)


def _spread(cut: Cut, width: int, results: int) -> Work:
    strips = ceil_div(cut.pitch, LANES)
    if cut.by_rows:
        by_row = columns_by_row(results, cut.pitch, cut.pitch)
        return Work(1 + (results if by_row else 0) + strips - by_row // LANES, results * (1 / _BLOCK + strips))
    first = min(width, MAX_STRIP_ROWS)
    calls, done = (strips, first) if worth_strips(first, cut.pitch) else (1, 1)
    doublings = (ceil_div(max(width, 1), done) - 1).bit_length()
    return Work(calls + doublings, done * strips + max(width - done, 0) * cut.pitch / LANES)
