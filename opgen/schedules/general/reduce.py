"""Chooses how a reduction is cut. The host's `box_reduce.h` does the same, step for step."""

from __future__ import annotations

import functools
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.schedules.general.cut import (
    CORE_BYTES_PER_CYCLE,
    TILE_UNIT,
    Budget,
    Cut,
    cheapest,
    cycles,
    lay_out,
    route_tensors,
    shortest_run,
    size_box,
)
from opgen.schedules.general.space import Space
from opgen.schedules.limits import LANES, MAX_STRIP_PITCH

MAX_ROWS = 255  # the repeats of one call
MAX_STRIP_ROWS = 128
WIDE_ROW = 256  # columns that make for good bursts
MAX_UNSHARED_ROW = 8192  # one core has done such a row before several could exchange their totals
ROW_CYCLES = 10  # to fold a row's lanes and spread its result: mostly WholeReduceSum's 7
SYNC_CYCLES = 2000  # to exchange totals: a write to GM, a SyncAll and a read


class Needs(NamedTuple):
    """What the formula asks for."""

    passes: int
    totals: int
    result_bytes: int  # of the kernel's buffers, for each result of a tile
    indexes: bool = False  # which takes a table, and scratch to build it in


class _Choice(NamedTuple):
    by_rows: bool
    packed: bool
    members: int
    buffers: int
    wide: bool  # a row of the tile has WIDE_ROW columns or more; by rows, it joins several runs of reduced dims


def columns_by_row(rows: int, width: int, pitch: int) -> int:
    """Those that the reducer takes row by row. The rest go in strips of 64, as far as the pitch allows."""
    return width // LANES * LANES if pitch > MAX_STRIP_PITCH or rows < width // LANES else 0


def worth_strips(rows: int, pitch: int) -> bool:
    """Whether the reducer goes down these rows in strips of 64 columns, in place of halving or doubling them."""
    return pitch <= 4 * LANES and 2 << ceil_div(pitch, LANES) <= rows <= MAX_STRIP_ROWS


@functools.lru_cache(maxsize=256)
def cut_reduction(space: Space, budget: Budget, needs: Needs) -> Cut | None:
    """None where no box fits UB. Callers share the result, so they must not change it."""
    passes = max(needs.passes, *(t.after + 1 if t.is_output and t.spans & space.reduced else 0 for t in space.tensors))
    needs = needs._replace(passes=passes)
    direct = _cut_layout(space, budget, needs, False) if space.reduced else None
    if direct is not None and space.dims[0] >= LANES:
        return direct
    packed = _cut_layout(space, budget, needs, True)
    return direct if packed is None or (direct is not None and direct.cost <= packed.cost) else packed


def _cut_layout(space: Space, budget: Budget, needs: Needs, packed: bool) -> Cut | None:
    """Shares each group among more and more cores, for as long as that helps."""
    few_results = space.work(space.all & ~space.reduced) < 8
    by_rows = bool(few_results and space.reduced if packed else space.reduced & 1)
    short_rows = space.reduced == 1 and space.dims[0] <= MAX_UNSHARED_ROW
    joins_runs = not packed and space.reduced != 1 and space.work(1) % space.block == 0  # with no padding
    best = None
    for members in (1,) if short_rows else (n for n in range(1, budget.cores + 1) if budget.cores % n == 0):
        before = best
        for buffers in (2, 1) if needs.passes > 1 else (2,):
            for wide in (True, False) if joins_runs or not by_rows else (False,):
                make = functools.partial(_cut, space, budget, needs, _Choice(by_rows, packed, members, buffers, wide))
                best = cheapest(best, budget.ub_bytes // _element_bytes(space, budget, buffers), budget.ub_bytes, make)
        if best is not None and best is before:
            break
    return best


def _element_bytes(space: Space, budget: Budget, buffers: int) -> int:
    return budget.element_bytes - (2 - buffers) * sum(tensor.bytes for tensor in space.tensors if not tensor.reduced)


def _cut(space: Space, budget: Budget, needs: Needs, choice: _Choice, capacity: int) -> Cut:
    cut = Cut.of(space)
    cut.by_rows, cut.packed, cut.passes, cut.buffers = choice.by_rows, choice.packed, needs.passes, choice.buffers
    kept_dims, parallel_groups = space.all & ~space.reduced, budget.cores // choice.members
    block = space.block
    unit = 1 if cut.packed else block
    if cut.by_rows:
        in_row = space.reduced if cut.packed or choice.wide else 1
        outer = space.work(space.reduced & ~in_row)
        # Where the results lie side by side in GM, a box has all of them.
        longest = capacity if space.reduced & 1 else max(capacity // space.work(kept_dims) // block, 1) * block
        cut.parts = outer * size_box(cut, space, in_row, longest, unit, ceil_div(choice.members, outer))
        cut.pitch = round_up(lay_out(cut, in_row, 1, 1, cut.tile_strides), block)
        cut.groups = size_box(cut, space, kept_dims, min(capacity // cut.pitch, MAX_ROWS), 1, parallel_groups)
        cut.tile_length = lay_out(cut, kept_dims, cut.pitch, 1, cut.tile_strides)
        results = lay_out(cut, kept_dims, 1, 1, cut.result_strides)
        cut.scratch_length = round_up(results, 8) * (LANES + 1)
    else:
        rows = ceil_div(space.work(space.reduced), choice.members)
        run = max(space.dims[0], shortest_run(space))
        least = WIDE_ROW if choice.wide else round_up(ceil_div(run, run // shortest_run(space)), block)
        columns = max(capacity // rows, min(least, capacity), 8)
        cut.groups = size_box(cut, space, kept_dims, columns, unit, parallel_groups)
        results = cut.pitch = round_up(lay_out(cut, kept_dims, 1, unit, cut.result_strides), 8)
        cut.parts = size_box(cut, space, space.reduced, capacity // cut.pitch, 1, choice.members)
        cut.tile_strides = list(cut.result_strides)
        cut.tile_length = lay_out(cut, space.reduced, cut.pitch, 1, cut.tile_strides)
        cut.scratch_length = round_up(cut.tile_length // 2 + 1, 8)
    cut.parallel_groups, cut.members = min(parallel_groups, cut.groups), min(choice.members, cut.parts)
    results = round_up(results, 8)
    cut.result_length = round_up(results, TILE_UNIT)
    indexes = round_up(cut.tile_length, TILE_UNIT) if needs.indexes else 0
    shared = results * cut.members if cut.members > 1 else 0
    cut.scratch_length = max(cut.scratch_length, indexes, shared)
    work = route_tensors(cut, space, _element_bytes(space, budget, cut.buffers))

    rows = results if cut.by_rows else 0
    cut.ub_bytes += cut.result_length * needs.result_bytes + rows * 9 * 4  # the reducer's tables
    work = work._replace(cycles=work.cycles + needs.totals * rows * ROW_CYCLES)
    # SyncAll drains every pipe, so no box overlaps one of another group.
    cut.cost = cycles(cut, work, cut.buffers == 2 and (not shared or cut.steps > 1))
    exchange = SYNC_CYCLES + shared * 4 // CORE_BYTES_PER_CYCLE if shared else 0
    cut.cost += float(cut.rounds) * (needs.totals * exchange)
    return cut
