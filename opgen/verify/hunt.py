"""`verify` for a project without a spec: hunts for a shape that the operator accepts and then gets wrong."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from opgen.base.errors import InputError, RefusalError
from opgen.base.progress import Progress
from opgen.base.signature import bind_attrs, choose_row, read_dtypes
from opgen.base.text import plural
from opgen.cases.attributes import values_around
from opgen.cases.case import Case
from opgen.cases.effort import Effort
from opgen.hardware import FAMILIES
from opgen.model import FaultError, NotModelledError, OpDef, Project, placeholders
from opgen.model.build import BuildOptions
from opgen.model.compiler import in_parallel
from opgen.verify.choice import Choice
from opgen.verify.diagnosis.evidence import Failed
from opgen.verify.diagnosis.inquiry import investigate
from opgen.verify.diagnosis.saving import Keeper
from opgen.verify.hunt_search import Search, first_size
from opgen.verify.reference import Reference, load_references
from opgen.verify.report import Failure, OperatorReport, Remarks, Stage
from opgen.verify.trials import Outcome, Trial

MAX_CAUSES = 6  # that a report shows


def hunt_project(
    root: Path,
    op: str | None,
    reference: Path | None,
    strict: bool,
    choice: Choice,
    effort: Effort,
    options: BuildOptions,
    progress: Progress,
    keeper: Keeper,
) -> list[OperatorReport]:
    if root.is_file():
        hint = f"For a spec, run `opgen generate {shlex.quote(str(root))} -o DIR --verify`"
        raise InputError(f"{root} is a file, and verify takes a project's folder", hint)
    try:
        project = Project(root, progress, options)
    except FaultError as error:
        stage = Stage.of("opdef", "the host code does not build", 1, [Failure(str(error))])
        return [OperatorReport(op or root.resolve().name, (stage,), False)]
    ops = [project.operator(name) for name in ([op] if op or not project.host.operators else project.host.operators)]
    references = {} if reference is None else load_references(reference, ops)
    reports = []
    for each in ops:
        trials = _trials(root, project, each, references.get(each.name), strict, choice)
        progress(f"Hunting for a shape that breaks {each.name}")
        results = in_parallel(lambda trial: _search(trial, choice, effort), trials)
        gaps = [(trial, gap) for trial, gap in zip(trials, results, strict=True) if not isinstance(gap, Search)]
        if len(gaps) == len(trials):
            raise gaps[0][1]
        searches = [result for result in results if isinstance(result, Search)]
        report = _report(each, searches, keeper, given=bool(choice.shapes))
        reports.append(replace(report, notes=(*report.notes, *_gap_notes(gaps))))
    return reports


def _search(trial: Trial, choice: Choice, effort: Effort) -> Search | NotModelledError:
    """What the model lacks for one chip or dtype does not stop the others."""
    try:
        return Search(trial, choice, effort)
    except NotModelledError as gap:
        return gap


def _gap_notes(gaps: Sequence[tuple[Trial, NotModelledError]]) -> Iterator[str]:
    for family in dict.fromkeys(trial.case.chip.family.name for trial, _ in gaps):
        own = [gap for trial, gap in gaps if trial.case.chip.family.name == family]
        first = own[0].diagnostics[0]
        yield f"on {family}, {plural(len(own), 'combination')} of dtypes did not run: {first.position}: {first.message}"


def _trials(
    root: Path, project: Project, op: OpDef, reference: Reference | None, strict: bool, choice: Choice
) -> list[Trial]:
    """One for each chip family and combination of dtypes."""
    families = [name for name in FAMILIES if name in op.configs and not choice.soc]
    chips = [project.chip(op, name) for name in families] or [project.chip(op, choice.soc)]
    wanted = read_dtypes(op.name, op.tensor_names, choice.dtypes)
    # Any float or bool should do for a start, but an integer may be a size or an axis.
    starts = {
        a.name: values_around(a.type, ())[0] for a in op.attrs if a.default is None and a.type in ("float", "bool")
    }
    attrs = bind_attrs(op.name, op.attrs, {**starts, **choice.attrs})
    offered = [(chip, row) for chip in chips for row in op.configs[chip.family.name].rows]
    runnable = [(chip, row) for chip, row in offered if all(dtype.fits_cpp for dtype in row.dtypes)]
    if not runnable:
        raise InputError(f"{op.name} lists no dtypes that the model has")
    choose_row(op.name, op.tensor_names, [row for _, row in runnable], wanted)
    trials: dict[object, Trial] = {}
    for chip, row in runnable:
        dtypes = dict(zip(op.tensor_names, row.dtypes, strict=True))
        if wanted.items() <= dtypes.items():
            values = choice.constant_values(op, {p.name: dtypes[p.name] for p in op.inputs if p.value_depend})
            for p in op.inputs:
                if p.value_depend and not p.optional and p.name not in values:
                    raise InputError(f"the host of {op.name} reads the value of {p.name}", f"Give --value {p.name}=...")
            case = Case(chip, row, {}, attrs, values, choice.counts)
            trials.setdefault(
                (chip, row.dtypes), Trial(root, project, op, case, reference, strict, choice.output_shapes(op))
            )
    return list(trials.values())


def _failure(failed: Sequence[tuple[Trial, Outcome]], keeper: Keeper, given: bool) -> Failure:
    """For one cause, on the first chip and dtypes that have it."""
    trial = failed[0][0]
    own = [Failed(o.case, o.cause, trial.failure(o.case, o.message)) for other, o in failed if other is trial]
    return own[0].failure if own[0].cause == "build" else investigate(trial, own, keeper, given)


def _report(op: OpDef, searches: Sequence[Search], keeper: Keeper, given: bool) -> OperatorReport:
    tried = [(search.trial, outcome) for search in searches for outcome in search.outcomes]
    ran = [(trial, outcome) for trial, outcome in tried if outcome.skipped is None]
    skips = [outcome.skipped for _, outcome in tried if outcome.skipped is not None]
    refused = sum(isinstance(skip, RefusalError) for skip in skips)
    if skips and not any(first_size(outcome.shapes) or outcome.cause for _, outcome in ran):
        raise next((skip for skip in skips if isinstance(skip, InputError)), skips[0])
    failed = [(trial, outcome) for trial, outcome in ran if outcome.cause]
    if any(outcome.cause.startswith(placeholders.KIND) for _, outcome in failed):  # then those that it explains go
        failed = [(t, o) for t, o in failed if o.cause.startswith(placeholders.KIND) or "--out-shape" not in o.message]
    causes: dict[str, list[tuple[Trial, Outcome]]] = {}
    for trial, outcome in failed:
        causes.setdefault(outcome.cause, []).append((trial, outcome))
    failures = tuple(_failure(own, keeper, given) for own in list(causes.values())[:MAX_CAUSES])
    notes = [note for search in searches for note in search.notes]
    if refused:
        notes.append(f"it refuses {plural(refused, 'further case')}")
    if len(skips) > refused:
        notes.append(f"the reference fails on {plural(len(skips) - refused, 'further case')}")
    if len(causes) > MAX_CAUSES:
        notes.append(f"it fails in {plural(len(causes) - MAX_CAUSES, 'more way')}")
    if not op.infers_shape and searches[0].trial.reference is None and not searches[0].trial.out_shapes:
        notes.append(f"{op.name} registers no InferShape, so its outputs took the first input's shape")
    notes += {subject: note for _, outcome in reversed(ran) for subject, note in outcome.notes.items()}.values()
    compared = any(outcome.compared for _, outcome in ran)
    summary = f"{plural(len(ran), 'case')} without a fault" + (", and with the reference's values" if compared else "")
    summary = "a small shape for each cause follows" if failed else summary
    stage = Stage("hunt", summary, len(ran), failures, len(failed))
    warnings = Remarks(findings=[found for _, outcome in ran for found in outcome.warnings]).warnings
    return OperatorReport(op.name, (stage,), compared, tuple(warnings), tuple(dict.fromkeys(notes)))
