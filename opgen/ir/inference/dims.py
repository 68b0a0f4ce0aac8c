"""Named dims, and arithmetic on them."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence

from opgen.base.signature import Attr
from opgen.ir.inference.arguments import Arguments
from opgen.ir.inference.intervals import ANY_SIZE, NO_SIZE, Bounds, Interval, both, combine, exactly, product
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Arithmetic, AtMost, Axis, Dim, Dims, Measure, terms


@functools.lru_cache(maxsize=256)
def places(op: Operator, name: str) -> Sequence[tuple[str, int]]:
    """Each required input and axis that has this name. An axis after `...` is negative."""
    return [
        (tensor.name, axis)
        for tensor in op.inputs
        if isinstance(tensor.shape, Dims) and not tensor.optional
        for axis, dim in tensor.shape.by_axis
        if dim == name
    ]


def leading_source(op: Operator) -> tuple[str, int]:
    """The input that tells what `...` stands for, and how many of its dims come after those."""
    rules = ((tensor.name, tensor.shape) for tensor in sorted(op.inputs, key=lambda tensor: tensor.optional))
    return next((name, len(rule.dims)) for name, rule in rules if isinstance(rule, Dims) and rule.leading)


def input_dims(op: Operator, leading: int) -> dict[str, tuple[Dim, ...]]:
    """The dims of each input that states them, where `...` stands for this many."""
    return {tensor.name: tensor.shape.written_out(leading) for tensor in op.inputs if isinstance(tensor.shape, Dims)}


def most_after_leading(op: Operator) -> int | None:
    """The most dims that an input has after `...`. None if no input has `...`."""
    rules = (tensor.shape for tensor in op.inputs)
    return max((len(rule.dims) for rule in rules if isinstance(rule, Dims) and rule.leading), default=None)


def inputs_behind(op: Operator, dims: Iterable[Dim]) -> list[str]:
    """The inputs whose shapes these dims come from, in declared order."""
    leaves = list(terms(dims))
    found = {leaf.source for leaf in leaves if isinstance(leaf, Measure | Axis)}
    found |= {source for leaf in leaves if isinstance(leaf, str) for source, _ in places(op, leaf)}
    return [tensor.name for tensor in op.inputs if tensor.name in found]


def evaluate_dim(dim: Dim, inputs: Mapping[str, Bounds], given: Arguments) -> Interval:
    match dim:
        case str():
            found = ((inputs[source] or (), axis) for source, axis in places(given.op, dim))
            return both(ANY_SIZE, *(bounds[axis] for bounds, axis in found if -len(bounds) <= axis < len(bounds)))
        case Attr():
            return exactly(given.attr(dim))
        case Arithmetic(operator, left, right):
            return combine(operator, evaluate_dim(left, inputs, given), evaluate_dim(right, inputs, given))
        case Measure(what, source):
            bounds = inputs[source]
            return ANY_SIZE if bounds is None else product(bounds) if what == "size" else exactly(len(bounds))
        case Axis(source, index):
            bounds = inputs[source]
            return ANY_SIZE if bounds is None else bounds[index] if -len(bounds) <= index < len(bounds) else NO_SIZE
        case AtMost(bound):
            limit = evaluate_dim(bound, inputs, given)
            return NO_SIZE if limit.is_empty else limit if limit.most < 0 else Interval(0, limit.most)
    return exactly(dim)
