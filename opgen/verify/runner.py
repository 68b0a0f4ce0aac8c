"""Runs the stages of `verify` for each operator of a project."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from opgen.base.errors import InputError
from opgen.base.inputs import GivenShapes
from opgen.base.progress import Progress, silent
from opgen.base.signature import require_known
from opgen.cases.attributes import choose_attrs
from opgen.cases.case import Case
from opgen.cases.effort import MAX_ELEMENTS, Effort, read_effort
from opgen.cases.facts import extent
from opgen.cases.rules import shape_cases
from opgen.cases.strided import family_of
from opgen.hardware import CHIPS, Chip
from opgen.ir.operator import Operator
from opgen.layouts.registry import open_layout
from opgen.model import FaultError, Includes, Project, read_options
from opgen.model.build import BuildOptions
from opgen.model.sources import find_project
from opgen.project.state import EMPTY, read_state
from opgen.schedules.case_maker import Scope
from opgen.vector.plan import Plan
from opgen.verify.choice import Choice
from opgen.verify.data import Data
from opgen.verify.diagnosis.saving import Keeper
from opgen.verify.dispatch import check_dispatch
from opgen.verify.edits import find_edits
from opgen.verify.hunt import hunt_project
from opgen.verify.inference import additions, check_inference, check_opdef
from opgen.verify.junit import with_junit
from opgen.verify.large import check_large
from opgen.verify.large_cases import LargeCases
from opgen.verify.legacy import check_legacy
from opgen.verify.nudging import supported
from opgen.verify.program import check_program
from opgen.verify.reference import load_references
from opgen.verify.report import Failure, OperatorReport, Report, Stage
from opgen.verify.strided_large import StridedLargeCases
from opgen.verify.subject import Subject
from opgen.verify.tilings import TilingCheck
from opgen.verify.values import ValueCheck

_NUDGES = 200  # at most, to bring a case to where the support check passes it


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
    effort: str | Effort = "full",
    out_shapes: GivenShapes | None = None,
    includes: Includes = (),
    defines: Sequence[str] = (),
    save: str | os.PathLike[str] | None = None,
    junit: str | os.PathLike[str] | None = None,
) -> Report:
    """Compiles a generated project, and holds its shapes, tiling and values against the spec that it stores.

    `soc` and `dtypes` narrow the cases. With `shapes`, only those are tried, with the `attrs` and the
    `values` of constant inputs and the `counts` of outputs given.
    `reference` is a Python file that gives the expected values, in place of the spec's formula.
    `effort` is "full", or "quick" for fewer and shorter cases and no large launches.
    `out_shapes` go with `shapes` and win over InferShape. `includes` and `defines` are the compiler's `-I` and `-D`.
    `save` is a folder for the first failing case: its inputs, and the expected and actual outputs, as `.npy`.
    `junit` is a file for the report as JUnit XML. It is also written where this raises an error.
    A project without a spec is searched for a shape that breaks it.
    """

    def verify() -> Report:
        root, path = find_project(Path(directory)), None if reference is None else Path(reference)
        level = read_effort(effort) if isinstance(effort, str) else effort
        choice = Choice(soc, shapes or {}, dtypes or {}, attrs or {}, values or {}, counts or {}, out_shapes or {})
        return _verify(root, op, path, strict, choice, level, read_options(includes, defines), progress, Keeper(save))

    return verify() if junit is None else with_junit(verify, Path(junit), op or Path(directory).absolute().name)


def _verify(
    root: Path,
    op: str | None,
    path: Path | None,
    strict: bool,
    choice: Choice,
    effort: Effort,
    options: BuildOptions,
    progress: Progress,
    keeper: Keeper,
) -> Report:
    """`path` is that of the reference."""
    if choice.out_shapes and not choice.shapes:
        raise InputError("--out-shape is for a single case", "Give --shape too, or a --reference for all shapes")
    state = read_state(root) if root.is_dir() else EMPTY
    if state is EMPTY:
        return _report(hunt_project(root, op, path, strict, choice, effort, options, progress, keeper), effort, keeper)
    require_known([op] if op else [], list(state.specs), str(root), "operator")
    schedules = {name: state.schedule(root, name) for name in ([op] if op else state.specs)}
    for option, given in (("attr", choice.attrs), ("value", choice.values), ("count", choice.counts)):
        if given and not all(choice.is_one_case(schedule.plan) for schedule in schedules.values()):
            raise InputError(f"--{option} is for a single case", "Give --shape too")
    if choice.out_shapes and any(schedule.op.formula for schedule in schedules.values()):
        raise InputError("--out-shape is for a kernel of your own: here the formula gives the shapes")
    references = {} if path is None else load_references(path, [schedule.op for schedule in schedules.values()])
    try:
        project = Project(root, progress, options)
    except FaultError as error:
        summary = "it is declared wrongly" if error.finding.kind == "opdef" else "the host code does not build"
        stage = Stage.of("opdef", summary, 1, [Failure(str(error))])
        return _report([OperatorReport(name, (stage,), False) for name in schedules], effort, keeper)
    reports = []
    for name, schedule in schedules.items():
        opdef = project.host.operators.get(name)
        stage = check_opdef(schedule.plan, opdef)
        if opdef is None or stage.failed:
            reports.append(OperatorReport(name, (stage,), False))
            continue
        edits = find_edits(root, state, schedule)
        subject = Subject(root, schedule, project, opdef, strict, edits, references.get(name), state.layout, progress)
        subject = replace(subject, out_shapes=choice.output_shapes(opdef))
        reports.append(_verify_operator(subject, [stage], choice, effort, keeper))
    return _report(reports, effort, keeper)


def _report(operators: list[OperatorReport], effort: Effort, keeper: Keeper) -> Report:
    if keeper.folder and not keeper.used and not all(operator.passed for operator in operators):
        note = "nothing was saved: only a case that the kernel was launched on, with whole tensors, can be"
        operators[-1] = replace(operators[-1], notes=(*operators[-1].notes, note))
    return Report(tuple(operators), effort.name)


def _verify_operator(
    subject: Subject, stages: list[Stage], choice: Choice, effort: Effort, keeper: Keeper
) -> OperatorReport:
    plan, op, reference = subject.plan, subject.op, subject.reference
    remarks, notes = subject.remarks, subject.remarks.notes
    notes += [*plan.notes, *additions(plan, subject.opdef)]
    chips = [subject.project.chip(subject.opdef, choice.soc)] if choice.soc else chips_of(plan)
    rows = choice.rows(plan, chips)
    given = choice.given_cases(plan, chips, rows)
    maker, data = subject.schedule.case_maker(effort), Data(plan, reference)
    attrs = choose_attrs(op, reference.edges if reference else ())
    try:
        subject.progress(f"Checking the shapes and the tiling of {op.name}")
        drawn = given or list(shape_cases(plan, chips[0], effort.shape_cases))
        stages.append(check_inference(subject, drawn))
        if op.legacy and "prototype" in open_layout(subject.layout).operator_paths:
            stages.append(check_legacy(subject, drawn[: effort.shape_cases]))
        stages += check_dispatch(subject, drawn, bool(given))
        tilings = TilingCheck(subject) if given else TilingCheck(subject, maker.affords)
        cases = given or [case for chip in chips for case in maker.for_tiling(chip, tilings.accepts)]
        cases += supported(op, cases[::10], _NUDGES // 4) if op.support and not given else []
        stages.append(tilings.run(cases))
        scope = Scope(chips, rows, attrs, data.pool_lengths, bool(reference and reference.makes_inputs))
        cases = list(filter(tilings.accepts, given or supported(op, maker.for_values(scope), _NUDGES)))
        cases += [case for case in tilings.suspects if case.row in rows and not (given and case in cases)]
        if runnable := [case for case in cases if (_largest_value(op, case) if given else case.length) <= MAX_ELEMENTS]:
            stages.append(ValueCheck(subject, data, attrs, tilings.accepts, keeper, maker).run(runnable))
            stages += [] if given or stages[-1].failed else check_program(subject, chips)
            if effort.large_launches and not given and not stages[-1].failed:
                large = (StridedLargeCases if op.is_strided else LargeCases)(subject, maker, runnable, tilings.accepts)
                stages += check_large(subject, data, large.choose())
        elif given and cases:
            stages += check_large(subject, data, cases)
        elif given:
            notes.append("the kernel was not run on this case: tiling refuses it")
        elif not any(map(plan.runs, rows)):
            notes.append("the kernel was not run: the model has no elements of these dtypes")
        else:
            failure = Failure("no shape satisfies all the inputs at once")
            stages.append(Stage.of("values", "nothing can run", 1, [failure]))
    except FaultError as error:
        stages.append(Stage.of("host", "the host code broke down", 1, [Failure(str(error))]))
    if any(stage.failed for stage in stages) and subject.edits.outdated and not subject.edits.overridden:
        notes.append("another version of opgen generated this code. Generate it again, which keeps your edits")
    warnings = (*plan.warnings, *remarks.warnings)
    return OperatorReport(op.name, tuple(stages), remarks.values_checked, warnings, tuple(notes))


def _largest_value(op: Operator, case: Case) -> int:
    """NumPy holds each value of a strided formula, such as the rows that are gathered and then summed."""
    family = family_of(op, case) if op.is_strided else None
    return max(extent(op, case), family.extent(family.sizes) if family else 0)


def chips_of(plan: Plan) -> list[Chip]:
    """One chip for each core count of each family."""
    distinct: dict[tuple[str, int], Chip] = {}
    for chip in CHIPS.values():
        if chip.family in plan.rows:
            distinct.setdefault((chip.family.name, chip.cores), chip)
    return list(distinct.values())
