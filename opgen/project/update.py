"""Decides what happens to each file of a project. It writes nothing."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from opgen.errors import Diagnostic, InputError, OpgenError, Position
from opgen.project.state import State
from opgen.text import decode

Action = Literal["created", "updated", "removed", "unchanged", "kept"]


class ConflictError(OpgenError):
    """The new output and the user's edits both change a file."""


@dataclass(frozen=True)
class Change:
    """`kept` is an edited file that the new output leaves alone."""

    path: str
    action: Action
    old: str | None
    new: str | None

    @property
    def writes(self) -> bool:
        return self.action not in ("unchanged", "kept")

    def diff(self) -> str:
        old, new = ((text or "").splitlines(keepends=True) for text in (self.old, self.new))
        return "".join(difflib.unified_diff(old, new, f"a/{self.path}", f"b/{self.path}")) if self.writes else ""


class Update(NamedTuple):
    changes: tuple[Change, ...]
    writes: Mapping[str, str | None]  # in order, the state's files included; None removes a file


def _current(root: Path, path: str) -> str | None:
    file = root / path
    if not file.resolve().is_relative_to(root.resolve()):
        raise InputError(f"{file} is a link that leads out of the project, so opgen will not write to it")
    try:
        data = file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    try:
        return decode(data)
    except UnicodeDecodeError:
        return data.decode("latin-1")


def plan_update(root: Path, old: State, new: State) -> Update:
    """Raises an error, rather than overwrite or remove anything that opgen did not write as it stands."""
    changes: list[Change] = []
    edited, foreign = [], []
    for path in sorted({*old.pristine, *new.pristine}):
        base, wanted, current = old.pristine.get(path), new.pristine.get(path), _current(root, path)
        if current is None and wanted is None:
            continue
        action: Action = "kept"
        if current == wanted:
            action = "unchanged"
        elif current is None or current == base:
            action = "created" if current is None else "removed" if wanted is None else "updated"
        elif base is None:
            foreign.append(path)
        elif base != wanted:
            edited.append(path)
        changes.append(Change(path, action, current, wanted))
    if foreign:
        message = (
            f"opgen did not write {', '.join(foreign)}, and will not overwrite {'it' if len(foreign) == 1 else 'them'}"
        )
        raise InputError([Diagnostic(Position(str(root)), message, "Choose another folder")])
    if edited:
        raise ConflictError(
            f"{root}: error: the new output changes files that were edited, so nothing was written: "
            f"{', '.join(edited)}. "
            "Move them aside, generate again, and carry your edits over; .opgen/pristine has what you started from"
        )
    writes = {change.path: change.new for change in changes if change.writes}
    state = new.files()
    writes |= {path: text for path, text in state.items() if _current(root, path) != text}
    writes |= {path: None for path in old.files() if path not in state and _current(root, path) is not None}
    return Update(tuple(changes), writes)
