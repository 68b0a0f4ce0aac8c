"""The walks of `foreach.cpp`, over the members of lists."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Launch, Part, Tile, Walk
from opgen.schedules.flat.tiling import Split
from opgen.schedules.limits import ALIGN_LENGTH
from opgen.schedules.lists.plan import Foreach
from opgen.schedules.lists.tiling import ALL_CORES, ListCut, ListTiling, MemberCut


class Stretch(NamedTuple):
    """What one core takes of one member."""

    member: int
    start: int
    end: int
    extent: int  # of its tiles

    @property
    def tiles(self) -> int:
        return max(ceil_div(self.end - self.start, self.extent), 1)


class ListWalk(Walk):
    """`stretches` has those of each core."""

    def __init__(
        self, launch: Launch, tiling: ListTiling, foreach: Foreach, stretches: Sequence[Sequence[Stretch]]
    ) -> None:
        super().__init__(launch, tiling, (sum(tiling.lengths),), (tiling.cut.tile_length,))
        self.stretches, self.kept = stretches, foreach.shared
        self._results, self._passes = foreach.results + foreach.updated, max(foreach.passes, 1)
        self._first_tiles = [_starts([each.tiles for each in own]) for own in self.stretches]
        self._first_steps = [_starts([self._passes * (each.tiles - 1) + 1 for each in own]) for own in self.stretches]

    def tiles_on(self, core: int) -> int:
        return self._first_tiles[core][-1]

    def steps_on(self, core: int) -> int:
        return self._first_steps[core][-1]

    def tile(self, core: int, number: int) -> Tile:
        index = bisect.bisect_right(self._first_tiles[core], number) - 1
        return self._tile(core, index, number - self._first_tiles[core][index])

    def _tile(self, core: int, index: int, number: int) -> Tile:
        member, start, end, extent = self.stretches[core][index]
        start += number * extent
        return Tile(core, self._first_tiles[core][index] + number, (start,), (min(extent, end - start),), member)

    def part(self, access: Access, tile: Tile) -> Part:
        single = access.tensor in self.kept or access.tensor in self._results
        return Part(0, 1) if single else super().part(access, tile)

    def is_tail(self, tile: Tile) -> bool:
        return tile.size[0] < self.extents[0]


class ReducingWalk(ListWalk):
    def __init__(self, launch: Launch, tiling: ListTiling, foreach: Foreach, cut: ListCut) -> None:
        super().__init__(launch, tiling, foreach, [list(_owned(cut, core)) for core in range(cut.cores)])
        self._cut = cut

    def _member(self, tile: Tile) -> MemberCut:
        assert tile.member is not None
        return self._cut.members[tile.member]

    def is_tail(self, tile: Tile) -> bool:
        return tile.size[0] < self._member(tile).extent


def _starts(counts: Sequence[int]) -> list[int]:
    return list(itertools.accumulate(counts, initial=0))


def end_to_end(lengths: Sequence[int], split: Split, core: int) -> Iterator[Stretch]:
    start = core * split.core_length
    for member, length in enumerate(lengths):
        own = range(max(start, 0), min(start + split.core_length, length))
        if own:
            yield Stretch(member, own.start, own.stop, split.tile_length)
        start -= round_up(length, ALIGN_LENGTH)


def _owned(cut: ListCut, core: int) -> Iterator[Stretch]:
    for member, (length, extent, owner) in enumerate(cut.members):
        if owner == ALL_CORES:
            first, last = (ceil_div(length, extent) * each // cut.cores for each in (core, core + 1))
            yield Stretch(member, first * extent, min(last * extent, length), extent)
        elif owner == core:
            yield Stretch(member, 0, length, extent)
