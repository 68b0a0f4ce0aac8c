"""Holds the compiled OpDef, InferShape, InferShapeRange and InferDataType against the spec."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from opgen.base.errors import RefusalError
from opgen.base.signature import (
    UNKNOWN_DIM,
    UNKNOWN_RANK,
    Attr,
    Row,
    Shape,
    ShapeRange,
    format_attr_value,
    format_shape,
    members,
    of_member,
    owner,
    read_attr_value,
)
from opgen.base.text import plural
from opgen.cases.case import Case, in_row, is_complete, output_names
from opgen.cases.facts import fits_rules, unless_refused
from opgen.cases.rules import ranges_around
from opgen.emit.host import has_plain_inference
from opgen.ir.inference.ranges import bound_outputs
from opgen.ir.inference.reference import infer_shapes
from opgen.ir.shapes.rules import kernel_decides
from opgen.model import OpDef
from opgen.model.host import Reply
from opgen.vector.plan import Plan
from opgen.verify.report import Failure, Stage
from opgen.verify.subject import Subject

T = TypeVar("T")


def check_opdef(plan: Plan, opdef: OpDef | None) -> Stage:
    problems = (
        [f"the host code registers no operator {plan.op.name}"] if opdef is None else list(_differences(plan, opdef))
    )
    summary = f"{plural(len(plan.variants), 'dtype row')} on {', '.join(family.name for family in plan.rows)}"
    return Stage.of("opdef", summary, 1, [Failure(problem) for problem in problems])


def _differences(plan: Plan, opdef: OpDef) -> Iterator[str]:
    op = plan.op
    for side, wanted, found in (("inputs", op.inputs, opdef.inputs), ("outputs", op.outputs, opdef.outputs)):
        ours, theirs = ", ".join(t.declared for t in wanted), ", ".join(p.name for p in found)
        if ours != theirs:
            yield f"the OpDef's {side} are {theirs}, and the spec's {ours}"
    for tensor, parameter in zip(op.tensors, opdef.inputs + opdef.outputs, strict=False):
        for needed, present, call in (
            (tensor.is_list, parameter.is_list, "ParamType(DYNAMIC)"),
            (tensor.optional, parameter.optional, "ParamType(OPTIONAL)"),
            (tensor.value_depend, parameter.value_depend, "ValueDepend"),
            (
                tensor.value_depend in ("optional", "tiling") and parameter.value_depend,
                tensor.value_depend == parameter.value_depend,
                f"ValueDepend as `{tensor.value_depend}` needs",
            ),
            (kernel_decides(tensor.shape), parameter.shape_from_kernel, "OutputShapeDependOnCompute"),
        ):
            if needed and not present:
                yield f"the OpDef does not call {call} for {tensor.name}"
    declared, specified = describe_attrs(opdef.attrs), describe_attrs(op.declared_attrs)
    extra = opdef.attrs[len(op.attrs) :]
    agrees = declared[: len(specified)] in (specified, describe_attrs(op.attrs))
    if not agrees or any(attr.default is None for attr in extra):
        yield f"the OpDef's attributes are ({', '.join(declared)}), and the spec's ({', '.join(specified)})"
    for family, rows in plan.rows.items():
        config = opdef.configs.get(family.name)
        if config is None:
            yield f"the OpDef has no AddConfig for {family.name}"
            continue
        _, flags, extras = op.config(family)
        for flag in (flag for flag, on in flags.items() if config.flags.get(flag) != on):
            yield f"on {family.name}, the OpDef does not call {flag}({str(flags[flag]).lower()})"
        for key in (key for key, value in extras.items() if config.extras.get(key) != value):
            yield f"on {family.name}, the OpDef does not call ExtendCfgInfo with {key!r} and {extras[key]!r}"
        if op.selection and not config.selects:
            yield f"on {family.name}, SetOpSelectFormat is missing, or lists of dtypes override it"
        for row in (row for row in config.rows if row in op.rows and row not in op.config(family).rows):
            yield f"on {family.name}, the OpDef has ({', '.join(map(str, row.dtypes))}), which `config` leaves out"
        for row in (row for row in rows if row not in config.rows and not op.selection):
            yield f"on {family.name}, the OpDef lacks ({', '.join(map(str, row.dtypes))}) in the spec's formats"
    for present, setter in (
        (opdef.infers_shape, "SetInferShape"),
        (opdef.infers_dtype, "SetInferDataType"),
        (opdef.infers_range or not any(map(kernel_decides, op.rules)), "SetInferShapeRange"),
        (opdef.tiles, "SetTiling"),
        (opdef.checks_support or not op.support, "SetCheckSupport"),
    ):
        if not present:
            yield f"the OpDef does not call {setter}"


def describe_attrs(attrs: Sequence[Attr]) -> list[str]:
    return [
        f"{a.name}: {a.type}"
        + ("" if a.default is None else f" = {format_attr_value(read_attr_value(a.type, a.default))}")
        for a in attrs
    ]


def additions(plan: Plan, opdef: OpDef) -> list[str]:
    """Notes on what was added to the OpDef by hand."""
    rows = {row for config in opdef.configs.values() for row in config.rows if row not in plan.variants}
    extras = [f"attribute {attr.name}" for attr in opdef.attrs[len(plan.op.attrs) :]]
    extras += [chip for chip in opdef.configs if chip not in (family.name for family in plan.rows)]
    extras += [plural(len(rows), "more dtype row")] if rows else []
    return [f"only what the spec has was tried, and the OpDef also has {', '.join(extras)}"] if extras else []


def check_inference(subject: Subject, cases: Sequence[Case]) -> Stage:
    op, notes = subject.op, subject.remarks.notes
    replies = subject.project.host.infer_shapes([subject.call(case, _unset(subject)) for case in cases])
    failures, reworded, refusals = [], [], 0
    for case, reply in zip(cases, replies, strict=True):
        try:
            inferred = infer_shapes(op, case.shapes, case.attrs, case.values, case.counts)
            expected, reason = _spread(subject, case, inferred), ""
        except RefusalError as error:
            expected, reason, refusals = None, error.args[0], refusals + 1
        if reply.value is None and not reply.output.strip():
            failures.append(subject.failure(case, "InferShape refuses without a message"))
        elif not _agree(subject, case, reply.value, expected):
            got, wanted = (_listed(shapes, format_shape) for shapes in (reply.value, expected))
            failures.append(subject.failure(case, f"InferShape gives {got}, and the reference {wanted}"))
        elif reason not in reply.output and not subject.custom:
            reworded.append(subject.failure(case, f"it says {reply.output.strip()!r}, and the reference {reason!r}"))

    if not subject.edited:
        failures += reworded
    elif reworded:
        notes.append(f"InferShape words its refusals in its own way. For example {reworded[0].message}")
    functions = ["InferShape", "InferDataType"]
    if subject.opdef.infers_range:
        functions.insert(1, "InferShapeRange")
        failures += _check_ranges(subject, cases, replies)
    else:
        notes.append("ranges were not checked: the OpDef does not call SetInferShapeRange")
    if failures and _may_differ(subject):
        notes.append(f"InferShape is hand-written, and differs from the spec. For example {failures[0].message}")
        failures = []

    failures += _check_dtypes(subject, cases)
    summary = f"{', '.join(functions[:-1])} and {functions[-1]} on {plural(len(cases), 'case')}"
    summary += f", {refusals:,} of them refused" if refusals else ""
    return Stage.of("shapes", summary, len(cases), failures)


def _may_differ(subject: Subject) -> bool:
    """Where a skeleton's spec only passes shapes on or broadcasts them, its own InferShape may be rewritten."""
    return subject.hand_written and subject.edits.in_host and not subject.strict and has_plain_inference(subject.op)


