"""The Python reference of InferShapeRange: bounds that hold for every shape that the inputs' ranges allow.

Bad axes and clashing dims are for InferShape to refuse, so that is asked first.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence

from opgen.base.errors import RefusalError
from opgen.base.signature import UNKNOWN_DIM, UNKNOWN_RANK, AttrValue, Shape, ShapeRange, members
from opgen.ir.inference.arguments import Arguments, Values
from opgen.ir.inference.dims import evaluate_dim, leading_source
from opgen.ir.inference.formula_shapes import FormulaBounds, range_bounds
from opgen.ir.inference.intervals import ANY_SIZE, UNBOUNDED, Bounds, Interval, both, combine, exactly, product
from opgen.ir.inference.members import for_each_member
from opgen.ir.inference.operations import Listed, cuts
from opgen.ir.inference.reference import infer_shapes
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import (
    Broadcast,
    Concat,
    Custom,
    Dims,
    FromFormula,
    Operand,
    Reduce,
    Reshape,
    Same,
    Slice,
    Split,
    Transpose,
    kernel_decides,
    operands,
)

_Ranked = tuple[Interval, ...]


def infer_ranges(
    op: Operator,
    ranges: Mapping[str, ShapeRange],
    attrs: Mapping[str, AttrValue] | None = None,
    values: Values | None = None,
    counts: Mapping[str, int] | None = None,
) -> dict[str, ShapeRange]:
    """The range of each output. Raises RefusalError if the dims that the ranges fix are refused, or nothing fits."""
    infer_shapes(op, {name: given.shape for name, given in ranges.items()}, attrs, values, counts)
    return bound_outputs(op, ranges, attrs, values, counts)


def bound_outputs(
    op: Operator,
    ranges: Mapping[str, ShapeRange],
    attrs: Mapping[str, AttrValue] | None,
    values: Values | None,
    counts: Mapping[str, int] | None = None,
) -> dict[str, ShapeRange]:
    """`infer_ranges` for a call whose fixed dims are known to be accepted."""
    if op.is_strided:
        bounds = {name: range_bounds(each) for name, each in ranges.items()}
        return FormulaBounds(op, bounds, attrs, values, counts).ranges()
    if op.is_foreach:
        return for_each_member(op, ranges, lambda own: bound_outputs(op.of_one_member, own, attrs, values))
    shapes = {name: given.shape for name, given in ranges.items()}
    inputs, given = {name: _read(each) for name, each in ranges.items()}, Arguments(op, attrs, values, shapes)
    return {tensor.name: _write(op, _apply(tensor.shape, inputs, given)) for tensor in op.outputs if tensor.shape}


def largest_shapes(
    op: Operator,
    shapes: Mapping[str, Shape],
    attrs: Mapping[str, AttrValue],
    values: Values,
    counts: Mapping[str, int] | None = None,
) -> dict[str, Shape]:
    """The shapes for which the outputs are allocated: the inferred one, or its bound where the kernel decides."""
    outputs = infer_shapes(op, shapes, attrs, values, counts)
    if bounded := [tensor.name for tensor in op.outputs if kernel_decides(tensor.shape)]:
        ranges = infer_ranges(op, {name: ShapeRange.of(shape) for name, shape in shapes.items()}, attrs, values)
        outputs |= {name: ranges[name].most for name in bounded}
    return outputs


def _read(given: ShapeRange) -> Bounds:
    if given.most == UNKNOWN_RANK:
        return None
    return tuple(Interval(least, UNBOUNDED if most < 0 else most) for least, most in zip(*given, strict=True))


def _write(op: Operator, bounds: Bounds) -> ShapeRange:
    if bounds is None:
        return ShapeRange(UNKNOWN_RANK, UNKNOWN_RANK)
    for axis, dim in enumerate(bounds):
        if dim.is_empty:
            raise RefusalError(f"[{op.name}] the inputs' ranges leave no size for dim {axis} of an output")
    most = tuple(UNKNOWN_DIM if dim.most == UNBOUNDED else dim.most for dim in bounds)
    return ShapeRange(tuple(dim.least for dim in bounds), most)


def _apply(rule: Operand, inputs: Mapping[str, Bounds], given: Arguments) -> Bounds:
    if isinstance(rule, str | Same):
        return inputs[members(rule if isinstance(rule, str) else rule.source, inputs)[0]]
    if isinstance(rule, Dims):
        sizes = tuple(both(evaluate_dim(dim, inputs, given), ANY_SIZE) for dim in rule.dims)
        if not rule.leading:
            return sizes
        source, after = leading_source(given.op)
        return None if (bounds := inputs[source]) is None else (*bounds[: len(bounds) - after], *sizes)
    if isinstance(rule, Custom):
        return None
    assert not isinstance(rule, FromFormula)
    parts = [part for each in operands(rule) for part in (members(each, inputs) if isinstance(each, str) else [each])]
    found = [bounds for part in parts if (bounds := _apply(part, inputs, given)) is not None]
    if len(found) < len(parts):
        return None
    x = found[0]
    match rule:
        case Broadcast():
            return _broadcast(found)
        case Reduce(_, axes, keep):
            return _reduce(x, given.axes(axes, len(x)), given.flag(keep))
        case Concat(_, axis):
            return _concat(found, given.ints(axis))
        case Transpose(_, perm):
            order = tuple(range(len(x)))[::-1] if perm is None else given.ints(perm)
            return (ANY_SIZE,) * len(x) if order is None else tuple(x[axis] for axis in order)
        case Slice(_, begin, size, step):
            return _slice(x, given.ints(begin), given.ints(size), given.ints(step))
        case Split(_, pieces, axis):
            cut = (given.ints(axis) or (0,))[0] % len(x)
            return tuple(combine("/", dim, exactly(pieces)) if index == cut else dim for index, dim in enumerate(x))
        case Reshape(_, dims):
            return _reshape(x, given.ints(dims))


def _broadcast(inputs: Sequence[_Ranked]) -> Bounds:
    result = []
    for axis in range(-max(map(len, inputs)), 0):
        column = [bounds[axis] for bounds in inputs if len(bounds) >= -axis]
        firm = [dim for dim in column if not dim.least <= 1 <= dim.most]  # these cannot stretch
        result.append(both(*firm) if firm else Interval(min(d.least for d in column), max(d.most for d in column)))
    return tuple(result)


def _reduce(x: _Ranked, axes: Listed, keep: bool) -> Bounds:
    if axes is None:
        return tuple(Interval(min(dim.least, 1), max(dim.most, 1)) for dim in x) if keep else None
    reduced = {axis % len(x) for axis in axes}
    return tuple(exactly(1) if axis in reduced else dim for axis, dim in enumerate(x) if keep or axis not in reduced)


def _concat(inputs: Sequence[_Ranked], axis: Listed) -> Bounds:
    rank = len(inputs[0])
    if axis is None:
        return (ANY_SIZE,) * rank
    return tuple(
        functools.reduce(functools.partial(combine, "+"), column) if index == axis[0] % rank else both(*column)
        for index, column in enumerate(zip(*inputs, strict=True))
    )


def _slice(x: _Ranked, begin: Listed, size: Listed, step: Listed) -> Bounds:
    if begin is None or size is None or step is None:
        return (ANY_SIZE,) * len(x)
    result = []
    for dim, (start, length, stride) in zip(x, cuts(begin, size, step, len(x)), strict=True):
        rest = exactly(-start) if start < 0 else both(combine("-", dim, exactly(start)), ANY_SIZE)
        taken = rest if length == -1 else exactly(length)
        result.append(combine("ceil_div", taken, exactly(abs(stride))))
    return tuple(result)


def _reshape(x: _Ranked, dims: Listed) -> Bounds:
    if dims is None:
        return None
    rest = combine("/", product(x), product(exactly(dim) for dim in dims if dim != -1))
    return tuple(rest if dim == -1 else exactly(dim) for dim in dims)
