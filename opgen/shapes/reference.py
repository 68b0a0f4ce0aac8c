"""The Python reference of InferShape."""

from __future__ import annotations

from collections.abc import Mapping

from opgen.errors import RefusalError
from opgen.shapes.rules import Broadcast, Dims, Same
from opgen.signature import Shape, format_shape
from opgen.spec.operator import Operator

UNKNOWN_DIM = -1
UNKNOWN_RANK = (-2,)


def infer_shapes(op: Operator, shapes: Mapping[str, Shape]) -> dict[str, Shape]:
    """The shape of each output. Raises RefusalError for inputs that do not fit together."""
    check_inputs(op, shapes)
    outputs = {}
    for tensor in op.outputs:
        if isinstance(tensor.shape, Same):
            outputs[tensor.name] = shapes[tensor.shape.source]
        elif isinstance(tensor.shape, Broadcast):
            operands = {name: shapes[name] for name in tensor.shape.sources}
            outputs[tensor.name] = broadcast(op.name, operands, op.resolve_unknown_dims)
    return outputs


def check_inputs(op: Operator, shapes: Mapping[str, Shape]) -> None:
    sizes: dict[str, tuple[int, str]] = {}
    for tensor in op.inputs:
        rule, shape = tensor.shape, shapes[tensor.name]
        if shape == UNKNOWN_RANK:
            continue
        subject = f"[{op.name}] {_named(tensor.name, shape)}"
        if isinstance(rule, Same) and (other := shapes[rule.source]) != UNKNOWN_RANK:
            if len(shape) != len(other) or any(
                UNKNOWN_DIM not in (a, b) and a != b for a, b in zip(shape, other, strict=True)
            ):
                raise RefusalError(f"{subject} must have the shape of {_named(rule.source, other)}")
        elif isinstance(rule, Dims):
            if len(shape) != len(rule.dims):
                raise RefusalError(f"{subject} must have {len(rule.dims)} dims")
            for axis, (size, wanted) in enumerate(zip(shape, rule.dims, strict=True)):
                if UNKNOWN_DIM in (size, wanted):
                    continue
                value, source = (
                    sizes.setdefault(wanted, (size, tensor.name)) if isinstance(wanted, str) else (wanted, "")
                )
                if size != value:
                    why = f", as {wanted} is in {source}" if source else ""
                    raise RefusalError(f"{subject}: dim {axis} is {size} but must be {value}{why}")


def broadcast(op: str, shapes: Mapping[str, Shape], resolve_unknown: bool) -> Shape:
    if UNKNOWN_RANK in shapes.values():
        return UNKNOWN_RANK
    rank = max(map(len, shapes.values()))
    result = []
    for axis in range(-rank, 0):
        column = {name: shape[axis] for name, shape in shapes.items() if len(shape) >= -axis}
        known = [(name, size) for name, size in column.items() if size not in (1, UNKNOWN_DIM)]
        for name, size in known[1:]:
            first, first_size = known[0]
            if size != first_size:
                pair = f"{_named(first, shapes[first])} and {_named(name, shapes[name])}"
                raise RefusalError(f"[{op}] {pair} do not broadcast: dim {axis} is {first_size} and {size}")
        unknown = UNKNOWN_DIM in column.values() and not (known and resolve_unknown)
        result.append(UNKNOWN_DIM if unknown else known[0][1] if known else 1)
    return tuple(result)


def _named(name: str, shape: Shape) -> str:
    return f"{name} {format_shape(shape)}"
