"""The schedule of a stage that scans. Its tiles are cut as those of a reduction over the same axis are."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

from opgen.base.signature import Row
from opgen.emit.names import Names
from opgen.hardware import Chip
from opgen.ir.formula.anchors import SCANS
from opgen.schedules.strided.access import Access
from opgen.schedules.strided.call import StagedCall
from opgen.schedules.strided.fields import StageFields
from opgen.schedules.strided.host_code import HostWriter
from opgen.schedules.strided.kernel_code import KernelStage, KernelWriter
from opgen.schedules.strided.plan import Needs
from opgen.schedules.strided.space import SCAN_CHUNK, Space
from opgen.schedules.strided.stage_schedule import StageSchedule
from opgen.schedules.strided.tiled import Tiled
from opgen.schedules.tiler import Fields, Tiling
from opgen.stages.guards import ALWAYS
from opgen.vector.analysis import scan_depths

if TYPE_CHECKING:
    from opgen.schedules.explaining import Account, Launch

TABLE_BYTES = 4  # for each element of a tile
TOTAL_BYTES = 16  # for each scan and each line along the axis: its carry and its start, which may be int64


class Scan(StageSchedule):
    name = "scan"
    operations = SCANS
    own_buffers = 2
    takes_workspace = True

    @property
    def depths(self) -> list[int]:
        return list(scan_depths(self.planned.stage.graph).values())

    def needs(self, row: Row) -> Needs:
        """Its passes are those of cores that share an axis: one for each scan in a row, and one that writes."""
        own = super().needs(row)
        totals = own.result_bytes + TOTAL_BYTES * len(self.depths)
        return Needs(max(self.depths) + 2, own.element_bytes + TABLE_BYTES, totals, max(own.weight, 2))

    @property
    def kernel_headers(self) -> list[str]:
        return [*super().kernel_headers, "scanner.h"]

    def _host_axes(self, host: HostWriter, fields: StageFields) -> list[str]:
        fused, axis = self.planned.stage.fused, host.shapes.number(self.anchor.value.arguments[0])
        assert fused is not None
        return host.along("Scan", fused.node, f"{{{axis}}}", fused.steps, ALWAYS, ())

    def kernel_stage(self, kernel: KernelWriter, names: Names, comment: str) -> KernelStage:
        stage = super().kernel_stage(kernel, names, comment)
        return stage._replace(template="schedules/scan/class.j2", own={"scans": len(self.depths)})

    def cut(self, call: StagedCall) -> Tiled | None:
        fused, space = self.planned.stage.fused, Space(call.operands(self.planned), scans=True)
        assert fused is not None
        shape, axis = call.shapes.shape(fused.node), call.shapes.number(self.anchor.value.arguments[0])
        space.line_up(call.after(Access.positions(shape, (axis % len(shape),)), fused.steps))
        return call.cut(space, self.needs(call.row))

    def broken_invariants(self, names: Names, reference: Tiled, chip: Chip, actual: Fields) -> Iterator[str]:
        yield from super().broken_invariants(names, reference, chip, actual)
        stage = self.fields(names).stage
        members = ("members", "passes", "parts", "reducedDims", "extents", "scratchBytes", "tileLength")
        sharing, passes, parts, axes, extents, scratch, length = (actual[f"{stage}.{member}"] for member in members)
        if passes != (reference.needs.passes if sharing > 1 else 1):
            yield f"{stage} has too few passes for the cores that share its axis, or too many"
        if axes & 1 and parts > 1 and extents[0] % SCAN_CHUNK:
            yield f"a tile of {stage} ends within a chunk, so its padding would be carried to the next"
        if scratch < 4 * length:
            yield f"the scratch of {stage} does not hold a tile"

    def marks(self, cut: Tiled, launched: int) -> Iterator[Hashable]:
        yield from super().marks(cut, launched)
        along_rows = cut.space.dims[0].reduced
        steps = (cut.tile.pitch // SCAN_CHUNK if along_rows else cut.extents[2]).bit_length()
        yield "doubling", along_rows, min(steps, 3), steps % 2, along_rows and cut.extents[2] > 1
        yield "carried", along_rows, cut.parts > cut.members, min(cut.members, 3)

    def purpose(self, launch: Launch) -> str:
        return launch.wording(self.name)("purpose")

    def explain(self, launch: Launch, tiling: Tiling, cut: Tiled) -> tuple[Launch, Account]:
        from opgen.schedules.scan.explanation import explain_scan

        own, account = super().explain(launch, tiling, cut)
        return own, explain_scan(launch, account, cut, len(self.depths), TOTAL_BYTES, TABLE_BYTES)
