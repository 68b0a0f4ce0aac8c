"""The Python reference of InferShape."""

from __future__ import annotations

from collections.abc import Mapping

from opgen.base.errors import RefusalError
from opgen.base.signature import MAX_RANK, UNKNOWN_DIM, UNKNOWN_RANK, AttrValue, Shape, members
from opgen.ir.inference import operations
from opgen.ir.inference.arguments import Arguments, Values
from opgen.ir.inference.dims import evaluate_dim, inputs_behind, leading_source
from opgen.ir.inference.intervals import ANY_SIZE, both, bounds_of
from opgen.ir.inference.members import for_each_member
from opgen.ir.inference.operations import Named
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import (
    Broadcast,
    Concat,
    Custom,
    Dim,
    Dims,
    Operand,
    Reduce,
    Reshape,
    Same,
    Slice,
    Split,
    Transpose,
    format_dim,
    is_computed,
    label,
    operands,
)


def infer_shapes(
    op: Operator,
    shapes: Mapping[str, Shape],
    attrs: Mapping[str, AttrValue] | None = None,
    values: Values | None = None,
) -> dict[str, Shape]:
    """The shape of each output. Raises RefusalError for inputs that do not fit together.

    `values` are those of the constant inputs that are known. The members of a list `x` are `x[0]`, `x[1]` and so on.
    With a formula, the members of an output go by such names too.
    """
    if op.is_foreach:
        return for_each_member(op, shapes, lambda own: infer_shapes(op.of_one_member, own, attrs, values))
    check_inputs(op, shapes)
    inference = Inference(shapes, Arguments(op, attrs, values, shapes))
    outputs = {tensor.name: inference.shape(tensor.shape) for tensor in op.outputs if tensor.shape}
    for rule in op.axis_checks:
        inference.shape(rule)
    return outputs


class Inference:
    """Applies rules to the inputs of one call."""

    def __init__(self, shapes: Mapping[str, Shape], given: Arguments) -> None:
        self._shapes, self._given, self._op = shapes, given, given.op

    def shape(self, rule: Operand) -> Shape:
        if isinstance(rule, Dims):
            return self._dims(rule)
        if isinstance(rule, Custom):
            return UNKNOWN_RANK
        if isinstance(rule, str | Same):
            return self._named(rule if isinstance(rule, str) else rule.source)[0].shape
        op, given = self._op, self._given
        inputs = [tensor for operand in operands(rule) for tensor in self._named(operand)]
        if any(tensor.shape == UNKNOWN_RANK for tensor in inputs):
            return UNKNOWN_RANK
        x, rank = inputs[0], len(inputs[0].shape)
        match rule:
            case Broadcast():
                return operations.broadcast(op.name, inputs, op.resolve_unknown_dims)
            case Reduce(_, axes, keep):
                return operations.reduce(op.name, x, given.axes(axes, rank), given.flag(keep))
            case Concat(_, axis):
                return operations.concat(op.name, inputs, given.ints(axis))
            case Transpose(_, perm):
                return x.shape[::-1] if perm is None else operations.transpose(op.name, x, given.ints(perm))
            case Slice(_, begin, size, step):
                return operations.slice_(op.name, x, given.ints(begin), given.ints(size), given.ints(step))
            case Split(_, pieces, axis):
                return operations.split(op.name, x, pieces, given.ints(axis))
            case Reshape(_, dims):
                return operations.reshape(op.name, x, given.ints(dims))

    def _named(self, operand: Operand) -> list[Named]:
        if isinstance(operand, str):
            return [Named(name, self._shapes[name]) for name in members(operand, self._shapes)]
        return [Named(label(operand), self.shape(operand))]

    def _dims(self, rule: Dims) -> Shape:
        bounds = {name: bounds_of(shape) for name, shape in self._shapes.items()}
        sizes = [evaluate_dim(dim, bounds, self._given) for dim in rule.dims]
        for (axis, _), size in zip(rule.by_axis, sizes, strict=True):
            if size.is_empty or size.most < 0:
                cause = "divides unevenly or overflows" if size.is_empty else f"comes to {size.most}"
                inputs = "".join(f", for {self._named(name)[0]}" for name in inputs_behind(self._op, rule.dims))
                raise RefusalError(f"[{self._op.name}] dim {axis} of {label(rule)} {cause}{inputs}")
        dims = tuple(both(size, ANY_SIZE).dim for size in sizes)
        if not rule.leading:
            return dims
        source, after = leading_source(self._op)
        if (shape := self._shapes[source]) == UNKNOWN_RANK:
            return UNKNOWN_RANK
        if len(shape) - after + len(dims) > MAX_RANK:
            raise RefusalError(f"[{self._op.name}] {label(rule)} would have more than {MAX_RANK} dims")
        return (*shape[: len(shape) - after], *dims)


