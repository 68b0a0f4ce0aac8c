"""Runs the stages of `verify` for each operator of a project."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from opgen.base.errors import InputError, RefusalError
from opgen.base.inputs import GivenShapes
from opgen.base.progress import Progress, silent
from opgen.base.signature import Row, choose_row, read_dtypes, require_known
from opgen.emit.files import render_project
from opgen.hardware import Chip
from opgen.model import FaultError, Project
from opgen.project.notes import without_notes
from opgen.project.state import EMPTY, State, read_state
from opgen.project.textfile import read_text
from opgen.schedules.broadcast.schedule import without_broadcasting
from opgen.schedules.registry import plan_operator
from opgen.vector.plan import Plan
from opgen.verify.box_tilings import BoxTilingCheck
from opgen.verify.box_values import BoxValueCheck
from opgen.verify.cases import Case, chips_of, given_case
from opgen.verify.choice import Choice
from opgen.verify.conditions import supported
from opgen.verify.dispatch import check_dispatch
from opgen.verify.foreach import ListTilingCheck, ListValueCheck
from opgen.verify.hunt import hunt_project
from opgen.verify.inference import additions, check_inference, check_opdef
from opgen.verify.large import LargeCheck
from opgen.verify.large_cases import extent
from opgen.verify.legacy import check_legacy
from opgen.verify.reference import Reference, load_references
from opgen.verify.report import Failure, OperatorReport, Report, Stage
from opgen.verify.rule_cases import shape_cases
from opgen.verify.skeletons import SkeletonTilingCheck, SkeletonValueCheck
from opgen.verify.subject import Subject
from opgen.verify.tilings import TilingCheck
from opgen.verify.values import MAX_ELEMENTS, ValueCheck

SHAPE_CASES = 1000
STEERING_TRIES = 200
LARGE_LAUNCHES = True


def verify_project(
    directory: str | os.PathLike[str],
    *,
    op: str | None = None,
    reference: str | os.PathLike[str] | None = None,
    strict: bool = False,
    soc: str | None = None,
    shapes: GivenShapes | None = None,
    dtypes: Mapping[str, str] | None = None,
    attrs: Mapping[str, Any] | None = None,
    values: Mapping[str, Any] | None = None,
    progress: Progress = silent,
    counts: Mapping[str, Any] | None = None,
) -> Report:
    """Compiles a generated project, and holds its shapes, tiling and values against the spec that it stores.

    `soc` and `dtypes` narrow the cases. With `shapes`, only those are tried, with the `attrs` and the
    `values` of constant inputs and the `counts` of outputs given.
    `reference` is a Python file that gives the expected values, in place of the spec's formula.
    A project without a spec is searched for a shape that breaks it.
    """
    root = Path(directory)
    choice = Choice(soc, shapes or {}, dtypes or {}, attrs or {}, values or {}, counts or {})
    state = read_state(root) if root.is_dir() else EMPTY
    if state is EMPTY:
        return hunt_project(root, op, None if reference is None else Path(reference), strict, choice, progress)
    require_known([op] if op else [], list(state.specs), str(root), "operator")
    plans = [_plan_of(root, state, name) for name in ([op] if op else state.specs)]
    for option, given in (("attr", choice.attrs), ("value", choice.values), ("count", choice.counts)):
        if given and not all(choice.is_one_case(plan) for plan in plans):
            raise InputError(f"--{option} is for a single case", "Give --shape too")
    references = {} if reference is None else load_references(Path(reference), [plan.op for plan in plans])
    try:
        project = Project(root, progress)
    except FaultError as error:
        stage = Stage.of(
            "opdef",
            "the host code does not build" if error.finding.kind != "opdef" else "it is declared wrongly",
            1,
            [Failure(str(error))],
        )
        return Report(tuple(OperatorReport(plan.op.name, (stage,), False) for plan in plans))
    return Report(
        tuple(
            _verify_operator(root, state, project, plan, references.get(plan.op.name), strict, choice, progress)
            for plan in plans
        )
    )


def _plan_of(root: Path, state: State, name: str) -> Plan:
    """An earlier version, or a team's own templates, may have given the project a kernel that does not broadcast."""
    plan = plan_operator(state.operator(root, name))
    if plan.schedule and '"boxes.h"' not in state.pristine.get(f"op_kernel/{plan.op.snake}_tiling.h", '"boxes.h"'):
        return without_broadcasting(plan, "it was generated without that").plan
    return plan


