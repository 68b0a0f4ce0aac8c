"""The Python reference of InferShape."""

from __future__ import annotations

from collections.abc import Mapping

from opgen.base.errors import RefusalError
from opgen.base.signature import MAX_RANK, UNKNOWN_RANK, AttrValue, Shape, members
from opgen.ir.inference import operations
from opgen.ir.inference.arguments import Arguments, Values
from opgen.ir.inference.dims import evaluate_dim, inputs_behind, leading_source
from opgen.ir.inference.formula_shapes import FormulaCall
from opgen.ir.inference.input_checks import check_inputs
from opgen.ir.inference.intervals import ANY_SIZE, both, bounds_of
from opgen.ir.inference.members import for_each_member
from opgen.ir.inference.operations import Named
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
    label,
    operands,
)


def infer_shapes(
    op: Operator,
    shapes: Mapping[str, Shape],
    attrs: Mapping[str, AttrValue] | None = None,
    values: Values | None = None,
    counts: Mapping[str, int] | None = None,
) -> dict[str, Shape]:
    """The shape of each output. Raises RefusalError for inputs that do not fit together.

    `values` are those of the constant inputs that are known. The members of a list `x` are `x[0]`, `x[1]` and so on.
    With a formula, the members of an output go by such names too. An absent output has the count 0, and a
    formula need not be able to give it a shape.
    """
    if op.is_strided:
        return FormulaCall(op, shapes, attrs, values, counts).outputs()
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
        assert not isinstance(rule, FromFormula)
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
