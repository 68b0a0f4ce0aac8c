"""The reference of `scatter_plan.h`, and what any tiling of a scatter must keep to."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.base.errors import RefusalError
from opgen.schedules.limits import BLOCK_BYTES, MIN_CORE_LENGTH
from opgen.schedules.strided.access import Factor
from opgen.schedules.strided.call import NO_ROOM, StagedCall
from opgen.schedules.strided.cut import LONGEST_TILE
from opgen.schedules.strided.sides import Side, balanced, line_up
from opgen.schedules.tiler import BATCH_MODE, SCHEDULE_MODE, Fields

LEAST_SCATTER_SHARE = 128
LEAST_SCATTER_ROW = 8
LEAST_STRIP = 16
READS_PER_UPDATE = 16
LEAST_ROW_STRIP = 512
MEMBERS = ("axis", "byRows")


class ScatterTiling(NamedTuple):
    axis: int
    by_rows: bool

    @property
    def chunk_axis(self) -> int:
        """The dim of the indices' tile that goes along the axis."""
        return 0 if self.by_rows else self.axis


def plan_scatter(
    call: StagedCall, sources: Mapping[str, Side], result: Side, axis: int, may_share: bool
) -> ScatterTiling:
    target, updates, indices, _ = sides = [*sources.values(), result]
    at = line_up(sides, axis)
    if target.sizes[at] >= 2**31:
        raise RefusalError("a scatter counts in int32, so its axis has fewer than 2^31")
    for side in sides:
        side.dims.insert(min(at, 1), side.dims.pop(at))
        side.take_tile_dims(2)
    serves_rows = all(each == Factor(1) for each in indices.dims[0].strides)
    scatter = ScatterTiling(min(at, 1), at > 0 and updates.sizes[0] >= LEAST_SCATTER_ROW and serves_rows)
    if scatter.by_rows:
        indices.dims[:2] = indices.dims[1::-1]
        picked = [each._replace(index_stride=int(each.stride != 0)) for each in updates.dims[1].strides]
        updates.dims[1] = updates.dims[1]._replace(strides=picked)
    target.may_reuse = updates.may_reuse = False

    share = MIN_CORE_LENGTH if scatter.by_rows else LEAST_SCATTER_SHARE
    worth = math.prod(updates.shape) // share + math.prod(target.shape) // MIN_CORE_LENGTH
    cores, wanted = min(max(worth, 1), call.chip.cores), 1
    if may_share and _fit(scatter, sides, 1, 1, call.room):
        wanted = max(cores // max(target.tiles(0), ceil_div(cores, indices.tiles_along(scatter.chunk_axis))), 1)
    if not _fit(scatter, sides, cores // wanted, wanted, call.room):
        raise RefusalError(NO_ROOM)
    tiles = target.tiles(0)
    if wanted > 1 and tiles < cores:
        target.members = min(indices.tiles_along(scatter.chunk_axis), cores // tiles)
    for side in sides:
        side.groups, side.cores = tiles, min(cores, tiles * target.members)
    if target.members > 1:
        target.slots = call.reserve(target.cores * target.tile.tile_length * 4) // 4
    return scatter


def _fit(scatter: ScatterTiling, sides: Sequence[Side], owners: int, members: int, room: int) -> bool:
    """Lays out the largest tiles that fit, for so many owners and so many cores at each tile."""
    target, updates, indices, result = sides
    unit, buffers = max(each.space.unit for each in sides), 1 + scatter.by_rows
    length, capacity = max(indices.sizes[scatter.chunk_axis], 1), LONGEST_TILE
    while capacity >= 8 * unit:
        columns, rows = _target_tile(scatter, target, updates, capacity, unit, owners)
        chunk = capacity // 4 // unit * unit
        own = columns, balanced(length, chunk // columns, 1, members)
        if scatter.chunk_axis == 0:
            across = 1 if scatter.by_rows else rows
            own = round_up(balanced(length, max(chunk // across // unit, 1) * unit, 1, members), unit), across
        part = (columns, chunk // columns) if scatter.by_rows else own
        used = target.lay_out(columns, rows, unit, 1) + result.lay_out(columns, rows, unit, 1)
        used += updates.lay_out(*part, unit, buffers) + indices.lay_out(*own, unit, buffers)
        if used + own_bytes(indices.tile.tile_length) <= room:
            return True
        capacity -= capacity // 8
    return False


def _target_tile(
    scatter: ScatterTiling, target: Side, updates: Side, capacity: int, unit: int, cores: int
) -> tuple[int, int]:
    (columns, rows, *others), whole, most = target.sizes, capacity // unit * unit, capacity
    outer = math.prod(others)
    if scatter.by_rows:
        widest = min(whole // 4, max(capacity // rows // unit * unit, LEAST_ROW_STRIP))
        width = balanced(columns, widest, outer * rows, cores if outer * rows < cores else 1)
    elif scatter.axis:
        width = min(whole // 4, max(capacity // rows, LEAST_STRIP))
        width = max(balanced(columns, width // unit * unit, outer, cores), min(columns, LEAST_STRIP))
    else:
        width = balanced(columns, whole, outer * rows, cores if 2 * outer * rows <= cores else 1)
        most = capacity // 4 // round_up(max(updates.sizes[0], 1), unit)
    width = round_up(width, unit)
    extent = _rows_of_range if scatter.chunk_axis else balanced
    return width, extent(rows, min(capacity // width, most), outer * ceil_div(columns, width), cores)


def _rows_of_range(rows: int, most: int, strips: int, owners: int) -> int:
    """One more range of the axis may even out the cores' turns, but it reads the indices once more."""
    fewest = ceil_div(rows, balanced(rows, most, strips, owners))
    choices = range(fewest, min(fewest + 2, rows) + 1)
    return ceil_div(rows, min(choices, key=lambda n: float(ceil_div(n * strips, owners)) * (READS_PER_UPDATE + n) / n))


def own_bytes(chunk_length: int) -> int:
    """Three words and two bits for each index of a chunk."""
    return 12 * chunk_length + 2 * ceil_div(chunk_length, 256) * BLOCK_BYTES


def broken_rules(scatter: Fields, sides: Mapping[str, Fields], actual: Fields, may_share: bool) -> Iterator[str]:
    target, updates, indices, result = (sides[role] for role in ("target", "updates", "indices", "result"))
    dims, beside = target["dims"][: target["rank"]], 1 - scatter["axis"]
    tiles = math.prod(map(ceil_div, dims, (*target["extents"], *[1] * len(dims))))
    members, cores = target["members"], target["cores"]
    if target["groups"] != tiles or not (1 <= cores <= tiles if members == 1 else cores == tiles * members):
        yield "the cores of the scatter do not own each tile of its target once"
    if members > 1 and not may_share:
        yield "several cores take one tile of the scatter, and the kernel cannot combine what they find"
    elif members > 1 and actual[SCHEDULE_MODE] != BATCH_MODE:
        yield "the cores of the scatter may wait for ever, unless all start together"
    if any(result[member] != target[member] for member in ("extents", "pitch", "cores")):
        yield "the tiles of the scatter's result are not those of its target"
    if updates["extents"][beside] != max(min(target["extents"][beside], updates["dims"][beside]), 1):
        yield "a tile of the scatter's updates does not lie beside one of its target"
    if not scatter["byRows"] and any(indices[member] != updates[member] for member in ("extents", "pitch")):
        yield "the scatter's indices and its updates have different tiles"
    if scatter["byRows"] and (scatter["axis"] != 1 or indices["extents"][1] != 1):
        yield "the scatter goes by rows, and its indices are not one list"
