"""Holds the compiled tiling function against the Python reference, field by field, and against the invariants."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

from opgen.emit.names import Names
from opgen.errors import RefusalError
from opgen.model import Call, Tiling
from opgen.model.compiler import in_parallel
from opgen.model.layout import find_fields
from opgen.signature import AttrValue
from opgen.text import plural
from opgen.tiling.elementwise import Split, broken_invariants, count_elements, split
from opgen.tiling.scalars import scalar_fields
from opgen.verify.cases import Case
from opgen.verify.report import Failure, Stage
from opgen.verify.subject import Subject

_SPLIT_FIELDS = ("totalLength", "coreLength", "tileLength")
_BATCH = 1000

Fields = Mapping[str, int | float]


def tiling_call(subject: Subject, case: Case) -> Call:
    shape = next(iter(case.shapes.values()))
    return subject.call(case, dict.fromkeys(subject.plan.stored, shape))


class TilingCheck:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._plan = plan = subject.plan
        names = Names(plan)
        self._scalar_names = [names.field(field) for field in plan.fields]
        self._scalars: dict[tuple[AttrValue, ...], Fields | None] = {}
        self._bits = {row: plan.buffer_bits(row) for row in plan.variants}
        header, struct = f"op_kernel/{plan.op.snake}_tiling.h", f"{plan.op.name}TilingData"
        self._layout = find_fields(subject.project.builder, header, struct, [*_SPLIT_FIELDS, *self._scalar_names])

    def accepts(self, case: Case) -> bool:
        return self._expected(case) is not None

    def run(self, cases: Sequence[Case]) -> Stage:
        batches = [cases[start : start + _BATCH] for start in range(0, len(cases), _BATCH)]
        failures = [failure for batch in in_parallel(self._check, batches) for failure in batch]
        chips = len({case.chip for case in cases})
        summary = f"{plural(len(cases), 'case')} on {plural(chips, 'chip')} against the reference and the invariants"
        return Stage.of("tiling", summary, len(cases), failures)

    def _check(self, cases: Sequence[Case]) -> list[Failure]:
        failures = []
        replies = self._subject.project.host.tile([tiling_call(self._subject, case) for case in cases])
        for case, reply in zip(cases, replies, strict=True):
            expected = self._expected(case)
            if expected is None:
                problem = (
                    "tiling accepts what it should refuse"
                    if reply.value
                    else ""
                    if reply.output.strip()
                    else "tiling refuses without a message"
                )
            elif reply.value is None:
                problem = f"tiling refuses what it should accept: {reply.output.strip()}"
            else:
                problem = "; ".join(self._differences(case, reply.value, *expected))
            if problem:
                failures.append(self._subject.failure(case, problem))
        return failures

    def _expected(self, case: Case) -> tuple[Split, Fields] | None:
        """None where tiling must refuse."""
        key = tuple(case.attrs.values())
        if key not in self._scalars:
            try:
                self._scalars[key] = dict(zip(self._scalar_names, scalar_fields(self._plan, case.attrs), strict=True))
            except RefusalError:
                self._scalars[key] = None
        scalars = self._scalars[key]
        if scalars is None or case.row not in self._bits:
            return None
        try:
            return split(self._plan, case.row, case.chip, count_elements(self._plan, case.shapes)), scalars
        except RefusalError:
            return None

    def _differences(self, case: Case, tiling: Tiling, expected: Split, scalars: Fields) -> Iterator[str]:
        actual = {name: field.read(tiling.data) for name, field in self._layout.items()}
        for name, wanted in (*zip(_SPLIT_FIELDS, expected[1:], strict=True), *scalars.items()):
            value = actual.get(name)
            if not isinstance(value, int | float):
                yield f"the tiling data has no field {name}"
            elif not self._layout[name].holds(wanted):
                yield f"{name} overflows: its type cannot hold {wanted}"
            elif not _same(value, wanted):
                yield f"{name} is {value}, and the reference has {wanted}"
        for name, got, wanted in (
            ("the block dim", tiling.block_dim, expected.block_dim),
            ("the tiling key", tiling.tiling_key, 0),
        ):
            if got != wanted:
                yield f"{name} is {got}, and the reference has {wanted}"
        lengths = [value for name in _SPLIT_FIELDS if isinstance(value := actual.get(name), int)]
        if len(lengths) == len(_SPLIT_FIELDS):
            sizes = [dtype.size for dtype in case.row.dtypes]
            yield from broken_invariants(
                Split(tiling.block_dim, *lengths), expected.total_length, case.chip, sizes, self._bits[case.row]
            )


def _same(value: float, wanted: float) -> bool:
    """Two maths libraries may differ in a double's last bit, which can move its float32 by one step."""
    if isinstance(wanted, float):
        return math.isclose(value, wanted, rel_tol=2**-23) or (math.isnan(value) and math.isnan(wanted))
    return value == wanted
