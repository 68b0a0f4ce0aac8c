"""Keeps an operator on the schedule that the user's edits or overrides were made for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from opgen.ir.operator import Operator
from opgen.layouts.layout import HOST, KERNEL, MATH, TILING_DATA, Role
from opgen.layouts.registry import render_project
from opgen.project.reformat import squeezed
from opgen.project.state import State
from opgen.project.textfile import read_text
from opgen.project.tree import Tree
from opgen.project.update import visible_files
from opgen.schedules.registry import as_read_for, box_schedule, recorded_schedule, still_covers
from opgen.schedules.schedule import RELEASED_MARK, Schedule
from opgen.schedules.skeletons import skeleton_named
from opgen.vector.idioms import ONE_PLUS, without_idioms

# In a host file, what comes between InferDataType and the OpDef.
_TILING = re.compile(r"^ge::graphStatus InferDataType\(.*?^}\n(.*?)^namespace ops \{", re.MULTILINE | re.DOTALL)


def kept_schedule(root: Path, old: State, name: str, chosen: Schedule, overridden: bool) -> tuple[Schedule, str]:
    """The one to generate, with a note if that is not the chosen one. `name` is the operator's in the old state."""
    op, recorded = chosen.op, old.schedules.get(name)
    if op.schedule is not None or not recorded or recorded == chosen.name:
        return chosen, ""
    if op.formula is None and recorded.endswith(RELEASED_MARK):
        return _staying(box_schedule(chosen), chosen, "release 0.1.0 gave it that skeleton")
    if not still_covers(op, recorded):
        return chosen, ""
    if edited := next(_edited_files(root, old, name, chosen), None):
        return _staying(_as_before(op, recorded), chosen, f"you have edited {edited}")
    if overridden:
        return _staying(_as_before(op, recorded), chosen, "the project overrides templates")
    return chosen, ""


def _as_before(op: Operator, recorded: str) -> Schedule:
    return recorded_schedule(as_read_for(op, recorded), recorded) if op.formula else skeleton_named(op, recorded)


def kept_functions(root: Path, old: State, name: str, schedule: Schedule, overrides: Iterable[str]) -> Schedule:
    """With the plain erf and tanh, where the user overrides one, or has edited a maths header that has no idioms."""
    if schedule.op.maths is None:
        return schedule
    own, header = tuple(f"math/{function}.h.j2" for function in ONE_PLUS), old.path(Role(MATH, name))
    plain = old.roles.get(header) == Role(MATH, name) and not old.has_idioms(name)
    if any(each.endswith(own) for each in overrides) or (plain and _is_edited(root, old, header)):
        return recorded_schedule(without_idioms(schedule.op), schedule.name)
    return schedule


def adopted_schedule(root: Path, chosen: Schedule) -> tuple[Schedule, str]:
    """Likewise for files without a state. They may be of a release that had only the box engine for this operator."""
    if chosen.op.schedule is not None or (boxes := box_schedule(chosen)) is chosen:
        return chosen, ""

    def likeness(schedule: Schedule) -> float:
        files, roles, _ = render_project([schedule])
        path = next(path for path, role in roles.items() if role.name == KERNEL)
        ours, theirs = (set(text.split("\n")) for text in (read_text(Tree(root).read(path) or b"").unix, files[path]))
        return len(ours & theirs - {""}) / len(ours | theirs)

    if likeness(boxes) > likeness(chosen):
        return _staying(boxes, chosen, "the kernel that is there was made with it")
    return chosen, ""


def _staying(kept: Schedule, chosen: Schedule, why: str) -> tuple[Schedule, str]:
    if kept.name == chosen.name:
        return kept, ""
    return kept, (
        f"it stays on the schedule {kept.name}, since {why}. To move it to {chosen.name}, write `schedule: auto` in "
        f"the spec, which marks any conflicts and can be undone. `schedule: {kept.name}` keeps it without this note"
    )


def _current(root: Path, old: State, path: str) -> str:
    return read_text(Tree(root).read(path) or b"", old.pristine[path]).unix


def _is_edited(root: Path, old: State, path: str) -> bool:
    return _current(root, old, path) != old.pristine[path]


def _edited_files(root: Path, old: State, name: str, chosen: Schedule) -> Iterator[str]:
    """Those of the operator's files whose edits belong to its schedule."""
    paths = {role: path for path, role in old.roles.items()}
    own = [path for role, path in paths.items() if role.operator == name and role.whole in (KERNEL, TILING_DATA, MATH)]
    yield from (path for path in own if _is_edited(root, old, path))
    if host := paths.get(Role(HOST, name)):
        own.append(host)
        tiling = found[1] if (found := _TILING.search(old.pristine[host])) else old.pristine[host]
        if squeezed(tiling) not in squeezed(_current(root, old, host)):
            yield f"the tiling in {host}"
    included = sorted({path for each in own for path in visible_files(old, each) if old.roles[path].is_shared_header})
    if edited := [path for path in included if _is_edited(root, old, path)]:
        staying = set(render_project([_as_before(chosen.op, old.schedules[name])]).roles.values())
        dropped = staying - set(render_project([chosen]).roles.values())
        yield from (path for path in edited if old.roles[path] in dropped)
