"""The schedule of a stage that sorts the last axis, or finds its top k."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from typing import TYPE_CHECKING

from opgen.base.division import ceil_div
from opgen.emit.names import Names
from opgen.ir.formula.anchors import SORTS
from opgen.schedules.sort import tiling as reference
from opgen.schedules.strided.call import StagedCall
from opgen.schedules.strided.host_code import HostWriter
from opgen.schedules.strided.kernel_code import KernelStage, KernelWriter
from opgen.schedules.strided.marks import weight_of_a_tile
from opgen.schedules.strided.sided_schedule import RESULT, SidedSchedule
from opgen.schedules.strided.sides import Side
from opgen.schedules.strided.tiled import Tiled
from opgen.schedules.tiler import Fields, Tiling

if TYPE_CHECKING:
    from opgen.schedules.explaining import Account, Launch


class Sort(SidedSchedule):
    name = "sort"
    operations = SORTS
    host_header, tiling_header, kernel_header = "sort_plan.h", "sort_data.h", "sorter.h"
    struct, members = "SortTiling", reference.MEMBERS
    trait, lacking = "a2_sorting", "sorts"
    own_buffers = 4
    takes_workspace = True
    # The length of a row, k and the rows. Whatever a tile's width, some k lies between half a tile and a tile.
    aims = (*((9000, count, 2) for count in (40, 600, 1100, 2048, 3500, 4500)), (30_001, 500, 1))

    @property
    def _sorted(self) -> str:
        """The tile that its source gives."""
        return next(iter(self.sides["source"].stage.held))

    def host_plan(self, host: HostWriter, start: str, sides: Mapping[str, str]) -> list[str]:
        flag = self.anchor.value.arguments[1]
        largest = str(bool(flag)).lower() if isinstance(flag, int) else host.shapes.number(flag)
        value_bytes = self.size_of(host, self._sorted, "valueBytes")
        return [f"PlanSort({start}, {sides['source']}, {sides[RESULT]}, {value_bytes}, /* largest: */ {largest});"]

    def kernel_stage(self, kernel: KernelWriter, names: Names, comment: str) -> KernelStage:
        stage, nodes = super().kernel_stage(kernel, names, comment), self.planned.stage.graph.nodes
        results = ("Values" if nodes[index].op == "topk" else "Places" for index in self.planned.stage.held.values())
        return stage._replace(own=stage.own | {"value": kernel.tile_type(self._sorted), "results": list(results)})

    def plan(self, call: StagedCall, sources: Mapping[str, Side], result: Side) -> reference.SortTiling:
        largest = bool(call.shapes.number(self.anchor.value.arguments[1]))
        return reference.plan_sort(call, sources["source"], result, call.dtypes[self._sorted].size, largest)

    def shares(self, cut: Tiled) -> bool:
        return bool(cut.own.list_length)

    def broken_rules(self, given: Mapping[str, Fields], cut: Tiled, actual: Fields) -> Iterator[str]:
        return reference.broken_rules(given[self.name], given["source"], given[RESULT], actual)

    def own_bytes(self, given: Mapping[str, Fields], cut: Tiled) -> int:
        lengths = given["source"]["tileLength"], given[RESULT]["tileLength"]
        return reference.own_bytes(*lengths, cut.dtypes[self._sorted].size, given[self.name]["listLength"] > 0)

    def marks(self, cut: Tiled, launched: int) -> Iterator[Hashable]:
        yield from super().marks(cut, launched)
        source, lengths, count = cut.sources["source"], reference.round_lengths(cut), cut.space.dims[0].size
        runs = source.tile.pitch // reference.SORT_RUN
        yield "rounds", min(len(lengths), 3), cut.own.merges, cut.groups > 1
        yield "order", cut.own.largest, len(lengths) > 1, cut.own.merges
        yield "cut short", count < lengths[0], cut.own.merges, count > source.extents[0]
        yield "runs", min(runs, 2), runs % 4, cut.tile.pitch < reference.SORT_RUN
        yield "merges", min((runs - 1).bit_length() + 1 >> 1, 3), count < source.tile.pitch // 4
        yield "turns", min(cut.groups * source.tiles_along(0) // cut.cores, 3)

    def aimed_sizes(self, call: StagedCall) -> tuple[int, ...]:
        return call.shapes.shape(self.anchor.args[0])[-1], call.shapes.number(self.anchor.value.arguments[0])

    def tiles(self, cut: Tiled) -> float:
        source = cut.sources["source"]
        tiles = cut.groups * sum(ceil_div(length, source.extents[0]) for length in reference.round_lengths(cut))
        return tiles * (weight_of_a_tile(source) + weight_of_a_tile(cut))

    def explain(self, launch: Launch, tiling: Tiling, cut: Tiled) -> tuple[Launch, Account]:
        from opgen.schedules.sort.explanation import explain_sort

        own, account = super().explain(launch, tiling, cut)
        return own, explain_sort(own, account, cut, self._sorted, list(self.planned.stage.held))
