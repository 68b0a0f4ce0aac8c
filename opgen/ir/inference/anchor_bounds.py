"""The shapes of scans, sorts, scatters and matrix products. `lib/op_host/bounds_of_anchors.h` is the same in C++."""

from __future__ import annotations

from itertools import zip_longest

from opgen.ir.inference.shape_bounds import Shape, axis_of, stretched
from opgen.ir.inference.size_bounds import ONE, Failure, Size, Sizes, both, exactly, overlap


def scan(x: Shape, axis: Size) -> Sizes:
    axis_of(x, axis)
    return x.dims


def top_k(x: Shape, count: Size) -> Sizes:
    axis_of(x, exactly(-1))
    if x.dims is None:
        return None
    if not overlap(count, possible := Size(0, x.dims[-1].most)):
        raise Failure(f"{x} has no top {count.dim} along an axis of {x.dims[-1].dim}")
    return (*x.dims[:-1], both(count, possible))


def scatter(x: Shape, updates: Shape, indices: Shape, axis: Size) -> Sizes:
    at = axis_of(x, axis)
    for whole, free in ((updates, -1), (x, at)):
        if whole.dims is None or indices.dims is None:
            continue
        pairs = enumerate(zip(whole.dims, indices.dims, strict=False))
        too_large = free is not None and any(i != free and dim.least > own.most for i, (own, dim) in pairs)
        if too_large or len(whole.dims) != len(indices.dims):
            raise Failure(f"{whole} does not cover the indices {indices}")
    return x.dims


def matmul(a: Shape, b: Shape) -> Sizes:
    """A vector is a row on the left and a column on the right, and the result lacks that dim."""
    refusal = f"{a} and {b} cannot be multiplied"
    if () in (a.dims, b.dims):
        raise Failure(f"{refusal}: one is a scalar")
    if a.dims is None or b.dims is None:
        return None
    if not overlap(left := a.dims[-1], right := b.dims[-2:][0]):
        raise Failure(f"{refusal}: K is {left.dim} and {right.dim}")
    batches = [stretched(*pair) for pair in zip_longest(a.dims[-3::-1], b.dims[-3::-1], fillvalue=ONE)]
    if any(dim.least > dim.most for dim in batches):
        raise Failure(f"{refusal}: their batches do not broadcast")
    return (*batches[::-1], *a.dims[-2:-1], *b.dims[1:][-1:])
