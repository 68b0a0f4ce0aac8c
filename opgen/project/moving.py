"""Whether a project can leave the form of release 0.1.0 without harm to its edits."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from opgen.layouts.layout import HOST
from opgen.project.merging import MARKERS
from opgen.project.reformat import squeezed
from opgen.project.state import State
from opgen.project.syntax import only_code
from opgen.project.textfile import read_text
from opgen.project.update import Update

# These have lost `context`, so an edit in one of them could merge cleanly and not compile.
_RESTRUCTURED = re.compile(r"^\w.* (ReadAttributes|MeasureMember|TilingFunc)\((?s:.*?)^}", re.MULTILINE)
_INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')
_SOURCE_SUFFIXES = (".h", ".hpp", ".inc", ".c", ".cc", ".cpp", ".asc")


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
    generated = {
        change.origin: change for change in moving.changes if change.origin in old.roles and change.action != "orphaned"
    }
    for path, change in generated.items():
        if change.old and old.roles[path].name == HOST:
            code = squeezed(only_code(read_text(change.old).unix))
            for function in _RESTRUCTURED.finditer(old.pristine[path]):
                if squeezed(only_code(function[0])) not in code:
                    yield f"you have edited {function[1]} in {path}, which is laid out anew"
    headers = {path for path, role in old.roles.items() if role.is_shared_header}
    headers -= {change.path for change in moving.changes if change.action == "orphaned"}
    names = set(map(posixpath.basename, headers))
    for path, number, included in includes_in(root):
        if path in generated and included in _INCLUDE.findall(old.pristine[path]):
            continue
        if path in headers and included not in names and (root / path).parent.joinpath(included).is_file():
            yield f"{path}:{number} includes {included}, which stays behind when this header moves to lib/"
        elif path not in headers and posixpath.basename(included) in names:
            yield f"{path}:{number} includes {included}, which moves to lib/"


def _conflicts(data: bytes | None) -> int:
    return read_text(data or b"").unix.count(MARKERS[0])


def includes_in(root: Path) -> Iterator[tuple[str, int, str]]:
    """The path, line and header of each #include in the project's sources, the user's own files among them."""
    for file in sorted(root.rglob("*")):
        path = file.relative_to(root).as_posix()
        is_source = file.suffix in _SOURCE_SUFFIXES and not path.startswith((".", "build_out/", "build/"))
        if is_source and file.is_file() and os.access(file, os.R_OK):
            for number, line in enumerate(read_text(file.read_bytes()).unix.split("\n"), 1):
                if found := _INCLUDE.match(line):
                    yield path, number, found[1]
