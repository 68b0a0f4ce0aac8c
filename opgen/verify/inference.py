"""Holds the compiled OpDef, InferShape and InferDataType against the spec."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from opgen.errors import RefusalError
from opgen.model import OpDef
from opgen.plan import Plan
from opgen.shapes.reference import infer_shapes
from opgen.signature import format_attr_value, format_shape, read_attr_value
from opgen.text import plural
from opgen.verify.cases import Case
from opgen.verify.report import Failure, Stage
from opgen.verify.subject import Subject


def check_opdef(plan: Plan, opdef: OpDef | None) -> Stage:
    problems = [f"op_host registers no operator {plan.op.name}"] if opdef is None else list(_differences(plan, opdef))
    summary = f"{plural(len(plan.variants), 'dtype row')} on {', '.join(family.name for family in plan.rows)}"
    return Stage.of("opdef", summary, 1, [Failure(problem) for problem in problems])


def _differences(plan: Plan, opdef: OpDef) -> Iterator[str]:
    op = plan.op
    for side, wanted, found in (("inputs", op.inputs, opdef.inputs), ("outputs", op.outputs, opdef.outputs)):
        ours, theirs = ", ".join(t.name for t in wanted), ", ".join(p.name for p in found)
        if ours != theirs:
            yield f"the OpDef's {side} are {theirs}, and the spec's {ours}"
    declared, specified = (
        [
            f"{a.name}: {a.type}"
            + ("" if a.default is None else f" = {format_attr_value(read_attr_value(a.type, a.default))}")
            for a in attrs
        ]
        for attrs in (opdef.attrs, op.attrs)
    )
    extra = opdef.attrs[len(op.attrs) :]
    if declared[: len(specified)] != specified or any(attr.default is None for attr in extra):
        yield f"the OpDef's attributes are ({', '.join(declared)}), and the spec's ({', '.join(specified)})"
    for family, rows in plan.rows.items():
        config = opdef.configs.get(family.name)
        if config is None:
            yield f"the OpDef has no AddConfig for {family.name}"
            continue
        for row in (row for row in rows if row not in config.rows):
            yield f"on {family.name}, the OpDef lacks ({', '.join(map(str, row.dtypes))}) in the spec's formats"
    for present, setter in (
        (opdef.infers_shape, "SetInferShape"),
        (opdef.infers_dtype, "SetInferDataType"),
        (opdef.tiles, "SetTiling"),
    ):
        if not present:
            yield f"the OpDef does not call {setter}"


def additions(plan: Plan, opdef: OpDef) -> list[str]:
    """Notes on what was added to the OpDef by hand."""
    rows = {row for config in opdef.configs.values() for row in config.rows if row not in plan.variants}
    extras = [f"attribute {attr.name}" for attr in opdef.attrs[len(plan.op.attrs) :]]
    extras += [chip for chip in opdef.configs if chip not in (family.name for family in plan.rows)]
    extras += [plural(len(rows), "more dtype row")] * bool(rows)
    return [f"only what the spec has was tried, and the OpDef also has {', '.join(extras)}"] * bool(extras)


def check_inference(subject: Subject, cases: Sequence[Case], notes: list[str]) -> Stage:
    plan, host = subject.plan, subject.project.host
    failures, refusals = [], 0
    for case, reply in zip(cases, host.infer_shapes([subject.call(case) for case in cases]), strict=True):
        try:
            expected = tuple(infer_shapes(plan.op, case.shapes, case.attrs, case.values).values())
        except RefusalError:
            expected, refusals = None, refusals + 1
        if reply.value != expected:
            got, wanted = (
                "a refusal" if s is None else ", ".join(map(format_shape, s)) for s in (reply.value, expected)
            )
            failures.append(subject.failure(case, f"InferShape gives {got}, and the reference {wanted}"))
        elif expected is None and not reply.output.strip():
            failures.append(subject.failure(case, "InferShape refuses without a message"))

    if failures and subject.hand_written and not subject.strict:
        notes.append(f"InferShape is hand-written, and differs from the spec. For example {failures[0].message}")
        failures = []

    count = len(plan.op.inputs)
    by_row = list({case.row: case for case in cases if case.row in plan.variants}.values())
    calls = [subject.call(case) for case in by_row]
    unset = [call._replace(outputs=tuple(t._replace(dtype=None) for t in call.outputs)) for call in calls]
    for case, chosen, free in zip(by_row, host.infer_dtypes(calls), host.infer_dtypes(unset), strict=True):
        first = next(row for row in plan.variants if row.dtypes[:count] == case.row.dtypes[:count])
        for answer, row in ((chosen.value, case.row), (free.value, first)):
            if answer != row.dtypes[count:]:
                got, wanted = (", ".join(map(str, dtypes or ["a refusal"])) for dtypes in (answer, row.dtypes[count:]))
                failures.append(subject.failure(case, f"InferDataType gives {got}, and the spec {wanted}"))
    summary = f"InferShape and InferDataType on {plural(len(cases), 'case')}"
    return Stage.of("shapes", summary + f", {refusals:,} of them refused" * bool(refusals), len(cases), failures)
