"""The reference of `sort_plan.h`, and what any tiling of a sort must keep to."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.base.errors import RefusalError
from opgen.schedules.strided.call import NO_ROOM, StagedCall
from opgen.schedules.strided.sides import Side, balanced, line_up
from opgen.schedules.strided.tiled import Tiled
from opgen.schedules.tiler import BATCH_MODE, SCHEDULE_MODE, Fields

SORT_RUN = 32
LONGEST_SORT = 4096
LEAST_SORT_SHARE = 512
RANKING_BYTES = 24
MEMBERS = ("listLength", "values", "places", "merges", "largest")
_WIDTHS = (*range(LONGEST_SORT, 512, -256), *range(512, 0, -SORT_RUN))


class SortTiling(NamedTuple):
    list_length: int
    values: int
    places: int
    merges: bool
    largest: bool


def plan_sort(call: StagedCall, source: Side, result: Side, value_bytes: int, largest: bool) -> SortTiling:
    line_up([source, result], -1)
    if source.sizes[0] >= 2**31:
        raise RefusalError("a sort counts places in int32, so a row has fewer than 2^31")
    source.take_tile_dims(2)
    result.take_tile_dims(2)
    (length, across, *_), count, elements = source.sizes, result.sizes[0], math.prod(source.shape)
    cores = min(ceil_div(elements, LEAST_SORT_SHARE), call.chip.cores)
    for width in _WIDTHS:
        rows = balanced(across, width // round_up(length, SORT_RUN), elements // length // across, cores)
        used = source.lay_out(width, rows, SORT_RUN, 2) + result.lay_out(width, rows, result.space.least_unit, 1)
        if used + own_bytes(source.tile.tile_length, result.tile.tile_length, value_bytes, length > width) <= call.room:
            break
    else:
        raise RefusalError(NO_ROOM)
    groups, parts = source.tiles(1), source.tiles_along(0)
    for side in (source, result):
        side.groups, side.cores = groups, min(cores, groups * parts)
    if parts == 1:
        return SortTiling(0, 0, 0, False, largest)
    merges = 2 * count > source.extents[0]
    listed = length if merges else parts * count
    values, places = (call.reserve(2 * groups * listed * size) for size in (value_bytes, 4))
    return SortTiling(listed, values, places, merges, largest)


def own_bytes(source_length: int, result_length: int, value_bytes: int, in_rounds: bool) -> int:
    return source_length * (RANKING_BYTES + value_bytes * in_rounds) + result_length * value_bytes


def round_lengths(cut: Tiled) -> list[int]:
    """The elements of a row that each round goes through."""
    source, count = cut.sources["source"], cut.space.dims[0].size
    width, lengths = source.extents[0], [source.space.dims[0].size]
    while lengths[-1] > width << (len(lengths) - 1) * cut.own.merges:
        whole, rest = divmod(lengths[-1], width)
        lengths.append(lengths[-1] if cut.own.merges else whole * count + min(rest, count))
    return lengths


def broken_rules(sort: Fields, source: Fields, result: Fields, actual: Fields) -> Iterator[str]:
    (length, *_), (width, rows, _), count = source["dims"], source["extents"], result["dims"][0]
    if source["pitch"] != round_up(width, SORT_RUN) or source["pitch"] * rows > LONGEST_SORT:
        yield "a tile of the sort is not whole runs of Sort32, or longer than MrgSort takes"
    if tuple(result["extents"][:2]) != (min(count, width), rows) or result["cores"] != source["cores"]:
        yield "the tiles of the sort's result are not those of its source"
    groups = ceil_div(source["dims"][1], rows) * math.prod(source["dims"][2 : source["rank"]])
    if result["groups"] != groups or not 1 <= source["cores"] <= groups * ceil_div(length, width):
        yield "the groups of the sort are not its rows, or a core has no work"
    if length <= width:
        return
    if rows > 1 or width % SORT_RUN or (2 * count > width and not sort["merges"]):
        yield "the rounds of the sort would mix rows, or never end"
    if sort["listLength"] < (length if sort["merges"] else length // width * count + min(length % width, count)):
        yield "the candidates of a row do not fit its list in the workspace"
    if actual[SCHEDULE_MODE] != BATCH_MODE:
        yield "the cores of the sort may wait for ever, unless all start together"
