"""Puts the tensors' dims in columns, as broadcasting and the reductions line them up."""

from __future__ import annotations

import itertools
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.ir.inference.arguments import Arguments, reduced_axes
from opgen.teach.explain.launch import Launch


class Lineup(NamedTuple):
    """Axes count from the last, which is -1."""

    dims: dict[str, dict[int, int]]  # of each tensor, or of one of its pieces
    sizes: dict[int, int]  # of the axes along which they broadcast
    reduced: frozenset[int]
    splits: dict[str, int]  # the axis along which an input is split

    @property
    def axes(self) -> range:
        return range(min((axis for dims in self.dims.values() for axis in dims), default=0), 0)


def line_up(launch: Launch) -> Lineup:
    schedule, shapes = launch.plan.schedule, launch.shapes
    reduced: frozenset[int] = frozenset()
    if schedule and schedule.reduces:
        rank = max(len(shapes[name]) for name in schedule.operands[0].inputs)
        axes = reduced_axes(launch.plan.op, schedule.axes, rank, launch.attrs, launch.values)
        reduced = frozenset(axis - rank for axis in axes)
    dims, lacking = {}, _without_axes(launch)
    for name, shape in shapes.items():
        free = (axis for axis in itertools.count(-1, -1) if name not in lacking or axis not in reduced)
        dims[name] = dict(zip(free, reversed(shape), strict=False))
    splits = {}
    for name, (pieces, axis) in (schedule.splits if schedule else {}).items():
        given = int(str(launch.attrs[axis.name])) if isinstance(axis, Attr) else axis[0]
        splits[name] = sorted(dims[name])[given]
        dims[name][splits[name]] //= pieces
    inputs = schedule.inputs if schedule else ()
    sizes = {axis: size for name in inputs for axis, size in dims[name].items() if size != 1}
    return Lineup(dims, sizes, reduced, splits)


def _without_axes(launch: Launch) -> set[str]:
    """The tensors that line up with results from which the reduced axes were dropped."""
    op, schedule, graph = launch.plan.op, launch.plan.schedule, launch.plan.op.formula
    if schedule is None or graph is None:
        return set()
    keeps = Arguments(op, launch.attrs).flag
    names = {name for name, keep in schedule.inputs.items() if not keeps(keep)}
    for output in schedule.outputs:
        behind = set(graph.reductions()).intersection(graph.reachable([graph.outputs[output.name]]))
        drops = not keeps(graph.nodes[max(behind)].value.keep) if behind else bool(output.direct)
        if drops and names.issuperset(output.direct):
            names.add(output.name)
    return names
