"""The functions that change a project. None needs NumPy or a compiler."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from opgen.api.regenerating import Run, choose_update
from opgen.base.errors import Diagnostic, InputError, collecting, problem, suggest
from opgen.base.language import choose_language
from opgen.base.signature import require_known
from opgen.emit.templates import Overrides, read_overrides
from opgen.layouts.layout import RELEASED
from opgen.layouts.registry import DEFAULT_LAYOUT, LAYOUTS
from opgen.project import transaction
from opgen.project.state import EMPTY, TEMPLATES, Settings, State, read_state, require_state
from opgen.project.staying import adopted_schedule, kept_functions, kept_schedule
from opgen.project.update import Change, plan_restore
from opgen.schedules.outline import Outline
from opgen.schedules.registry import choose_schedule
from opgen.schedules.schedule import Schedule
from opgen.spec import Operator
from opgen.spec.changes import compare_specs
from opgen.spec.prototypes import Loaded, Options, read_operators
from opgen.spec.prototypes.built_ins import clash_warning

Spec = str | os.PathLike[str] | Operator


@dataclass(frozen=True)
class Generated:
    directory: Path
    operators: tuple[str, ...]
    changes: tuple[Change, ...]
    spec_changes: tuple[str, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    up_to_date: bool  # before this run
    instructions: tuple[str, ...] = ()  # lines on what is left to do outside the folder

    @property
    def conflicts(self) -> tuple[str, ...]:
        """The files that now hold conflict markers, or would after a dry run."""
        return tuple(change.path for change in self.changes if change.action == "conflict")


def generate(
    specs: Spec | Iterable[Spec],
    directory: str | os.PathLike[str],
    *,
    dry_run: bool = False,
    templates: str | os.PathLike[str] | None = None,
    adopt: bool = False,
    teach: bool | None = None,
    lang: str | None = None,
    op: str | None = None,
    compute: str | None = None,
    layout: str | None = None,
) -> Generated:
    """Creates a project, or adds and updates operators in one, merging the new output with the user's edits.

    `templates` is a folder of overrides, which the project keeps a copy of. `adopt` starts `.opgen/` afresh, and
    takes the files that are there as edits of what these specs give.

    `teach` adds comments that say why, and `lang` is the language of those and of the README. The project remembers
    both. A new one takes its language from `OPGEN_LANG`.

    A spec may also be a JSON prototype or a REG_OP header. `op` picks one of its operators, and `compute` gives it a
    formula.

    `layout` says where the files go, and the project remembers it. Another one takes the edits along, or else is
    refused. It also moves a project of release 0.1.0 whose edits stand in the way of that.
    """
    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"there is no layout '{layout}'", suggest(layout, LAYOUTS, "Layouts"))
    root = Path(directory)
    notes: list[str] = []
    warnings: list[str] = []
    given = [specs] if isinstance(specs, str | os.PathLike | Operator) else list(specs)
    schedules = _plan_all(given, Options(op, compute), notes, warnings)
    overrides = None if templates is None else _read_overrides(Path(templates))
    with _access(root, dry_run, notes):
        old = EMPTY if adopt else read_state(root)
        renamed = _renames(old, schedules)
        overrides = Overrides(old.templates, root / TEMPLATES) if overrides is None else overrides
        overridden = bool(old.templates and overrides)
        for name, chosen in schedules.items():
            former = next((former for former, new in renamed.items() if new == name), name)
            if adopt and layout in (None, DEFAULT_LAYOUT):
                schedule, note = adopted_schedule(root, chosen)
            else:
                schedule, note = kept_schedule(root, old, former, chosen, overridden)
            schedules[name] = kept_functions(root, old, former, schedule, overrides.texts)
            if isinstance(schedule, Outline) and schedule.op.schedule in (None, "auto") and not (note or adopt):
                note = "" if old.schedules.get(former) == schedule.record else _as_note(schedule.why("en"))
            notes += [f"{name}: {each}" for each in (*schedule.plan.notes, note) if each]
            warnings += schedule.plan.warnings
        names = list(dict.fromkeys([*(renamed.get(name, name) for name in old.specs), *schedules]))
        settings = Settings(
            old.settings.teach if teach is None else bool(teach),
            choose_language(lang) if lang or old is EMPTY else old.settings.lang,
        )
        everything = [schedules.get(name) or old.schedule(root, name) for name in names]
        run = Run(root, old, everything, overrides, settings, schedules.keys(), renamed, adopt)
        update = choose_update(run, layout, notes)
        transaction.commit(root, () if dry_run else update.writes)
    spec_changes = [] if old is EMPTY else list(_setting_changes(old.settings, settings))
    if layout and old is not EMPTY and old.layout not in (layout, RELEASED):
        spec_changes.append(f"layout: changed from {old.layout} to {layout}")
    warnings += [*update.warnings, *filter(None, (clash_warning(name) for name in schedules if name not in old.specs))]
    for name, text, breaks in _spec_changes(root, old, schedules, renamed):
        spec_changes.append(f"{name}: {text}")
        if breaks:
            warnings.append(f"{name}: {text}, which breaks {breaks}")
    steps = run.layout(layout or old.layout).instructions(everything, root.resolve().name) if update.writes else ()
    remarks = tuple(spec_changes), tuple(notes), tuple(warnings)
    return Generated(root, tuple(schedules), update.changes, *remarks, not update.writes, tuple(steps))


def remove(directory: str | os.PathLike[str], op: str, *, dry_run: bool = False) -> Generated:
    """Takes an operator out of a project. Those of its files that have edits stay."""
    root = Path(directory)
    notes: list[str] = []
    with _access(root, dry_run, notes, must_exist=True):
        old = require_state(root)
        require_known([op], list(old.specs), str(root), "operator")
        others = [old.schedule(root, name) for name in old.specs if name != op]
        run = Run(root, old, others, Overrides(old.templates, root / TEMPLATES), old.settings)
        update = run.update(run.layout(old.layout))
        transaction.commit(root, () if dry_run else update.writes)
    return Generated(root, (op,), update.changes, (f"{op}: removed",), tuple(notes), update.warnings, False)


def restore(directory: str | os.PathLike[str], paths: Iterable[str | os.PathLike[str]] = ()) -> list[str]:
    """Brings back generated files that were deleted: those named, or else all. Gives their paths."""
    root = Path(directory)
    named = [Path(path).relative_to(root) if Path(path).is_relative_to(root) else Path(path) for path in paths]
    with _access(root, False, [], must_exist=True):
        writes = plan_restore(root, require_state(root), [path.as_posix() for path in named])
        transaction.commit(root, writes)
    return [write.path for write in writes]


def undo(directory: str | os.PathLike[str]) -> list[str]:
    """Takes back the last run that changed the project, and keeps edits made since. Gives the paths that changed."""
    root = Path(directory)
    repairs: list[str] = []
    with _access(root, False, repairs, must_exist=True):
        writes = [] if repairs else transaction.undo(root)  # an interrupted run is the last one
    return [write.path for write in writes if not write.path.startswith(".opgen/")]


def _as_note(sentences: str) -> str:
    return sentences[0].lower() + sentences[1:].removesuffix(".")


def _read_overrides(folder: Path) -> Overrides:
    from opgen.api.starting import template_names

    return read_overrides(folder, template_names())


def _access(
    root: Path, dry_run: bool, notes: list[str], *, must_exist: bool = False
) -> contextlib.AbstractContextManager[None]:
    if not root.is_dir() and (must_exist or root.exists()):
        raise InputError(f"{root} is not a folder")
    return contextlib.nullcontext() if dry_run else transaction.exclusive(root, notes)


def _plan_all(specs: list[Spec], options: Options, notes: list[str], warnings: list[str]) -> dict[str, Schedule]:
    if options != Options() and (len(specs) > 1 or any(isinstance(spec, Operator) for spec in specs)):
        raise InputError("--op and --compute go with one file")
    schedules: dict[str, Schedule] = {}
    problems: list[Diagnostic] = []
    for spec in specs:
        with collecting(problems):
            loaded = Loaded((spec,)) if isinstance(spec, Operator) else read_operators(spec, options)
            notes += loaded.notes
            warnings += loaded.warnings
            for op in loaded.operators:
                if op.name in schedules and schedules[op.name].op.text != op.text:
                    problems.append(
                        Diagnostic(op.position, f"{op.name} is also defined in {schedules[op.name].op.position.file}")
                    )
                schedules[op.name] = choose_schedule(op)
    if problems or not schedules:
        raise InputError(problems or "no spec was given")
    return schedules


def _renames(old: State, schedules: Mapping[str, Schedule]) -> dict[str, str]:
    """Former names to new ones. `renamed_from` may stay in a spec after it has done its work."""
    renamed: dict[str, str] = {}
    for name, schedule in schedules.items():
        former = schedule.op.renamed_from
        if former and former in old.specs and former not in schedules and name not in old.specs:
            if former in renamed:
                raise problem(schedule.op.position, f"{renamed[former]} and {name} are both renamed from {former}")
            renamed[former] = name
    return renamed


def _setting_changes(old: Settings, new: Settings) -> Iterator[str]:
    if old.teach != new.teach:
        yield f"teaching comments: turned {'on' if new.teach else 'off'}"
    if old.lang != new.lang:
        yield f"language: changed from {old.lang} to {new.lang}"


def _spec_changes(
    root: Path, old: State, schedules: Mapping[str, Schedule], renamed: Mapping[str, str]
) -> Iterator[tuple[str, str, str]]:
    former = {name: before for before, name in renamed.items()}
    for name, schedule in schedules.items():
        before = former.get(name, name)
        if before not in old.specs:
            if old.specs:
                yield name, "added", ""
        elif old.specs[before] != schedule.op.text:
            with contextlib.suppress(InputError):  # a stored spec that is broken has just been replaced
                yield from ((name, *change) for change in compare_specs(old.operator(root, before), schedule.op))
