"""Chooses how a reduction is cut. The host's `box_reduce.h` does the same, step for step."""

from __future__ import annotations

import functools
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.schedules.general.cut import TILE_UNIT, Budget, Cut, cheapest, lay_out, route_tensors, size_box
from opgen.schedules.general.space import Space

LANES = 64
MAX_ROWS = 255  # the repeats of one call
MAX_STRIP_PITCH = 255 * 8  # a repeat stride has 8 bits
MAX_STRIP_ROWS = 128
WIDE_ROW = 256  # columns that make for good bursts
EVEN = 1.1  # the busiest core's share over an even one, up to which the search is content
UNEVEN = 1.14  # and from which a cut is a last resort
CHATTY = 21  # exchanging totals should be less than this fraction of the traffic
ROW_COST = 64
SYNC_COST = 16000
SHARE_COST = 128


class Needs(NamedTuple):
    """What the formula asks for."""

    passes: int
    totals: int
    result_bytes: int  # of the kernel's buffers, for each result of a tile
    indexes: bool = False  # which takes a table, and scratch to build it in


class _Choice(NamedTuple):
    by_rows: bool
    packed: bool
    team_size: int
    buffers: int
    columns: int  # the least number of results in a box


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
    if direct is not None and _near_least_traffic(direct, space, budget):
        return direct
    packed = _cut_layout(space, budget, needs, True)
    return direct if packed is None or (direct is not None and direct.cost <= packed.cost) else packed


def _cut_layout(space: Space, budget: Budget, needs: Needs, packed: bool) -> Cut | None:
    """Shares each group among more and more cores, while that can still help."""
    few_results = space.work(space.all & ~space.reduced) < 8
    by_rows = bool(few_results and space.reduced if packed else space.reduced & 1)
    best = None
    for team_size in (n for n in range(1, budget.cores + 1) if budget.cores % n == 0):
        for buffers in (2, 1) if needs.passes > 1 else (2,):
            for columns in (1,) if by_rows else (WIDE_ROW, 1):
                make = functools.partial(
                    _cut, space, budget, needs, _Choice(by_rows, packed, team_size, buffers, columns)
                )
                best = cheapest(best, budget.ub_bytes // _element_bytes(space, budget, buffers), budget.ub_bytes, make)
        if best is not None and (_near_least_traffic(best, space, budget) or _gains_nothing(best, space, budget)):
            break
    return best


def _near_least_traffic(cut: Cut, space: Space, budget: Budget) -> bool:
    all_bytes = sum(float(space.count(tensor.spans) * tensor.bytes) for tensor in space.tensors)
    return cut.buffers == 2 and cut.traffic * (10 * budget.cores) <= all_bytes * 11


def _reads_once(cut: Cut) -> bool:
    return cut.passes == 1 or cut.steps == 1


def _gains_nothing(cut: Cut, space: Space, budget: Budget) -> bool:
    """From larger teams: they even out the shares, make a group fit UB, or leave room for wider rows."""
    whole_rows = cut.by_rows or cut.extents[0] >= cut.dims[0]
    return cut.buffers == 2 and _reads_once(cut) and whole_rows and _imbalance(cut, space, budget) <= EVEN


def _imbalance(cut: Cut, space: Space, budget: Budget) -> float:
    busiest = cut.rounds * ceil_div(cut.parts, cut.team_size) * cut.count(space.all)
    return float(busiest) * budget.cores / space.work(space.all)


def _element_bytes(space: Space, budget: Budget, buffers: int) -> int:
    return budget.element_bytes - (2 - buffers) * sum(tensor.bytes for tensor in space.tensors if not tensor.reduced)


def _cut(space: Space, budget: Budget, needs: Needs, choice: _Choice, room: int) -> Cut:
    cut = Cut.of(space)
    cut.by_rows, cut.packed, cut.passes, cut.buffers = choice.by_rows, choice.packed, needs.passes, choice.buffers
    kept_dims, teams = space.all & ~space.reduced, budget.cores // choice.team_size
    block = space.block
    unit = 1 if cut.packed else block
    if cut.by_rows:
        in_row = space.reduced if cut.packed else 1
        outer = space.work(space.reduced & ~in_row)
        cut.parts = outer * size_box(cut, space, in_row, room, unit, ceil_div(choice.team_size, outer))
        cut.pitch = round_up(lay_out(cut, in_row, 1, 1, cut.tile_strides), block)
        cut.groups = size_box(cut, space, kept_dims, min(room // cut.pitch, MAX_ROWS), 1, teams)
        cut.tile_length = lay_out(cut, kept_dims, cut.pitch, 1, cut.tile_strides)
        results = lay_out(cut, kept_dims, 1, 1, cut.result_strides)
        cut.scratch_length = round_up(results, 8) * (LANES + 1)
    else:
        rows = ceil_div(space.work(space.reduced), choice.team_size)
        columns = max(room // rows, min(choice.columns, room), 8)
        cut.groups = size_box(cut, space, kept_dims, columns, unit, teams)
        results = cut.pitch = round_up(lay_out(cut, kept_dims, 1, unit, cut.result_strides), 8)
        cut.parts = size_box(cut, space, space.reduced, room // cut.pitch, 1, choice.team_size)
        cut.tile_strides = list(cut.result_strides)
        cut.tile_length = lay_out(cut, space.reduced, cut.pitch, 1, cut.tile_strides)
        cut.scratch_length = round_up(cut.tile_length // 2 + 1, 8)
    cut.teams, cut.team_size = min(teams, cut.groups), min(choice.team_size, cut.parts)
    results = round_up(results, 8)
    cut.result_length = round_up(results, TILE_UNIT)
    indexes = round_up(cut.tile_length, TILE_UNIT) if needs.indexes else 0
    shared = results * cut.team_size if cut.team_size > 1 else 0
    cut.scratch_length = max(cut.scratch_length, indexes, shared)
    route_tensors(cut, space, _element_bytes(space, budget, cut.buffers))

    rows = results if cut.by_rows else 0
    cut.ub_bytes += cut.result_length * needs.result_bytes + rows * 9 * 4  # the reducer's tables
    each_total = rows * ROW_COST * cut.steps + (SYNC_COST + shared * SHARE_COST if shared else 0)
    cut.cost += float(cut.rounds * needs.totals * each_total)
    cut.cost *= 1.25 if cut.buffers == 1 else 1.0  # copying and computing no longer overlap
    cut.cost *= 1.5 if _imbalance(cut, space, budget) > UNEVEN else 1.0
    exchanged = float(cut.rounds * needs.totals * (shared + results) * 4) if shared else 0.0
    cut.cost *= 1.5 if exchanged * CHATTY > cut.traffic or not _reads_once(cut) else 1.0
    return cut