def check_inputs(op: Operator, shapes: Mapping[str, Shape]) -> None:
    sizes: dict[str, tuple[int, str]] = {}
    ranked = [t for t in op.inputs if t.shape is not None and shapes.get(t.name, UNKNOWN_RANK) != UNKNOWN_RANK]
    for tensor in ranked:
        rule, shape = tensor.shape, shapes[tensor.name]
        subject = f"[{op.name}] {Named(tensor.name, shape)}"
        if isinstance(rule, Same) and (other := shapes[rule.source]) != UNKNOWN_RANK:
            _check_equal(f"{subject} must have the shape of {Named(rule.source, other)}", "the rank", shape, other)
        elif isinstance(rule, Dims):
            if len(shape) < len(rule.dims) or (len(shape) > len(rule.dims) and not rule.leading):
                raise RefusalError(f"{subject} must have {len(rule.dims)}{' or more' * rule.leading} dims")
            for axis, wanted in rule.by_axis:
                size = shape[axis]
                if UNKNOWN_DIM in (size, wanted) or not isinstance(wanted, int | str):
                    continue
                value, source = (
                    sizes.setdefault(wanted, (size, tensor.name)) if isinstance(wanted, str) else (wanted, "")
                )
                if size != value:
                    why = f", as {wanted} is in {source}" if source else ""
                    raise RefusalError(f"{subject}: dim {axis % len(shape)} is {size} but must be {value}{why}")
    for tensor in ranked:
        if isinstance(rule := tensor.shape, Dims):
            named = Named(tensor.name, shapes[tensor.name])
            if rule.leading:
                _check_leading(op, named, len(rule.dims), shapes)
            for axis, dim in rule.by_axis:
                if is_computed(dim):
                    _check_computed(op, named, axis, dim, shapes)


def _check_equal(demand: str, count: str, shape: Shape, other: Shape) -> None:
    pairs = [(f"dim {axis}", *pair) for axis, pair in enumerate(zip(shape, other, strict=False))]
    for what, a, b in ((count, len(shape), len(other)), *pairs):
        if UNKNOWN_DIM not in (a, b) and a != b:
            raise RefusalError(f"{demand}: {what} is {a} and {b}")


def _check_leading(op: Operator, tensor: Named, after: int, shapes: Mapping[str, Shape]) -> None:
    source, source_after = leading_source(op)
    if (other := shapes.get(source, UNKNOWN_RANK)) != UNKNOWN_RANK:
        demand = f"[{op.name}] {tensor} must have the leading dims of {Named(source, other)}"
        own = tensor.shape[: len(tensor.shape) - after]
        _check_equal(demand, "their number", own, other[: len(other) - source_after])


def _check_computed(op: Operator, tensor: Named, axis: int, dim: Dim, shapes: Mapping[str, Shape]) -> None:
    wanted = evaluate_dim(dim, {name: bounds_of(shape) for name, shape in shapes.items()}, Arguments(op))
    size = tensor.shape[axis]
    if size != UNKNOWN_DIM and (wanted.is_empty or not wanted.least <= size <= wanted.most):
        value = f", which is {wanted.least}" if not wanted.is_empty and wanted.least == wanted.most else ""
        raise RefusalError(
            f"[{op.name}] {tensor}: dim {axis % len(tensor.shape)} is {size} but must be {format_dim(dim)}{value}"
        )
