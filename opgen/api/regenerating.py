"""From a project's state and its operators' schedules to what must be written, in the layout that it is to have."""

from __future__ import annotations

import shlex
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opgen.base.errors import InputError
from opgen.base.text import CPP_SUFFIXES
from opgen.emit.templates import Overrides
from opgen.layouts.layout import RELEASED, Layout, Role
from opgen.layouts.registry import DEFAULT_LAYOUT, open_layout
from opgen.project.notes import without_notes
from opgen.project.state import EMPTY, Settings, State
from opgen.project.update import Update, plan_update
from opgen.schedules.registry import box_schedule
from opgen.schedules.schedule import Schedule


@dataclass(frozen=True)
class Run:
    root: Path
    old: State
    schedules: Sequence[Schedule]  # of every operator that the project will have
    overrides: Overrides
    settings: Settings
    given: Container[str] = ()  # the operators whose specs the run was given
    renamed: Mapping[str, str] = field(default_factory=dict)  # former names to new ones
    adopt: bool = False

    def layout(self, name: str) -> Layout:
        return open_layout(name, self.overrides, self.settings.lang)

    def update(self, layout: Layout) -> Update:
        new, names = self._new_state(layout), {self.old.layout, layout.name}
        if self.old is EMPTY or len(names) == 1 or names == {RELEASED, DEFAULT_LAYOUT}:
            return plan_update(self.root, self.old, new, self.renamed, adopt=self.adopt)
        from opgen.project.relayout import plan_relayout

        return plan_relayout(self.root, self.old, new, self.renamed)

    def _new_state(self, layout: Layout) -> State:
        """The other operators keep their text, even if the templates have changed, unless the layout has."""
        old, rendered = self.old, layout.render(self.schedules)
        specs = {schedule.op.name: schedule.op.text for schedule in self.schedules}
        kept = {name for name in specs if name not in self.given and layout.name == old.layout}
        fresh = {path: role for path, role in rendered.roles.items() if role.operator not in kept}
        others = {path: role for path, role in old.roles.items() if role.operator in kept}
        files = {path: self._taught(path, role, rendered.files[path]) for path, role in fresh.items()}
        for path, role in others.items():
            text = old.pristine[path]
            files[path] = text if self.settings == old.settings else self._taught(path, role, without_notes(text))
        schedules = rendered.schedules | {name: old.schedules[name] for name in kept}
        return State(specs, schedules, files, fresh | others, self.overrides.texts, layout.name, self.settings)

    def _taught(self, path: str, role: Role, text: str) -> str:
        if not (self.settings.teach and path.endswith(CPP_SUFFIXES)):
            return text
        from opgen.teach.comments import annotate

        return annotate(role.whole, text, self.settings.lang)


def choose_update(run: Run, wanted: str | None, notes: list[str]) -> Update:
    """In the layout that is wanted, or else in the project's own. One in the released form moves if that is safe."""
    current = run.old.layout
    if run.old is EMPTY and any(run.root.glob("*")):
        from opgen.layouts.released.layout import has_released_form

        current = RELEASED if has_released_form(run.root) else current
    layout = run.layout(wanted or (DEFAULT_LAYOUT if current == RELEASED else current))
    wanted = wanted or (None if current in (RELEASED, DEFAULT_LAYOUT) else current)
    if wanted and layout.name != wanted:
        hint = "Override their successors instead" + ", or leave out --layout" * (wanted != current)
        raise InputError(f"the overrides of an operator's sources or shared headers rule out the layout {wanted}", hint)
    if current == RELEASED and layout.name == DEFAULT_LAYOUT:
        asks = any(
            each.op.is_strided or (each.op.schedule and box_schedule(each) is not each) for each in run.schedules
        )
        layout, update = _leave_released_form(run, layout, notes, forced=wanted is not None or asks)
    else:
        update = run.update(layout)
        notes += _released_schedules(run) if layout.name == RELEASED else []
        if layout.name == RELEASED != current and run.old is not EMPTY:
            notes.append("the overrides take the project back to the form of release 0.1.0. Verify your edits again")
    return update._replace(warnings=(*layout.warnings(run.schedules, run.given), *update.warnings))


def _released_schedules(run: Run) -> Iterator[str]:
    for schedule in run.schedules:
        if schedule.op.name in run.given and (own := box_schedule(schedule)).name != schedule.name:
            why = f"the form of release 0.1.0 has no {schedule.name}"
            yield f"{schedule.op.name}: it stays on the schedule {own.name}, since {why}"


def _leave_released_form(run: Run, target: Layout, notes: list[str], *, forced: bool) -> tuple[Layout, Update]:
    from opgen.project.moving import lost_merges, silent_breaks

    released = run.layout(RELEASED)
    if run.old is EMPTY:
        notes.append("the files are taken as they are, in the form of release 0.1.0. The next run can move them")
        return released, run.update(released)
    if forced:
        moving = run.update(target)
        return target, moving._replace(warnings=(*moving.warnings, *silent_breaks(run.root, run.old, moving)))
    staying = run.update(released)
    try:
        moving = run.update(target)
        obstacles = [*silent_breaks(run.root, run.old, moving), *lost_merges(staying, moving)]
    except InputError as error:  # such as a file of the user's in lib/
        obstacles = [error.diagnostics[0].message]
    if not obstacles:
        notes.append(f"the project has moved from the form of release 0.1.0 to the layout {target.name}")
        return target, moving
    notes += _released_schedules(run)
    command = f"opgen generate SPEC -o {shlex.quote(str(run.root))} --layout {target.name}"
    notes.append(
        f"the project stays in the form of release 0.1.0, since {obstacles[0]}. "
        f"To move it anyway, run `{command}`, which marks any conflicts and can be undone"
    )
    return released, staying
