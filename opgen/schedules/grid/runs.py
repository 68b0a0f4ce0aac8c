"""What the spec alone says of how the inputs line up: runs of neighbouring dims that every input treats alike."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.ir.operator import Operator
from opgen.ir.shapes.symbolic import SymbolicShape, symbolic_shape
from opgen.stages.stage import Stage


class AtAxis(NamedTuple):
    """The axis that an attribute names, counted from 0, or the one after it."""

    after: bool = False


Bound = int | AtAxis | None


class Run(NamedTuple):
    """The dims `owner[begin:end]`, as Python slices."""

    owner: str
    begin: Bound
    end: Bound
    inputs: frozenset[str]  # those that have them. The others are broadcast along them
    reduced: bool = False
    size: int | None = None  # where the spec fixes it
    may_lack_dims: bool = False


def declared_shapes(op: Operator, stage: Stage) -> dict[str, SymbolicShape]:
    rules = {tensor.name: tensor.shape for tensor in op.inputs}
    return {name: symbolic_shape(name, rules) for name in stage.inputs}


def find_runs(op: Operator, stage: Stage) -> list[Run] | None:
    """From the outermost on. None where only a call's shapes or attributes tell."""
    everything = declared_shapes(op, stage)
    shapes = {name: shape for name, shape in everything.items() if not shape.is_scalar}
    if not shapes or any(stage.inputs[name] is not True for name in shapes):
        return None
    widest = max(shapes.values(), key=lambda shape: (shape.run is not None, len(shape.dims)))
    rank, axes = len(widest.dims), stage.axes
    if any(_rank_class(own) != _rank_class(widest) and (own.run or len(own.dims) > rank) for own in shapes.values()):
        return None
    if stage.reduces:
        ranked = {name for name, shape in shapes.items() if _rank_class(shape) == _rank_class(widest)}
        if any(ranked.isdisjoint(operand.inputs) for operand in stage.operands):
            return None
        if axes is not None and any(len(shape.dims) > max(rank, 1) for shape in everything.values()):
            return None  # a scalar may have more dims than the rest, and then moves the axes
    if isinstance(axes, Attr) and axes.type == "int":
        return _around(shapes, AtAxis(), AtAxis(after=True))
    if isinstance(axes, Attr | str) or axes == ():
        return None
    if widest.run and axes and max(axes) >= 0:
        adjacent = set(axes) == set(range(max(min(axes), 0), max(axes) + 1))
        return _around(shapes, min(axes), max(axes) + 1) if adjacent else None
    return _from_the_end(shapes, widest, stage)


def _rank_class(shape: SymbolicShape) -> object:
    return shape.run, len(shape.dims)


def _around(shapes: Mapping[str, SymbolicShape], begin: Bound, end: Bound) -> list[Run] | None:
    """Where only a call tells which dims are reduced, all inputs must have one shape."""
    if len(set(shapes.values())) > 1:
        return None
    owner, inputs = next(iter(shapes)), frozenset(shapes)
    before = [] if begin == 0 else [Run(owner, 0, begin, inputs)]
    return [*before, Run(owner, begin, end, inputs, True), Run(owner, end, None, inputs, may_lack_dims=True)]


def _from_the_end(shapes: Mapping[str, SymbolicShape], widest: SymbolicShape, stage: Stage) -> list[Run] | None:
    listed = stage.axes if isinstance(stage.axes, tuple) else ()
    axes = {axis - len(widest.dims) if axis >= 0 else axis for axis in listed}
    rank = max([len(widest.dims), *(-axis for axis in axes)]) if widest.run else len(widest.dims)
    dims: list[Run] = []
    for axis in range(-rank - bool(widest.run), 0):
        sizes = {name: _size(shape, axis) for name, shape in shapes.items()}
        distinct = set(sizes.values()) - {1}
        reduced = stage.reduces and (axis in axes or stage.axes is None)
        if len(distinct) > 1:
            return None
        if distinct:
            having, size = [name for name in sizes if sizes[name] != 1], distinct.pop()
            begin = 0 if axis < -rank else axis
            fixed = size if isinstance(size, int) else None
            dims.append(Run(having[0], begin, axis + 1 or None, frozenset(having), reduced, fixed))
    return [_joined(list(alike)) for _, alike in itertools.groupby(dims, lambda dim: (dim.inputs, dim.reduced))]


def _size(shape: SymbolicShape, axis: int) -> object:
    return shape.dims[axis] if -axis <= len(shape.dims) else shape.run or 1


def _joined(dims: Sequence[Run]) -> Run:
    sizes = [dim.size for dim in dims if dim.size is not None]
    return dims[0]._replace(end=dims[-1].end, size=math.prod(sizes) if len(sizes) == len(dims) else None)
