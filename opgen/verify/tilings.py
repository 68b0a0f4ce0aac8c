"""Holds the compiled tiling function against the schedule's reference, field by field, and against its invariants."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from opgen.base.errors import RefusalError
from opgen.base.signature import AttrValue
from opgen.base.text import plural
from opgen.cases.case import Case, attrs_for, is_complete
from opgen.cases.facts import extent, facts_of, fits_rules, formula_attrs, unless_refused
from opgen.emit.dims import named_dims
from opgen.layouts.layout import TILING_DATA, Role
from opgen.layouts.registry import open_layout
from opgen.layouts.released.renamed import FORMER_FIELDS
from opgen.model import Call, Tiling
from opgen.model.compiler import in_parallel
from opgen.model.host import Reply
from opgen.model.layout import find_fields
from opgen.schedules import tiler
from opgen.schedules.scalars import scalar_fields
from opgen.schedules.tiler import BATCH_MODE, BLOCK_DIM, KEY, SCHEDULE_MODE, WORKSPACE, Fields
from opgen.verify.malformed import check_malformed
from opgen.verify.report import Failure, Stage
from opgen.verify.subject import Subject

_BATCH = 1000
_SUSPECTS = 24
_ONLY_STRICT = ". --strict holds a tiling to opgen's own reference; without it, runs on the model judge an edited one"
_MAX_SUSPECT_LENGTH = 2**24


class Expected(NamedTuple):
    tiling: tiler.Tiling
    fields: Fields


class Result(NamedTuple):
    case: Case
    valid: bool  # the reference accepts it
    error: str = ""  # it accepts or refuses wrongly
    differences: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()  # invariants
    declined: bool = False  # it refuses a valid case, as a hand-written tiling may
    reason: str = ""  # that it gives for a refusal which the reference shares

    @property
    def message(self) -> str:
        return self.error or "; ".join(self.differences + self.broken)


class TilingCheck:
    def __init__(self, subject: Subject, affords: Callable[[Case], bool] = lambda _: True) -> None:
        """`affords` tells the cases that are cheap enough to run only because their tiling differs."""
        self._affords = affords
        self._subject, self._op, self._tiler = subject, subject.op, subject.schedule.tiler()
        self.suspects: list[Case] = []  # where a hand-tuned tiling differs, and so must be run
        plan, names = subject.plan, self._tiler.names
        self._rows = set(filter(plan.runs, plan.variants))
        self._scalar_names = [names.field(field) for field in plan.fields]
        self._workspace_field = names.local("workspace_bytes")
        self._scalars: dict[tuple[AttrValue, ...], Fields | None] = {}
        self._dims = {names.dims[dim]: places for dim, places in named_dims(plan).items()}
        fields = [*self._tiler.field_names(), *self._dims, *self._scalar_names]
        fields += [] if self._op.workspace is None else [self._workspace_field]
        header = open_layout(subject.layout).path(Role(TILING_DATA, self._op.name))
        former = {FORMER_FIELDS[name]: name for name in fields if name in FORMER_FIELDS}
        found = find_fields(subject.project.builder, header, f"{self._op.name}TilingData", [*fields, *former])
        self._struct = {former.get(name, name): field for name, field in found.items()}

    def accepts(self, case: Case) -> bool:
        """Whether InferShape and tiling must."""
        return fits_rules(self._op, case) and self.expected(case) is not None

    def expected(self, case: Case, call: Call | None = None) -> Expected | None:
        """None where tiling must refuse."""
        if (scalars := self._scalar_fields(case)) is None:
            return None
        if not (subject := self._subject).schedule.relates_dims:
            case = case._replace(outputs=subject.outputs_of(case, call or subject.calls_with_outputs([case])[0]))
        try:
            demands = self._demands(case)
            tiling = self._tiler.tile(case)
        except RefusalError:
            return None
        own = dict(self._tiler.fields(case, tiling))
        for name, places in self._dims.items():
            own[name] = max((case.shapes[tensor][axis] for tensor, axis in places if tensor in case.shapes), default=0)
        launch = {BLOCK_DIM: tiling.block_dim, KEY: tiling.key}
        if self._subject.plan.reduces:  # cores that share no totals need not wait until all can start
            launch[SCHEDULE_MODE] = BATCH_MODE if tiling.syncs else 0
        return Expected(tiling, {**demands, **launch, **own, **scalars})

    def run(self, cases: Sequence[Case]) -> Stage:
        subject = self._subject
        batches = [cases[start : start + _BATCH] for start in range(0, len(cases), _BATCH)]
        results = [result for batch in in_parallel(self._check, batches) for result in batch]
        odd = [result for result in results if result.message]
        if subject.edited and not subject.strict:
            odd = [result for result in odd if result.error] + self._leave_to_the_model([r for r in odd if not r.error])
        elif subject.edits.earlier_tiling:
            self._leave_to_the_model([result for result in odd if not (result.error or result.broken)])
            odd = [result for result in odd if result.error or result.broken]
        failures = [subject.failure(result.case, self._worded(result)) for result in odd]
        failures += self._judge_declined(results)
        self._note_limits(results)
        if subject.strict and self._op.maths:
            seconds = [f"{name}[1]" for name in self._op.lists]
            several = (case for case in cases if 1 < case.length < 2**20 and all(n in case.shapes for n in seconds))
            good = next((case for case in several if is_complete(self._op, case) and self.accepts(case)), None)
            failures += check_malformed(subject, good) if good else []
        chips = len({case.chip for case in cases})
        summary = f"{plural(len(cases), 'case')} on {plural(chips, 'chip')} against the reference and the invariants"
        return Stage.of("tiling", summary, len(cases), failures)

    def _worded(self, result: Result) -> str:
        only_strict = self._subject.edited and self._subject.strict and not (result.error or result.broken)
        return result.message + _ONLY_STRICT * only_strict

    def _note_limits(self, results: Sequence[Result]) -> None:
        """The smallest case for each reason."""
        refused = [result for result in results if result.reason and self._is_past_limit(result.case)]
        refused.sort(key=lambda result: (result.case.has_empty_input, result.case.length), reverse=True)
        for result in {re.sub(r"[\d, ]+", "", result.reason): result for result in refused}.values():
            reason = result.reason.removeprefix(f"[{self._op.name}] ")
            reason += f". For example {self._subject.call(result.case)}" if self._op.is_strided else ""
            self._subject.remarks.notes.append(f"tiling refuses some calls that the spec admits, as when {reason}")

    def _judge_declined(self, results: Sequence[Result]) -> list[Failure]:
        declined = [result.case for result in results if result.declined]
        if len(declined) == sum(result.valid for result in results) > 1:
            return [self._subject.failure(declined[0], "tiling refuses every case that it should accept")]
        if declined:
            count, example = plural(len(declined), "case"), self._subject.call(min(declined, key=lambda c: c.length))
            self._subject.remarks.notes.append(
                f"the tiling is hand-written, and refuses {count} that the spec allows, such as {example}"
            )
        return []

    def _leave_to_the_model(self, results: Sequence[Result]) -> list[Result]:
        """A hand-tuned tiling may differ, and may come with a kernel that needs other invariants, so it is run.

        Gives back what no run can judge: an invariant that breaks only on shapes too large for the model.
        """
        ordered = sorted(results, key=lambda result: result.case.length)
        runnable = [result.case for result in ordered if self._is_small(result.case) and self._affords(result.case)]
        self.suspects += runnable[:: max(len(runnable) // _SUSPECTS, 1)]
        by_invariant: dict[str, list[Result]] = {}
        for result in ordered:
            for message in result.broken:
                by_invariant.setdefault(re.sub(r"\d+", "", message), []).append(result)
        unjudged = []
        for group in by_invariant.values():
            small = [result.case for result in group if self._is_small(result.case)]
            self.suspects += small[:2] + list(filter(self._affords, small[:: max(len(small) // 4, 1)]))
            unjudged += [] if small else group
        if ordered and not unjudged:
            example = self._subject.failure(ordered[0].case, ordered[0].message).message
            kind = "from an earlier version, or hand-tuned" if self._subject.edits.earlier_tiling else "hand-tuned"
            self._subject.remarks.notes.append(
                f"the tiling is {kind}: it differs from the reference in {plural(len(ordered), 'case')}, so runs "
                f"on the model judge it instead. For example {example}"
            )
        return list({id(result): result for result in unjudged}.values())

    def _is_small(self, case: Case) -> bool:
        """Small inputs may broadcast to an output that is not."""
        return extent(self._op, case) <= _MAX_SUSPECT_LENGTH

    def _check(self, cases: Sequence[Case]) -> list[Result]:
        calls = self._subject.calls_with_outputs(cases)
        replies = self._subject.project.host.tile(calls)
        return list(map(self._judge, cases, calls, replies))

    def _judge(self, case: Case, call: Call, reply: Reply[Tiling]) -> Result:
        subject, expected, reason = self._subject, self.expected(case, call), reply.output.strip()
        if expected is None and reply.value is None:
            return Result(case, False, "" if reason else "tiling refuses without a message", reason=reason)
        if expected is None and subject.hand_written and self._is_past_limit(case):
            return Result(case, False, differences=("it takes a case that the reference refuses",))
        if expected is None:
            return Result(case, False, "" if self._may_accept(case) else "tiling accepts what it should refuse")
        if reply.value is not None:
            return self._compare(case, reply.value, expected)
        if reason and subject.hand_written and not subject.strict and not subject.schedule.relates_dims:
            return Result(case, True, declined=True)
        if subject.edits.outdated and reason.endswith("does not fit int32"):
            return Result(case, True)  # an earlier version passes every integer as int32
        return Result(case, True, f"tiling refuses what it should accept: {reason}")

    def _is_past_limit(self, case: Case) -> bool:
        """Of one that the reference refuses: whether the spec admits it, as it may a long row."""
        if not self._subject.schedule.limits_sizes or self._scalar_fields(case) is None:
            return False
        known = all(0 <= dim <= _MAX_SUSPECT_LENGTH for shape in case.shapes.values() for dim in shape)
        known = known and all(name in case.values for name in self._op.constants if self._op.is_strided)
        admitted = known and fits_rules(self._op, case) and unless_refused(self._demands, case) is not None
        return admitted and self._is_small(case)

    def _may_accept(self, case: Case) -> bool:
        """A skeleton may have learnt to broadcast, and an OpDef may have gained a dtype row."""
        subject = self._subject
        if subject.hand_written and len(set(case.shapes.values())) > 1 and facts_of(self._op, case).support().supported:
            return True
        declared = any(case.row in config.rows for config in subject.opdef.configs.values())
        return declared and case.row not in self._rows and (subject.edited or case.row not in subject.plan.variants)

    def _scalar_fields(self, case: Case) -> Fields | None:
        """None where tiling must refuse the attributes or the dtypes."""
        if case.row not in self._rows or attrs_for(self._op, case.row, case.attrs) != case.attrs:
            return None
        if (attrs := unless_refused(formula_attrs, self._op, case)) is None:
            return None
        key = (case.row, *attrs.values())
        if key not in self._scalars:
            values = unless_refused(scalar_fields, self._subject.plan, case.row, attrs)
            self._scalars[key] = None if values is None else dict(zip(self._scalar_names, values, strict=True))
        return self._scalars[key]

    def _demands(self, case: Case) -> Fields:
        """The workspace that the spec asks for. Raises RefusalError for what the support check refuses."""
        if self._op.support and not (support := facts_of(self._op, case).support()).supported:
            raise RefusalError(support.reason)
        if self._op.workspace is None:
            return {}
        size = facts_of(self._op, case).workspace_bytes()
        return {WORKSPACE: case.chip.family.system_workspace + size, self._workspace_field: size}

    def _compare(self, case: Case, tiling: Tiling, expected: Expected) -> Result:
        wanted, family, workspace = expected.fields, case.chip.family, tiling.workspace_bytes
        if self._op.workspace is not None and workspace < wanted[WORKSPACE]:
            return Result(case, True, f"the workspace has {workspace} bytes, and the spec needs {wanted[WORKSPACE]}")
        # A kernel that has no part of its own in the workspace may go by what the platform reports.
        if wanted.get(WORKSPACE) == family.system_workspace and workspace == family.reported_workspace:
            workspace = family.system_workspace
        actual: dict[str, Any] = {name: field.read(tiling.data) for name, field in self._struct.items()}
        actual |= {BLOCK_DIM: tiling.block_dim, KEY: tiling.tiling_key, WORKSPACE: workspace}
        actual[SCHEDULE_MODE] = tiling.schedule_mode
        differences, broken = [], []
        for name, reference in wanted.items():
            value = actual.get(name)
            value = value[: len(_items(reference))] if isinstance(value, tuple) else value
            if value is None:
                differences.append(f"the tiling data has no field {name}")
            elif name in self._struct and not all(map(self._struct[name].holds, _items(reference))):
                broken.append(f"{name} overflows: its type cannot hold {reference}")
            elif not _same(value, reference):
                differences.append(f"{name} is {value}, and the reference has {reference}")
        if all(actual.get(name) is not None for name in wanted if name not in self._scalar_names):
            broken += self._tiler.broken_invariants(case, expected.tiling, actual)
        return Result(case, True, "", tuple(differences), tuple(broken))


def _items(value: Any) -> tuple[int | float, ...]:
    return value if isinstance(value, tuple) else (value,)


def _same(value: Any, wanted: Any) -> bool:
    """Two maths libraries may differ in a double's last bit, which can move its float32 by one step."""
    if isinstance(wanted, float):
        return math.isclose(value, wanted, rel_tol=2**-23) or (math.isnan(value) and math.isnan(wanted))
    return bool(value == wanted)
