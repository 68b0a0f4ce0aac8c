"""Holds the compiled tiling function against the Python reference, field by field, and against the invariants."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from opgen.base.errors import RefusalError
from opgen.base.signature import AttrValue
from opgen.base.text import plural
from opgen.emit.names import Names
from opgen.hardware import Chip
from opgen.model import Tiling
from opgen.model.compiler import in_parallel
from opgen.model.host import Reply
from opgen.model.layout import find_fields
from opgen.schedules.flat.tiling import Split, broken_invariants, count_elements, split
from opgen.schedules.scalars import scalar_fields
from opgen.verify.cases import Case, attrs_for, tiling_cases
from opgen.verify.conditions import facts_of
from opgen.verify.malformed import check_malformed
from opgen.verify.report import Stage
from opgen.verify.subject import Subject

_SPLIT_FIELDS = ("totalLength", "coreLength", "tileLength")
CASES_PER_CHIP = 2000
_BATCH = 1000
_SUSPECTS = 24
_MAX_SUSPECT_LENGTH = 2**24

BLOCK_DIM, KEY, WORKSPACE = "the block dim", "the tiling key", "the workspace"

Fields = Mapping[str, Any]  # numbers, and tuples of them for arrays


class Result(NamedTuple):
    case: Case
    error: str = ""  # it accepts or refuses wrongly
    differences: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()  # invariants

    @property
    def message(self) -> str:
        return self.error or "; ".join(self.differences + self.broken)


class TilingCheck:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._plan = plan = subject.plan
        self.suspects: list[Case] = []  # where a hand-tuned tiling differs, and so must be run
        self.notes: list[str] = []
        names = Names(plan)
        self._scalar_names = [names.field(field) for field in plan.fields]
        self._workspace_field = names.local("workspace_bytes")
        self._scalars: dict[tuple[AttrValue, ...], Fields | None] = {}
        self._bits = {row: plan.buffer_bits(row) for row in plan.variants if plan.runs(row)}
        header, struct = f"op_kernel/{plan.op.snake}_tiling.h", f"{plan.op.name}TilingData"
        self._layout = find_fields(subject.project.builder, header, struct, [*self._fields(names), *self._scalar_names])

    def _fields(self, names: Names) -> list[str]:
        return [*_SPLIT_FIELDS, *[self._workspace_field] * (self._plan.op.workspace is not None)]

    def choose_cases(self, chip: Chip) -> list[Case]:
        return list(tiling_cases(self._plan, chip, CASES_PER_CHIP))

    def accepts(self, case: Case) -> bool:
        return self._expected(case) is not None

    def run(self, cases: Sequence[Case]) -> Stage:
        batches = [cases[start : start + _BATCH] for start in range(0, len(cases), _BATCH)]
        odd = [result for batch in in_parallel(self._check, batches) for result in batch if result.message]
        if self._subject.edited and not self._subject.strict:
            odd = [result for result in odd if result.error] + self._leave_to_the_model([r for r in odd if not r.error])
        failures = [self._subject.failure(result.case, result.message) for result in odd]
        if self._subject.strict and self._plan.op.formula:
            seconds = [f"{name}[1]" for name in self._plan.op.lists]
            several = (case for case in cases if 1 < case.length < 2**20 and all(n in case.shapes for n in seconds))
            good = next(filter(self.accepts, several), None)
            failures += check_malformed(self._subject, good) if good else []
        chips = len({case.chip for case in cases})
        summary = f"{plural(len(cases), 'case')} on {plural(chips, 'chip')} against the reference and the invariants"
        return Stage.of("tiling", summary, len(cases), failures)

    def _leave_to_the_model(self, results: Sequence[Result]) -> list[Result]:
        """A hand-tuned tiling may differ, and may come with a kernel that needs other invariants, so it is run.

        Gives back what no run can judge: an invariant that breaks only on shapes too large for the model.
        """
        ordered = sorted(results, key=lambda result: result.case.length)
        runnable = [result.case for result in ordered if result.case.length <= _MAX_SUSPECT_LENGTH]
        self.suspects += runnable[:: max(len(runnable) // _SUSPECTS, 1)]
        by_invariant: dict[str, list[Result]] = {}
        for result in ordered:
            for message in result.broken:
                by_invariant.setdefault(re.sub(r"\d+", "", message), []).append(result)
        unjudged = []
        for group in by_invariant.values():
            small = [result.case for result in group if result.case.length <= _MAX_SUSPECT_LENGTH]
            self.suspects += small[:2] + small[:: max(len(small) // 4, 1)]
            unjudged += [] if small else group
        if ordered and not unjudged:
            example = self._subject.failure(ordered[0].case, ordered[0].message).message
            self.notes.append(
                f"the tiling is hand-tuned: it differs from the reference in {plural(len(ordered), 'case')}, so runs "
                f"on the model judge it instead. For example {example}"
            )
        return list({id(result): result for result in unjudged}.values())

    def _check(self, cases: Sequence[Case]) -> list[Result]:
        replies = self._subject.project.host.tile(self._subject.calls_with_outputs(cases))
        return [self._judge(case, reply) for case, reply in zip(cases, replies, strict=True)]

    def _judge(self, case: Case, reply: Reply[Tiling]) -> Result:
        expected, reason = self._expected(case), reply.output.strip()
        if expected is not None and reply.value is not None:
            return self._compare(case, reply.value, expected)
        if expected is not None and self._subject.edited and reason.endswith("does not fit int32"):
            return Result(case, "")  # a project from an earlier version passes every integer as int32
        if expected is not None:
            return Result(case, f"tiling refuses what it should accept: {reason}")
        if reply.value is None:
            return Result(case, "" if reason else "tiling refuses without a message")
        may_broadcast = self._subject.hand_written and len(set(case.shapes.values())) > 1
        may_broadcast = may_broadcast and facts_of(self._plan.op, case).support().supported
        added = (
            any(case.row in config.rows for config in self._subject.opdef.configs.values())
            and case.row not in self._bits
            and (self._subject.edited or case.row not in self._plan.variants)
        )
        return Result(case, "" if may_broadcast or added else "tiling accepts what it should refuse")

    def _scalar_fields(self, case: Case) -> Fields | None:
        """None where tiling must refuse the attributes or the dtypes."""
        if case.row not in self._bits or attrs_for(self._plan.op, case.row, case.attrs) != case.attrs:
            return None
        key = (case.row, *case.attrs.values())
        if key not in self._scalars:
            try:
                self._scalars[key] = dict(
                    zip(self._scalar_names, scalar_fields(self._plan, case.row, case.attrs), strict=True)
                )
            except RefusalError:
                self._scalars[key] = None
        return self._scalars[key]

    def _expected(self, case: Case) -> Fields | None:
        """None where tiling must refuse."""
        scalars = self._scalar_fields(case)
        try:
            return None if scalars is None else {**self._demands(case), **self._reference(case), **scalars}
        except RefusalError:
            return None

    def _demands(self, case: Case) -> Fields:
        """Raises RefusalError for what the support check refuses."""
        op = self._plan.op
        if not op.support and op.workspace is None:
            return {}
        facts = facts_of(op, case)
        if not (support := facts.support()).supported:
            raise RefusalError(support.reason)
        if op.workspace is None:
            return {}
        size = facts.workspace_bytes()
        return {WORKSPACE: case.chip.family.system_workspace + size, self._workspace_field: size}

    def _reference(self, case: Case) -> Fields:
        return split_fields(split(self._plan, case.row, case.chip, count_elements(self._plan, case.shapes)))

    def _read(self, data: bytes) -> dict[str, Any]:
        return {name: field.read(data) for name, field in self._layout.items()}

    def _compare(self, case: Case, tiling: Tiling, wanted: Fields) -> Result:
        actual = self._read(tiling.data)
        if self._plan.op.workspace is not None and tiling.workspace_bytes < wanted[WORKSPACE]:
            return Result(
                case, f"the workspace has {tiling.workspace_bytes} bytes, and the spec needs {wanted[WORKSPACE]}"
            )
        actual |= {BLOCK_DIM: tiling.block_dim, KEY: tiling.tiling_key, WORKSPACE: tiling.workspace_bytes}
        differences, broken = [], []
        for name, reference in wanted.items():
            value = actual.get(name)
            if value is None:
                differences.append(f"the tiling data has no field {name}")
            elif name in self._layout and not all(map(self._layout[name].holds, _items(reference))):
                broken.append(f"{name} overflows: its type cannot hold {reference}")
            elif not _same(value, reference):
                differences.append(f"{name} is {value}, and the reference has {reference}")
        if all(actual.get(name) is not None for name in wanted if name not in self._scalar_names):
            broken += self._invariants(case, actual, wanted)
        return Result(case, "", tuple(differences), tuple(broken))

    def _invariants(self, case: Case, actual: Fields, wanted: Fields) -> list[str]:
        sizes, own = [dtype.size for dtype in case.row.dtypes], Split(*(actual[n] for n in (BLOCK_DIM, *_SPLIT_FIELDS)))
        return broken_invariants(own, wanted["totalLength"], case.chip, sizes, self._bits[case.row])


def split_fields(reference: Split) -> Fields:
    return dict(zip((BLOCK_DIM, *_SPLIT_FIELDS), reference, strict=True)) | {KEY: 0}


def _items(value: Any) -> tuple[int | float, ...]:
    return value if isinstance(value, tuple) else (value,)


def _same(value: Any, wanted: Any) -> bool:
    """Two maths libraries may differ in a double's last bit, which can move its float32 by one step."""
    if isinstance(wanted, float):
        return math.isclose(value, wanted, rel_tol=2**-23) or (math.isnan(value) and math.isnan(wanted))
    return bool(value == wanted)
