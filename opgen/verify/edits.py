"""How a project's C++ differs from what its spec gives today."""

from __future__ import annotations

from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from opgen.base.text import CPP_SUFFIXES
from opgen.layouts.layout import HOST, HOST_LIB, KERNEL, MATH, RELEASED, TILING_DATA
from opgen.layouts.registry import render_project
from opgen.project.notes import without_notes
from opgen.project.state import State
from opgen.project.textfile import read_text
from opgen.schedules.schedule import Schedule


class Edits(NamedTuple):
    anywhere: bool = False
    in_host: bool = False  # in the file that has InferShape
    outdated: bool = False  # it was generated otherwise: by another version of opgen, or with overrides
    overridden: bool = False  # the project has templates of its own
    earlier_tiling: bool = False  # its tiling is that of an earlier version, whose costs the reference does not have
    paths: Container[str] = ()  # of the edited files


def find_edits(root: Path, state: State, schedule: Schedule) -> Edits:
    """A header that operators share depends on them all, so it is held against what was generated."""
    files, roles, _ = render_project([schedule], state.layout)
    today = {path: text for path, text in files.items() if path.endswith(CPP_SUFFIXES)}
    generated = {path: without_notes(state.pristine[path]) for path in today if path in state.pristine}
    expected = today | {path: text for path, text in generated.items() if not roles[path].operator}
    edited = [path for path, text in expected.items() if not _holds(root / path, text)]
    own = [path for path, role in roles.items() if role.whole in (HOST, KERNEL, TILING_DATA, MATH)]
    outdated = any(generated.get(path) != today[path] for path in own)
    hosts = [
        path
        for path in today
        if roles[path].name.startswith(HOST_LIB) or (roles[path].whole == HOST and not state.templates)
    ]
    stock = [path for path in hosts if not any(name.endswith(f"/{Path(path).name}.j2") for name in state.templates)]
    earlier = state.layout == RELEASED or any(generated.get(path) != today[path] for path in stock)
    in_host = any(roles[path].whole == HOST for path in edited)
    return Edits(bool(edited), in_host, outdated, bool(state.templates), earlier, edited)


def _holds(file: Path, text: str) -> bool:
    return file.is_file() and without_notes(read_text(file.read_bytes(), text).unix) == text
