"""Spells the commands that repeat one case."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping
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
    words += _shapes("--shape", case.shapes) + _shapes("--out-shape", out_shapes)
    words += _pairs("--value", [(name, ",".join(map(str, numbers))) for name, numbers in case.values.items()])
    words += _settings(op, case, project) + (["--reference", str(reference.path)] if reference else [])
    return shlex.join([*words, "--strict"] if strict else words)


def run_command(
    root: Path,
    op: OpDef,
    case: Case,
    files: Mapping[str, Path],
    out: Path,
    strict: bool,
    project: Project,
    out_shapes: Mapping[str, Shape],
) -> str:
    """`files` hold the inputs."""
    words = ["opgen", "run", str(root), "--op", op.name, "--soc", case.chip.name]
    words += _pairs("--input", [(owner(name), file) for name, file in files.items()])
    words += [*_shapes("--out-shape", out_shapes), *_settings(op, case, project), "--out", str(out)]
    return shlex.join([*words, "--strict"] if strict else words)


def _settings(op: Operator | OpDef, case: Case, project: Project) -> list[str]:
    options = project.builder.options
    return [
        *_pairs("--count", case.counts.items()),
        *_pairs("--dtype", dict(zip(op.tensor_names, case.row.dtypes, strict=True)).items()),
        *_pairs("--attr", [(name, format_attr_value(value)) for name, value in case.attrs.items()]),
        *(f"-I{folder}" for folder in options.includes),
        *(f"-D{macro}" for macro in options.defines),
    ]


def _shapes(option: str, shapes: Mapping[str, Shape]) -> list[str]:
    return _pairs(option, [(owner(name), ",".join(map(str, shape))) for name, shape in shapes.items()])


def _pairs(option: str, given: Iterable[tuple[str, object]]) -> list[str]:
    return [word for name, value in given for word in (option, f"{name}={value}")]
