"""What a project keeps in `.opgen/`: the specs, the pristine text of each generated file, and template overrides."""

from __future__ import annotations

import hashlib
import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from opgen.base.errors import InputError, Position, problem
from opgen.base.language import LANGUAGES
from opgen.base.text import decode
from opgen.hardware import snake_case
from opgen.ir.shapes.rules import Broadcast, walk
from opgen.layouts.layout import HOST, KERNEL, RELEASED, Role
from opgen.layouts.registry import DEFAULT_LAYOUT, LAYOUTS, open_layout
from opgen.project.transaction import require_settled
from opgen.schedules.flat.schedule import Flat
from opgen.schedules.registry import is_known, recorded_schedule
from opgen.schedules.schedule import Schedule
from opgen.spec import Operator
from opgen.spec.load import read_spec, with_flat_updates
from opgen.vector.idioms import ONE_PLUS, without_idioms

FORMAT = 2
INDEX = ".opgen/state.json"
TEMPLATES = ".opgen/templates"
_SAFE_PATH = r"(?!.*(^|/)\.\.?(/|$))[A-Za-z0-9_.-]+(/[A-Za-z0-9_.-]+)*"


def _spec_path(op: str) -> str:
    return f".opgen/specs/{snake_case(op)}.yaml"


def _pristine_path(path: str) -> str:
    # The suffix keeps formatters, IDEs and git's own dotfile rules away from these copies.
    return f".opgen/pristine/{path}.base"


def _template_path(name: str) -> str:
    return f"{TEMPLATES}/{name}"


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _entry(role: Role, text: str) -> dict[str, str]:
    return {"role": role.name, **({"operator": role.operator} if role.operator else {}), "checksum": _checksum(text)}


class Settings(NamedTuple):
    """Stored only where they differ from these defaults, so that a plain project's state says nothing of them."""

    teach: bool = False
    lang: str = "en"


class State(NamedTuple):
    specs: Mapping[str, str]  # by operator, in the order that they were added
    schedules: Mapping[str, str]  # the name of each operator's; empty where format 1 held a spec that is broken
    pristine: Mapping[str, str]  # by path
    roles: Mapping[str, Role]  # by path
    templates: Mapping[str, str]  # overrides, by name
    layout: str = DEFAULT_LAYOUT
    settings: Settings = Settings()

    def files(self) -> dict[str, str]:
        if self is EMPTY:
            return {}
        index = {
            "format": FORMAT,
            "layout": self.layout,
            "operators": {op: {"schedule": self.schedules[op]} for op in self.specs},
            "files": {path: _entry(self.roles[path], text) for path, text in sorted(self.pristine.items())},
            "templates": sorted(self.templates),
        } | ({} if self.settings == Settings() else {"settings": self.settings._asdict()})
        return (
            {_spec_path(op): text for op, text in self.specs.items()}
            | {_pristine_path(path): text for path, text in self.pristine.items()}
            | {_template_path(name): text for name, text in self.templates.items()}
            | {INDEX: json.dumps(index, indent=2) + "\n"}
        )

    def path(self, role: Role) -> str:
        """Where the project's layout puts such a file, whether or not it has one."""
        return open_layout(self.layout).path(role)

    def operator(self, root: Path, name: str) -> Operator:
        op = self._read_spec(root, name, simplify=True)
        if op.name != name:
            raise _damaged(root, op.position, f"this should be the spec of {name}")
        return op

    def schedule(self, root: Path, name: str) -> Schedule:
        """The one that the operator's kernel was generated with."""
        op = self.operator(root, name)
        # Earlier versions wrote every broadcast of a formula into InferShape, and those leave more dims unknown.
        host = self.text_of(HOST, name)
        flat = self.schedules[name] == "flat" and "StretchesTo(" not in host  # as any update in place once was
        op = with_flat_updates(op) if flat else op
        if host.count("Broadcast(OP_NAME") > len({rule for rule in walk(op.rules) if isinstance(rule, Broadcast)}):
            op = self._read_spec(root, name, simplify=False, flat=flat)
        schedule = recorded_schedule(op if self.has_idioms(name) else without_idioms(op), self.schedules[name])
        return schedule.as_tiled_by(host) if isinstance(schedule, Flat) else schedule

    def _read_spec(self, root: Path, name: str, *, simplify: bool, flat: bool = False) -> Operator:
        file, one_space = str(root / _spec_path(name)), self.schedules[name] != "strided"
        return read_spec(self.specs[name], file, simplify=simplify, flat=flat, one_space=one_space)

    def has_idioms(self, name: str) -> bool:
        kernel = self.text_of(KERNEL, name)
        return any(function in kernel for function in ONE_PLUS.values())

    def text_of(self, whole: str, name: str) -> str:
        """An operator's host or kernel as it was generated, from all the files that the layout spreads it over."""
        layout = open_layout(self.layout)
        roles = [role for part in layout.operator_paths or [whole] if (role := Role(part, name)).whole == whole]
        return "".join(self.pristine.get(layout.path(role), "") for role in roles)


