"""Explains a launch of a formula on lists."""

from __future__ import annotations

from dataclasses import replace

from opgen.base.division import ceil_div
from opgen.base.signature import format_shape
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Launch, Line, Table, abridged, span
from opgen.schedules.flat.explanation import about_scalars, about_split, fill_line, split_figures
from opgen.schedules.flat.tiling import Split
from opgen.schedules.general.explanation import row_tables, scratch_region
from opgen.schedules.limits import ALIGN_LENGTH
from opgen.schedules.lists.plan import Foreach
from opgen.schedules.lists.tiling import ALL_CORES, RESULT_LENGTH, ListCut, ListTiling
from opgen.schedules.lists.walk import ListWalk, ReducingWalk, end_to_end
from opgen.vector.buffers import BUFFER_NUM


def explain_lists(launch: Launch, tiling: ListTiling, foreach: Foreach) -> Account:
    say, cut = launch.wording("lists"), tiling.cut
    if isinstance(cut, Split):
        stretches = [list(end_to_end(tiling.lengths, cut, core)) for core in range(cut.block_dim)]
        account = _elementwise(ListWalk(launch, tiling, foreach, stretches), cut)
    else:
        account = _reducing(ReducingWalk(launch, tiling, foreach, cut), cut)
    holds = dict.fromkeys(foreach.shared + foreach.updated, "holds-shared") | dict.fromkeys(
        foreach.results, "holds-results"
    )
    tensors = [[name, launch.dtypes[name].name, say(holds.get(name, "holds-list"))] for name in launch.plan.moved]
    members = [
        [str(member), format_shape(launch.shapes[f"{launch.plan.op.lists[0]}[{member}]"]), f"{length:,}"]
        for member, length in enumerate(tiling.lengths)
    ]
    elements = say.count(sum(tiling.lengths), "element")
    return replace(
        account,
        reasons=[*account.reasons, *about_scalars(launch, foreach.shared)],
        tensors=[
            Table(say.head("tensor", "dtype", "holds"), tensors, (), (0, 1)),
            Table(say.head("list-member", "shape", "element-count"), abridged(members), (0, 2)),
        ],
        space=say("member-runs", members=say.count(len(members), "member"), elements=elements),
        before=[_fill(launch, name) for name in foreach.shared],
        figures={**account.figures, "lengths": list(tiling.lengths)},
    )


def _fill(launch: Launch, name: str) -> Line:
    return fill_line(launch, name, f"{launch.names.tensors[name]}In_.Fill({launch.queue_view(Access(name))}, count);")


def _elementwise(walk: ListWalk, split: Split) -> Account:
    say = walk.launch.wording("lists")
    sentences = [say("end-to-end", align=ALIGN_LENGTH), *about_split(walk.launch, split)]
    return Account(
        walk,
        say("name-lists"),
        [say("why-lists")],
        split.tile_length,
        split=[say.joined(sentences), walk.table_of_cores()],
        figures=split_figures(walk, split),
    )


def _reducing(walk: ReducingWalk, cut: ListCut) -> Account:
    say = walk.launch.wording("lists")
    rows = [
        [
            str(member),
            span(0, cut.cores - 1) if core == ALL_CORES else str(core),
            *(f"{number:,}" for number in (extent, max(ceil_div(length, extent), 1))),
        ]
        for member, (length, extent, core) in enumerate(cut.members)
    ]
    owners = Table(say.head("list-member", "which-cores", "tile-length", "all-tiles"), abridged(rows), (0, 2, 3))
    return Account(
        walk,
        say("name-lists"),
        [say("why-reduced-lists")],
        cut.tile_length,
        RESULT_LENGTH,
        split=[say("owned-members"), owners, walk.table_of_cores()],
        regions=[scratch_region(walk.launch, cut.scratch_length), *row_tables(walk.launch, 1)],
        figures={
            "tile_length": cut.tile_length,
            "extents": [member.extent for member in cut.members],
            "owners": [None if member.core == ALL_CORES else member.core for member in cut.members],
            "tiles": walk.tiles,
            "buffers": BUFFER_NUM,
        },
    )
