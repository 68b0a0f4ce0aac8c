"""Whether a project can leave the form of release 0.1.0 without harm to its edits."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from opgen.layouts.layout import HOST
from opgen.project.merging import MARKERS
from opgen.project.reformat import squeezed
from opgen.project.state import State
from opgen.project.textfile import read_text
from opgen.project.update import Update
from opgen.project.vanished import only_code

# These have lost `context`, so an edit in one of them could merge cleanly and not compile.
_RESTRUCTURED = re.compile(r"^\w.* (ReadAttributes|MeasureMember|TilingFunc)\((?s:.*?)^}", re.MULTILINE)
_INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')
_SOURCE_SUFFIXES = (".h", ".hpp", ".inc", ".c", ".cc", ".cpp")


def lost_merges(staying: Update, moving: Update) -> Iterator[str]:
    """What goes wrong in the merge only because of the move."""
    before = {change.origin: change for change in staying.changes}
    for change in moving.changes:
        other = before.get(change.origin)
        if other and _conflicts(change.new) > _conflicts(other.new):
            yield f"your edits in {change.origin} would conflict"
        elif other and change.action == "orphaned" != other.action:
            yield f"your edits in {change.origin} would no longer be used"
    if len(moving.warnings) > len(staying.warnings):
        yield "your lines use names that would no longer be generated"


def silent_breaks(root: Path, old: State, moving: Update) -> Iterator[str]:
    """What merges cleanly, and may then not compile."""
    for change in moving.changes:
        if change.old and change.origin in old.roles and old.roles[change.origin].name == HOST:
            code = squeezed(only_code(read_text(change.old).unix))
            for function in _RESTRUCTURED.finditer(old.pristine[change.origin]):
                if change.action != "orphaned" and squeezed(only_code(function[0])) not in code:
                    yield f"you have edited {function[1]} in {change.origin}, which is laid out anew"
    headers = {path for path, role in old.roles.items() if role.is_shared_header}
    stay = {change.path for change in moving.changes if change.action == "orphaned"}
    moved = {posixpath.basename(path) for path in headers - stay}
    generated = {
        change.origin: old.pristine.get(change.origin, "") for change in moving.changes if change.path not in stay
    }
    for path, number, name in _own_includes(root, generated):
        if path in headers - stay:
            if name not in moved and (root / path).parent.joinpath(name).is_file():
                yield f"{path}:{number} includes {name} by a path that does not lead there from lib/"
        elif posixpath.basename(name) in moved:
            yield f"{path}:{number} includes {name}, which moves to lib/"


def _conflicts(data: bytes | None) -> int:
    return read_text(data or b"").unix.count(MARKERS[0])


def _is_readable(file: Path) -> bool:
    return file.is_file() and os.access(file, os.R_OK)


def _own_includes(root: Path, generated: Mapping[str, str]) -> Iterator[tuple[str, int, str]]:
    """The path, line and header of each #include in the project's sources that opgen did not write."""
    for file in sorted(root.rglob("*")):
        path = file.relative_to(root).as_posix()
        if file.suffix in _SOURCE_SUFFIXES and not path.startswith((".", "build_out/")) and _is_readable(file):
            ours = _INCLUDE.findall(generated.get(path, ""))
            for number, line in enumerate(read_text(file.read_bytes()).unix.split("\n"), 1):
                if (found := _INCLUDE.match(line)) and found[1] not in ours:
                    yield path, number, found[1]
