"""Explains a launch that walks boxes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from opgen.base.signature import format_shape
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Block, Launch, Line, Region, Table, Wording
from opgen.schedules.flat.explanation import fill_line
from opgen.schedules.general.cut import BRCB, DIRECT, GATHER, REPEAT, SCALAR, Cut, Placed
from opgen.schedules.general.tiling import BoxTiling
from opgen.schedules.general.walk import BoxWalk
from opgen.schedules.limits import BLOCK_BYTES
from opgen.schedules.weight import weight_of
from opgen.vector.buffers import WORK_ELEMENT_BYTES
from opgen.vector.steps import REDUCE, SPREAD

_ROUTES = {DIRECT: "direct", SCALAR: "scalar", GATHER: "gather", REPEAT: "repeat", BRCB: "brcb"}


def explain_general(launch: Launch, tiling: BoxTiling) -> Account:
    say = launch.wording("general")
    if launch.plan.reduces:
        reasons = list(_reduction_reasons(tiling.cut, say))
    else:
        reasons = [
            say("why-pieces", names=say.listed(name for name in launch.plan.moved if launch.plan.pieces(name) > 1))
        ]
    return explain_boxes(launch, tiling, say(f"name-{tiling.mode}"), reasons, "box")


def _reduction_reasons(cut: Cut, say: Wording) -> Iterator[str]:
    if not cut.reduced_dims:
        yield say("why-nothing-reduced")
        return
    mode, turned = "rows" if cut.by_rows else "columns", cut.by_rows != bool(cut.reduced_dims & 1)
    yield say(f"why-turned-{mode}" if turned else f"why-{mode}", width=cut.dims[0])
    if cut.members > 1:
        yield say("why-shared", groups=say.count(cut.groups, "group"), members=cut.members)
    if cut.parts == cut.members:
        yield say("why-one-visit")
    else:
        yield say("why-passes" if cut.passes > 1 else "why-one-pass", parts=cut.parts, passes=cut.passes)
    if cut.buffers == 1:
        yield say("why-single")


def explain_boxes(launch: Launch, tiling: BoxTiling, mode_name: str, reasons: Sequence[str], box: str) -> Account:
    """`box` is how the kernel's Compute spells the current one."""
    cut, walk = tiling.cut, BoxWalk(launch, tiling)
    regions = [scratch_region(launch, cut.scratch_length), *_operand_regions(launch, tiling)]
    if cut.by_rows:
        regions += row_tables(launch, cut.reach(cut.result_strides))
    return Account(
        walk,
        mode_name,
        reasons,
        cut.tile_length,
        cut.result_length,
        cut.buffers,
        space=launch.wording("general")("merged", dims=format_shape(cut.dims[::-1])),
        split=list(_split(walk)),
        before=list(expansions(launch, tiling, box)),
        after=list(_collections(walk, box)),
        regions=regions,
        weight=weight_of(launch.plan.op),
        figures={
            "dims": list(cut.dims[::-1]),
            "box": cut.extents[::-1],
            "reduced": [bool(cut.reduced_dims >> k & 1) for k in reversed(range(len(cut.dims)))],
            "groups": cut.groups,
            "parts": cut.parts,
            "teams": cut.parallel_groups,  # its name in the JSON of earlier versions
            "parallel_groups": cut.parallel_groups,
            "members": cut.members,
            "passes": cut.passes,
            "tile_length": cut.tile_length,
            "result_length": cut.result_length,
            "tiles": walk.tiles,
            "buffers": cut.buffers,
            "routes": {name: _ROUTES[placed.route] for name, placed in walk.placed.items()},
        },
    )


