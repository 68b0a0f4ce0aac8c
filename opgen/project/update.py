"""Decides what happens to each file of a project. It writes nothing."""

from __future__ import annotations

import difflib
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from opgen.base.errors import InputError, Position, problem
from opgen.base.text import CPP_SUFFIXES
from opgen.hardware import snake_case
from opgen.layouts.layout import HOST, RELEASED, Role
from opgen.layouts.released.renamed import with_current_fields
from opgen.project.merging import MARKERS, first_marker, merge_file, resolved
from opgen.project.mismatches import Version, mismatches
from opgen.project.state import State
from opgen.project.textfile import read_text, split_lines
from opgen.project.transaction import ConflictError, Write
from opgen.project.tree import Tree

Action = Literal["created", "updated", "merged", "conflict", "removed", "unchanged", "kept", "deleted", "orphaned"]
_WITHOUT_EDITS = ("created", "updated", "removed", "unchanged")


@dataclass(frozen=True)
class Change:
    """What happens to one file.

    `kept` has edits and no new output, `deleted` stays as the user left it, and `orphaned` has edits but is no
    longer generated. `origin` is its former path, which differs where it has moved.
    """

    path: str
    action: Action
    origin: str
    old: bytes | None
    new: bytes | None

    @property
    def writes(self) -> bool:
        return self.old != self.new or (self.origin != self.path and self.new is not None)

    def diff(self) -> str:
        old, new = (split_lines(read_text(data or b"").unix) for data in (self.old, self.new))
        return "".join(difflib.unified_diff(old, new, f"a/{self.origin}", f"b/{self.path}"))


class Update(NamedTuple):
    changes: tuple[Change, ...]
    warnings: tuple[str, ...]
    writes: tuple[Write, ...]  # with those of the state


def plan_update(
    root: Path,
    old: State,
    new: State,
    renamed: Mapping[str, str],
    *,
    adopt: bool = False,
    settled: Sequence[Change] = (),
) -> Update:
    """`renamed` maps former operator names to new ones. With `adopt`, existing files count as edits.

    `settled` are the changes that the caller has decided itself.
    """
    done = {change.path for change in settled}
    origins = {Role(name, renamed.get(op, op)): path for path, (name, op) in old.roles.items() if path not in done}
    moves = {path: origins[role] for path, role in new.roles.items() if role in origins and path not in old.roles}
    paths = sorted({*old.pristine, *new.pristine} - set(moves.values()) - done)
    tree = Tree(root)
    found = {path: tree.read(path) for path in [*paths, *moves.values()]}
    require_resolved(root, found)
    foreign = [
        path
        for path in paths
        if path not in old.pristine
        and (data := found[path]) is not None
        and (path in moves or read_text(data).unix != new.pristine[path])
    ]
    if foreign and not adopt:
        message = f"opgen did not write {', '.join(foreign)}, and will not overwrite {'them' if foreign[1:] else 'it'}"
        raise problem(Position(str(root)), message, "Choose another folder, or pass --adopt to keep them as your edits")

    changes, respell = list(settled), str if new.layout == RELEASED else with_current_fields
    for path in paths:
        origin, wanted = moves.get(path, path), new.pristine.get(path)
        if found[origin] is not None or wanted is not None:
            base = old.pristine.get(origin, None if found[origin] is None else wanted)
            changes.append(_decide(root, path, origin, base, found[origin], wanted, renamed, respell))
    changes.sort(key=lambda change: change.path)
    # An orphan's pristine text stays, so that its edits still merge if it is ever generated again.
    orphans = [change.path for change in changes if change.action == "orphaned"]
    new = new._replace(
        pristine={**new.pristine, **{path: old.pristine[path] for path in orphans}},
        roles={**new.roles, **{path: Role(old.roles[path].name) for path in orphans}},
    )
    writes = [Write(change.path, change.origin, change.old, change.new) for change in changes if change.writes]
    return Update(tuple(changes), tuple(_warnings(root, old, new, changes)), (*writes, *_state_writes(tree, old, new)))


def require_resolved(root: Path, found: Mapping[str, bytes | None]) -> None:
    lines = {path: first_marker(read_text(data).unix) for path, data in found.items() if data is not None}
    advice = f"Keep what you want between `{MARKERS[0]}` and `{MARKERS[-1]}`, or run `opgen undo`"
    places = [f"{root / path}:{line}: error: a conflict is still unresolved" for path, line in lines.items() if line]
    if places:
        raise ConflictError("\n".join([*places, advice]))


