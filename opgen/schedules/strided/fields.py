"""The fields that the stages have in the tiling data."""

from __future__ import annotations

from collections.abc import Iterator

from opgen.emit.code import TilingField
from opgen.emit.names import Names
from opgen.schedules.strided.plan import PlannedStage, StridedPlan
from opgen.stages.strided import Operand


class StageFields:
    """An operand's field has its name. With several stages, the stage's comes first."""

    def __init__(self, strided: StridedPlan, planned: PlannedStage, names: Names) -> None:
        self._names, self._planned = names, planned
        self._prefix = f"stage{planned.number}" if len(strided.stages) > 1 else ""
        self.stage = names.local(self._prefix) if self._prefix else "stage"
        self.stage = self.own(f"{planned.role}_side") if planned.role else self.stage
        self.positions = self._field("reduced_positions") if planned.numbers else ""

    def operand(self, operand: Operand) -> str:
        return self._field(operand.name)

    def indices(self, operand: Operand) -> str:
        return self._field(f"{operand.name}_indices")

    def own(self, name: str) -> str:
        """For what is named after no tensor. The space keeps it apart from the field of a tensor of this name."""
        return self._names.local(f"{self._prefix} {name}")

    def declared(self) -> Iterator[TilingField]:
        yield TilingField("StageTiling", self.stage)
        for operand in self._planned.stage.operands:
            yield TilingField("OperandTiling", self.operand(operand))
            yield from [TilingField("IndexTiling", self.indices(operand))] if operand.path.index else []
        yield from [TilingField("OperandTiling", self.positions, "along the reduced axes")] if self.positions else []

    def _field(self, name: str) -> str:
        if name.removesuffix("_indices") in self._planned.shared_names:
            return self.own(f"{name}_of_{self._planned.role}")
        if self._prefix:
            return self._names.local(f"{self._prefix}_{name}")
        return self._names.tensors.get(name) or self._names.local(name)
