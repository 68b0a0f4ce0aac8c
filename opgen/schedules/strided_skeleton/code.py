"""The place for the maths in a strided skeleton: `Formula`, the list of what it is given, and its placeholders."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from opgen.emit import cpp
from opgen.emit.conditions import Block, RowTypes
from opgen.emit.formulas import Formula
from opgen.emit.names import Names
from opgen.emit.placeholders import Placeholder
from opgen.ir.formula.access import Access
from opgen.ir.formula.views import TRANSPOSES, Present
from opgen.ir.operator import Tensor
from opgen.ir.shapes.rules import FromFormula, Rule, Same
from opgen.schedules.strided.kernel_code import KernelStage
from opgen.schedules.strided.plan import StridedPlan
from opgen.schedules.strided_skeleton.outline import viewed_inputs
from opgen.stages.access import Step
from opgen.stages.strided import Operand

_DONE = {"window": "sliced", "broadcast_to": "broadcast", **dict.fromkeys(TRANSPOSES, "transposed")}


class MathsWriter:
    def __init__(self, strided: StridedPlan, names: Names, types: RowTypes) -> None:
        self._strided, self._names, self._types, self._op = strided, names, types, strided.plan.op
        (self._planned,) = strided.stages
        self._inputs, self._outputs = self._planned.stage.inputs, self._planned.stage.outputs

    def fill(self, stage: KernelStage) -> KernelStage:
        operands = self._outputs + self._inputs
        formula = Formula(
            "Formula",
            cpp.comment_lines("\n".join(self._comment())),
            False,
            [*(f"const LocalTensor<{self._type(each)}>& {self._id(each)}" for each in operands), "const Tile& tile"],
            [],
            [
                "// TODO: the maths goes here. These placeholders give each output a copy of an input, or zeros.",
                *(placeholder.code for placeholder in self.placeholders()),
            ],
        )
        call = f"Formula({', '.join(map(self._id, operands))}, tile);"
        return stage._replace(formulas=[formula], branches=[Block("", [call])])

    def placeholders(self) -> Iterator[Placeholder]:
        """Outputs with the same rule take its pieces, or the tables, in turn."""
        turns = Counter[Rule | None]()
        for tensor in self._op.outputs:
            output, rule = next(each for each in self._outputs if each.path.tensor == tensor.name), _stated(tensor)
            sources = self._sources(tensor, output)
            source = sources[turns[rule] % len(sources)] if sources else None
            turns[rule] += 1
            api, operands = ("CopyTile", [output, source]) if source else ("ZeroTile", [output])
            code = f"{api}({', '.join(map(self._id, operands))}, tile.count);"
            yield Placeholder(output.name, source.name if source else None, api, code)

    def _sources(self, tensor: Tensor, output: Operand) -> list[Operand]:
        """The inputs of its type that have most to do with it."""
        rule, alike = _stated(tensor), [each for each in self._inputs if self._type(each) == self._type(output)]
        return (
            [each for each in alike if each.path.tensor == tensor.in_place]
            or [each for each in alike if each.path.tensor in viewed_inputs(rule)]
            or [each for each in alike if each.path.index]
            or [each for each in alike if rule == Same(each.path.tensor)]
            or alike[:1]
        )

    def _comment(self) -> Iterator[str]:
        yield "The maths of one tile. Element i of each input belongs to element i of each output."
        yield "A call on a whole tile takes `tile.count`, which includes padding that is never copied out."
        flags = {f.source.tensor: f for f in self._strided.plan.fields if isinstance(f.source, Present)}
        for operand in self._inputs:
            done = list(dict.fromkeys(filter(None, map(self._done, operand.path.steps))))
            flag = flags.get(operand.path.tensor)
            absent = f"; zeros unless `tiling_.{self._names.field(flag)}`" if flag else ""
            kept = ". Later tiles need it too" if operand.repeats or flag else ""
            yield f"- {self._id(operand)}: {', '.join(done) or 'as it lies in GM'}{absent}{kept}"
        if buffers := list(map(self._names.buffer, self._planned.buffers)):
            yield f"- {' to '.join(dict.fromkeys([buffers[0], buffers[-1]]))}: yours, floats for a whole tile"
        yield "For more buffers, see `work_buffers` in the spec. The views are in ChooseTiling, in the host code."

    def _done(self, step: Step) -> str:
        if step.index:
            return f"looked up by {step.index.tensor}"
        if step.method == "piece":
            return f"piece {step.arguments[2]} of {step.arguments[1]}"
        return "reshaped" if step.method == "reshape" and not step.keeps_axes else _DONE.get(step.method, "")

    def _id(self, operand: Operand) -> str:
        return self._names.access(Access(operand.name))

    def _type(self, operand: Operand) -> str:
        """Of its tile, in which a 16-bit float is a float."""
        floats = {dtype.kind == "float" for dtype in self._strided.column(operand.path.tensor)}
        stored = self._types.of_tensor[operand.path.tensor]
        return "float" if floats == {True} else stored if floats == {False} else f"typename Widened<{stored}>::Type"


def _stated(output: Tensor) -> Rule | None:
    assert isinstance(output.shape, FromFormula)
    return output.shape.stated
