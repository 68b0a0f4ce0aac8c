"""Holds the inputs of one call to the shapes that the spec states for them."""

from __future__ import annotations

from collections.abc import Mapping

from opgen.base.errors import RefusalError
from opgen.base.signature import UNKNOWN_DIM, UNKNOWN_RANK, Shape
from opgen.ir.inference.arguments import Arguments
from opgen.ir.inference.dims import evaluate_dim, leading_source
from opgen.ir.inference.intervals import bounds_of
from opgen.ir.inference.operations import Named
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Dim, Dims, Same, format_dim, is_computed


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
    for name, updated in op.stretch_checks:
        _check_stretch(op, Named(name, shapes[name]), Named(updated, shapes[updated]))


def _check_stretch(op: Operator, given: Named, updated: Named) -> None:
    for back, size in enumerate(reversed(given.shape) if UNKNOWN_RANK not in (given.shape, updated.shape) else (), 1):
        room = updated.shape[-back] if back <= len(updated.shape) else 1
        if size not in (1, room) and UNKNOWN_DIM not in (size, room):
            clash = f"dim -{back} is {size} and {room}"
            raise RefusalError(f"[{op.name}] {given} must broadcast to {updated}, which is updated in place: {clash}")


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
