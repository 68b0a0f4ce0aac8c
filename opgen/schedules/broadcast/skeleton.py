"""The broadcast schedule as a skeleton, whose maths gets every input lined up with the outputs."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from opgen.ir.operator import Operator
from opgen.ir.shapes import rules
from opgen.ir.shapes.symbolic import stretches_to, symbolic_shape
from opgen.schedules.broadcast.schedule import Broadcast
from opgen.schedules.limits import MAX_BUFFERS
from opgen.schedules.outline import Outline, Reason
from opgen.schedules.schedule import Schedule
from opgen.stages.stage import Stage, StageOutput, blocked_formats
from opgen.vector.plan import make_plan

if TYPE_CHECKING:
    from opgen.schedules.explaining import Account, Launch


class BroadcastSkeleton(Outline, Broadcast):
    @classmethod
    def obstacle(cls, op: Operator) -> str:
        for tensor in (t for t in op.tensors if t.is_list or t.optional or t.in_place or t.constant):
            return f"{tensor.declared} is not a plain tensor"
        if op.workspace is not None or not (op.inputs and op.outputs):
            return "it takes inputs and outputs, and no workspace"
        if blocked_formats(op) or not all(dtype.fits_cpp for row in op.rows for dtype in row.dtypes):
            return "it cannot line up elements of these dtypes or formats"
        if not all(family.pads for family in op.families):
            return "ascend310p has no DataCopyPad"
        for output in op.outputs:
            for name in (tensor.name for tensor in op.inputs if not _lines_up(op, tensor.name, output.shape)):
                return f"the shape of {output.name} is not a broadcast of {name}"
        return "it has too many tensors" if cls.of(op, Stage()).buffer_count > MAX_BUFFERS else ""

    @classmethod
    def reason(cls, op: Operator) -> Reason | None:
        named = [tensor.name for tensor in op.outputs if tensor.has_own_rule]
        written = named and all(isinstance(tensor.shape, rules.Broadcast) for tensor in op.outputs)
        return Reason("why-broadcast", named) if written and _stage(op).broadcasts else None

    @classmethod
    def of(cls, op: Operator, stage: Stage) -> Schedule:
        return cls(make_plan(op, _stage(op)))

    def explain(self, launch: Launch) -> Account:
        account = super().explain(launch)
        return replace(account, reasons=[self.why(launch.language), *account.reasons])


def _lines_up(op: Operator, name: str, rule: rules.Rule | None) -> bool:
    """Whether the input broadcasts to what the rule gives, in every call."""
    if rule is None or not all(isinstance(each, str | rules.Same | rules.Broadcast) for each in rules.walk([rule])):
        return False
    demands = {tensor.name: tensor.shape for tensor in op.inputs}
    own = symbolic_shape(name, demands)
    return any(stretches_to(own, symbolic_shape(each, demands)) for each in rules.walk([rule]))


def _stage(op: Operator) -> Stage:
    names, demands = tuple(tensor.name for tensor in op.inputs), {tensor.name: tensor.shape for tensor in op.inputs}
    outputs = tuple(StageOutput(tensor.name, names, (), 0, False) for tensor in op.outputs)
    differ = len({symbolic_shape(name, demands) for name in names}) > 1
    return Stage(dict.fromkeys(names, True), outputs, broadcasts=differ)
