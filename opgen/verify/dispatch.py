"""Holds the compiled format selection and support check against their Python reference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from opgen.base.callbacks import Support
from opgen.base.signature import Row
from opgen.base.text import plural
from opgen.cases.case import Case
from opgen.cases.facts import facts_of
from opgen.hardware.dtypes import FORMAT_NAMES
from opgen.ir.operator import Operator
from opgen.ir.shapes.conditions import Condition
from opgen.verify.nudging import Nudger
from opgen.verify.report import Stage
from opgen.verify.subject import Subject

_CASES = 300
_NUDGED = 200
_TRIES = 40


def check_dispatch(subject: Subject, cases: Sequence[Case], given: bool) -> Iterator[Stage]:
    """Unless the cases are `given`, more are made from them at the edges of the conditions."""
    op = subject.op
    if op.selection:
        goals = [[rule.condition] for rule in op.selection if rule.condition]
        yield _check_selection(subject, cases if given else _at_edges(op, cases, goals))
    if op.support:
        goals = [[demand.condition for demand in op.support]]
        yield _check_support(subject, cases if given else _at_edges(op, cases, goals))


def _at_edges(op: Operator, cases: Sequence[Case], goals: Sequence[Sequence[Condition]]) -> list[Case]:
    chosen = list(cases[:_CASES])
    for conditions in goals:
        nudger = Nudger(op, conditions)
        inside = [nudger.meeting(case, _TRIES) for case in cases[: max(_NUDGED // len(goals), 20)]]
        chosen += inside + [nudger.nudged(case) for case in inside * 4]
    return chosen


def _rows(rows: Sequence[Row] | None) -> str:
    def cells(row: Row) -> Iterator[str]:
        for dtype, known, unknown in zip(row.dtypes, row.formats, row.unknown_formats or row.formats, strict=True):
            yield f"{dtype} {' or '.join(FORMAT_NAMES[code] for code in dict.fromkeys((known, unknown)))}"

    return "a failure" if rows is None else " ".join(f"({', '.join(cells(row))})" for row in rows)


def _check_selection(subject: Subject, cases: Sequence[Case]) -> Stage:
    expected = [facts_of(subject.op, case).offered() for case in cases]
    replies = subject.project.host.select([subject.call(case) for case in cases])
    failures = [
        subject.failure(case, f"format selection offers {_rows(reply.value)}, and the reference {_rows(rows)}")
        for case, reply, rows in zip(cases, replies, expected, strict=True)
        if reply.value != rows
    ]
    offers = len({rule.rows for rule in subject.op.selection})
    summary = f"{plural(len(cases), 'case')}, which reach {len(set(expected))} of {plural(offers, 'offer')}"
    return Stage.of("select", summary, len(cases), failures)


def _verdict(support: Support | None) -> str:
    return "accepts" if support and support.supported else f"refuses with {support.reason if support else ''!r}"


def _check_support(subject: Subject, cases: Sequence[Case]) -> Stage:
    expected = [facts_of(subject.op, case).support() for case in cases]
    replies = subject.project.host.check_support([subject.call(case) for case in cases])
    failures = []
    for case, reply, wanted in zip(cases, replies, expected, strict=True):
        got = reply.value
        reworded = subject.edited and got and got.supported == wanted.supported and (got.supported or got.reason)
        if got != wanted and not reworded:
            message = f"the support check {_verdict(got)}, and the reference {_verdict(wanted)}"
            failures.append(subject.failure(case, message))
    refused = sum(not support.supported for support in expected)
    return Stage.of("support", f"{plural(len(cases), 'case')}, {refused:,} of them refused", len(cases), failures)
