"""The section on how the work is split over cores and tiles."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from opgen.base.division import ceil_div
from opgen.base.signature import format_shape
from opgen.schedules.flat.tiling import Split, largest_tile
from opgen.schedules.limits import ALIGN_LENGTH, MIN_CORE_LENGTH
from opgen.schedules.lists.tiling import ALL_CORES, ListCut
from opgen.teach.explain.blocks import Block, Figure, Table, abridged
from opgen.teach.explain.list_walk import ListWalk
from opgen.teach.explain.walk import BoxWalk, FlatWalk, Walk
from opgen.teach.explain.wording import Wording, span


def tell_split(walk: Walk, say: Wording) -> Iterator[Block]:
    chip, cores = walk.launch.chip, say.count(walk.launch.block_dim, "core")
    yield say("why-cores", least=MIN_CORE_LENGTH, chip=chip.name, most=chip.cores, cores=cores)
    if not walk.tiles:
        yield say("empty")
        return
    if isinstance(walk, FlatWalk):
        yield from _flat(walk, say)
    elif isinstance(walk, BoxWalk):
        yield from _boxes(walk, say)
    elif isinstance(walk, ListWalk):
        yield from _lists(walk, say)
    yield Figure("tiles")


def _shares(walk: Walk, split: Split, say: Wording) -> str:
    most = largest_tile(walk.launch.plan, walk.launch.row, walk.launch.chip)
    sentences = [say("flat-split", share=split.core_length, align=ALIGN_LENGTH, most=most, tile=split.tile_length)]
    return say.joined(sentences + [say("two-tiles")] * (split.tile_length < split.core_length <= most))


def _flat(walk: FlatWalk, say: Wording) -> Iterator[Block]:
    yield _shares(walk, walk.split, say)
    rows = []
    for length, run in itertools.groupby(range(walk.launch.block_dim), walk.length_on):
        cores = list(run)
        tiles = walk.tiles_on(cores[0])
        last = walk.visit(cores[0], tiles - 1).tile.size[0]
        rows.append([span(cores[0], cores[-1]), f"{length:,}", f"{tiles:,}", f"{last:,}"])
    yield Table([say(key) for key in ("which-cores", "elements-each", "tiles-each", "last-tile")], rows, (1, 2, 3))


def _boxes(walk: BoxWalk, say: Wording) -> Iterator[Block]:
    launch, cut = walk.launch, walk.cut
    sentences = [say("box-split", box=format_shape(cut.extents[::-1]), tiles=say.count(walk.tiles, "tile"))]
    if cut.reduced_dims:
        sentences.append(say("groups-split", groups=say.count(cut.groups, "group"), parts=say.count(cut.parts, "tile")))
    yield say.joined(sentences)
    rows = [
        [
            say("reduced-dim" if cut.reduced_dims >> k & 1 else "dim", axis=-1 - k),
            *(f"{number:,}" for number in (cut.dims[k], cut.extents[k], cut.boxes_along(k))),
            f"{cut.dims[k] - (cut.boxes_along(k) - 1) * cut.extents[k]:,}",
            say.listed(name for name, placed in launch.placed.items() if placed.spans >> k & 1),
        ]
        for k in reversed(range(len(cut.dims)))
    ]
    head = ("merged-dim", "size", "in-a-box", "boxes-along", "last-box", "spanned-by")
    yield Table([say(key) for key in head], rows, (1, 2, 3, 4), (5,))
    yield _work_of_cores(walk, say)
    rows = [
        [name, say.joined([say(f"route-{launch.route_of(name)}"), *[say("route-kept")] * placed.reused])]
        for name, placed in launch.placed.items()
    ]
    yield Table([say("tensor"), say("route")], rows, (), (0,))


def _lists(walk: ListWalk, say: Wording) -> Iterator[Block]:
    tiling = walk.launch.tiling
    if isinstance(tiling, Split):
        yield say.joined([say("end-to-end", align=ALIGN_LENGTH), _shares(walk, tiling, say)])
    elif isinstance(tiling, ListCut):
        yield say("owned-members")
        rows = [
            [
                str(member),
                span(0, tiling.cores - 1) if core == ALL_CORES else str(core),
                *(f"{number:,}" for number in (extent, max(ceil_div(length, extent), 1))),
            ]
            for member, (length, extent, core) in enumerate(tiling.members)
        ]
        head = ("list-member", "which-cores", "tile-length", "all-tiles")
        yield Table([say(key) for key in head], abridged(rows), (0, 2, 3))
    yield _work_of_cores(walk, say)


def _work_of_cores(walk: Walk, say: Wording) -> Table:
    merged: dict[tuple[int, int], list[str]] = {}
    for share in walk.shares():
        merged.setdefault((share.tiles, share.steps), []).append(span(share.first_core, share.last_core))
    rows = [
        [", ".join([*cores[:6], *["..."] * (len(cores) > 6)]), f"{tiles:,}", f"{steps:,}"]
        for (tiles, steps), cores in merged.items()
    ]
    return Table([say(key) for key in ("which-cores", "tiles-each", "steps-each")], abridged(rows), (1, 2))
