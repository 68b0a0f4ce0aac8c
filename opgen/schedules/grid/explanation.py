"""Explains a launch of the rows or the columns schedule."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from opgen.base.signature import format_shape
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Launch, Line, Part, Region, Tile, Wording
from opgen.schedules.grid.compute import expansion
from opgen.schedules.grid.operands import ANY, ELEMENTS, POSITIONS, RESULTS, SCALAR
from opgen.schedules.grid.plan import GridPlan
from opgen.schedules.grid.tiling import GridTiling
from opgen.schedules.grid.walk import BATCHES, COLUMNS, ROWS, TileWalk
from opgen.schedules.weight import weight_of
from opgen.vector.buffers import WORK_ELEMENT_BYTES
from opgen.vector.steps import REDUCER_CALLS


class GridWalk(TileWalk):
    def __init__(self, launch: Launch, tiling: GridTiling, plan: GridPlan) -> None:
        cut, along = tiling.cut, ROWS if plan.direction.along == "rows" else COLUMNS
        rows = cut.tile_rows // cut.tile_batches if tiling.kind.stacks else cut.tile_rows
        super().__init__(launch, tiling, cut, rows, along, in_parts=launch.plan.reduces)
        self._plan, self._strides = plan, tiling.strides
        self._passes = sum(plan.has_elements(each) for each in launch.plan.form.passes) if tiling.kind.in_passes else 1

    def steps_on(self, core: int) -> int:
        return self.tiles_on(core) * self._passes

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
