"""The schedule of a stage that scatters."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Mapping
from typing import TYPE_CHECKING

from opgen.emit.names import Names
from opgen.hardware import DType
from opgen.ir.formula.anchors import SCATTERS
from opgen.schedules.scatter import tiling as reference
from opgen.schedules.strided.call import StagedCall
from opgen.schedules.strided.host_code import HostWriter
from opgen.schedules.strided.kernel_code import KernelStage, KernelWriter
from opgen.schedules.strided.marks import weight_of_a_tile
from opgen.schedules.strided.plan import PlannedStage
from opgen.schedules.strided.sided_schedule import SidedSchedule
from opgen.schedules.strided.sides import Side
from opgen.schedules.strided.tiled import Tiled
from opgen.schedules.tiler import Fields, Tiling

if TYPE_CHECKING:
    from opgen.schedules.explaining import Account, Launch

_UPDATES_PER_TILE = 1000  # that scalar code applies while the model would run one plain tile


class Scatter(SidedSchedule):
    name = "scatter"
    operations = SCATTERS
    host_header, tiling_header, kernel_header = "scatter_plan.h", "scatter_data.h", "scatterer.h"
    struct, members = "ScatterTiling", reference.MEMBERS
    own_buffers = 1
    # The target and the indices along the axis, and a row. Long rows give a core several strips.
    aims = ((40, 30, 30_000), (400, 90, 2500), (1500, 90, 1100), (300, 3000, 70))

    @property
    def _op(self) -> str:
        """As the library spells it. Empty where updates replace."""
        fold = SCATTERS[self.anchor.op]
        return f"Op::{fold[:3].upper()}" if fold else ""

    @property
    def method(self) -> str:
        """Of the library's Scatterer."""
        return f"Combine<{self._op}>" if self._op else "Replace"

    @property
    def takes_workspace(self) -> bool:
        return any(map(self._may_share, self.strided.dtypes.values()))

    def _may_share(self, dtypes: Mapping[str, DType]) -> bool:
        """Whether cores can combine their tiles, by a vector call. A product could overflow in another order."""
        target = next(iter(self.sides["target"].stage.held))
        return self._op not in ("", "Op::MUL") and dtypes[target].size == 4

    @property
    def _is_in_place(self) -> bool:
        """Whether its one result is the scatter itself, and lies where its target does."""
        (task, *others), target = self.planned.stage.tasks, self.planned.stage.graph.nodes[self.anchor.args[0]]
        if others or task.target.steps or task.steps or self.planned.stage.graph.nodes[task.node] is not self.anchor:
            return False
        updated = {each.name: each.in_place for each in self.strided.plan.op.outputs}.get(task.target.tensor)
        return target.op == "input" and target.value.tensor == updated

    def shape_node(self, side: PlannedStage) -> int:
        return self.anchor.args[2] if side.role == "updates" else super().shape_node(side)

    def host_plan(self, host: HostWriter, start: str, sides: Mapping[str, str]) -> list[str]:
        axis = host.shapes.number(self.anchor.value.arguments[0])
        flags = [str(self._may_share(each)).lower() for each in self.strided.dtypes.values()]
        shares = host.by_row("bool", f"stage{self.planned.number}_mayShare", flags)
        given = ", ".join(sides.values())
        return [f"PlanScatter({start}, {{{given}}}, /* axis: */ {axis}, /* mayShare: */ {shares});"]

    def kernel_stage(self, kernel: KernelWriter, names: Names, comment: str) -> KernelStage:
        stage = super().kernel_stage(kernel, names, comment)
        own = {"method": self.method, "op": self._op, "shared": self.takes_workspace, "in_place": self._is_in_place}
        # Such a chip turns infinity into a number wherever it writes half, so what it skips would show.
        saturating = [family for family in self.strided.plan.op.families if "saturating_half" in family.traits]
        return stage._replace(own=stage.own | own | {"saturating": saturating})

    def plan(self, call: StagedCall, sources: Mapping[str, Side], result: Side) -> reference.ScatterTiling:
        axis = call.shapes.number(self.anchor.value.arguments[0])
        return reference.plan_scatter(call, sources, result, axis, self._may_share(call.dtypes))

    def shares(self, cut: Tiled) -> bool:
        return cut.sources["target"].members > 1

    def broken_rules(self, given: Mapping[str, Fields], cut: Tiled, actual: Fields) -> Iterator[str]:
        return reference.broken_rules(given[self.name], given, actual, self._may_share(cut.dtypes))

    def own_bytes(self, given: Mapping[str, Fields], cut: Tiled) -> int:
        return reference.own_bytes(given["indices"]["tileLength"])

    def marks(self, cut: Tiled, launched: int) -> Iterator[Hashable]:
        yield from super().marks(cut, launched)
        axis, updates = cut.own.axis, cut.sources["updates"]
        chunks = cut.sources["indices"].tiles_along(cut.own.chunk_axis)
        yield cut.own, "ranges and chunks", cut.tiles_along(axis) > 1, chunks > 1
        yield cut.own, "strips", cut.tiles_along(1 - axis) > 1, cut.groups > cut.cores
        yield cut.own, "duplicates", updates.space.dims[axis].size > 2 * cut.space.dims[axis].size
        yield cut.own, "batches", updates.tiles_along(axis) > chunks
        if cut.own.by_rows and cut.groups > cut.cores:
            yield "keeps its hits", cut.tiles_along(0) > 1, cut.groups > cut.tiles_along(0), chunks > 1
        yield cut.own, "helpers", self.shares(cut), self.shares(cut) and cut.groups > 1
        pairs = enumerate(zip(cut.space.dims, updates.space.dims, strict=True))
        yield from ((cut.own, "cropped", k > 1) for k, (whole, own) in pairs if k != axis and own.size < whole.size)
        yield "no updates", any(not dim.size for dim in updates.space.dims)

    def aimed_sizes(self, call: StagedCall) -> tuple[int, ...]:
        axis = call.shapes.number(self.anchor.value.arguments[0])
        return tuple(call.shapes.shape(self.anchor.args[place])[axis] for place in (0, 2))

    def tiles(self, cut: Tiled) -> float:
        indices, updates = cut.sources["indices"], cut.sources["updates"].space
        chunks = indices.tiles_along(cut.own.chunk_axis)
        hits = math.prod(dim.size for dim in updates.dims) / (cut.extents[0] if cut.own.by_rows else 1)
        return cut.groups * (weight_of_a_tile(cut) + chunks * weight_of_a_tile(indices)) + hits / _UPDATES_PER_TILE

    def explain(self, launch: Launch, tiling: Tiling, cut: Tiled) -> tuple[Launch, Account]:
        from opgen.schedules.scatter.explanation import explain_scatter

        own, account = super().explain(launch, tiling, cut)
        tiles = {role: next(iter(side.stage.held)) for role, side in self.sides.items()}
        return own, explain_scatter(own, account, cut, tiles, self.method)
