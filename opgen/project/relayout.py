"""Gives a project another layout with all its edits, or else refuses. It writes nothing."""

from __future__ import annotations

import posixpath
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
from opgen.project.update import Change, Update, plan_update, require_resolved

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
    """The new files that get edits."""
    carried: dict[str, bytes] = {}
    for whole, operator in dict.fromkeys(
        (old.roles[each.path].whole, old.roles[each.path].operator) for each in sources
    ):
        own = [
            each for each in sources if (old.roles[each.path].whole, old.roles[each.path].operator) == (whole, operator)
        ]
        roles = {
            path: role
            for path, role in new.roles.items()
            if (role.whole, role.operator) == (whole, renamed.get(operator, operator))
        }
        order = sorted(roles, key=lambda path: roles[path].name != whole)
        targets = {path: new.pristine[path] for path in order if roles[path].name not in _NO_TARGETS}
        carrier = Carrier(root, targets)
        for source in sorted(own, key=lambda each: each.path.endswith(".h")):  # what uses a helper comes before it
            if old.roles[source.path].name not in _NO_TARGETS:
                carrier.carry(source)
            elif new.pristine.get(source.path) == source.base:
                carried[source.path] = source.ours.encode(source.ours.text)
            else:
                raise StuckError(source.path, 0, "it has no place for your edits in this file")
        saved = max((each.ours for each in own), key=lambda file: not file.text.isascii())
        for path, text in carrier.texts().items():
            try:
                carried |= {path: saved.encode(text.replace("\n", saved.newline))} if text != targets[path] else {}
            except UnicodeEncodeError:
                raise StuckError(own[0].path, 0, f"{path} would join text of different encodings") from None
    return carried


def _spread_changes(
    old: State, new: State, found: Mapping[str, bytes | None], carried: Mapping[str, bytes]
) -> Iterator[Change]:
    for path in sorted(found):
        if path in new.roles and _is_spread(new.roles[path]) and (path in old.roles or found[path] is None):
            data = carried.get(path, new.pristine[path].encode())
            same = data == found[path]
            if path in carried:
                yield Change(path, "kept" if same else "merged", path, found[path], data)
            else:
                yield Change(
                    path,
                    "unchanged" if same else "created" if found[path] is None else "updated",
                    path,
                    found[path],
                    data,
                )
        elif path in old.roles and _is_spread(old.roles[path]) and path not in new.roles:
            yield Change(path, "removed", path, found[path], None)


def _require_all_carried(root: Path, old: State, new: State, update: Update, sources: list[Source]) -> None:
    for change in update.changes:
        if change.action == "conflict":
            raise StuckError(change.origin, 0, "you have edited lines of this file that it writes otherwise")
        if change.action == "orphaned" and change.path not in _STILL_IN_FORCE:
            raise StuckError(change.path, 0, "it has no place for your edits in this file")
    after = {change.origin: None for change in update.changes} | {
        change.path: None if change.new is None else read_text(change.new).unix for change in update.changes
    }
    for path, line, name in includes_in(root):
        header = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        if path not in old.pristine and header in after and after[header] is None:
            raise StuckError(path, line, f"this file of yours includes {name}, which it does not have")
    before, generated = Version(root, {}, old.pristine), Version(root, new.pristine, new.pristine)
    edited = [each.path for each in sources if each.path.endswith(CPP_SUFFIXES)]
    known = {(fault.kind, fault.name) for path in edited for fault in before.faults(path)}
    for path in (
        path
        for path, text in after.items()
        if edited and text and path.endswith(CPP_SUFFIXES) and text != new.pristine.get(path)
    ):
        excused = known | {(fault.kind, fault.name) for fault in generated.faults(path)}
        for fault in sorted(Version(root, after, new.pristine).faults(path)):
            if (fault.kind, fault.name) not in excused and fault.name not in CPP_KEYWORDS:
                yours = next((each.path for each in sources if fault.name in each.ours.text), edited[0])
                raise StuckError(yours, 0, f"`{fault.name}` would not fit your lines in {path}")