def _verify_operator(
    root: Path,
    state: State,
    project: Project,
    plan: Plan,
    reference: Reference | None,
    strict: bool,
    choice: Choice,
    progress: Progress,
) -> OperatorReport:
    name = plan.op.name
    opdef = project.host.operators.get(name)
    stages = [check_opdef(plan, opdef)]
    if opdef is None or stages[0].failed:
        return OperatorReport(name, tuple(stages), False)
    subject = Subject(root, plan, project, opdef, strict, _is_edited(root, state, plan), reference)
    notes = [*plan.notes, *additions(plan, opdef)]
    chips = [project.chip(opdef, choice.soc)] if choice.soc else chips_of(plan)
    rows = _chosen_rows(plan, chips, choice)
    given = _given_cases(plan, chips, rows, choice)
    tiling_check, value_check = checks_for(plan)
    values = value_check(subject, progress)
    large = LargeCheck(subject, values, progress)
    try:
        progress(f"Checking the shapes and the tiling of {name}")
        drawn = given or list(shape_cases(plan, chips[0], SHAPE_CASES))
        stages.append(check_inference(subject, drawn, notes))
        stages += [check_legacy(subject, drawn[:SHAPE_CASES])] if plan.op.legacy else []
        stages += check_dispatch(subject, drawn, bool(given))
        tilings = tiling_check(subject)
        cases = given or [case for chip in chips for case in tilings.choose_cases(chip)]
        cases += supported(plan.op, cases[::10], STEERING_TRIES // 4) if plan.op.support and not given else []
        stages.append(tilings.run(cases))
        cases = given or supported(plan.op, values.choose_cases(chips, rows), STEERING_TRIES)
        cases = [case for case in cases if tilings.accepts(case)]
        cases += [] if given else [case for case in tilings.suspects if case.row in rows]
        notes += tilings.notes
        runnable = [case for case in cases if (extent(plan, case) if given else case.length) <= MAX_ELEMENTS]
        if runnable:
            stages.append(values.run(runnable))
            if LARGE_LAUNCHES and not given and not stages[-1].failed:
                stages += large.run_grown(runnable, tilings.accepts)
        elif given and cases:
            stages += large.run_given(cases)
        elif given:
            values.notes.append("the kernel was not run on this case: tiling refuses it")
        elif not any(map(plan.runs, rows)):
            values.notes.append("the kernel was not run: the model has no elements of these dtypes")
        else:
            stages.append(
                Stage.of("values", "nothing can run", 1, [Failure("no shape satisfies all the inputs at once")])
            )
    except FaultError as error:
        stages.append(Stage.of("host", "the host code broke down", 1, [Failure(str(error))]))
    warnings = (*plan.warnings, *values.warnings, *large.warnings)
    notes += [*values.notes, *large.notes]
    if any(stage.failed for stage in stages) and _is_outdated(state, plan):
        notes.append("another version of opgen generated this code. Generate it again, which keeps your edits")
    return OperatorReport(name, tuple(stages), values.checked or large.checked, warnings, tuple(notes))


def checks_for(plan: Plan) -> tuple[type[TilingCheck], type[ValueCheck]]:
    if plan.foreach:
        return ListTilingCheck, ListValueCheck
    if plan.schedule:
        return BoxTilingCheck, BoxValueCheck
    return (SkeletonTilingCheck, SkeletonValueCheck) if plan.own_lengths else (TilingCheck, ValueCheck)


def _is_edited(root: Path, state: State, plan: Plan) -> bool:
    """A header that operators share depends on them all, so it is held against what was generated."""
    files, owners = render_project([plan])
    files |= {
        path: without_notes(state.pristine[path]) for path in files if path in state.pristine and path not in owners
    }
    return any(
        not (root / path).is_file() or without_notes(read_text((root / path).read_bytes(), text).unix) != text
        for path, text in files.items()
        if path.endswith((".cpp", ".h"))
    )


def _is_outdated(state: State, plan: Plan) -> bool:
    files, owners = render_project([plan])
    own = [path for path in owners if path.startswith(("op_host/", "op_kernel/"))]
    return not state.templates and any(without_notes(state.pristine.get(path, "")) != files[path] for path in own)


def _chosen_rows(plan: Plan, chips: Sequence[Chip], choice: Choice) -> list[Row]:
    op = plan.op
    wanted = read_dtypes(op.name, op.tensor_names, choice.dtypes)
    offered = list(dict.fromkeys(row for chip in chips for row in plan.rows[chip.family]))
    try:
        choose_row(op.name, op.tensor_names, offered, wanted)
    except RefusalError:
        if not choice.shapes or len(wanted) < len(op.tensors):
            raise
        # A whole row that is not offered is a case in its own right: tiling must refuse it.
        return [offered[0]._replace(dtypes=tuple(wanted[name] for name in op.tensor_names))]
    return [row for row in offered if wanted.items() <= op.dtypes(row).items()]


def _given_cases(plan: Plan, chips: Sequence[Chip], rows: Sequence[Row], choice: Choice) -> list[Case]:
    if not choice.is_one_case(plan):
        return []
    op = plan.op
    return [
        given_case(op, chip, row, choice.shapes, choice.attrs, choice.values, choice.counts)
        for chip in chips
        for row in rows
        if row in plan.rows[chip.family] or row not in plan.variants
    ]
