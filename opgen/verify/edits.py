"""How a project's C++ differs from what its spec gives today."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from opgen.emit.files import render_project
from opgen.project.notes import without_notes
from opgen.project.state import State
from opgen.project.textfile import read_text
from opgen.schedules.schedule import Schedule


class Edits(NamedTuple):
    anywhere: bool = False
    in_host: bool = False  # in the file that has InferShape
    outdated: bool = False  # another version of opgen generated it


def find_edits(root: Path, state: State, schedule: Schedule) -> Edits:
    """A header that operators share depends on them all, so it is held against what was generated."""
    files, owners = render_project([schedule.plan])
    today = {path: text for path, text in files.items() if path.endswith((".cpp", ".h"))}
    generated = {path: without_notes(state.pristine[path]) for path in today if path in state.pristine}
    expected = today | {path: text for path, text in generated.items() if path not in owners}
    edited = [path for path, text in expected.items() if not _holds(root / path, text)]
    own = [path for path in owners if path.startswith(("op_host/", "op_kernel/"))]
    outdated = not state.templates and any(generated.get(path) != today[path] for path in own)
    return Edits(bool(edited), f"op_host/{schedule.op.snake}.cpp" in edited, outdated)


def _holds(file: Path, text: str) -> bool:
    return file.is_file() and without_notes(read_text(file.read_bytes(), text).unix) == text
