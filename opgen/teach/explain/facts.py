"""Everything that is worked out about a launch, before it is told or drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.errors import RefusalError
from opgen.base.signature import Shape, members
from opgen.cases.case import Case
from opgen.cases.facts import formula_attrs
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
    stages: Mapping[int, Facts] = {}  # those that have work, by number. They have all the calls and the regions

    @staticmethod
    def of(schedule: Schedule, case: Case, language: str) -> Facts:
        """Raises RefusalError where InferShape or tiling would refuse."""
        schedule = schedule.part_for(case)
        plan = schedule.plan
        for dtype in plan.op.moved_dtypes(case.row):
            if not dtype.fits_cpp:
                raise RefusalError(f"no C++ type holds one element of {dtype}, so the kernel cannot copy it yet")
        values = scalar_fields(plan, case.row, formula_attrs(plan.op, case))
        scalars = {field.source: value for field, value in zip(plan.fields, values, strict=True)}
        launch = Launch(plan, schedule.names(), case._replace(outputs=_output_shapes(plan.op, case)), language)
        account = schedule.explain(launch)

        def facts(launch: Launch, account: Account) -> Facts:
            program, regions = list[Line](), list[Region]()
            for side in account.sides:
                assert side.account is not None
                own = facts(side.launch, side.account)
                program += [_within(side.title, line) for line in own.program]
                regions += [
                    r._replace(name=f"{side.title}.{r.name}", views=_views(side.title, r.views)) for r in own.regions
                ]
            program += program_of(schedule, launch, account, scalars)
            regions += regions_of(launch, account)
            return Facts(launch, account, program, {region: lifetimes(region, program) for region in regions})

        if not account.chapters:
            return facts(launch, account)
        stages = {n: facts(each.launch, each.account) for n, each in enumerate(account.chapters, 1) if each.account}
        return Facts(launch, account, (), {}, stages)

    @property
    def ub_bytes(self) -> int:
        """Stages take turns."""
        return max([sum(region.total for region in self.regions), *(each.ub_bytes for each in self.stages.values())])


def _within(side: str, line: Line) -> Line:
    """A side is a class of its own, so its names may be another's too."""
    return line._replace(reads=_views(side, line.reads), writes=_views(side, line.writes))


def _views(side: str, views: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"{side}.{view}" for view in views)


def _output_shapes(op: Operator, case: Case) -> dict[str, Shape]:
    """One that the user's code decides has the shape of the first input, as in the code that is generated."""
    inputs = case.shapes
    shapes = largest_shapes(op, inputs, case.attrs, case.values, case.counts)
    first = next((inputs[members(tensor.name, inputs)[0]] for tensor in op.inputs if not tensor.optional), ())
    shapes = {name: shape for name, shape in shapes.items() if case.counts.get(name, 1)}
    return {**shapes, **{tensor.name: first for tensor in op.outputs if isinstance(tensor.shape, Custom)}}
