"""`explain`: how one case's shapes, tiles, buffers and vector calls come about."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from opgen.api.sources import Source, read_source, select_row
from opgen.base.errors import InputError, RefusalError
from opgen.base.inputs import (
    GivenShapes,
    choose_chip,
    read_counts,
    read_ranges,
    read_values,
    require_fitting,
    with_constants,
)
from opgen.base.language import choose_language
from opgen.base.progress import Progress, silent
from opgen.base.signature import bind_attrs, require_inputs, require_known
from opgen.base.writing import write_all
from opgen.cases.case import Case
from opgen.ir.inference.dispatch import Facts
from opgen.project.state import read_state
from opgen.schedules.registry import choose_schedule
from opgen.schedules.schedule import Schedule
from opgen.spec import Operator
from opgen.teach.explain.explanation import Explanation
from opgen.vector.plan import Plan


def explain(
    spec: Source,
    shapes: GivenShapes,
    *,
    op: str | None = None,
    dtypes: Mapping[str, str] | None = None,
    attrs: Mapping[str, Any] | None = None,
    values: Mapping[str, Any] | None = None,
    soc: str | None = None,
    lang: str | None = None,
    html: str | os.PathLike[str] | None = None,
    timed: bool = True,
    progress: Progress = silent,
    counts: Mapping[str, int | str] | None = None,
) -> Explanation:
    """Walks through one launch of the code that a spec generates. With `html`, also writes the page to that file.

    For a project's folder, or a spec in its `.opgen/specs`, it takes the schedule that the project is on.
    A count of 0 leaves an optional output of a formula out.
    To time the launch it compiles the project, unless `timed` is false or there is no compiler.
    Raises RefusalError for inputs that the operator would refuse.
    """
    language = choose_language(lang)
    schedule = _read_schedule(spec, op)
    page = None if html is None else _page_path(html, schedule.op)
    case = _read_case(schedule.plan, shapes, dtypes or {}, attrs or {}, values or {}, soc)
    if counts:
        if not schedule.op.is_strided:
            raise InputError(f"--count is for a formula's optional outputs, and {schedule.op.name} has none")
        case = case._replace(counts=read_counts(schedule.op.name, counts, *schedule.op.counted_outputs))
    explanation = Explanation(schedule, case, language, timed, progress)
    if page is not None:
        write_all(page.parent, {page.name: explanation.to_html().encode("utf-8", "replace")})
    return explanation


def _read_schedule(spec: Source, op: str | None) -> Schedule:
    loaded = read_source(spec, op)
    if isinstance(loaded, Path):
        if not (state := read_state(loaded)).specs:
            raise InputError(f"{spec} is a folder, not a spec", "Name a spec, or a project that opgen generated")
        require_known([op] if op else [], list(state.specs), str(loaded), "operator")
        if not op and len(state.specs) > 1:
            raise InputError(f"{spec} has several operators", f"Pick one with --op: {', '.join(state.specs)}")
        return state.schedule(loaded, op or next(iter(state.specs)))
    folder = Path(loaded.position.file).parent
    if folder.parts[-2:] == (".opgen", "specs"):
        state = read_state(folder.parent.parent)
        if state.specs.get(loaded.name) == loaded.text:
            return state.schedule(folder.parent.parent, loaded.name)
    return choose_schedule(loaded)


def _read_case(
    plan: Plan,
    shapes: GivenShapes,
    dtypes: Mapping[str, str],
    attrs: Mapping[str, Any],
    values: Mapping[str, Any],
    soc: str | None,
) -> Case:
    op = plan.op
    chip = choose_chip(op.name, [family.name for family in plan.rows], soc)
    rows = plan.rows[chip.family]
    constants = read_values(op.name, values, {name: op.dtypes(rows[0])[name] for name in op.constants})
    needed = (tensor.name for tensor in op.inputs if tensor.constant and (tensor.name in shapes or not tensor.optional))
    for name in needed:
        if name not in constants:
            raise InputError(f"the constant input '{name}' of {op.name} has no value", f"Give --value {name}=VALUE")
    given = with_constants(read_ranges(op.name, shapes, op.lists), constants)
    inputs = {name: each.shape for name, each in given.items()}
    require_inputs(op.name, inputs, {tensor.name: tensor.optional for tensor in op.inputs})
    for name, shape in inputs.items():
        if any(dim < 0 for dim in shape):
            raise InputError(f"{name} needs a known shape, since tiling does", "`infer` takes unknown dims and ranges")
    bound = bind_attrs(op.name, op.attrs, attrs)
    row = select_row(op, rows, inputs, dtypes, bound)
    require_fitting(constants, op.dtypes(row))
    if not (support := Facts(op, inputs, op.dtypes(row), bound).support()).supported:
        raise RefusalError(f"[{op.name}] {support.reason}")
    return Case(chip, row, inputs, bound, constants)


def _page_path(given: str | os.PathLike[str], op: Operator) -> Path:
    path = Path(os.path.realpath(given))
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write the page to '{os.fspath(given)}'", "Name a file, such as explain.html")
    if path == Path(os.path.realpath(op.position.file)):
        raise InputError(f"the page would overwrite the spec {os.fspath(given)}", "Name another file")
    return path