EMPTY = State({}, {}, {}, {}, {})


def _damaged(root: Path, place: Position, cause: str) -> InputError:
    command = f"opgen generate SPEC... -o {shlex.quote(str(root))} --adopt"
    way_back = f"Restore .opgen from version control, or run `{command}` with the specs that the files came from"
    way_back += ", and their --layout"
    return problem(place, f"the project's state is damaged: {cause}", way_back)


def read_state(root: Path) -> State:
    """EMPTY for a folder that opgen has not written to."""
    require_settled(root)
    if not (root / INDEX).exists() and not any((root / ".opgen/pristine").rglob("*.base")):
        return EMPTY

    def text(path: str) -> str:
        try:
            return decode((root / path).read_bytes())
        except (OSError, UnicodeDecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else None
            raise _damaged(root, Position(str(root / path)), cause or "it is not text") from None

    place = Position(str(root / INDEX))
    try:
        index = json.loads(text(INDEX))
        if index["format"] > FORMAT:
            raise problem(place, f"a newer opgen wrote this project, in format {index['format']}", "Upgrade opgen")
        if not all(
            re.fullmatch(_SAFE_PATH, path) for key in ("files", "templates", "operators") for path in index[key]
        ):
            raise ValueError
        specs = {op: text(_spec_path(op)) for op in index["operators"]}
        pristine = {path: text(_pristine_path(path)) for path in index["files"]}
        if index["format"] == 1:
            from opgen.project.format1 import upgrade

            index = upgrade(index, specs, pristine)
        state = _checked(index, specs, pristine, {name: text(_template_path(name)) for name in index["templates"]})
        changed = [path for path, entry in index["files"].items() if _checksum(pristine[path]) != entry["checksum"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise _damaged(root, place._replace(line=getattr(error, "lineno", 0)), "opgen did not write this") from None
    # A search-and-replace that reached these copies too would make the user's edit look like opgen's own text.
    if changed:
        raise _damaged(root, Position(str(root / _pristine_path(changed[0]))), "this file has been changed")
    unknown = {state.layout} - {RELEASED, *LAYOUTS}
    unknown |= {name for name in state.schedules.values() if not is_known(name)}
    if unknown:
        raise problem(place, f"this opgen knows no layout or schedule '{min(unknown)}'", "Upgrade opgen")
    return state


def _checked(index: Any, specs: dict[str, str], pristine: dict[str, str], templates: dict[str, str]) -> State:
    """Raises ValueError and its like for an index that opgen did not write."""
    settings = Settings(**index.get("settings", {}))
    schedules = {op: entry["schedule"] for op, entry in index["operators"].items()}
    roles = {path: Role(entry["role"], entry.get("operator", "")) for path, entry in index["files"].items()}
    words = [index["layout"], *schedules.values(), *(role.name for role in roles.values())]
    if not (
        isinstance(settings.teach, bool)
        and settings.lang in LANGUAGES
        and all(isinstance(word, str) for word in words)
        and {role.operator for role in roles.values()} <= {"", *specs}
    ):
        raise ValueError
    return State(specs, schedules, pristine, roles, templates, index["layout"], settings)


def require_state(root: Path) -> State:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder", "Give the folder that `opgen generate` wrote")
    state = read_state(root)
    if state is EMPTY:
        raise InputError(f"{root} has no spec, since opgen did not generate it", "`opgen run` needs no spec")
    return state
