"""One operator under test: its plan on the Python side, and its compiled code on the model."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from opgen.model import Call, OpDef, Project, TensorDesc
from opgen.plan import Plan
from opgen.signature import Shape, format_attr_value
from opgen.verify.cases import Case
from opgen.verify.report import Failure


@dataclass(frozen=True)
class Subject:
    root: Path
    plan: Plan
    project: Project
    opdef: OpDef
    strict: bool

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
        return Failure(
            f"{case.chip.name}, {self.call(case)}: {message}", shlex.join(words + ["--strict"] * self.strict)
        )
