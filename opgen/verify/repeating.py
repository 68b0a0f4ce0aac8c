"""Spells the command that repeats one case."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from pathlib import Path

from opgen.base.signature import Shape, format_attr_value, owner
from opgen.cases.case import Case
from opgen.ir.operator import Operator
from opgen.model import OpDef, Project
from opgen.verify.reference import Reference


def repeat_command(
    root: Path,
    op: Operator | OpDef,
    case: Case,
    reference: Reference | None,
    strict: bool,
    project: Project,
    out_shapes: Mapping[str, Shape],
) -> str:
    words = ["opgen", "verify", str(root), "--op", op.name, "--soc", case.chip.name]
    for option, given in (
        ("--shape", [(owner(name), ",".join(map(str, shape))) for name, shape in case.shapes.items()]),
        ("--out-shape", [(owner(name), ",".join(map(str, shape))) for name, shape in out_shapes.items()]),
        ("--value", [(name, ",".join(map(str, numbers))) for name, numbers in case.values.items()]),
        ("--count", case.counts.items()),
        ("--dtype", zip(op.tensor_names, case.row.dtypes, strict=True)),
        ("--attr", [(name, format_attr_value(value)) for name, value in case.attrs.items()]),
    ):
        words += [word for name, value in given for word in (option, f"{name}={value}")]
    options = project.builder.options
    words += [*(f"-I{folder}" for folder in options.includes), *(f"-D{macro}" for macro in options.defines)]
    words += ["--reference", str(reference.path)] if reference else []
    return shlex.join([*words, "--strict"] if strict else words)
