"""Holds a legacy REG_OP prototype and its inference function against the spec."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from opgen.base.signature import ShapeRange, format_shape, owner
from opgen.base.text import plural
from opgen.cases.case import Case, attrs_for, output_names
from opgen.cases.facts import unless_refused
from opgen.cases.rules import ranges_around
from opgen.ir.inference.ranges import bound_outputs
from opgen.ir.inference.reference import infer_shapes
from opgen.model import FaultError
from opgen.model.host import Host, LegacyOutput, Reply
from opgen.model.opdef import Prototype
from opgen.model.sources import PROTOTYPE_FOLDER
from opgen.vector.plan import Plan
from opgen.verify.inference import describe_attrs, first_row
from opgen.verify.report import Failure, Stage
from opgen.verify.subject import Subject


def check_legacy(subject: Subject, cases: Sequence[Case]) -> Stage:
    """Each case is asked twice: as it is, and widened to ranges."""
    op = subject.op
    try:
        host = Host(subject.project.builder, PROTOTYPE_FOLDER)
    except FaultError as error:
        return Stage.of("legacy", "the prototype does not build", 1, [Failure(str(error))])
    if problems := list(_differences(subject.plan, host.prototypes.get(op.name))):
        return Stage.of("legacy", "the prototype differs from the spec", 1, list(map(Failure, problems)))
    # A graph has every output, and chooses the dtypes that an attribute names.
    cases = [
        case._replace(attrs=attrs_for(op, case.row, case.attrs), counts={n: c or 1 for n, c in case.counts.items()})
        for case in cases
        if case.row in subject.plan.variants
    ]
    asked = [(case, {name: ShapeRange.of(shape) for name, shape in case.shapes.items()}) for case in cases]
    asked += [(case, ranges_around(case, op.constants)) for case in cases]
    calls = [subject.call(case) for case in cases]
    calls = [call._replace(outputs=tuple(t._replace(dtype=None, shape=(77,)) for t in call.outputs)) for call in calls]
    calls += [call.with_ranges(ranges) for call, (_, ranges) in zip(calls, asked[len(cases) :], strict=True)]
    failures = [
        subject.failure(case, problem)
        for (case, ranges), reply in zip(asked, host.infer_legacy(calls), strict=True)
        if (problem := _judge(subject, case, ranges, reply))
    ]
    return Stage.of(
        "legacy", f"REG_OP, and its shapes, ranges and dtypes on {plural(len(asked), 'case')}", len(asked), failures
    )


def _differences(plan: Plan, prototype: Prototype | None) -> Iterator[str]:
    op = plan.op
    if prototype is None:
        yield f"{PROTOTYPE_FOLDER} has no REG_OP({op.name})"
        return
    for side, wanted, found in (("inputs", op.inputs, prototype.inputs), ("outputs", op.outputs, prototype.outputs)):
        ours = ", ".join(_entry(t.declared, t.optional and side == "inputs", t.is_list) for t in wanted)
        theirs = ", ".join(_entry(p.name, p.optional, p.is_list) for p in found)
        if ours != theirs:
            yield f"the REG_OP's {side} are {theirs}, and the spec's {ours}"
    for index, (tensor, dtypes) in enumerate(zip(op.tensors, prototype.dtypes, strict=False)):
        for dtype in dict.fromkeys(row.dtypes[index] for row in plan.variants if row.dtypes[index] not in dtypes):
            yield f"the REG_OP lacks {dtype} for {tensor.declared}"
    theirs, ours = (", ".join(describe_attrs(attrs)) for attrs in (prototype.attrs, op.attrs))
    if ours != theirs:
        yield f"the REG_OP's attributes are ({theirs}), and the spec's ({ours})"
    if not prototype.infers:
        yield f"{PROTOTYPE_FOLDER} has no INFER_FUNC_REG or COMMON_INFER_FUNC_REG for {op.name}"


def _entry(name: str, optional: bool, is_list: bool) -> str:
    return name + (" (optional)" if optional else "") + (" (a list)" if is_list else "")


def _judge(
    subject: Subject, case: Case, ranges: Mapping[str, ShapeRange], reply: Reply[tuple[LegacyOutput, ...]]
) -> str:
    op, asked = subject.op, "for " + ", ".join(f"{name} {each}" for name, each in ranges.items())
    inputs = {name: each.shape for name, each in ranges.items()}
    if (shapes := unless_refused(infer_shapes, op, inputs, case.attrs, case.values)) is None:
        if reply.value is not None:
            return f"{asked}, legacy inference accepts what the reference refuses"
        return "" if reply.output.strip() else "legacy inference refuses without a message"
    if reply.value is None:
        return "" if subject.custom else f"{asked}, legacy inference refuses wrongly: {reply.output.strip()}"
    bounds = unless_refused(bound_outputs, op, ranges, case.attrs, case.values) or {}  # with none, any answer holds
    dtypes = op.dtypes(first_row(subject.plan, case))
    for name, got in zip(map(owner, output_names(op, case)), reply.value, strict=True):
        wanted = LegacyOutput(shapes[name], dtypes[name], bounds.get(name, got.range))
        wanted = got._replace(dtype=wanted.dtype) if name in subject.custom else wanted
        if got != wanted:
            theirs, ours = (f"{o.dtype} {format_shape(o.shape)} within {o.range}" for o in (got, wanted))
            return f"{asked}, legacy inference gives {name} {theirs}, and the reference {ours}"
    return ""
