"""Spells the command that repeats one case."""

from __future__ import annotations

import shlex
from pathlib import Path

from opgen.base.signature import format_attr_value, owner
from opgen.cases.case import Case
from opgen.ir.operator import Operator
from opgen.model import OpDef
from opgen.verify.reference import Reference


def repeat_command(root: Path, op: Operator | OpDef, case: Case, reference: Reference | None, strict: bool) -> str:
    words = ["opgen", "verify", str(root), "--op", op.name, "--soc", case.chip.name]
    for option, given in (
        ("--shape", [(owner(name), ",".join(map(str, shape))) for name, shape in case.shapes.items()]),
        ("--value", [(name, ",".join(map(str, numbers))) for name, numbers in case.values.items()]),
        ("--count", case.counts.items()),
        ("--dtype", zip(op.tensor_names, case.row.dtypes, strict=True)),
        ("--attr", [(name, format_attr_value(value)) for name, value in case.attrs.items()]),
    ):
        words += [word for name, value in given for word in (option, f"{name}={value}")]
    words += ["--reference", str(reference.path)] if reference else []
    return shlex.join([*words, "--strict"] if strict else words)
