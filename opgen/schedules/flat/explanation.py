"""Explains a launch that is one run of elements."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from opgen.base.division import ceil_div
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Launch, Line, Part, Table, Tile, Walk, span
from opgen.schedules.flat.tiling import Split
from opgen.schedules.limits import ALIGN_LENGTH
from opgen.schedules.tiler import Tiling, largest_tile
from opgen.schedules.weight import weight_of
from opgen.vector.buffers import BUFFER_NUM


class FlatWalk(Walk):
    def __init__(self, launch: Launch, tiling: Tiling, split: Split, scalars: Sequence[str] = ()) -> None:
        super().__init__(launch, tiling, (split.total_length,), (split.tile_length,))
        self.split, self.kept = split, scalars

    def length_on(self, core: int) -> int:
        return min(self.split.core_length, self.split.total_length - core * self.split.core_length)

    def tiles_on(self, core: int) -> int:
        return ceil_div(self.length_on(core), self.split.tile_length)

    def tile(self, core: int, number: int) -> Tile:
        offset = number * self.split.tile_length
        length = min(self.split.tile_length, self.length_on(core) - offset)
        return Tile(core, number, (core * self.split.core_length + offset,), (length,))

    def part(self, access: Access, tile: Tile) -> Part:
        return Part(0, 1) if access.tensor in self.kept else super().part(access, tile)


def explain_flat(walk: FlatWalk) -> Account:
    launch, split, say = walk.launch, walk.split, walk.launch.wording("flat")
    rows = []
    for length, run in itertools.groupby(walk.cores, walk.length_on):
        cores = list(run)
        tiles = walk.tiles_on(cores[0])
        last = walk.tile(cores[0], tiles - 1).size[0]
        rows.append([span(cores[0], cores[-1]), f"{length:,}", f"{tiles:,}", f"{last:,}"])
    head = say.head("which-cores", "elements-each", "tiles-each", "last-tile")
    return Account(
        walk,
        say("name-flat"),
        [say("why-one-shape" if launch.variant.routine else "why-skeleton")],
        split.tile_length,
        space=say("one-run", elements=say.count(split.total_length, "element")),
        split=[say.joined(about_split(launch, split)), Table(head, rows, (1, 2, 3))],
        weight=weight_of(launch.plan.op),
        figures=split_figures(walk, split),
    )


def about_split(launch: Launch, split: Split) -> list[str]:
    say, most = launch.wording("flat"), largest_tile(launch.plan, launch.case.row, launch.case.chip)
    sentence = say("flat-split", share=split.core_length, align=ALIGN_LENGTH, most=most, tile=split.tile_length)
    return [sentence, say("two-tiles")] if split.tile_length < split.core_length <= most else [sentence]


def split_figures(walk: Walk, split: Split) -> dict[str, object]:
    lengths = {name: getattr(split, name) for name in ("total_length", "core_length", "tile_length")}
    return {**lengths, "tiles": walk.tiles, "buffers": BUFFER_NUM}


def about_scalars(launch: Launch, scalars: Sequence[str]) -> list[str]:
    say = launch.wording("flat")
    return [say("why-scalars", names=say.listed(scalars))] if scalars else []


def fill_line(launch: Launch, name: str, code: str) -> Line:
    """The call that fills a tile with a scalar input."""
    caption, view = launch.wording("flat")("do-fill", name=name), launch.queue_view(Access(name))
    return Line(code, "fill", name, caption, "Duplicate", (), (view,))
