"""Puts the tensors' dims in columns, as broadcasting and the reductions line them up."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

from opgen.base.signature import Attr
from opgen.ir.inference.arguments import Arguments, reduced_axes
from opgen.schedules.explaining import Block, Launch, Table


def line_up(launch: Launch) -> Iterator[Block]:
    """Axes count from the last, which is -1. An input that is split has the dims of one piece."""
    say, stage, reduced, lacking = launch.wording(), launch.plan.stage, _reduced_axes(launch), _without_axes(launch)
    dims, split_axes = {}, {}
    for name, shape in launch.shapes.items():
        free = (axis for axis in itertools.count(-1, -1) if name not in lacking or axis not in reduced)
        dims[name] = dict(zip(free, reversed(shape), strict=False))
    for name, (pieces, axis) in stage.splits.items():
        given = int(str(launch.case.attrs[axis.name])) if isinstance(axis, Attr) else axis[0]
        split_axes[name] = sorted(dims[name])[given]
        dims[name][split_axes[name]] //= pieces
    broadcast = {axis: size for name in stage.inputs for axis, size in dims[name].items() if size != 1}

    def cell(name: str, axis: int) -> str:
        size, full = dims[name].get(axis), broadcast.get(axis)
        pieces = f"{stage.pieces(name)} x " if split_axes.get(name) == axis else ""
        if full is not None and size != full and name in stage.inputs:
            return f"{pieces}{size or ''} -> {full:,}".strip()
        return "" if size is None else f"{pieces}{size:,}"

    axes = range(min((axis for own in dims.values() for axis in own), default=0), 0)
    rows = [
        [name, launch.dtype_of(name).name, *(cell(name, axis) for axis in axes), f"{math.prod(shape):,}"]
        for name, shape in launch.shapes.items()
    ]
    head = [say("reduced-axis" if axis in reduced else "axis", axis=axis) for axis in axes]
    head = [say("tensor"), say("dtype"), *head, say("element-count")]
    yield Table(head, rows, range(2, len(head)), (0, 1))
    if any("->" in text for row in rows for text in row):
        yield say("broadcast-dims")
    if split_axes:
        yield say("split-dims", names=say.listed(split_axes))


def _reduced_axes(launch: Launch) -> set[int]:
    stage, case = launch.plan.stage, launch.case
    if not stage.reduces:
        return set()
    rank = max(len(case.shapes[name]) for name in stage.operands[0].inputs)
    return {axis - rank for axis in reduced_axes(launch.plan.op, stage.axes, rank, case.attrs, case.values)}


def _without_axes(launch: Launch) -> set[str]:
    """The tensors that line up with results from which the reduced axes were dropped."""
    op, stage, graph = launch.plan.op, launch.plan.stage, launch.plan.op.formula
    if graph is None:
        return set()
    keeps = Arguments(op, launch.case.attrs).flag
    names = {name for name, keep in stage.inputs.items() if not keeps(keep)}
    for output in stage.outputs:
        behind = set(graph.reductions()).intersection(graph.reachable([graph.outputs[output.name]]))
        drops = not keeps(graph.nodes[max(behind)].value.keep) if behind else bool(output.direct)
        if drops and names.issuperset(output.direct):
            names.add(output.name)
    return names
