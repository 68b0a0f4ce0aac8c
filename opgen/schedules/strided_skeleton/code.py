"""The places for the maths in a strided skeleton: each `Formula`, and the list of what it is given."""

from __future__ import annotations

from collections.abc import Iterator

from opgen.emit import cpp
from opgen.emit.conditions import Block
from opgen.emit.formulas import Formula
from opgen.emit.placeholders import Placeholder
from opgen.ir.formula.anchors import MATMUL
from opgen.ir.formula.views import TRANSPOSES, Present
from opgen.schedules.strided.kernel_code import KernelStage, KernelWriter
from opgen.schedules.strided.plan import PlannedStage
from opgen.schedules.strided_skeleton.placeholders import Placeholders
from opgen.stages.access import Step

_DONE = {"window": "sliced", "broadcast_to": "broadcast", **dict.fromkeys(TRANSPOSES, "transposed")}
_GIVEN = {  # by an anchor
    "topk": "the keys, in order",
    "argtopk": "where in its row each of those came from",
    "scatter_add": "the target with all its updates. For another fold, change Combine<Op::ADD> in Process",
    MATMUL: "the finished sums of the matrix product",
}
_WANTED = {  # of a source, by role
    "source": "the keys to sort by",
    "target": "what each element starts from. Zeros suit a sum",
    "updates": "what goes to the place of each index",
}
_SCAN = (
    "Call Scan once for each tile, with Op::ADD, MUL, MAX or MIN. It carries its totals from tile to tile.\n"
    "Where cores share the axis, every tile comes twice, and its outputs are stored the second time."
)


class SkeletonWriter(KernelWriter):
    def stage(self, planned: PlannedStage, comment: str = "", syncs: bool = False) -> KernelStage:
        stage = super().stage(planned, comment, syncs)
        if not planned.variants:
            return stage
        held, outputs, inputs = planned.stage.held, planned.stage.outputs, planned.stage.inputs
        tiles = [*(each.name for each in outputs), *held, *(each.name for each in inputs)]
        types = {name: self.tile_type(name) for name in held}
        types |= {each.name: self._operand_type(each.path.tensor) for each in outputs + inputs}
        formula = Formula(
            "Formula",
            cpp.comment_lines("\n".join(self._comment(planned))),
            False,
            [*(f"const LocalTensor<{types[name]}>& {self._id(name)}" for name in tiles), "const Tile& tile"],
            [],
            [
                "// TODO: the maths goes here. These placeholders give each output a copy of an input, or zeros.",
                *self._lines_of(planned),
            ],
        )
        call = f"Formula({', '.join(map(self._id, tiles))}, tile);"
        return stage._replace(formulas=[formula], branches=[Block("", [call])])

    def placeholders(self) -> list[Placeholder]:
        sides = (side for side in self._strided.sides if side.variants)
        return [each for side in sides for each in Placeholders(self._strided, side, self._id).all()]

    def _lines_of(self, planned: PlannedStage) -> Iterator[str]:
        for placeholder in Placeholders(self._strided, planned, self._id).all():
            yield placeholder.code
            if placeholder.api == "Scan":
                yield "PipeBarrier<PIPE_V>();"

    def _comment(self, planned: PlannedStage) -> Iterator[str]:
        stage = planned.stage
        yield "The maths of one tile. Element i of each input belongs to element i of each output."
        yield "A call on a whole tile takes `tile.count`, which includes padding that is never copied out."
        if stage.fused and not stage.held:
            yield _SCAN
        for name, node in stage.held.items():
            what = f"an output, {_WANTED[planned.role]}" if planned.role else _GIVEN[stage.graph.nodes[node].op]
            yield f"- {self._id(name)}: {what}"
        flags = {f.source.tensor: f for f in self._strided.plan.fields if isinstance(f.source, Present)}
        for operand in stage.inputs:
            done = list(dict.fromkeys(filter(None, map(self._done, operand.path.steps))))
            flag = flags.get(operand.path.tensor)
            absent = f"; zeros unless `tiling_.{self._names.field(flag)}`" if flag else ""
            kept = ". Later tiles need it too" if operand.repeats or flag else ""
            yield f"- {self._id(operand.name)}: {', '.join(done) or 'as it lies in GM'}{absent}{kept}"
        if buffers := list(map(self._names.buffer, planned.buffers)):
            yield f"- {' to '.join(dict.fromkeys([buffers[0], buffers[-1]]))}: yours, floats for a whole tile"
        yield "For more buffers, see `work_buffers` in the spec. The views are in ChooseTiling, in the host code."

    def _done(self, step: Step) -> str:
        if step.index:
            return f"looked up by {step.index.tensor}"
        if step.method == "piece":
            return f"piece {step.arguments[2]} of {step.arguments[1]}"
        return "reshaped" if step.method == "reshape" and not step.keeps_axes else _DONE.get(step.method, "")

    def _operand_type(self, tensor: str) -> str:
        """Of its tile, in which a 16-bit float is a float."""
        floats = {dtype.kind == "float" for dtype in self._strided.column(tensor)}
        stored = self._types.of_tensor[tensor]
        return "float" if floats == {True} else stored if floats == {False} else f"typename Widened<{stored}>::Type"
