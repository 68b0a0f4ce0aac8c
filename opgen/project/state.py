"""What a project keeps in `.opgen/`: each operator's spec, and the pristine text of each generated file."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from opgen.errors import InputError, Position, problem
from opgen.hardware import snake_case
from opgen.spec import Operator, parse_spec
from opgen.text import decode

FORMAT = 1
INDEX = ".opgen/state.json"
_SAFE_PATH = re.compile(r"(?!.*(^|/)\.\.?(/|$))[\w.-]+(/[\w.-]+)*")
_WAY_BACK = "Restore .opgen from version control, or generate into a new folder and copy your edits over"


def _spec_path(op: str) -> str:
    return f".opgen/specs/{snake_case(op)}.yaml"


def _pristine_path(path: str) -> str:
    # The suffix keeps formatters, IDEs and git's own dotfile rules away from these copies.
    return f".opgen/pristine/{path}.base"


@dataclass(frozen=True)
class State:
    specs: Mapping[str, str] = field(default_factory=dict)  # by operator, in the order that they were added
    pristine: Mapping[str, str] = field(default_factory=dict)  # by path

    def files(self) -> dict[str, str]:
        """The index comes last, since writing it is what makes the rest count."""
        if not self.specs:
            return {}
        index = {"format": FORMAT, "operators": list(self.specs), "files": sorted(self.pristine)}
        return (
            {_spec_path(op): text for op, text in self.specs.items()}
            | {_pristine_path(path): text for path, text in self.pristine.items()}
            | {INDEX: json.dumps(index, indent=2) + "\n"}
        )

    def operator(self, root: Path, name: str) -> Operator:
        return parse_spec(self.specs[name], str(root / _spec_path(name)))


def read_state(root: Path) -> State:
    """An empty state for a folder that opgen has not written to."""
    if not (root / INDEX).exists():
        return State()

    def text(path: str) -> str:
        try:
            return decode((root / path).read_bytes())
        except (OSError, UnicodeDecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not text"
            raise problem(Position(str(root / path)), f"the project's state is damaged: {cause}", _WAY_BACK) from None

    place = Position(str(root / INDEX))
    try:
        index = json.loads(text(INDEX))
        if index["format"] > FORMAT:
            raise problem(place, f"a newer opgen wrote this project, in format {index['format']}", "Upgrade opgen")
        operators, paths = index["operators"], index["files"]
        if not all(name.isalnum() for name in operators) or not all(map(_SAFE_PATH.fullmatch, paths)):
            raise ValueError
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        place = Position(place.file, getattr(error, "lineno", 0))
        raise problem(place, "the project's state is damaged", _WAY_BACK) from None
    return State({op: text(_spec_path(op)) for op in operators}, {path: text(_pristine_path(path)) for path in paths})


def require_state(root: Path) -> State:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder", "Give the folder that `opgen generate` wrote")
    state = read_state(root)
    if not state.specs:
        raise InputError(f"{root} has no spec to verify against: {INDEX} is missing", "`opgen run` needs no spec")
    return state
