"""Explains a launch of the rows or the columns schedule."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Sequence

from opgen.base.division import ceil_div
from opgen.base.signature import format_shape
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Launch, Line, Part, Region, Tile, Walk, Wording
from opgen.schedules.grid.compute import expansion
from opgen.schedules.grid.cut import or_one
from opgen.schedules.grid.operands import ANY, ELEMENTS, POSITIONS, RESULTS, SCALAR
from opgen.schedules.grid.plan import GridPlan
from opgen.schedules.grid.tiling import GridTiling
from opgen.schedules.weight import weight_of
from opgen.vector.buffers import WORK_ELEMENT_BYTES
from opgen.vector.steps import REDUCER_CALLS

COLUMNS, ROWS, BATCHES = range(3)


class GridWalk(Walk):
    def __init__(self, launch: Launch, tiling: GridTiling, plan: GridPlan) -> None:
        cut = self._cut = tiling.cut
        rank = 3 if cut.batches != 1 else 2
        rows = cut.tile_rows // cut.tile_batches if tiling.kind.stacks else cut.tile_rows
        dims, extents = (cut.columns, cut.rows, cut.batches), (cut.tile_columns, rows, cut.tile_batches)
        super().__init__(launch, tiling, dims[:rank], extents[:rank])
        self._plan, self._strides = plan, tiling.strides
        self._along = ROWS if plan.direction.along == "rows" else COLUMNS
        self.grid = tuple(or_one(ceil_div(dim, extent)) for dim, extent in zip(self.dims, self.extents, strict=True))
        # The dims along which the tiles are numbered, from the fastest on. A reduced one counts the parts.
        order = [ROWS if self._along == COLUMNS else COLUMNS, BATCHES, *([] if launch.plan.reduces else [COLUMNS])]
        self._order = [k for k in order if k < rank]
        self._passes = sum(plan.has_elements(each) for each in launch.plan.form.passes) if tiling.kind.in_passes else 1

    def _share(self, core: int) -> tuple[range, range]:
        cut, (group, member) = self._cut, divmod(core, self._cut.sharing_cores)
        tiles, parts = range(cut.tiles), range(cut.parts)
        return tiles[group * cut.core_tiles :][: cut.core_tiles], parts[member * cut.core_parts :][: cut.core_parts]

    def tiles_on(self, core: int) -> int:
        return math.prod(map(len, self._share(core)))

    def steps_on(self, core: int) -> int:
        return self.tiles_on(core) * self._passes

    def tile(self, core: int, number: int) -> Tile:
        tiles, parts = self._share(core)
        index, place = tiles[number // len(parts)], [parts[number % len(parts)]] * len(self.dims)
        for k in self._order:
            index, place[k] = divmod(index, self.grid[k])
        return self.tile_at(place)

    def tile_at(self, place: Sequence[int]) -> Tile:
        cut, index = self._cut, 0
        for k in reversed(self._order):
            index = index * self.grid[k] + place[k]
        part = 0 if self._along in self._order else place[self._along]
        core = index // cut.core_tiles * cut.sharing_cores + part // cut.core_parts
        tiles, parts = self._share(core)
        origin = tuple(number * extent for number, extent in zip(place, self.extents, strict=True))
        size = tuple(min(extent, dim - at) for extent, dim, at in zip(self.extents, self.dims, origin, strict=True))
        return Tile(core, tiles.index(index) * len(parts) + parts.index(part), origin, size)

    def spans(self, name: str) -> list[int]:
        """The dims along which a tensor has values."""
        kind, batched = self._plan.placing.operands[name]
        if kind == ANY:
            return [k for k, stride in enumerate(reversed(self._strides[name])) if stride and k < len(self.dims)]
        own = {ELEMENTS: [COLUMNS, ROWS], RESULTS: [COLUMNS + ROWS - self._along], POSITIONS: [self._along], SCALAR: []}
        return own[kind] + [BATCHES] * (batched and len(self.dims) > BATCHES)

    def part(self, access: Access, tile: Tile) -> Part:
        offset, length, runs, stride = 0, 1, 1, 1
        for k in self.spans(access.tensor):
            offset += tile.origin[k] * stride
            runs *= 1 if length == stride else tile.size[k]
            length, stride = length * tile.size[k], stride * self.dims[k]
        return Part(offset, length, runs)


def explain_grid(launch: Launch, tiling: GridTiling, plan: GridPlan) -> Account:
    cut, say, walk = tiling.cut, launch.wording("grid"), GridWalk(launch, tiling, plan)
    tiles, holds = say.count(walk.tiles, "tile"), say("role-tables" if _has_tables(tiling, plan) else "role-scratch")
    scratch = Region("scratch_", "scratch", holds, cut.scratch_length * WORK_ELEMENT_BYTES, used_by=REDUCER_CALLS)
    return Account(
        walk,
        say(f"name-{tiling.mode}"),
        list(_reasons(tiling, plan, say)),
        cut.tile_length,
        cut.result_length,
        cut.buffers,
        weight=weight_of(launch.plan.op),
        in_passes=tiling.kind.in_passes,
        space=say("grid", dims=format_shape((cut.batches, cut.rows, cut.columns))),
        split=[
            say("grid-split", tile=format_shape(walk.extents[::-1]), tiles=tiles),
            *_layout(tiling, plan, say),
            walk.table_of_cores(),
        ],
        before=list(_expansions(launch, tiling, say)),
        regions=[scratch._replace(lasting=tiling.kind.packed)],
        figures={
            **dataclasses.asdict(cut),
            # As the box engine names them
            "dims": list(walk.dims[::-1]),
            "box": list(walk.extents[::-1]),
            "reduced": [launch.plan.reduces and dim == plan.direction.along for dim in ("batches", "rows", "columns")][
                -len(walk.dims) :
            ],
            "groups": cut.tiles,
            "teams": tiling.block_dim // cut.sharing_cores,
            "members": cut.sharing_cores,
            "passes": launch.plan.stage.passes,
            "tiles": walk.tiles,
            "routes": dict.fromkeys(launch.plan.moved, "direct"),
        },
    )


def _has_tables(tiling: GridTiling, plan: GridPlan) -> bool:
    return tiling.kind.packed and tiling.kind in plan.keyed_modes


def _layout(tiling: GridTiling, plan: GridPlan, say: Wording) -> Iterator[str]:
    """How a tile lies in UB, where that is not as in GM."""
    cut = tiling.cut
    abreast = cut.tile_batches if plan.direction.along == "rows" else 1
    if not tiling.kind.packed and cut.pitch > abreast * cut.tile_columns:
        padded = cut.pitch // abreast
        yield say("padding", columns=cut.tile_columns, padded=padded)
    if not tiling.kind.packed and abreast > 1:
        yield say("abreast", batches=abreast, pitch=cut.pitch)


def _reasons(tiling: GridTiling, plan: GridPlan, say: Wording) -> Iterator[str]:
    cut, name = tiling.cut, plan.direction.name
    yield say(f"why-{name}" if plan.plan.reduces else "why-broadcast", length=getattr(cut, plan.direction.along))
    if tiling.kind.packed:
        yield say("why-packed", columns=cut.columns)
    if _has_tables(tiling, plan):
        yield say("why-tables")
    if tiling.kind.in_passes:
        rereads = sum(map(plan.has_elements, plan.plan.form.passes)) > 1
        yield say("why-passes" if rereads else "why-one-pass", parts=say.count(cut.parts, "tile"))
    elif plan.plan.reduces:
        yield say("why-whole")
    if cut.sharing_cores > 1:
        yield say("why-shared", cores=cut.sharing_cores)
    if cut.buffers < tiling.budget.buffers:
        yield say("why-single")
    if plan.plan.kept:
        yield say("why-kept-parts" if tiling.kind.in_passes else "why-kept", names=say.listed(plan.plan.kept))


def _expansions(launch: Launch, tiling: GridTiling, say: Wording) -> Iterator[Line]:
    for name, strides in tiling.strides.items():
        if not (strides.row and strides.column):
            views = (launch.queue_view(Access(name)),)
            yield Line(
                expansion(launch.names, name), "expand", name, say("do-expand", name=name), "Spread", views, views
            )
