"""Shapes that the inputs' rules accept."""

from __future__ import annotations

import random
from collections.abc import Collection, Container, Sequence

from opgen.base.signature import Shape
from opgen.ir.inference.arguments import Arguments
from opgen.ir.inference.dims import evaluate_dim, input_dims, most_after_leading
from opgen.ir.inference.intervals import bounds_of
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Dim, Dims, Same, is_computed


def fit_shape(op: Operator, length: int, rng: random.Random, only: Container[str] = ()) -> Shape:
    """A shape that every input's rule accepts, with `length` elements or, where fixed dims forbid that, a few more."""
    leading = 0 if most_after_leading(op) is None else rng.randint(0 if length == 1 else 1, 3)
    patterns = [dims for name, dims in input_dims(op, leading).items() if not only or name in only]
    if not patterns:
        return _factor(length, rng.randint(0 if length == 1 else 1, 4), rng)
    rank = len(patterns[0])
    # Axes that share a name share a size. Each group is named by its first axis, its leader.
    group, fixed = list(range(rank)), {}
    first: dict[str, int] = {}
    for axis, dim in (pair for dims in patterns for pair in enumerate(dims[:rank])):
        if isinstance(dim, str):
            old, new = group[axis], group[first.setdefault(dim, axis)]
            group = [new if leader == old else leader for leader in group]
        elif isinstance(dim, int) and dim >= 0:
            fixed[axis] = dim
    sizes = {group[axis]: size for axis, size in fixed.items()}
    free = [leader for leader in dict.fromkeys(group) if leader not in sizes]
    for leader in group:
        length = -(-length // max(sizes.get(leader, 1), 1))
    single = [leader for leader in free if group.count(leader) == 1]
    if single:
        sizes |= dict(zip(single, _factor(length, len(single), rng), strict=True))
    elif free:
        sizes[free[0]] = round(length ** (1 / group.count(free[0])))
    return tuple(sizes.get(leader, 1) for leader in group)


def _factor(length: int, rank: int, rng: random.Random) -> Shape:
    dims = []
    for _ in range(rank - 1):
        divisor = rng.choice([d for d in (1, 2, 3, 4, 5, 7, 8, 16) if length % d == 0])
        dims.append(divisor)
        length //= divisor
    return (*dims, length) if rank else ()


def same_for_all(op: Operator, shape: Shape) -> dict[str, Shape]:
    return {tensor.name: shape for tensor in op.inputs}


def size_of(dim: Dim, wanted: int, named: dict[str, int]) -> int:
    """`wanted`, unless the dim is fixed or its name already has a size in `named`."""
    if isinstance(dim, str):
        return named.setdefault(dim, wanted)
    return dim if isinstance(dim, int) and dim >= 0 else wanted


def fit_bystanders(op: Operator, shape: Shape, bystanders: Collection[str]) -> dict[str, Shape]:
    """The shapes of these inputs where all others have `shape`. A dim that nothing fixes is 1."""
    if not bystanders:
        return {}
    others = {t.name: t.shape for t in op.inputs if t.name not in bystanders and isinstance(t.shape, Dims)}
    leading = next((len(shape) - len(rule.dims) for rule in others.values() if rule.leading), 0)
    patterns = input_dims(op, leading)
    pairs = (pair for name in others for pair in zip(patterns[name], shape, strict=False))
    named = {dim: size for dim, size in pairs if isinstance(dim, str)}
    shapes = same_for_all(op, shape) | {
        name: tuple(size_of(dim, 1, named) for dim in dims) for name, dims in patterns.items() if name in bystanders
    }
    tie_shapes(op, shapes, ())
    return {name: shapes[name] for name in bystanders}


def tie_shapes(op: Operator, shapes: dict[str, Shape], constants: Container[str]) -> None:
    """Gives the inputs the dims that follow from other inputs. A constant's shape stays that of its value."""
    for tensor in op.inputs * 2:  # twice, for a rule that names a later input
        rule = None if tensor.name in constants else tensor.shape
        if isinstance(rule, Same):
            shapes[tensor.name] = shapes[rule.source]
        for axis, dim in rule.by_axis if isinstance(rule, Dims) else ():
            if is_computed(dim):
                size = evaluate_dim(dim, {name: bounds_of(shape) for name, shape in shapes.items()}, Arguments(op))
                shapes[tensor.name] = with_dim(shapes[tensor.name], axis, 1 if size.is_empty else max(size.least, 0))


def with_dim(shape: Sequence[int], axis: int, size: int) -> Shape:
    dims = list(shape)
    dims[axis] = size
    return tuple(dims)
