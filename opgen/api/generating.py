"""`generate` and `new`. Neither needs NumPy or a compiler."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from opgen.emit import render_project
from opgen.errors import Diagnostic, InputError, suggest
from opgen.hardware import snake_case
from opgen.plan import Plan, plan_operator
from opgen.project.state import State, read_state
from opgen.project.update import Change, plan_update
from opgen.project.writing import write_all
from opgen.resources import shipped
from opgen.spec import Operator, load_spec
from opgen.spec.names import camel_case, operator_problem

Spec = str | os.PathLike[str] | Operator


@dataclass(frozen=True)
class Generated:
    directory: Path
    operators: tuple[str, ...]
    changes: tuple[Change, ...]
    notes: tuple[str, ...]
    up_to_date: bool  # before this run


def generate(specs: Spec | Iterable[Spec], directory: str | os.PathLike[str], *, dry_run: bool = False) -> Generated:
    """Creates a project, or adds and updates operators in one. It never overwrites what it did not write."""
    root = Path(directory)
    plans = _plan_all([specs] if isinstance(specs, str | os.PathLike | Operator) else specs)
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file, not a folder")
    old = read_state(root)
    renamed = {plan.op.renamed_from: name for name, plan in plans.items() if plan.op.renamed_from not in plans}
    names = dict.fromkeys([*(renamed.get(name, name) for name in old.specs), *plans])
    everything = [plans.get(name) or plan_operator(old.operator(root, name)) for name in names]
    update = plan_update(
        root, old, State({plan.op.name: plan.op.text for plan in everything}, render_project(everything))
    )
    if not dry_run:
        write_all(root, {path: None if text is None else text.encode() for path, text in update.writes.items()})
    notes = [f"{name}: {note}" for name, plan in plans.items() for note in plan.notes]
    notes += [
        f"{name}: aclnn cannot pass the list of lists '{attr.name}', so this project is built for graphs only"
        for name, plan in plans.items()
        for attr in plan.op.attrs
        if attr.type == "list_list_int"
    ]
    return Generated(root, tuple(plans), update.changes, tuple(notes), not update.writes)


def _plan_all(specs: Iterable[Spec]) -> dict[str, Plan]:
    plans: dict[str, Plan] = {}
    problems: list[Diagnostic] = []
    for spec in specs:
        try:
            op = spec if isinstance(spec, Operator) else load_spec(spec)
            if op.name in plans and plans[op.name].op.text != op.text:
                problems.append(
                    Diagnostic(op.position, f"{op.name} is also defined in {plans[op.name].op.position.file}")
                )
            plans[op.name] = plan_operator(op)
        except InputError as error:
            problems += error.diagnostics
    if problems or not plans:
        raise InputError(problems or "no spec was given")
    return plans


def sample_names() -> list[str]:
    return sorted(path.stem for path in shipped("samples").glob("*.yaml"))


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
            raise InputError(f"there is no sample '{sample}'", suggest(stem, sample_names(), "Samples"))
        source = shipped("samples") / f"{stem}.yaml"
    target = Path(path or f"{snake_case(op)}.yaml")
    if target.exists() or target.is_symlink():
        raise InputError(f"{target} already exists")
    text = re.sub(r"(?m)^op: \w+", f"op: {op}", source.read_text(encoding="utf-8"), count=1)
    write_all(target.parent, {target.name: text.encode()})
    return target
