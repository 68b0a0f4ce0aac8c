"""Spells the command that repeats one case."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from opgen.base.signature import AttrValue, Shape, format_attr_value, owner
from opgen.hardware import Chip, DType
from opgen.verify.reference import Reference


def repeat_command(
    root: Path,
    op: str,
    chip: Chip,
    *,
    shapes: Mapping[str, Shape],
    values: Mapping[str, Sequence[object]],
    counts: Mapping[str, object],
    dtypes: Mapping[str, DType],
    attrs: Mapping[str, AttrValue],
    reference: Reference | None,
    strict: bool,
) -> str:
    words = ["opgen", "verify", str(root), "--op", op, "--soc", chip.name]
    for option, given in (
        ("--shape", [(owner(name), ",".join(map(str, shape))) for name, shape in shapes.items()]),
        ("--value", [(name, ",".join(map(str, numbers))) for name, numbers in values.items()]),
        ("--count", counts.items()),
        ("--dtype", dtypes.items()),
        ("--attr", [(name, format_attr_value(value)) for name, value in attrs.items()]),
    ):
        words += [word for name, value in given for word in (option, f"{name}={value}")]
    words += ["--reference", str(reference.path)] if reference else []
    return shlex.join([*words, "--strict"] if strict else words)
