"""One operator under test: its schedule on the Python side, and its compiled code on the model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from opgen.base.arrays import to_device
from opgen.base.errors import RefusalError
from opgen.base.signature import Shape, instances, members, of_member
from opgen.cases.case import Case, output_names
from opgen.hardware import DType
from opgen.ir.inference.ranges import largest_shapes
from opgen.ir.shapes.rules import Custom, kernel_decides
from opgen.layouts.registry import DEFAULT_LAYOUT
from opgen.model import Call, OpDef, Project, TensorDesc
from opgen.schedules.schedule import Schedule
from opgen.vector.plan import Plan
from opgen.verify.edits import Edits
from opgen.verify.reference import Reference
from opgen.verify.repeating import repeat_command
from opgen.verify.report import Failure


@dataclass(frozen=True)
class Subject:
    root: Path
    schedule: Schedule
    project: Project
    opdef: OpDef
    strict: bool
    edits: Edits
    reference: Reference | None
    layout: str = DEFAULT_LAYOUT

    @property
    def plan(self) -> Plan:
        return self.schedule.plan

    @property
    def edited(self) -> bool:
        return self.edits.anywhere

    @property
    def hand_written(self) -> bool:
        """A skeleton that has been filled in. The spec does not say what it computes, nor always in which shapes."""
        return self.edited and self.plan.op.formula is None

    @property
    def custom(self) -> list[str]:
        """The outputs whose shapes the spec leaves to the host code."""
        return [tensor.name for tensor in self.plan.op.outputs if isinstance(tensor.shape, Custom)]

    def calls_with_outputs(self, cases: Sequence[Case]) -> list[Call]:
        """Each output has its inferred shape. Where inference refuses, it has the first input's."""
        shapes = [self._output_shapes(case) for case in cases]
        if self.hand_written or self.custom:
            replies = self.project.host.infer_shapes([self.call(case) for case in cases])
            decided = [tensor.name for tensor in self.plan.op.outputs if kernel_decides(tensor.shape)]
            for own, reply in zip(shapes, replies, strict=True):
                own |= {name: shape for name, shape in zip(own, reply.value or (), strict=False) if name not in decided}
        return [self.call(case, outputs) for case, outputs in zip(cases, shapes, strict=True)]

    def _output_shapes(self, case: Case) -> dict[str, Shape]:
        names = output_names(self.plan.op, case)
        try:
            shapes = largest_shapes(self.plan.op, case.shapes, case.attrs, case.values)
        except RefusalError:
            return dict.fromkeys(names, next(iter(case.shapes.values()), ()))
        return {name: of_member(shapes, name) for name in names}

    def call(self, case: Case, outputs: Mapping[str, Shape] | None = None) -> Call:
        """The case as the model takes it. Without `outputs`, their shapes are left for InferShape to fill."""
        op, outputs = self.plan.op, outputs or {}
        columns = list(zip(op.tensor_names, case.row.dtypes, case.row.formats, strict=True))
        split = len(self.opdef.inputs)
        inputs = tuple(
            tuple(
                TensorDesc(dtype, case.shapes[member], layout, value=_packed(case.values.get(name), dtype))
                for member in members(name, case.shapes)
            )
            for name, dtype, layout in columns[:split]
        )
        counts = tuple(case.counts.get(tensor.name, 1) for tensor in op.outputs)
        results = tuple(
            TensorDesc(dtype, outputs.get(member, outputs.get(name, ())), layout)
            for (name, dtype, layout), tensor, count in zip(columns[split:], op.outputs, counts, strict=True)
            for member in instances(name, tensor.is_list, count)
        )
        attrs = tuple(case.attrs.get(attr.name, attr.default) for attr in self.opdef.attrs)
        return Call(self.opdef, case.chip, inputs, results, attrs, counts)

    def failure(self, case: Case, message: str) -> Failure:
        command = repeat_command(
            self.root,
            self.opdef.name,
            case.chip,
            shapes=case.shapes,
            values=case.values,
            counts=case.counts,
            dtypes=dict(zip(self.plan.op.tensor_names, case.row.dtypes, strict=True)),
            attrs=case.attrs,
            reference=self.reference,
            strict=self.strict,
        )
        return Failure(f"{case.chip.name}, {self.call(case)}: {message}", command)


def _packed(numbers: Sequence[int] | None, dtype: DType) -> bytes | None:
    return None if numbers is None else to_device(np.array(numbers), dtype).tobytes()
