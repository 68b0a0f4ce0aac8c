"""`import` and `gen`: for those who come with msopgen's files and commands."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from opgen.api.generating import Generated, generate
from opgen.base.errors import InputError, Position, problem
from opgen.base.progress import Progress, silent
from opgen.base.writing import write_all
from opgen.project.state import INDEX
from opgen.spec.prototypes import Loaded, Options, holds_opdefs, read_operators
from opgen.spec.prototypes.flags import read_compute_units, read_framework, require_ascend_c


class Imported(NamedTuple):
    paths: tuple[Path, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def import_prototype(
    source: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    op: str | None = None,
    compute: str | None = None,
    includes: Sequence[str | os.PathLike[str]] = (),
    defines: Sequence[str] = (),
    progress: Progress = silent,
) -> Imported:
    """Writes a spec for each operator of a JSON prototype, a REG_OP header or an OpDef's C++. It overwrites nothing.

    An OpDef is given as its file or as its project's folder, and is compiled with `includes` and `defines`.
    `output` is the spec's file if it ends in .yaml or .yml, and else a folder. By default each spec is written here.
    """
    if holds_opdefs(source):
        from opgen.api.importing import read_opdefs  # only now, since it brings the model

        loaded = read_opdefs(Path(source), Options(op, compute), includes, defines, progress)
    elif includes or defines:
        raise InputError("-I and -D are for an OpDef's C++, and this has no OP_ADD")
    else:
        loaded = _read_prototype(source, Options(op, compute), "There is nothing to import")
    target = Path(output or "")
    folder, names = target, [f"{operator.snake}.yaml" for operator in loaded.operators]
    if target.suffix.lower() in (".yaml", ".yml") and not target.is_dir():
        if len(names) > 1:
            message = f"this file has {len(names)} operators, and a spec holds one"
            raise problem(Position(os.fspath(source)), message, "Give -o a folder, or pick one with --op")
        folder, names = target.parent, [target.name]
    files: dict[str, bytes] = {}
    for name, operator in zip(names, loaded.operators, strict=True):
        if name in files:
            raise problem(operator.position, f"{operator.name} and another operator both get the file name {name}")
        if (folder / name).exists() or (folder / name).is_symlink():
            raise InputError(f"{folder / name} already exists")
        files[name] = operator.text.encode()
    write_all(folder, files)
    return Imported(tuple(folder / name for name in names), loaded.notes, loaded.warnings)


def gen(
    source: str | os.PathLike[str],
    directory: str | os.PathLike[str] = ".",
    *,
    compute_unit: str,
    framework: str = "tf",
    mode: int | str = 0,
    op: str | None = None,
    language: str = "cpp",
    compute: str | None = None,
) -> Generated:
    """`generate` under msopgen's flags. Without `op` it takes every operator of the file."""
    notes: list[str] = []
    require_ascend_c(language)
    options = Options(op or None, compute, read_compute_units(compute_unit, notes), read_framework(framework, notes))
    if str(mode) not in ("0", "1"):
        raise InputError(f"unknown mode '{mode}'", "0 makes a project, and 1 adds an operator to one")
    if str(mode) == "1" and not (Path(directory) / INDEX).exists():
        hint = "Make one with -m 0. To take over a project of msopgen's, generate into a new folder and move your code"
        raise InputError(f"-m 1 adds to a project of opgen's, and {os.fspath(directory)} is not one", hint)
    loaded = _read_prototype(source, options, "Give it to `opgen generate`")
    result = generate(loaded.operators, directory)
    return replace(result, notes=(*notes, *loaded.notes, *result.notes), warnings=loaded.warnings + result.warnings)


def _read_prototype(source: str | os.PathLike[str], options: Options, hint: str) -> Loaded:
    if Path(source).suffix.lower() == ".txt":
        raise problem(
            Position(os.fspath(source)), "opgen does not read TensorFlow's .txt prototypes", "Write it as JSON"
        )
    loaded = read_operators(source, options)
    if not loaded.converted:
        raise problem(Position(os.fspath(source)), "this is a spec, not a prototype", hint)
    return loaded
