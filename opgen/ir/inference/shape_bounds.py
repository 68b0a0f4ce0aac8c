"""The shapes of a strided formula's values, as bounds on each dim. `lib/op_host/shape_bounds.h` is the same in C++.

A function fails only where every call within the bounds would.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from opgen.base.signature import INT64_MAX, MAX_RANK
from opgen.ir.inference import size_bounds
from opgen.ir.inference.size_bounds import (
    ANY_DIM,
    ONE,
    ZERO,
    Failure,
    Size,
    Sizes,
    both,
    describe,
    either,
    exactly,
    overlap,
)

MAX_LENGTH = INT64_MAX // 8  # the most elements in a tensor


class Shape(NamedTuple):
    name: str
    dims: Sizes  # None for an unknown rank

    def __str__(self) -> str:
        return f"{self.name} {describe(self.dims)}"


def named(name: str, dims: Sizes) -> Shape:
    """Fails for a shape that no tensor can have. As in NumPy, a 0 does not excuse the other dims."""
    shape, elements = Shape(name, dims), 1
    for dim in dims or ():
        elements *= dim.least or 1
    if elements > MAX_LENGTH:
        raise Failure(f"{shape} has too many elements")
    if dims is not None and len(dims) > MAX_RANK:
        raise Failure(f"{name} would have more than {MAX_RANK} dims")
    return shape


def either_shape(a: Shape, b: Shape) -> Shape:
    ranked = a.dims is not None and b.dims is not None and len(a.dims) == len(b.dims)
    return Shape(a.name, tuple(map(either, a.dims or (), b.dims or ())) if ranked else None)


def any_dims(x: Shape, more: int = 0) -> Sizes:
    """For a view whose axis is not known."""
    return None if x.dims is None or len(x.dims) + more < 0 else (ANY_DIM,) * (len(x.dims) + more)


def axis_of(x: Shape, axis: Size, more: int = 0) -> int | None:
    """From 0, among this many more dims than x has. None if it is not known."""
    if x.dims is None or not axis.fixed:
        return None
    rank = len(x.dims) + more
    if not -rank <= axis.least < rank:
        raise Failure(f"{x}: axis {axis.least} is out of range for rank {rank}")
    return axis.least % rank


def dim_of(x: Shape, axis: Size) -> Size:
    at = axis_of(x, axis)
    return ANY_DIM if x.dims is None or at is None else x.dims[at]


def sizes_of(x: Shape, start: int = 0, stop: int = INT64_MAX) -> Sizes:
    return None if x.dims is None else x.dims[start:stop]


def stretched(a: Size, b: Size) -> Size:
    """One dim of a broadcast. Its least exceeds its most where the two clash."""
    a_stretches, b_stretches = a.holds(1), b.holds(1)
    return either(a, b) if a_stretches and b_stretches else b if a_stretches else a if b_stretches else both(a, b)


def broadcast(*shapes: Shape) -> Sizes:
    for a, b in itertools.combinations(shapes, 2):
        for back, pair in enumerate(zip(reversed(a.dims or ()), reversed(b.dims or ()), strict=False), 1):
            if pair[0] != pair[1] and (dim := stretched(*pair)).least > dim.most:
                raise Failure(f"{a} and {b} do not broadcast: dim -{back} is {pair[0].dim} and {pair[1].dim}")
    result: tuple[Size, ...] = ()
    for _, dims in shapes:
        if dims is None:
            return None
        if dims != result:
            spare = len(dims) - len(result)
            result = tuple(map(stretched, (ONE,) * spare + result, (ONE,) * -spare + dims))
    return result


def must_be(output: str, value: Shape, wanted: Shape) -> Sizes:
    if value.dims is None or wanted.dims is None:
        return wanted.dims if value.dims is None else value.dims
    if len(value.dims) != len(wanted.dims) or not all(map(overlap, value.dims, wanted.dims)):
        raise Failure(f"output {Shape(output, value.dims)} must have the shape of {wanted}")
    return tuple(map(both, value.dims, wanted.dims))


def shaped(dims: Sizes) -> Sizes:
    if any(dim.most < 0 for dim in dims or ()):
        raise Failure(f"{describe(dims)} is no shape, since a dim is negative")
    return None if dims is None else tuple(both(dim, ANY_DIM) for dim in dims)


def all_axes(x: Shape) -> Sizes:
    return None if x.dims is None else tuple(map(exactly, range(len(x.dims))))


def or_all_axes(x: Shape, axes: Sizes) -> Sizes:
    return all_axes(x) if axes == () else axes


def _reduced(x: Shape, axes: Sizes) -> Sequence[int] | None:
    found = [axis_of(x, axis) for axis in axes or ()]
    return None if x.dims is None or axes is None or None in found else sorted({at or 0 for at in found})


def axes_of(x: Shape, axes: Sizes) -> Sizes:
    """From 0, in order, each once."""
    found = _reduced(x, axes)
    return None if found is None else tuple(map(exactly, found))


def sizes_along(x: Shape, axes: Sizes) -> Sizes:
    found = _reduced(x, axes)
    return None if x.dims is None or found is None else tuple(x.dims[at] for at in found)


def reduce(x: Shape, axes: Sizes, keep: Size) -> Sizes:
    found = _reduced(x, axes)
    if x.dims is None or not keep.fixed or (found is None and keep == ZERO):
        return None
    if found is None:
        return tuple(either(dim, ONE) for dim in x.dims)
    return tuple(ONE if at in found else dim for at, dim in enumerate(x.dims) if keep != ZERO or at not in found)


def extreme(x: Shape, axes: Sizes, keep: Size) -> Sizes:
    if size_bounds.count(sizes_along(x, axes) or ()) == ZERO:
        raise Failure(f"{x}: a maximum or a minimum of no elements is undefined")
    return reduce(x, axes, keep)