def _unset(subject: Subject) -> dict[str, Shape]:
    """The toolkit does not clear an output's shape before InferShape, so code that appends to it must."""
    return dict.fromkeys(subject.plan.stored, (77, 77))


def _listed(outputs: Sequence[T] | None, describe: Callable[[T], str]) -> str:
    return "a refusal" if outputs is None else ", ".join(map(describe, outputs))


def _spread(subject: Subject, case: Case, by_output: Mapping[str, T]) -> tuple[T, ...]:
    return tuple(of_member(by_output, name) for name in output_names(subject.op, case))


def _agree(subject: Subject, case: Case, got: Sequence[T] | None, expected: Sequence[T] | None) -> bool:
    """A custom rule may give any answer for its output, and may refuse more than the spec does."""
    if got is None or expected is None:
        return got is None and (expected is None or bool(subject.custom))
    names = map(owner, output_names(subject.op, case))
    return all(a == b for name, a, b in zip(names, got, expected, strict=True) if name not in subject.custom)


def _check_ranges(
    subject: Subject, cases: Sequence[Case], shapes: Sequence[Reply[tuple[Shape, ...]]]
) -> Iterator[Failure]:
    """Each case is widened to ranges. The outputs' ranges must be the reference's, and must hold the case's own."""
    op = subject.op
    ranges = [ranges_around(case, op.constants) for case in cases]
    calls = [subject.call(case, _unset(subject)).with_ranges(each) for case, each in zip(cases, ranges, strict=True)]
    for case, given, own, reply in zip(cases, ranges, shapes, subject.project.host.infer_ranges(calls), strict=True):
        if not fits_rules(op, case._replace(shapes={name: each.shape for name, each in given.items()})):
            continue  # refusing these is for InferShape
        bounds = unless_refused(bound_outputs, op, given, case.attrs, case.values, case.counts)
        expected = None if bounds is None else _spread(subject, case, bounds)
        if not _agree(subject, case, reply.value, expected):
            problem = f"and the reference {_listed(expected, str)}"
        elif own.value and _is_known(case) and not (reply.value and all(map(_holds, reply.value, own.value))):
            problem = f"which leaves out InferShape's {_listed(own.value, format_shape)}"
        else:
            continue
        asked = ", ".join(f"{name} {each}" for name, each in given.items())
        yield subject.failure(case, f"for {asked}, InferShapeRange gives {_listed(reply.value, str)}, {problem}")


