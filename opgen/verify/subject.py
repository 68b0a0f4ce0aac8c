"""One operator under test: its plan on the Python side, and its compiled code on the model."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgen.model import Call, OpDef, Project, TensorDesc
from opgen.plan import Plan
from opgen.signature import Shape, format_attr_value
from opgen.verify.cases import Case
from opgen.verify.reference import Reference
from opgen.verify.report import Failure


@dataclass(frozen=True)
class Subject:
    root: Path
    plan: Plan
    project: Project
    opdef: OpDef
    strict: bool
    edited: bool  # its C++ is not what the spec gives today
    reference: Reference | None

    @property
    def hand_written(self) -> bool:
        """A skeleton that has been filled in. The spec does not say what it computes, nor always in which shapes."""
        return self.edited and self.plan.op.formula is None

    def calls_with_outputs(self, cases: Sequence[Case]) -> list[Call]:
        shapes = [dict.fromkeys(self.plan.stored, next(iter(case.shapes.values()))) for case in cases]
        if self.hand_written:
            replies = self.project.host.infer_shapes([self.call(case) for case in cases])
            shapes = [
                dict(zip(own, reply.value, strict=True)) if reply.value else own
                for own, reply in zip(shapes, replies, strict=True)
            ]
        return [self.call(case, outputs) for case, outputs in zip(cases, shapes, strict=True)]

    def call(self, case: Case, outputs: Mapping[str, Shape] | None = None) -> Call:
        """The case as the model takes it. Without `outputs`, their shapes are left for InferShape to fill."""
        shapes = {**case.shapes, **(outputs or {})}
        tensors = [
            TensorDesc(dtype, shapes.get(name, ()), layout)
            for name, dtype, layout in zip(self.opdef.tensor_names, case.row.dtypes, case.row.formats, strict=True)
        ]
        split = len(case.shapes)
        attrs = tuple(case.attrs.get(attr.name, attr.default) for attr in self.opdef.attrs)
        return Call(self.opdef, case.chip, tuple((t,) for t in tensors[:split]), tuple(tensors[split:]), attrs)

    def failure(self, case: Case, message: str) -> Failure:
        words = ["opgen", "verify", str(self.root), "--op", self.opdef.name, "--soc", case.chip.name]
        for name, shape in case.shapes.items():
            words += ["--shape", f"{name}={','.join(map(str, shape))}"]
        for name, dtype in zip(self.opdef.tensor_names, case.row.dtypes, strict=True):
            words += ["--dtype", f"{name}={dtype}"]
        for name, value in case.attrs.items():
            words += ["--attr", f"{name}={format_attr_value(value)}"]
        words += ["--reference", str(self.reference.path)] if self.reference else []
        return Failure(
            f"{case.chip.name}, {self.call(case)}: {message}", shlex.join(words + ["--strict"] * self.strict)
        )
