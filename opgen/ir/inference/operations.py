"""Each rule as a function of shapes. An argument of None is a constant input whose value is not there yet."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from opgen.base.errors import RefusalError
from opgen.base.signature import INT64_MAX, MAX_RANK, UNKNOWN_DIM, UNKNOWN_RANK, Shape, format_shape
from opgen.ir.inference.arguments import resolve_axis
from opgen.ir.inference.intervals import bounds_of, exactly, product

Listed = tuple[int, ...] | None


class Named(NamedTuple):
    name: str
    shape: Shape

    def __str__(self) -> str:
        return f"{self.name} {format_shape(self.shape)}"


def broadcast(op: str, inputs: Sequence[Named], resolve_unknown: bool) -> Shape:
    rank = max(len(tensor.shape) for tensor in inputs)
    result = []
    for axis in range(-rank, 0):
        column = [(tensor, tensor.shape[axis]) for tensor in inputs if len(tensor.shape) >= -axis]
        known = [(tensor, size) for tensor, size in column if size not in (1, UNKNOWN_DIM)]
        for tensor, size in known[1:]:
            first, first_size = known[0]
            if size != first_size:
                raise RefusalError(
                    f"[{op}] {first} and {tensor} do not broadcast: dim {axis} is {first_size} and {size}"
                )
        unknown = any(size == UNKNOWN_DIM for _, size in column) and not (known and resolve_unknown)
        result.append(UNKNOWN_DIM if unknown else known[0][1] if known else 1)
    return tuple(result)


def reduce(op: str, x: Named, axes: Listed, keep: bool) -> Shape:
    if axes is None:
        return tuple(1 if dim == 1 else UNKNOWN_DIM for dim in x.shape) if keep else UNKNOWN_RANK
    reduced = {resolve_axis(axis, len(x.shape), f"[{op}] {x}") for axis in axes}
    return tuple(1 if axis in reduced else dim for axis, dim in enumerate(x.shape) if keep or axis not in reduced)


def concat(op: str, inputs: Sequence[Named], axis: Listed) -> Shape:
    first, rank = inputs[0], len(inputs[0].shape)
    for other in inputs:
        if len(other.shape) != rank:
            raise RefusalError(
                f"[{op}] {first} and {other} do not concatenate: the rank is {rank} and {len(other.shape)}"
            )
    if axis is None:
        return (UNKNOWN_DIM,) * rank
    if len(axis) != 1:
        raise RefusalError(f"[{op}] {first} is concatenated along one axis, not {format_shape(axis)}")
    joined, result = resolve_axis(axis[0], rank, f"[{op}] {first}"), []
    for index in range(rank):
        known = [tensor for tensor in inputs if tensor.shape[index] != UNKNOWN_DIM]
        sizes = [tensor.shape[index] for tensor in known]
        if index == joined:
            result.append(sum(sizes) if len(known) == len(inputs) else UNKNOWN_DIM)
            continue
        for other, size in zip(known, sizes, strict=True):
            if size != sizes[0]:
                clash = f"dim {index} is {sizes[0]} and {size}"
                raise RefusalError(f"[{op}] {known[0]} and {other} do not concatenate: {clash}")
        result.append(sizes[0] if sizes else UNKNOWN_DIM)
    if sum(max(tensor.shape[joined], 0) for tensor in inputs) >= INT64_MAX:
        raise RefusalError(f"[{op}] {first} and the rest do not concatenate: dim {joined} overflows")
    return tuple(result)


def split(op: str, x: Named, pieces: int, axis: Listed) -> Shape:
    if axis is None:
        return (UNKNOWN_DIM,) * len(x.shape)
    subject = f"[{op}] {x} cannot be split into {pieces} equal pieces"
    index = resolve_axis(axis[0], len(x.shape), subject)
    if (size := x.shape[index]) != UNKNOWN_DIM and size % pieces:
        raise RefusalError(f"{subject}: dim {index} is {size}")
    return (*x.shape[:index], UNKNOWN_DIM if size == UNKNOWN_DIM else size // pieces, *x.shape[index + 1 :])


def transpose(op: str, x: Named, perm: Listed) -> Shape:
    rank = len(x.shape)
    if perm is None:
        return (UNKNOWN_DIM,) * rank
    subject = f"[{op}] {x} cannot be transposed by {format_shape(perm)}"
    if len(perm) != rank:
        raise RefusalError(f"{subject}: the rank is {rank}, not {len(perm)}")
    order: list[int] = []
    for listed in perm:
        if (axis := resolve_axis(listed, rank, subject)) in order:
            raise RefusalError(f"{subject}: axis {axis} is listed twice")
        order.append(axis)
    return tuple(x.shape[axis] for axis in order)


def slice_(op: str, x: Named, begin: Listed, size: Listed, step: Listed) -> Shape:
    rank = len(x.shape)
    if begin is None or size is None or step is None:
        return (UNKNOWN_DIM,) * rank
    subject = f"[{op}] {x} cannot be sliced"
    if (listed := max(len(begin), len(size), len(step))) > rank:
        raise RefusalError(f"{subject}: the rank is {rank}, not {listed}")
    result = []
    for axis, (dim, (start, length, stride)) in enumerate(zip(x.shape, cuts(begin, size, step, rank), strict=True)):
        if not 0 < abs(stride) < INT64_MAX or length < -1:
            raise RefusalError(f"{subject}: dim {axis} has the size {length} and the step {stride}")
        # What lies from `start` to the end. A negative start tells that even of an unknown dim.
        limit = INT64_MAX if dim == UNKNOWN_DIM else dim
        rest = -start if start < 0 else limit - start
        if dim == UNKNOWN_DIM and start >= 0:
            rest = limit
        if abs(start) > limit or length > rest or INT64_MAX in (abs(start), length):
            raise RefusalError(f"{subject}: dim {axis} is {dim}, which has no room for begin {start} and size {length}")
        open_ended = length == -1 and start >= 0 and dim == UNKNOWN_DIM
        result.append(UNKNOWN_DIM if open_ended else -(-(rest if length == -1 else length) // abs(stride)))
    return tuple(result)


def cuts(begin: Sequence[int], size: Sequence[int], step: Sequence[int], rank: int) -> list[tuple[int, int, int]]:
    """The begin, size and step of each axis. Axes past the end of a list are taken whole."""
    padded = ((*values, *[default] * rank)[:rank] for values, default in ((begin, 0), (size, -1), (step, 1)))
    return list(zip(next(padded), next(padded), next(padded), strict=True))


def reshape(op: str, x: Named, dims: Listed) -> Shape:
    if dims is None:
        return UNKNOWN_RANK
    subject = f"[{op}] {x} cannot be reshaped to {format_shape(dims)}"
    if len(dims) > MAX_RANK or min(dims, default=0) < -1 or dims.count(-1) > 1:
        raise RefusalError(f"{subject}: a shape has up to {MAX_RANK} sizes, of which one may be -1")
    if any(product(bounds).is_empty for bounds in (bounds_of(x.shape) or (), [exactly(d) for d in dims if d != -1])):
        raise RefusalError(f"{subject}: the number of elements overflows")
    given = math.prod(dim for dim in dims if dim != -1)
    if -1 in dims and given == 0:
        raise RefusalError(f"{subject}: beside a 0, the -1 could be any size")
    if UNKNOWN_DIM in x.shape and 0 not in x.shape:
        return dims
    count = math.prod(x.shape)
    if count % given if -1 in dims else count != given:
        wanted = f"a multiple of {given}" if -1 in dims else given
        raise RefusalError(f"{subject}: it has {count} elements, not {wanted}")
    return tuple(count // given if dim == -1 else dim for dim in dims)
