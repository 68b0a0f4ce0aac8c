"""`new` and `template`: copies of the files that ship with opgen, for the user to edit."""

from __future__ import annotations

import os
import re
from pathlib import Path

from opgen.base.errors import InputError, suggest
from opgen.base.language import Texts, catalogue, choose_language
from opgen.base.resources import shipped
from opgen.base.writing import write_all
from opgen.hardware import snake_case
from opgen.ir.names import camel_case, operator_problem
from opgen.layouts.released.names import current_names, locate, released_names

STARTERS = "texts/starters"


def sample_names() -> list[str]:
    return sorted(path.stem for path in shipped("samples").glob("*.yaml"))


def starting_points() -> str:
    """What `opgen new` alone prints: the samples under their headings, each with what it is a start for."""
    texts, samples = Texts(STARTERS, choose_language()), sample_names()
    width = max(map(len, samples))
    lines = [f"  {key:{width}}  {texts(key)}" if key in samples else f"\n{texts(key)}" for key in catalogue(STARTERS)]
    return "\n".join(lines).lstrip()


def new_spec(name: str, *, sample: str | None = None, path: str | os.PathLike[str] | None = None) -> Path:
    """Writes a commented starter spec, or a sample under a new name. By default the file is `<name>.yaml`, here."""
    if name.lower().endswith((".yaml", ".yml")):
        name, path = Path(name).stem, path or name
    op = camel_case(name) if re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII) else name
    if wrong := operator_problem(op):
        raise InputError(*wrong)
    source = shipped("templates") / "starter.yaml"
    if sample is not None:
        stem = Path(sample).stem.lower()
        if stem not in sample_names():
            nearest = suggest(stem, sample_names())
            hint = f"{nearest if nearest.endswith('?') else ''} `opgen new` lists them, by what each is for"
            raise InputError(f"there is no sample '{sample}'", hint.lstrip())
        source = shipped("samples") / f"{stem}.yaml"
    target = Path(path or f"{snake_case(op)}.yaml")
    text = re.sub(r"(?m)^op: \w+", f"op: {op}", source.read_text(encoding="utf-8"), count=1)
    return _write_new(target, text.encode())


def template_names() -> list[str]:
    """Today's, and those of release 0.1.0."""
    return sorted([*current_names(), *released_names()])


def copy_template(name: str, folder: str | os.PathLike[str]) -> Path:
    """Copies one template to its place in a folder of overrides."""
    name = name.removesuffix(".j2") + ".j2"
    if name not in template_names():
        raise InputError(f"there is no template '{name}'", suggest(name, template_names(), "Templates"))
    return _write_new(Path(folder) / name, (shipped("templates") / locate(name)).read_bytes())


def _write_new(target: Path, data: bytes) -> Path:
    if target.exists() or target.is_symlink():
        raise InputError(f"{target} already exists")
    write_all(target.parent, {target.name: data})
    return target
