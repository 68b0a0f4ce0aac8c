"""`infer`: the shapes and dtypes of an operator's outputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from opgen.api.sources import Source, known_attrs, open_source, select_row, with_spec_defaults
from opgen.base.errors import RefusalError
from opgen.base.inputs import (
    GivenShapes,
    choose_chip,
    default_counts,
    has_ranges,
    read_counts,
    read_ranges,
    read_values,
    require_fitting,
    with_constants,
)
from opgen.base.progress import Progress, silent
from opgen.base.signature import (
    Shape,
    ShapeRange,
    instances,
    nearest_row,
    read_dtypes,
    require_inputs,
)
from opgen.ir.inference.ranges import infer_ranges
from opgen.ir.inference.reference import infer_shapes
from opgen.ir.shapes.rules import Custom
from opgen.schedules.registry import choose_schedule
from opgen.spec import Operator

if TYPE_CHECKING:
    from opgen.model import Includes, Project


class Output(NamedTuple):
    shape: Shape
    dtype: str


class RangedOutput(NamedTuple):
    shape: Shape
    dtype: str
    range: ShapeRange


class _Question(NamedTuple):
    shapes: GivenShapes
    dtypes: Mapping[str, str]
    attrs: Mapping[str, Any]
    values: Mapping[str, Any]
    ranges: bool
    soc: str | None
    counts: Mapping[str, int | str]


def infer(
    source: Source,
    shapes: GivenShapes,
    *,
    op: str | None = None,
    dtypes: Mapping[str, str] | None = None,
    attrs: Mapping[str, Any] | None = None,
    values: Mapping[str, Any] | None = None,
    ranges: bool = False,
    soc: str | None = None,
    progress: Progress = silent,
    counts: Mapping[str, int | str] | None = None,
    includes: Includes = (),
    defines: Sequence[str] = (),
) -> dict[str, Output | RangedOutput]:
    """From a spec by the Python reference, and from a project's folder by its compiled C++. Raises RefusalError.

    A list takes one shape for each member, and `values` are those of constant inputs.
    `counts` gives the number of members of an output that is a list, or 0 for one that is left out.
    With `ranges`, or with a dim such as "1..8", each output also has its `range`.
    """
    ranges = ranges or has_ranges(shapes)
    question = _Question(shapes, dtypes or {}, attrs or {}, values or {}, ranges, soc, counts or {})
    if isinstance(found := open_source(source, op, includes, defines, progress), Operator):
        outputs, bounds = _from_spec(found, question, progress)
    else:
        outputs, bounds = _from_project(found, op, question, progress)
    return {name: RangedOutput(*output, bounds[name]) if bounds else output for name, output in outputs.items()}


_Answer = tuple[dict[str, Output], dict[str, ShapeRange]]


def _from_spec(op: Operator, question: _Question, progress: Progress) -> _Answer:
    plan = choose_schedule(op).plan
    rows = tuple(plan.variants)
    if question.soc is not None:
        rows = plan.rows[choose_chip(op.name, [family.name for family in plan.rows], question.soc).family]
    values = read_values(op.name, question.values, {name: op.dtypes(rows[0])[name] for name in op.constants})
    given = with_constants(read_ranges(op.name, question.shapes, op.lists), values)
    shapes = {name: each.shape for name, each in given.items()}
    require_inputs(op.name, shapes, {tensor.name: tensor.optional for tensor in op.inputs})
    attrs = known_attrs(op, question.attrs)
    chosen = op.dtypes(select_row(op, rows, shapes, question.dtypes, attrs))
    require_fitting(values, chosen)
    usual = default_counts(shapes, op.lists, op.counted_outputs[0])
    counts = usual | read_counts(op.name, question.counts, *op.counted_outputs)
    inferred = infer_shapes(op, shapes, attrs, values, counts)
    for tensor in op.outputs:
        if isinstance(tensor.shape, Custom):
            progress(f"note: the shape of {tensor.name} is custom, so only a project's C++ can tell it")
    bounds = infer_ranges(op, given, attrs, values, counts) if question.ranges else {}
    if op.is_foreach and counts != usual:
        raise RefusalError(f"[{op.name}] the lists differ in length: an output has as many members as {op.lists[0]}")
    names = {each: t.name for t in op.outputs for each in instances(t.declared, t.is_list, counts.get(t.name, 1))}
    outputs = {
        each: Output(inferred[each if op.is_foreach else name], chosen[name].name) for each, name in names.items()
    }
    return outputs, {each: bounds[each if op.is_foreach else name] for each, name in names.items() if bounds}


def _from_project(project: Project, name: str | None, question: _Question, progress: Progress) -> _Answer:
    op = project.operator(name)
    chip = project.chip(op, question.soc)
    wanted = read_dtypes(op.name, op.tensor_names, question.dtypes)
    config = op.configs[chip.family.name]
    selects = config.selects and config.rows
    row = nearest_row(op.tensor_names, config.rows, wanted) if selects else project.choose_row(op, chip, wanted)
    first = dict(zip(op.tensor_names, row.dtypes, strict=True))
    values = read_values(op.name, question.values, {p.name: first[p.name] for p in op.inputs if p.value_depend})
    require_fitting(values, first)
    given = with_constants(read_ranges(op.name, question.shapes, op.lists), values)
    shapes = {name: each.shape for name, each in given.items()}
    attrs = with_spec_defaults(project.builder.root, op, question.attrs)
    call, _, notes = project.infer(op, chip, shapes, wanted, attrs, values, question.counts)
    for note in notes:
        progress(f"note: {note}")
    outputs = {name: Output(t.shape, str(t.dtype)) for name, t in zip(call.output_names, call.outputs, strict=True)}
    if not question.ranges:
        return outputs, {}
    return outputs, dict(zip(outputs, project.infer_ranges(call, given), strict=True))
