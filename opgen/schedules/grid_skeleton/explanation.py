"""Explains a launch of one of these skeletons."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from opgen.base.signature import format_shape, members
from opgen.ir.formula.access import Access
from opgen.schedules.explaining import Account, Launch, Part, Region, Table, Tile, Wording
from opgen.schedules.flat.tiling import length_of
from opgen.schedules.grid.walk import BATCHES, COLUMNS, ROWS, TileWalk
from opgen.schedules.grid_skeleton.placing import COLUMN_VALUES, ELEMENTS, IN_GM, ROW_VALUES
from opgen.schedules.grid_skeleton.plan import SkeletonPlan
from opgen.schedules.grid_skeleton.tiling import GridSkeletonTiler, SkeletonTiling


class SkeletonWalk(TileWalk):
    def __init__(self, launch: Launch, tiling: SkeletonTiling, plan: SkeletonPlan) -> None:
        along = ROWS if plan.pattern.results == COLUMN_VALUES else COLUMNS
        super().__init__(launch, tiling, tiling.cut, tiling.cut.tile_rows, along, in_parts=True)
        self._plan = plan

    def part(self, access: Access, tile: Tile) -> Part:
        plan, name = self._plan, access.tensor
        kind, batched, width = plan.operands[name]
        total = sum(length_of(self.launch.shapes[member]) for member in members(name, self.launch.shapes))
        if kind == IN_GM or not total:
            return Part(0, total)
        each = total // self._cut.batches if batched else total
        start = each * tile.origin[BATCHES] if batched and len(self.dims) > BATCHES else 0
        (column, row, *_), (columns, rows, *_) = tile.origin, tile.size
        if kind == ELEMENTS:
            pitch = each // self._cut.rows
            columns = pitch if width else columns
            return Part(start + row * pitch + column, rows * columns, 1 if columns == pitch else rows)
        own = {ROW_VALUES: (row, rows), COLUMN_VALUES: (column, columns)}.get(kind, (0, each))
        return Part(start + own[0], own[1])


def explain_skeleton(launch: Launch, tiler: GridSkeletonTiler, reason: str) -> Account:
    plan, tiling = tiler.skeleton, tiler.tile(launch.case)
    cut, walk = tiling.cut, SkeletonWalk(launch, tiling, plan)
    say, of_grids = launch.wording("grid_skeleton"), launch.wording("grid")
    routes = [[name, say(_route(plan, name))] for name in plan.tensors]
    tile = of_grids("grid-split", tile=format_shape(walk.extents[::-1]), tiles=say.count(walk.tiles, "tile"))
    reasons = [reason, say(f"about-{plan.pattern.name}")]
    return Account(
        walk,
        of_grids(f"name-{tiling.mode}"),
        [*reasons, *([of_grids("why-single")] if cut.buffers < plan.most_buffers else [])],
        0,
        queue_depth=cut.buffers,
        space=of_grids("grid", dims=format_shape((cut.batches, cut.rows, cut.columns))),
        split=[tile, walk.table_of_cores(), Table(say.head("tensor", "reaches"), routes, (), (0,))],
        regions=list(_regions(launch, tiler, tiling, say)),
        figures={
            **dataclasses.asdict(cut),
            "tiles": walk.tiles,
            "routes": {name: operand.kind for name, operand in plan.operands.items()},
        },
    )


def _route(plan: SkeletonPlan, name: str) -> str:
    kind, batched, _ = plan.operands[name]
    if plan.is_total(name):
        return "route-total"
    return f"route-{kind}" + "-of-batch" * (batched and not plan.is_queued(name))


def _regions(launch: Launch, tiler: GridSkeletonTiler, tiling: SkeletonTiling, say: Wording) -> Iterator[Region]:
    cut = tiling.cut
    for buffer in tiler.skeleton.buffers:
        own = buffer.role in ("input", "output")
        yield Region(
            buffer.id,
            buffer.role,
            say(f"holds-{buffer.role}", names=buffer.tensor),
            tiler.buffer_bytes(buffer, launch.case.row, cut, tiling.own),
            cut.buffers if buffer.is_queue else 1,
            (launch.queue_view(Access(buffer.tensor)),) if own else (),
            lasting=not own,
        )
    yield Region("scratch_", "scratch", launch.wording("grid")("role-scratch"), 4 * cut.scratch_length, lasting=True)
