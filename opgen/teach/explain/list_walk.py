"""The walks of `foreach.cpp`, over the members of lists."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.schedules.flat.tiling import Split
from opgen.schedules.general.cut import Cut
from opgen.schedules.limits import ALIGN_LENGTH
from opgen.schedules.lists.tiling import ALL_CORES, RESULT_LENGTH, ListCut
from opgen.teach.explain.launch import Launch
from opgen.teach.explain.walk import Part, Tile, Visit, Walk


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
    def __init__(self, launch: Launch, tiling: Split | ListCut) -> None:
        assert launch.plan.foreach is not None
        super().__init__(launch, (sum(launch.lengths),), (tiling.tile_length,))
        self._foreach, self._passes = launch.plan.foreach, max(launch.plan.foreach.passes, 1)
        self.stretches = [
            list(_end_to_end(launch.lengths, tiling, core) if isinstance(tiling, Split) else _owned(tiling, core))
            for core in range(launch.block_dim)
        ]
        self._first_tiles = [_starts([each.tiles for each in own]) for own in self.stretches]
        self._first_steps = [_starts([self._passes * (each.tiles - 1) + 1 for each in own]) for own in self.stretches]

    def tiles_on(self, core: int) -> int:
        return self._first_tiles[core][-1]

    def steps_on(self, core: int) -> int:
        return self._first_steps[core][-1]

    def length_on(self, core: int) -> int:
        return sum(each.end - each.start for each in self.stretches[core])

    def load_on(self, core: int) -> int:
        return self.length_on(core)

    def runs_on(self, core: int) -> list[range]:
        return list(itertools.starmap(range, itertools.pairwise(self._first_steps[core])))

    def visit(self, core: int, step: int) -> Visit:
        index = bisect.bisect_right(self._first_steps[core], step) - 1
        step, tiles = step - self._first_steps[core][index], self.stretches[core][index].tiles
        return Visit(self._tile(core, index, step % tiles), step, tiles - 1)

    def tile(self, core: int, number: int) -> Tile:
        index = bisect.bisect_right(self._first_tiles[core], number) - 1
        return self._tile(core, index, number - self._first_tiles[core][index])

    def _tile(self, core: int, index: int, number: int) -> Tile:
        member, start, end, extent = self.stretches[core][index]
        start += number * extent
        return Tile(core, self._first_tiles[core][index] + number, (start,), (min(extent, end - start),), member)

    def part(self, name: str, tile: Tile, piece: int = 0) -> Part:
        single = name in self._foreach.shared or name in self._foreach.results
        return Part(0, 1) if single else Part(tile.origin[0], tile.size[0])

    def stores(self, name: str, visit: Visit) -> bool:
        tiling = self.launch.tiling
        if not isinstance(tiling, ListCut):
            return True
        if name not in self._foreach.results:
            return visit.after(self._passes - 1) >= 0
        writer = tiling.members[visit.tile.member].core
        return visit.after(self._passes) == 0 and visit.tile.core == (0 if writer == ALL_CORES else writer)

    def is_tail(self, tile: Tile) -> bool:
        return tile.size[0] < (cut.extents if (cut := self.layout(tile)) else self.extents)[0]

    def layout(self, tile: Tile) -> Cut | None:
        """As `TakeMember` fills it in."""
        if not isinstance(tiling := self.launch.tiling, ListCut):
            return None
        length, extent, _ = tiling.members[tile.member]
        cut = Cut((length,), 1, [extent], [1], [0], [0], by_rows=True)
        cut.pitch, cut.result_length = round_up(extent, 8), RESULT_LENGTH
        return cut


def _starts(counts: Sequence[int]) -> list[int]:
    return list(itertools.accumulate(counts, initial=0))


def _end_to_end(lengths: Sequence[int], split: Split, core: int) -> Iterator[Stretch]:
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