def _split(walk: BoxWalk) -> Iterator[Block]:
    cut, say = walk.cut, walk.launch.wording("general")
    sentences = [say("box-split", box=format_shape(cut.extents[::-1]), tiles=say.count(walk.tiles, "tile"))]
    if cut.reduced_dims:
        sentences.append(say("groups-split", groups=say.count(cut.groups, "group"), parts=say.count(cut.parts, "tile")))
    yield say.joined(sentences)
    rows = [
        [
            say("reduced-dim" if cut.reduced_dims >> k & 1 else "dim", axis=-1 - k),
            *(f"{number:,}" for number in (cut.dims[k], cut.extents[k], cut.boxes_along(k))),
            f"{cut.dims[k] - (cut.boxes_along(k) - 1) * cut.extents[k]:,}",
            say.listed(name for name, placed in walk.placed.items() if placed.spans >> k & 1),
        ]
        for k in reversed(range(len(cut.dims)))
    ]
    head = say.head("merged-dim", "size", "in-a-box", "boxes-along", "last-box", "spanned-by")
    yield Table(head, rows, (1, 2, 3, 4), (5,))
    yield walk.table_of_cores()
    rows = [[name, _route(placed, say)] for name, placed in walk.placed.items()]
    yield Table(say.head("tensor", "route"), rows, (), (0,))


def _route(placed: Placed, say: Wording) -> str:
    route = say(f"route-{_ROUTES[placed.route]}")
    return say.joined([route, say("route-kept")]) if placed.reused else route


def expansions(launch: Launch, tiling: BoxTiling, box: str) -> Iterator[Line]:
    for name, placed in zip(launch.plan.loaded, tiling.cut.tensors, strict=False):
        code = f"{launch.names.tensors[name]}In_.Expand({launch.queue_view(Access(name))}, {box}, count);"
        if placed.route == SCALAR:
            yield fill_line(launch, name, code)
        elif placed.route == GATHER:
            yield _in_place(launch, name, code, "gather", "Gather")
        elif placed.route in (REPEAT, BRCB):
            yield _in_place(launch, name, code, "gather", "Or" if placed.route == REPEAT else "Brcb")
        elif placed.reused:
            yield _in_place(launch, name, code, "keep", "Or")


def _collections(walk: BoxWalk, box: str) -> Iterator[Line]:
    launch = walk.launch
    for name in (name for name in launch.plan.stored if walk.placed[name].route == GATHER):
        code = f"{launch.names.tensors[name]}Out_.Collect({launch.queue_view(Access(name))}, {box});"
        yield _in_place(launch, name, code, "collect", "Gather")


def _in_place(launch: Launch, name: str, code: str, purpose: str, api: str) -> Line:
    caption, views = launch.wording("general")(f"do-{purpose}", name=name), (launch.queue_view(Access(name)),)
    return Line(code, purpose, name, caption, api, views, views)


def scratch_region(launch: Launch, length: int) -> Region:
    holds = launch.wording("general")("role-scratch")
    return Region("scratch_", "scratch", holds, length * WORK_ELEMENT_BYTES, used_by=("Gather", "Brcb", REDUCE, SPREAD))


def _operand_regions(launch: Launch, tiling: BoxTiling) -> Iterator[Region]:
    """Those of `box_operand.h`."""
    for tensor, placed in zip(tiling.space.tensors, tiling.cut.tensors, strict=True):
        sizes = {"table": 4 * tensor.words} if placed.route == GATHER else {}
        if placed.reused:
            sizes["kept"] = tensor.bytes
        if role := "-".join(sizes):
            name = launch.names.tensors[tensor.name] + ("Out_" if tensor.is_output else "In_")
            holds = launch.wording("general")(f"role-{role}", names=tensor.name)
            yield Region(name, role, holds, tiling.cut.tile_length * sum(sizes.values()), lasting=True)


def row_tables(launch: Launch, rows: int) -> Iterator[Region]:
    """Those of `box_reducer.h`."""
    holds = launch.wording("general")("role-rows")
    if launch.plan.folds_integers:
        yield Region("rowStarts_", "rows", holds, rows * 4, lasting=True)
    if "Brcb" not in launch.case.chip.family.apis:
        yield Region("blockOwners_", "rows", holds, rows * BLOCK_BYTES, lasting=True)
