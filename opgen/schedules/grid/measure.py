"""The C++ with which tiling finds the sizes of the grid."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.emit.names import Names
from opgen.emit.tiling import TilingValues
from opgen.schedules.grid.compute import strides_field
from opgen.schedules.grid.operands import ANY, ELEMENTS, POSITIONS, RESULTS, SCALAR
from opgen.schedules.grid.plan import GridPlan
from opgen.schedules.grid.runs import AtAxis, Bound, Run, declared_shapes


class Measure(NamedTuple):
    condition: str  # under which this schedule takes a launch, or empty
    grid: str
    empty_output: str = ""  # where this has no elements, there is nothing to write

    # Where the spec tells the sizes
    owner: tuple[str, str] = ("", "")  # the name and the id of the input that has the axes
    least_rank: int = 0  # unless the spec ensures it
    axis: str = ""  # the attribute, as `Ints`
    sizes: Mapping[str, str] = {}  # by variable
    checks: Sequence[str] = ()  # that each tensor has its number of elements
    needs_elements: bool = False


def measure(grid: GridPlan, names: Names) -> Measure:
    plan, placing, stage = grid.plan, grid.placing, grid.plan.stage
    if placing.sizes is None:
        return Measure(" && ".join(_view_checks(grid, names)), "view.Sizes()")
    variables = _variables(grid)
    checks = [
        f'Holds(OP_NAME, {{"{name}", {names.tensors[name]}}}, {{{", ".join(variables[run] for run in runs)}}})'
        for name, runs in grid.runs_of_tensors().items()
    ]
    owner, shape = max(declared_shapes(plan.op, stage).items(), key=lambda each: (bool(each[1].run), len(each[1].dims)))
    return Measure(
        f"{variables[placing.only_if_one]} == 1" if placing.only_if_one else "",
        f"GridOf({', '.join(variables[run] if run else '1' for run in placing.sizes)})",
        "" if plan.reduced else names.tensors[plan.stored[0]],
        (owner, names.tensors[owner]),
        grid.least_rank if grid.least_rank > len(shape.dims) else 0,
        TilingValues(plan.op, names).ints(stage.axes) if isinstance(stage.axes, Attr) else "",
        {
            name: f"CountDims({names.tensors[r.owner]}, {_bound(r.begin)}, {_bound(r.end)})"
            for r, name in variables.items()
        },
        checks,
        any(operand.needs_elements for operand in stage.operands),
    )


def _variables(grid: GridPlan) -> dict[Run, str]:
    """Those of a reduction are the same under both schedules."""
    runs = grid.placing.runs
    words = ["batches", "rows", "columns"]
    if grid.plan.reduces:
        words = ["batches", "outer", "length", *([] if runs[-1].reduced else ["inner"])]
    return dict(zip(runs, words[-len(runs) :], strict=True))


def _bound(bound: Bound) -> str:
    if isinstance(bound, AtAxis):
        return "axis + 1" if bound.after else "axis"
    return "END" if bound is None else str(bound)


def _view_checks(grid: GridPlan, names: Names) -> list[str]:
    along, own = f"GridView::{grid.direction.along.upper()}", grid.direction.name
    dims = {ELEMENTS: "GridView::ALL", RESULTS: f"GridView::ALL & ~{along}", POSITIONS: along, SCALAR: "0"}
    checks = [f"view.IsGrid(/* reduced: */ {along if grid.plan.reduces else 0}, row.{own})"]
    for name in grid.plan.moved:
        if (kind := grid.placing.operands[name].kind) == ANY:
            checks.append(f'view.SpansAny("{name}", tiling.{strides_field(names, name)})')
        else:
            checks.append(f'view.Spans("{name}", {dims[kind]})')
    return checks
