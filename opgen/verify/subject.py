"""One operator under test: its schedule on the Python side, and its compiled code on the model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from opgen.base.arrays import to_device
from opgen.base.progress import Progress, silent
from opgen.base.signature import Shape, instances, members, of_member
from opgen.cases.case import Case, output_names
from opgen.cases.facts import largest_outputs
from opgen.hardware import DType
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Custom, kernel_decides
from opgen.layouts.registry import DEFAULT_LAYOUT
from opgen.model import Call, OpDef, Project, TensorDesc, Tiling
from opgen.schedules.schedule import Schedule
from opgen.vector.plan import Plan
from opgen.verify.edits import Edits
from opgen.verify.reference import Reference
from opgen.verify.repeating import repeat_command
from opgen.verify.report import Failure, Remarks


class Run(NamedTuple):
    case: Case
    call: Call
    tiling: Tiling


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
    progress: Progress = silent
    remarks: Remarks = field(default_factory=Remarks)
    out_shapes: Mapping[str, Shape] = field(default_factory=dict)  # that the user gives

    @property
    def plan(self) -> Plan:
        return self.schedule.plan

    @property
    def op(self) -> Operator:
        return self.schedule.op

    @property
    def edited(self) -> bool:
        return self.edits.anywhere

    @property
    def hand_written(self) -> bool:
        """A skeleton that has been filled in. The spec does not say what it computes, nor always in which shapes."""
        return self.edited and self.op.maths is None

    @property
    def custom(self) -> list[str]:
        """The outputs whose shapes the spec leaves to the host code."""
        return [tensor.name for tensor in self.op.outputs if isinstance(tensor.shape, Custom)]

    def runs(self, cases: Sequence[Case]) -> list[Run]:
        """Of the cases that the compiled tiling accepts."""
        calls = self.calls_with_outputs(cases)
        replies = self.project.host.tile(calls)
        return [Run(case, call, r.value) for case, call, r in zip(cases, calls, replies, strict=True) if r.value]

    def outputs_of(self, case: Case, call: Call) -> dict[str, Shape]:
        """By the spec's names, which differ from the call's for an output in place."""
        return {name: tensor.shape for name, tensor in zip(output_names(self.op, case), call.outputs, strict=True)}

    def calls_with_outputs(self, cases: Sequence[Case]) -> list[Call]:
        """Each output has its inferred shape. Where inference refuses, it has the first input's."""
        shapes = [self._output_shapes(case) for case in cases]
        if self.hand_written or self.custom:
            replies = self.project.host.infer_shapes([self.call(case) for case in cases])
            decided = [tensor.name for tensor in self.op.outputs if kernel_decides(tensor.shape)]
            for own, reply in zip(shapes, replies, strict=True):
                own |= {name: shape for name, shape in zip(own, reply.value or (), strict=False) if name not in decided}
        return [self.call(case, {**outputs, **self.out_shapes}) for case, outputs in zip(cases, shapes, strict=True)]

    def _output_shapes(self, case: Case) -> dict[str, Shape]:
        names = output_names(self.op, case)
        if (shapes := largest_outputs(self.op, case)) is None:
            return dict.fromkeys(names, next(iter(case.shapes.values()), ()))
        return {name: of_member(shapes, name) for name in names}

    def call(self, case: Case, outputs: Mapping[str, Shape] | None = None) -> Call:
        """The case as the model takes it. Without `outputs`, their shapes are left for InferShape to fill."""
        op, outputs = self.op, outputs or {}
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
        command = repeat_command(self.root, self.op, case, self.reference, self.strict, self.project, self.out_shapes)
        return Failure(f"{case.chip.name}, {self.call(case)}: {message}", command)


def _packed(numbers: Sequence[int] | None, dtype: DType) -> bytes | None:
    return None if numbers is None else to_device(np.array(numbers), dtype).tobytes()
