"""An operator's cases and its formula as Python, which needs only NumPy and the harness beside it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from opgen.emit.templates import Templates
from opgen.ir.operator import Operator
from opgen.layouts.calling.cases import Case, choose_cases
from opgen.layouts.calling.parameters import Parameter, aclnn_parameters
from opgen.layouts.calling.reference import ReferenceWriter, data_range, takes_wide_longs
from opgen.layouts.calling.strided_reference import StridedWriter
from opgen.schedules.schedule import Schedule

TEMPLATES = "layouts/msopgen/examples/"


class NumpyCases(NamedTuple):
    op: Operator
    parameters: list[Parameter]
    cases: list[Case]
    data_range: tuple[float, float]
    wide_int64: bool
    reference_lines: list[str]


def numpy_cases(schedule: Schedule) -> NumpyCases:
    op, plan = schedule.op, schedule.plan
    writer = StridedWriter if op.is_strided else ReferenceWriter
    lines = writer(plan, op.maths).lines() if op.maths else []
    cases = choose_cases(schedule)
    return NumpyCases(op, aclnn_parameters(schedule), cases, data_range(op.formula), takes_wide_longs(plan), lines)


def views_module(cases: Iterable[str], templates: Templates) -> dict[str, str]:
    """By name: views.py, if the text of some operator's cases imports it."""
    wanted = any("\nimport views\n" in text for text in cases)
    return {"views.py": templates.render(f"{TEMPLATES}views.py")} if wanted else {}
