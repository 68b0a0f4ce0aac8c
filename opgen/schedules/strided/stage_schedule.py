"""What a strided kernel asks of the schedule of each stage."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from opgen.base.errors import RefusalError
from opgen.base.signature import Row
from opgen.emit.code import TilingField
from opgen.emit.names import Names
from opgen.hardware import Chip
from opgen.ir.formula.graph import Node
from opgen.ir.operator import Operator
from opgen.schedules.strided.access import Access
from opgen.schedules.strided.call import StagedCall
from opgen.schedules.strided.field_values import MEMBERS, stage_fields
from opgen.schedules.strided.fields import StageFields
from opgen.schedules.strided.host_code import HostWriter
from opgen.schedules.strided.invariants import broken_invariants
from opgen.schedules.strided.kernel_code import KernelStage, KernelWriter
from opgen.schedules.strided.marks import stage_marks, weight_of_a_tile
from opgen.schedules.strided.plan import BY_ROWS, Needs, PlannedStage, StridedPlan
from opgen.schedules.strided.space import Space
from opgen.schedules.strided.tiled import Tiled
from opgen.schedules.tiler import Fields, Tiling
from opgen.stages.guards import within

if TYPE_CHECKING:
    from opgen.schedules.explaining import Account, Launch

_ENGINE_BUFFERS = 6  # two for each queue, the gap and the scratch


class StageSchedule:
    """An instance is one stage. This class does elementwise work, moves and reductions, and its subclasses the rest."""

    name: ClassVar[str] = "strided"
    operations: ClassVar[Collection[str]] = ()  # the anchors that it does
    host_header: ClassVar[str] = "stage_plan.h"
    tiling_header: ClassVar[str] = "stage.h"
    own_buffers: ClassVar[int] = 0  # in UB, beside those of its operands and its formula
    takes_cubes: ClassVar[bool] = False
    aims: ClassVar[Sequence[tuple[int, ...]]] = ()  # sizes for `verify` to try, for marks that random calls seldom have

    def __init__(self, strided: StridedPlan, planned: PlannedStage) -> None:
        self.strided, self.planned = strided, planned

    @classmethod
    def require(cls, op: Operator, node: Node) -> None:
        """Raises InputError for an anchor that one of the operator's chips cannot do."""

    @property
    def anchor(self) -> Node:
        assert self.planned.stage.fused is not None
        return self.planned.stage.graph.nodes[self.planned.stage.fused.node]

    @property
    def takes_workspace(self) -> bool:
        """Whether its cores may pass values to each other."""
        return self.planned.stage.reduced is not None

    @property
    def buffer_count(self) -> int:
        sides = self.planned.sides
        operands = sum(2 if operand.path.index else 1 for side in sides for operand in side.stage.operands)
        return self.own_buffers + operands + sum(_ENGINE_BUFFERS + len(side.buffers) for side in sides)

    def needs(self, row: Row) -> Needs:
        return self.planned.needs(row)

    # Code

    def fields(self, names: Names) -> StageFields:
        return StageFields(self.strided, self.planned, names)

    def declared(self, names: Names) -> list[TilingField]:
        return list(self.fields(names).declared())

    @property
    def kernel_headers(self) -> list[str]:
        sides = self.planned.sides
        wanted = {
            "stage_move.h": not self.planned.computes,
            "stage_input.h": bool(self.planned.variants),
            "stage_output.h": bool(self.planned.variants),
            "stage_index.h": any(operand.path.index for side in sides for operand in side.stage.inputs),
            "stage_reducer.h": self.planned.stage.reduced is not None,
            "stage_rows.h": any(BY_ROWS in uses for side in sides for uses in side.uses.values()),
        }
        return [name for name in wanted if wanted[name]]

    def host_lines(self, host: HostWriter, names: Names) -> list[str]:
        """The stage's statements in ChooseTiling."""
        return [
            f"StageSpace space(/* computes: */ {str(self.planned.computes).lower()});",
            *host.operands(self.planned, "space"),
            *self._host_axes(host, self.fields(names)),
            f"const StageNeeds needs = {host.needs(self.planned, list(map(self.needs, self.strided.dtypes)))};",
            f"plan.Add(tiling.{self.fields(names).stage}, space, needs);",
        ]

    def _host_axes(self, host: HostWriter, fields: StageFields) -> list[str]:
        stage = self.planned.stage
        if stage.reduced is None:
            return []
        node, _, steps = stage.reduced
        operand, guard = stage.graph.nodes[node].args[0], within(stage.reduces_if, stage.guard)
        ending = [f"&tiling.{fields.positions}"] if fields.positions else []
        return host.along("Reduce", operand, host.shapes.reduced(node), steps, guard, ending)

    def kernel_stage(self, kernel: KernelWriter, names: Names, comment: str) -> KernelStage:
        return kernel.stage(self.planned, comment, self.takes_workspace)

    # Reference tiling and cases

    def cut(self, call: StagedCall) -> Tiled | None:
        """None where the call gives it nothing to do. Raises RefusalError."""
        stage, space = self.planned.stage, Space(call.operands(self.planned))
        positions = stage.reduced and Access()
        if stage.reduced and call.holds(stage.reduces_if):
            node, _, steps = stage.reduced
            shape = call.shapes.shape(stage.graph.nodes[node].args[0])
            positions = call.after(Access.positions(shape, call.shapes.reduced(node)), steps)
        space.line_up(positions)
        if self.planned.numbers and space.count(True) >= 2**31:
            raise RefusalError("there are more elements along the axes than an int32 index can count")
        return call.cut(space, self.needs(call.row))

    def shares(self, cut: Tiled) -> bool:
        """Whether its cores call SyncAll."""
        return cut.members > 1

    def field_names(self, names: Names) -> list[str]:
        return [f"{field.id}.{member}" for field in self.declared(names) for member in MEMBERS.get(field.type, ())]

    def field_values(self, names: Names, cut: Tiled | None) -> dict[str, Any]:
        return stage_fields(self.planned, self.fields(names), cut) if cut else {f"{self.fields(names).stage}.cores": 0}

    def broken_invariants(self, names: Names, reference: Tiled, chip: Chip, actual: Fields) -> Iterator[str]:
        return broken_invariants(self.planned, self.fields(names), reference, chip, actual)

    def marks(self, cut: Tiled, launched: int) -> Iterator[Hashable]:
        """The paths that a call takes through its code. `verify` runs calls until it has met every mark."""
        return stage_marks(cut, launched)

    def aimed_sizes(self, call: StagedCall) -> tuple[int, ...]:
        """Those of a call that its `aims` are about. Empty if the call has none."""
        return ()

    def tiles(self, cut: Tiled) -> float:
        """What a call costs the model on all cores, in plain tiles."""
        return cut.groups * cut.parts * cut.passes * weight_of_a_tile(cut)

    # Explanation

    def purpose(self, launch: Launch) -> str:
        return launch.wording("strided")("computes" if self.planned.variants else "only-moves")

    def explain(self, launch: Launch, tiling: Tiling, cut: Tiled) -> tuple[Launch, Account]:
        from opgen.schedules.strided.stage_explanation import explain_stage

        return explain_stage(launch, self.strided, self.planned, tiling, cut)