def _decide(
    root: Path,
    path: str,
    origin: str,
    base: str | None,
    current: bytes | None,
    wanted: str | None,
    renamed: Mapping[str, str],
    respell: Callable[[str], str],
) -> Change:
    def change(action: Action, new: bytes | None = current) -> Change:
        return Change(path, action, origin, current, new)

    if current is None or base is None:
        return change("created", (wanted or "").encode()) if base is None else change("deleted")
    ours = read_text(current, base)
    edited = ours.unix != base
    if wanted is None:
        return change("orphaned") if edited else change("removed", None)
    if ours.unix == wanted:
        return change("unchanged" if origin == path else "updated")
    if not edited:
        return change("updated", ours.encode(wanted.replace("\n", ours.newline)))
    if base == wanted and respell(ours.text) == ours.text:
        return change("kept" if origin == path else "merged")
    base, ours = respell(base), ours._replace(text=respell(ours.text))
    for former, name in renamed.items() if origin != path else ():
        base, ours = _rename(base, former, name), ours._replace(text=_rename(ours.text, former, name))
    merged = merge_file(base, ours, wanted, root / path)
    return change("conflict" if merged.conflicts else "merged", ours.encode(merged.text))


def _rename(text: str, former: str, name: str) -> str:
    """Renames what is made from the operator's name, in the user's lines too. The bare name could be anything."""
    for pattern in ("{0}TilingData", "Kernel{0}", "{1}_tiling", "{1}_math", "{2}_TILING_H", "{2}_MATH_H"):
        old, new = (pattern.format(op, snake_case(op), snake_case(op).upper()) for op in (former, name))
        text = re.sub(rf"\b{old}\b", new, text)
    return text


def visible_files(state: State, path: str) -> dict[str, str]:
    """By path, the generated C++ that a file can name things from: its own, and the headers that it includes."""
    seen, waiting = {}, [path]
    while waiting:
        if (current := waiting.pop()) in state.pristine and current not in seen:
            seen[current] = text = state.pristine[current]
            folder = posixpath.dirname(current)
            waiting += [posixpath.normpath(f"{folder}/{name}") for name in re.findall(r'#include "(.+?)"', text)]
    return seen


def _warnings(root: Path, old: State, new: State, changes: list[Change]) -> Iterator[str]:
    sources = [change for change in changes if change.path.endswith(CPP_SUFFIXES)]
    if any(each.writes for each in sources) and any(each.action not in _WITHOUT_EDITS for each in sources):
        found = {each.origin: _text(each.old) for each in sources}
        merged = {each.origin: None for each in sources} | {each.path: _text(each.new) for each in sources}
        before, generated = Version(root, found, old.pristine), Version(root, new.pristine, new.pristine)
        outcomes = [
            Version(root, {path: text and resolved(text, for_user=side) for path, text in merged.items()}, new.pristine)
            for side in (True, False)
        ]
        for change in sources:
            if change.new and change.action != "orphaned":
                yield from mismatches(change.path, change.origin, before, generated, outcomes)
    for change in changes:
        if change.action == "orphaned" and old.roles[change.path].whole == HOST and b"OP_ADD(" in (change.old or b""):
            yield f"{change.path} still registers its operator: delete it when you have saved your edits"


def _text(data: bytes | None) -> str | None:
    return None if data is None else read_text(data).unix


def _state_writes(tree: Tree, old: State, new: State) -> Iterator[Write]:
    wanted = new.files()
    for path in {**old.files(), **wanted}:
        current = tree.read(path)
        text = wanted.get(path)
        if _text(current) != text:
            yield Write(path, path, current, None if text is None else text.encode())


def plan_restore(root: Path, state: State, paths: list[str]) -> list[Write]:
    """Brings back generated files that were deleted: those named, or else all."""
    tree = Tree(root)
    missing = [path for path in state.pristine if tree.read(path) is None]
    for path in paths:
        if path not in missing:
            reason = "it is still there, and may have edits" if path in state.pristine else "opgen does not generate it"
            raise InputError(f"cannot restore {path}: {reason}", f"Deleted files: {', '.join(missing) or 'none'}")
    return [Write(path, path, None, state.pristine[path].encode()) for path in dict.fromkeys(paths or missing)]
