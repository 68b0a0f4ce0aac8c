"""The calls that stand in a strided skeleton's `Formula` until the maths is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from opgen.emit.placeholders import Placeholder
from opgen.hardware import DType
from opgen.hardware.dtypes import FLOAT32, INT32, INT64
from opgen.ir.operator import Tensor
from opgen.ir.shapes.rules import FromFormula, Rule, Same
from opgen.schedules.strided.kept_dtypes import widened
from opgen.schedules.strided.plan import PlannedStage, StridedPlan
from opgen.schedules.strided_skeleton.outline import viewed_inputs
from opgen.stages.strided import Operand

_FROM_INT32 = {INT64: "CAST_NONE", FLOAT32: "CAST_RINT"}


class Placeholders:
    def __init__(self, strided: StridedPlan, planned: PlannedStage, id_of: Callable[[str], str]) -> None:
        self._strided, self._planned, self._stage, self._id = strided, planned, planned.stage, id_of

    def all(self) -> Iterator[Placeholder]:
        if self._planned.role:
            (name,) = self._stage.held
            yield self._copy(name, [each.name for each in self._alike(name)])
            return
        if self._stage.fused and not self._stage.held:
            yield self._scan()
        turns = Counter[Rule | None]()
        for number, tensor in enumerate(self._strided.plan.op.outputs):
            output = next(each.name for each in self._stage.outputs if each.path.tensor == tensor.name)
            sources = [each.name for each in self._sources(tensor, output)]
            turn = turns[_stated(tensor)] % max(len(sources), 1)  # outputs with one rule take its pieces in turn
            turns[_stated(tensor)] += 1
            yield self._from_anchor(output, number) or self._copy(output, sources[turn:])

    def _scan(self) -> Placeholder:
        name = self._stage.inputs[0].name
        code = f"scanner_.Scan<Op::ADD>({self._id(name)}, {self._id(name)}, /* number: */ 0, /* depth: */ 0, tile);"
        return Placeholder(name, name, "Scan", code, in_maths_header=False)

    def _from_anchor(self, output: str, number: int) -> Placeholder | None:
        """The first output of a sort takes its values, and the second their places, where the dtypes allow."""
        held, own = list(self._stage.held), self._dtypes(output)
        for name in (*held[number:], *held[:number]):
            if self._dtypes(name) == own:
                return self._copy(output, [name])
            if set(self._dtypes(name)) == {INT32} and len(set(own)) == 1 and (mode := _FROM_INT32.get(own[0])):
                code = f"Cast({self._id(output)}, {self._id(name)}, RoundMode::{mode}, tile.count);"
                return Placeholder(output, name, "Cast", code, in_maths_header=False)
        return None

    def _copy(self, output: str, sources: Sequence[str]) -> Placeholder:
        """Of the first, or else zeros."""
        api, tiles = "CopyTile" if sources else "ZeroTile", [output, *sources[:1]]
        code = f"{api}({', '.join(map(self._id, tiles))}, tile.count);"
        return Placeholder(output, next(iter(sources), None), api, code)

    def _sources(self, tensor: Tensor, output: str) -> list[Operand]:
        """The inputs of its type that have most to do with it."""
        rule, alike = _stated(tensor), self._alike(output)
        return (
            [each for each in alike if each.path.tensor == tensor.in_place]
            or [each for each in alike if each.path.tensor in viewed_inputs(rule)]
            or [each for each in alike if each.path.index]
            or [each for each in alike if rule == Same(each.path.tensor)]
            or alike[:1]
        )

    def _alike(self, tile: str) -> list[Operand]:
        return [each for each in self._stage.inputs if self._dtypes(each.name) == self._dtypes(tile)]

    def _dtypes(self, tile: str) -> list[DType]:
        return list(map(widened, self._strided.column(tile)))


def _stated(output: Tensor) -> Rule | None:
    assert isinstance(output.shape, FromFormula)
    return output.shape.stated