def _is_known(case: Case) -> bool:
    return all(dim >= 0 for shape in case.shapes.values() for dim in shape)


def _holds(bounds: ShapeRange, shape: Shape) -> bool:
    if UNKNOWN_RANK in (bounds.most, shape):
        return True
    return len(shape) == len(bounds.least) == len(bounds.most) and all(
        dim == UNKNOWN_DIM or (least <= dim and (most == UNKNOWN_DIM or dim <= most))
        for least, most, dim in zip(bounds.least, bounds.most, shape, strict=True)
    )


def _check_dtypes(subject: Subject, cases: Sequence[Case]) -> Iterator[Failure]:
    op, rows, host = subject.op, subject.plan.variants, subject.project.host
    by_row = {(c.row, is_complete(op, c)): in_row(op, c, c.row) for c in cases if c.row in rows}.values()
    calls = [subject.call(case) for case in by_row]
    unset = [call._replace(outputs=tuple(t._replace(dtype=None) for t in call.outputs)) for call in calls]
    for case, chosen, free in zip(by_row, host.infer_dtypes(calls), host.infer_dtypes(unset), strict=True):
        for answer, row in ((chosen.value, case.row), (free.value, first_row(subject.plan, case))):
            if answer != (expected := _spread(subject, case, op.dtypes(row))):
                got, wanted = (_listed(dtypes, str) for dtypes in (answer, expected))
                yield subject.failure(case, f"InferDataType gives {got}, and the spec {wanted}")


def first_row(plan: Plan, case: Case) -> Row:
    """The row that the case's inputs and attributes lead to, where nobody has chosen the outputs' dtypes."""
    decided = [i for i, t in enumerate(plan.op.tensors) if t.dtype_attr or members(t.name, case.shapes)]
    return next(row for row in plan.variants if all(row.dtypes[index] == case.row.dtypes[index] for index in decided))
