"""Gives a project another layout with all its edits, or else refuses. It writes nothing."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from opgen.base.errors import InputError, Position, problem
from opgen.base.text import CPP_SUFFIXES
from opgen.ir.names import CPP_KEYWORDS
from opgen.layouts.layout import HOST, KERNEL, RELEASED, Role
from opgen.project.carrying import Carrier, Source, StuckError
from opgen.project.mismatches import Version
from opgen.project.moving import includes_in
from opgen.project.state import State
from opgen.project.textfile import read_text
from opgen.project.tree import Tree
from opgen.project.update import Action, Change, Update, plan_update, require_resolved

# Edits there would look carried, and be no part of what is built.
_NO_TARGETS = ("kernel.harness",)
_STILL_IN_FORCE = (".gitignore", ".clang-format")  # where a layout has none


def plan_relayout(root: Path, old: State, new: State, renamed: Mapping[str, str]) -> Update:
    """Raises InputError for the first edit that cannot go along."""
    tree = Tree(root)
    found = {path: tree.read(path) for path in {*old.pristine, *new.pristine}}
    require_resolved(root, found)
    sources = [
        Source(path, base, ours)
        for path, base in old.pristine.items()
        if (data := found[path]) is not None and (ours := read_text(data, base)).unix != base
    ]
    try:
        for source in sources if old.layout == RELEASED else ():
            raise StuckError(source.path, 0, "it is in the form of release 0.1.0. Move it to msopgen first")
        carried = _carry(root, old, new, renamed, [each for each in sources if _is_spread(old.roles[each.path])])
        update = plan_update(root, old, new, renamed, settled=list(_spread_changes(old, new, found, carried)))
        _require_all_carried(root, old, new, update, sources)
    except StuckError as error:
        raise _refusal(root, new, error) from None
    own = [path for folder in ("op_host", "op_kernel") for path in sorted(root.glob(f"{folder}/*.cpp"))]
    unknown = [name for path in own if (name := path.relative_to(root).as_posix()) not in old.pristine]
    return update._replace(warnings=tuple(f"{name} is yours: see that the new build compiles it" for name in unknown))


def _refusal(root: Path, new: State, error: StuckError) -> InputError:
    message = f"the project cannot take the layout {new.layout}, since {error.cause}"
    hint = "Nothing was changed. Take that edit out, change the layout, and make it again"
    return problem(Position(str(root / error.path), error.line), message, hint)


def _is_spread(role: Role) -> bool:
    return bool(role.operator) and role.whole in (HOST, KERNEL)


def _carry(root: Path, old: State, new: State, renamed: Mapping[str, str], sources: list[Source]) -> dict[str, bytes]:
    """The new files that get edits. One that both layouts generate alike stays as it is."""
    same = {each.path: each.ours for each in sources if new.pristine.get(each.path) == each.base}
    carried = {path: ours.encode(ours.text) for path, ours in same.items()}
    groups: dict[Role, list[Source]] = defaultdict(list)
    for source in (each for each in sources if each.path not in same):
        role = old.roles[source.path]
        if role.name in _NO_TARGETS:
            raise StuckError(source.path, 0, "it has no place for your edits in this file")
        groups[Role(role.whole, renamed.get(role.operator, role.operator))].append(source)
    for whole, own in groups.items():
        paths = [path for path, role in new.roles.items() if Role(role.whole, role.operator) == whole]
        paths.sort(key=lambda path: new.roles[path] != whole)
        targets = {p: new.pristine[p] for p in paths if p not in same and new.roles[p].name not in _NO_TARGETS}
        carried |= _carry_whole(root, own, targets)
    return carried


def _carry_whole(root: Path, sources: list[Source], targets: Mapping[str, str]) -> dict[str, bytes]:
    carrier = Carrier(root, targets)
    for source in sorted(sources, key=lambda each: each.path.endswith(".h")):  # what uses a helper comes before it
        carrier.carry(source)
    saved = max((each.ours for each in sources), key=lambda file: not file.text.isascii())
    edited = {path: text for path, text in carrier.texts().items() if text != targets[path]}
    try:
        return {path: saved.encode(text.replace("\n", saved.newline)) for path, text in edited.items()}
    except UnicodeEncodeError:
        raise StuckError(sources[0].path, 0, "it would join files of different encodings") from None


def _spread_changes(
    old: State, new: State, found: Mapping[str, bytes | None], carried: Mapping[str, bytes]
) -> Iterator[Change]:
    """A file of the user's that is in the way is left for `plan_update` to refuse."""
    for path, before in sorted(found.items()):
        if path in new.roles and _is_spread(new.roles[path]) and (path in old.roles or before is None):
            after = carried.get(path, new.pristine[path].encode())
            action: Action = "unchanged" if after == before else "created" if before is None else "updated"
            if path in carried:
                action = "kept" if after == before else "merged"
            yield Change(path, action, path, before, after)
        elif path in old.roles and _is_spread(old.roles[path]) and path not in new.roles:
            yield Change(path, "removed", path, before, None)


def _require_all_carried(root: Path, old: State, new: State, update: Update, sources: list[Source]) -> None:
    after: dict[str, str | None] = {change.origin: None for change in update.changes}
    for change in update.changes:
        if change.action == "conflict":
            raise StuckError(change.origin, 0, "you have edited lines of this file that it writes otherwise")
        if change.action == "orphaned" and change.path not in _STILL_IN_FORCE:
            raise StuckError(change.path, 0, "it has no place for your edits in this file")
        after[change.path] = None if change.new is None else read_text(change.new).unix
    for path, line, name in includes_in(root):
        header = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        if path not in old.pristine and header in after and after[header] is None:
            raise StuckError(path, line, f"this file of yours includes {name}, which it does not have")
    if edited := [each for each in sources if each.path.endswith(CPP_SUFFIXES)]:
        _require_names_in_sight(Version(root, {}, old.pristine), Version(root, after, new.pristine), edited)


def _require_names_in_sight(before: Version, after: Version, sources: list[Source]) -> None:
    """A name counts only if the user's files and the generated ones each have it right. So the toolkit's do not."""
    generated = Version(after.root, after.generated, after.generated)
    known = {(fault.kind, fault.name) for source in sources for fault in before.faults(source.path)}
    for path, text in after.files.items():
        if text and text != after.generated.get(path) and path.endswith(CPP_SUFFIXES):
            excused = known | {(fault.kind, fault.name) for fault in generated.faults(path)}
            for fault in sorted(after.faults(path)):
                if (fault.kind, fault.name) not in excused and fault.name not in CPP_KEYWORDS:
                    yours = next((each for each in sources if fault.name in each.ours.text), sources[0])
                    raise StuckError(yours.path, 0, f"`{fault.name}` would not fit your lines in {path}")
