"""Everything that is worked out about a launch, before it is told or drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.errors import RefusalError
from opgen.base.signature import Shape, members
from opgen.cases.case import Case
from opgen.ir.inference.ranges import largest_shapes
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Custom
from opgen.schedules.explaining import Account, Launch, Line, Region
from opgen.schedules.scalars import scalar_fields
from opgen.schedules.schedule import Schedule
from opgen.teach.explain.program import program_of
from opgen.teach.explain.ub import Spans, lifetimes, regions_of


class Facts(NamedTuple):
    launch: Launch
    account: Account
    program: Sequence[Line]
    regions: Mapping[Region, Spans]  # in the order of UB, each with when it is in use

    @staticmethod
    def of(schedule: Schedule, case: Case, language: str) -> Facts:
        """Raises RefusalError where InferShape or tiling would refuse."""
        schedule = schedule.part_for(case)
        plan = schedule.plan
        for dtype in plan.op.moved_dtypes(case.row):
            if not dtype.fits_cpp:
                raise RefusalError(f"no C++ type holds one element of {dtype}, so the kernel cannot copy it yet")
        values = scalar_fields(plan, case.row, case.attrs)
        scalars = {field.source: value for field, value in zip(plan.fields, values, strict=True)}
        launch = Launch(plan, schedule.names(), case._replace(outputs=_output_shapes(plan.op, case)), language)
        account = schedule.explain(launch)
        program = program_of(schedule, launch, account, scalars)
        regions = {region: lifetimes(region, program) for region in regions_of(launch, account)}
        return Facts(launch, account, program, regions)

    @property
    def ub_bytes(self) -> int:
        return sum(region.total for region in self.regions)


def _output_shapes(op: Operator, case: Case) -> dict[str, Shape]:
    """One that the user's code decides has the shape of the first input, as in the code that is generated."""
    inputs = case.shapes
    shapes = largest_shapes(op, inputs, case.attrs, case.values)
    first = next((inputs[members(tensor.name, inputs)[0]] for tensor in op.inputs if not tensor.optional), ())
    return {**shapes, **{tensor.name: first for tensor in op.outputs if isinstance(tensor.shape, Custom)}}
