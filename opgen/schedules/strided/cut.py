"""The reference of `stage_cut.h`: the largest tiles that fit UB, shared out evenly among the cores."""

from __future__ import annotations

import itertools
import math

from opgen.base.division import ceil_div, round_up
from opgen.hardware import Chip
from opgen.schedules.limits import MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.schedules.strided.passage import Passages, TileShape
from opgen.schedules.strided.plan import REPEATED, RESULTS, Needs
from opgen.schedules.strided.space import TILE_DIMS, TRANSPOSE_SIDE, Space
from opgen.schedules.strided.tiled import Tiled

LONGEST_TILE = 16256
MAX_PLANE_RESULTS = 248
LEAST_COLUMNS = 128
LEAST_COPY_BYTES = 128
SHARING_LENGTH = 16384


class Cut(Tiled):
    def __init__(self, space: Space, needs: Needs, chip: Chip, buffers: int) -> None:
        super().__init__(space, needs)
        self.buffers, self._chip = buffers, chip
        self._work = space.count(False) * max(space.count(True), 1)
        singly = any(space.picks_elements(n) and not each.looks_up for n, each in enumerate(space.operands))
        weight = LEAST_COPY_BYTES if singly else needs.weight
        self._worth = min(max(self._work // (MIN_CORE_LENGTH // weight), 1), chip.cores)
        self._sizes = [max(dim.size, 1) for dim in space.dims]
        self.fits = False
        capacity, room = LONGEST_TILE, chip.family.ub_reported_bytes - RESERVED_UB_BYTES
        while capacity >= 2 * space.unit and not self.fits:
            self._size_tile(capacity)
            self._share_out()
            self.ub_bytes = self._lay_out()
            self.fits, capacity = self.ub_bytes <= room, min(capacity, self.tile.tile_length)
            capacity = min(max(capacity * room // self.ub_bytes, capacity // 4), capacity - ceil_div(capacity, 32))

    @property
    def lookups_pay(self) -> bool:
        most = LEAST_COPY_BYTES * math.prod(self.extents)
        copied = zip(self.space.operands, self.operands, strict=True)
        return self.fits and all(own.copied_length * each.size <= most for each, own in copied if each.looks_up)

    def _tiles(self, reduced: bool) -> int:
        return math.prod(self.tiles_along(k) for k, dim in enumerate(self.space.dims) if dim.reduced == reduced)

    def _pitch(self) -> int:
        space = self.space
        unit = max(space.unit, TRANSPOSE_SIDE) if space.transposes else space.unit
        return (ceil_div(self.extents[0], unit) | space.transposes) * unit

    def _grain(self, k: int, extent: int) -> int:
        if k > self.space.transposes:
            return 1
        return 256 if extent >= 2048 else 64 if extent >= 64 else 1 if k else self.space.unit

    def _set_extent(self, k: int, most: int) -> None:
        for number, operand in enumerate(self.space.operands):
            grows = [dim.strides[number].stride != 0 for dim in self.space.dims[:TILE_DIMS]]
            if operand.looks_up and grows[k]:
                copied = operand.access.axis_length * math.prod(itertools.compress(self.extents, grows))
                most = min(most, max(2 * self._capacity // copied, 1 if k else self.space.unit))
        size, grain = self._sizes[k], self._grain(k, most)
        tiles = 1 if size <= most else ceil_div(size, max(most // grain * grain, grain))
        self.extents[k] = min(round_up(ceil_div(size, tiles), grain), size)

    def _size_tile(self, capacity: int) -> None:
        (columns, rows, planes, *_), sizes, unit = self.space.dims, self._sizes, self.space.unit
        self._capacity, self.extents = capacity, [1] * TILE_DIMS
        narrow_rows = sizes[1] if rows.narrow else 1
        lines = narrow_rows * (sizes[2] if planes.narrow else 1)
        if self.space.transposes:
            lines = max(lines, min(sizes[1], 128 if capacity >= 8192 else 64 if capacity >= 2048 else 16))
        if planes.reduced:
            lines = max(lines, min(sizes[2] * (sizes[1] if rows.reduced else 1), capacity // LEAST_COLUMNS))
        self._set_extent(0, max(capacity // lines // unit, 1) * unit)
        lines = max(capacity // self._pitch(), 1)
        if planes.reduced and not rows.reduced:
            self._set_extent(2, max(lines // narrow_rows, 1))
            self._set_extent(1, lines // self.extents[2])
            return
        self._set_extent(1, 1 if columns.reduced and self.tiles_along(0) > 1 else lines)
        lines = 1 if self.tiles_along(1) > 1 else lines // self.extents[1]
        self._set_extent(2, min(lines, MAX_PLANE_RESULTS) if columns.reduced else lines)

    def _cut_finer(self, reduced: bool, wanted: int) -> None:
        dims, extents = self.space.dims, self.extents
        for k in reversed(range(TILE_DIMS)):
            if dims[k].reduced != reduced or dims[k].narrow or extents[k] == 1:
                continue
            least = LEAST_COLUMNS if k == 0 else 64 if k == 1 and self.space.transposes else 1
            tiles = min(wanted // (self._tiles(reduced) // self.tiles_along(k)), self._sizes[k] // least)
            stays_dense = k == 2 or extents[2] == 1 or (not reduced and (dims[2].reduced or k == 0))
            if tiles > self.tiles_along(k) and stays_dense and not (reduced and k == 0 and extents[1] > 1):
                extent = ceil_div(self._sizes[k], tiles)
                extents[k] = min(round_up(extent, self._grain(k, extent)), extents[k])
            if extents[k] > 1:
                return

    def _members(self) -> int:
        def length(members: int) -> int:
            share = self._work // self.groups // members + SHARING_LENGTH * (members > 1)
            passes = self.needs.passes if self.space.scans and members > 1 else 1
            return ceil_div(self.groups, self._worth // members) * share * passes

        least = max(self._worth // self.groups, 1)
        least = 1 if self.space.scans and length(1) <= length(least) else least
        return min([least, *range(least + 1, min(self._worth, self._tiles(True)) + 1)], key=length)

    def _share_out(self) -> None:
        cores = self._worth
        overlaps = self._work // cores >= 2 * MIN_CORE_LENGTH and self.buffers == 2 and self._tiles(True) == 1
        self._cut_finer(False, max(ceil_div(self._tiles(False), cores), 1 + overlaps) * cores)
        self.groups = self._tiles(False)
        members = self._members() if self.space.reduces else 1
        self._cut_finer(True, round_up(self._tiles(True), members))
        self.parts = self._tiles(True)
        self.members = min(members, self.parts)
        self.passes = 1 if self.space.scans and self.members == 1 else self.needs.passes
        self.cores = min(self.groups, cores // self.members) * self.members

    def _order_dims(self, passages: list[Passages]) -> list[int]:
        space = self.space
        repeated = [number for number, operand in enumerate(space.operands) if REPEATED in operand.uses]

        def reloaded(k: int) -> int:
            dim = space.dims[k]
            return 0 if dim.reduced else 1 + sum(passages[number].bytes for number in repeated if dim.changes(number))

        return sorted(range(len(space.dims)), key=reloaded)

    def _is_read_once(self, number: int) -> bool:
        operand = self.space.operands[number]
        indices = math.prod(dim.size for dim in self.space.dims if dim.strides[number].index_stride)
        again = REPEATED in operand.uses or (operand.index_size > 0 and indices > operand.access.axis_length)
        return not (operand.is_output or again)

    def _lay_out(self) -> int:
        space, extents, pitch = self.space, self.extents, self._pitch()
        length, by_rows = pitch * extents[1] * extents[2], space.dims[0].reduced
        results = extents[2] if by_rows else pitch * (1 if space.dims[1].reduced else extents[1])
        tile = self.tile = TileShape(extents, pitch, round_up(length, 128), round_up(results, 128) * space.reduces)
        passages = [Passages(space, tile, number) for number in range(len(space.operands))]
        self.order = self._order_dims(passages)
        fastest = next((space.dims[k] for k in self.order if self.tiles_along(k) > 1), None)
        moved = (each for each in space.operands if each.access.present and not {REPEATED, RESULTS} & {*each.uses})
        element_bytes = max(sum(each.size * each.pieces for each in moved), 1)
        streams = self._work > self._chip.l2_bytes // element_bytes and 1 in (self.passes, self.parts)
        placed = []
        for number, operand in enumerate(space.operands):
            reused = REPEATED in operand.uses and fastest is not None and not fastest.changes(number)
            placed.append(passages[number].choose(reused, streams and self._is_read_once(number)))
        folding = tile.result_length + (round_up(results, 8) * 74 if by_rows else length // 2) if space.reduces else 0
        totals = self.members * tile.result_length * (1 + space.scans)
        return self.place(placed, 4 * max(tile.tile_length if space.scans else folding, totals))


def cut_stage(space: Space, needs: Needs, chip: Chip) -> Cut:
    with_lookups = space.with_lookups()
    if len(with_lookups.operands) > len(space.operands) and (cut := _cut(with_lookups, needs, chip)).lookups_pay:
        return cut
    return _cut(space, needs, chip)


def _cut(space: Space, needs: Needs, chip: Chip) -> Cut:
    """One buffer to a queue is better than two where it lets a group stay in UB through all its passes."""
    two = Cut(space, needs, chip, 2)
    one = Cut(space, needs, chip, 1) if needs.passes > 1 and not space.scans and two.parts > two.members else two
    return one if one.fits and one.parts == one.members else two
