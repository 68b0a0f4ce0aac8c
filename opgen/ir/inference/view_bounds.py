"""The shape that each view gives. The headers `lib/op_host/bounds_of_*.h` are the same in C++."""

from __future__ import annotations

from opgen.base.signature import INT64_MAX
from opgen.ir.inference.shape_bounds import MAX_LENGTH, Shape, any_dims, axis_of, shaped, stretched
from opgen.ir.inference.size_bounds import (
    ANY_DIM,
    ONE,
    ZERO,
    Failure,
    Size,
    Sizes,
    both,
    count,
    describe,
    exactly,
    larger,
    overlap,
    plus,
    quotient,
    times,
)

_REST = Size(-1, -1)
_FAR = MAX_LENGTH + 2  # an index or a step beyond this acts as this one does
_MAX_ARANGE = 2**31


def _spliced(x: Shape, at: int, *dims: Size) -> tuple[Size, ...]:
    assert x.dims is not None
    return (*x.dims[:at], *dims, *x.dims[at + 1 :])


# Parts of a tensor


def _near(index: Size) -> int:
    return max(-_FAR, min(index.least, _FAR))


def _sliced(dim: Size, start: int, stop: int, step: int) -> Size:
    """The length changes its slope only where the dim passes `start` or `stop`, so its extremes lie there."""

    def span(size: int) -> int:
        first, last, _ = slice(start, stop, step).indices(size)
        return max(last - first if step > 0 else first - last, 0)

    least, most = min(dim.least, MAX_LENGTH), min(dim.most, MAX_LENGTH)
    bends = () if dim.fixed else (abs(end) + nudge for end in (start, stop) for nudge in (-1, 0, 1))
    lengths = [-(-span(max(least, min(size, most))) // abs(step)) for size in (least, most, *bends)]
    endless = not dim.fixed and dim.most > most and span(most) > span(most - 1)
    return Size(min(lengths), INT64_MAX if endless else max(lengths))


def slice_(x: Shape, axis: Size, start: Size, stop: Size, step: Size) -> Sizes:
    at = axis_of(x, axis)
    if step == ZERO:
        raise Failure(f"{x} cannot be sliced with a step of 0")
    if x.dims is None or at is None:
        return any_dims(x)
    known = start.fixed and stop.fixed and step.fixed
    dim = x.dims[at]
    return _spliced(x, at, _sliced(dim, _near(start), _near(stop), _near(step)) if known else Size(0, dim.most))


def window(x: Shape, begins: Sizes, sizes: Sizes, steps: Sizes) -> Sizes:
    if x.dims is None or begins is None or sizes is None or steps is None:
        return any_dims(x)
    if (listed := max(len(begins), len(sizes), len(steps))) > len(x.dims):
        raise Failure(f"{x} cannot be sliced: the rank is {len(x.dims)}, not {listed}")
    result = []
    for at, dim in enumerate(x.dims):
        begin, size, step = (
            given[at] if at < len(given) else whole for given, whole in ((begins, ZERO), (sizes, _REST), (steps, ONE))
        )
        if step == ZERO or size.most < -1:
            raise Failure(f"{x} cannot be sliced: dim {at} has the size {size.dim} and the step {step.dim}")
        if not (begin.fixed and size.fixed and step.fixed):
            result.append(Size(0, dim.most))
            continue
        start, stride = _near(begin), abs(_near(step))
        rest = exactly(-start) if start < 0 else larger(plus(dim, exactly(-start)), ZERO)
        if abs(start) > min(dim.most, MAX_LENGTH) or size.least > rest.most:
            room = f"no room for begin {begin.least} and size {size.least}"
            raise Failure(f"{x} cannot be sliced: dim {at} is {dim.dim}, which has {room}")
        least, most = rest if size == _REST else size
        result.append(Size(-(-least // stride), most if most == INT64_MAX else -(-most // stride)))
    return tuple(result)


def piece(x: Shape, axis: Size, pieces: Size) -> Sizes:
    at = axis_of(x, axis)
    if x.dims is None or at is None:
        return any_dims(x)
    if (each := quotient(x.dims[at], pieces)).least > each.most:
        raise Failure(f"{x} cannot be split into {pieces.least} equal pieces: dim {at} is {x.dims[at].dim}")
    return _spliced(x, at, each)


def select(x: Shape, axis: Size, index: Size) -> Sizes:
    at = axis_of(x, axis)
    if x.dims is None or at is None:
        return any_dims(x, -1)
    if index.fixed and not -x.dims[at].most <= index.least < x.dims[at].most:
        raise Failure(f"{x}: index {index.least} is out of range for dim {at}")
    return _spliced(x, at)


# The same elements in the same order


def unsqueeze(x: Shape, axis: Size) -> Sizes:
    at = axis_of(x, axis, 1)
    return any_dims(x, 1) if x.dims is None or at is None else (*x.dims[:at], ONE, *x.dims[at:])


def squeeze(x: Shape, axis: Size) -> Sizes:
    at = axis_of(x, axis)
    if x.dims is None or at is None:
        return any_dims(x, -1)
    if not x.dims[at].holds(1):
        raise Failure(f"{x} cannot be squeezed: dim {at} is not 1")
    return _spliced(x, at)


def reshape(x: Shape, dims: Sizes) -> Sizes:
    if dims is None:
        return None

    def refusal(why: str) -> Failure:
        return Failure(f"{x} cannot be reshaped to {describe(dims)}: {why}")

    if dims.count(_REST) > 1 or any(dim.most < -1 for dim in dims):
        raise refusal("only one size may be negative, and that is -1")
    if any(dim.least < 0 and not dim.fixed for dim in dims):
        return tuple(ANY_DIM if dim.least < 0 else dim for dim in dims)
    total, given = ANY_DIM if x.dims is None else count(x.dims), count(dim for dim in dims if dim != _REST)
    if _REST not in dims:
        if not overlap(total, given):
            raise refusal("the numbers of elements differ")
        return dims
    if given == ZERO:
        raise refusal("beside a 0, the -1 could be any size")
    if (rest := quotient(total, given)).least > rest.most:
        raise refusal("its elements do not divide evenly")
    return tuple(rest if dim == _REST else dim for dim in dims)


# The same elements in another order


def _distinct_axes(x: Shape, axes: tuple[Size, ...]) -> list[int | None]:
    found: list[int | None] = []
    for axis in axes:
        if (at := axis_of(x, axis)) is not None and at in found:
            raise Failure(f"{x}: axis {at} is listed twice in {describe(axes)}")
        found.append(at)
    return found


def permute(x: Shape, axes: Sizes) -> Sizes:
    if axes is None:
        return any_dims(x)
    if x.dims is not None and len(axes) != len(x.dims):
        raise Failure(f"{x} cannot be transposed by {describe(axes)}: the rank is {len(x.dims)}, not {len(axes)}")
    return tuple(ANY_DIM if x.dims is None or at is None else x.dims[at] for at in _distinct_axes(x, axes))


def reverse_axes(x: Shape) -> Sizes:
    return None if x.dims is None else x.dims[::-1]


def swap_axes(x: Shape, first: Size, second: Size) -> Sizes:
    a, b = axis_of(x, first), axis_of(x, second)
    if x.dims is None or a is None or b is None:
        return any_dims(x)
    dims = list(x.dims)
    dims[a], dims[b] = dims[b], dims[a]
    return tuple(dims)


def move_axis(x: Shape, source: Size, destination: Size) -> Sizes:
    a, b = axis_of(x, source), axis_of(x, destination)
    if x.dims is None or a is None or b is None:
        return any_dims(x)
    others = _spliced(x, a)
    return (*others[:b], x.dims[a], *others[b:])


def flip(x: Shape, axes: Sizes) -> Sizes:
    _distinct_axes(x, axes or ())
    return x.dims


# More elements


def broadcast_to(x: Shape, dims: Sizes) -> Sizes:
    dims = shaped(dims)
    if x.dims is not None and dims is not None:
        pairs = zip(reversed(x.dims), reversed(dims), strict=False)
        if len(x.dims) > len(dims) or not all(own.holds(1) or overlap(own, dim) for own, dim in pairs):
            raise Failure(f"{x} does not broadcast to {describe(dims)}")
    return dims


def _copies(x: Shape, copies: Size) -> Size:
    if copies.most < 0:
        raise Failure(f"{x} cannot be repeated {copies.dim} times")
    return both(copies, ANY_DIM)


def repeat(x: Shape, axis: Size, copies: Size) -> Sizes:
    at, copies = axis_of(x, axis), _copies(x, copies)
    return any_dims(x) if x.dims is None or at is None else _spliced(x, at, times(x.dims[at], copies))


def tile(x: Shape, counts: Sizes) -> Sizes:
    copies = tuple(_copies(x, each) for each in counts or ())
    if x.dims is None or counts is None:
        return None
    spare = len(copies) - len(x.dims)
    return tuple(map(times, (ONE,) * spare + x.dims, (ONE,) * -spare + copies))


def arange(size: Size) -> Sizes:
    if size.least > _MAX_ARANGE:
        raise Failure(f"arange({size.least}) does not fit int32")
    return (larger(size, ZERO),)


def concat(axis: Size, *shapes: Shape) -> Sizes:
    first = next((shape for shape in shapes if shape.dims is not None), shapes[0])
    at = axis_of(first, axis)
    if first.dims is None or at is None:
        return any_dims(first)
    result = list(_spliced(first, at, ZERO))
    for other in shapes:
        dims = (ANY_DIM,) * len(result) if other.dims is None else other.dims
        if len(dims) != len(result):
            raise Failure(f"{first} and {other} do not concatenate: the rank is {len(result)} and {len(dims)}")
        for index, dim in enumerate(dims):
            if index != at and not overlap(result[index], dim):
                clash = f"dim {index} is {result[index].dim} and {dim.dim}"
                raise Failure(f"{first} and {other} do not concatenate: {clash}")
            result[index] = (plus if index == at else both)(result[index], dim)
    return tuple(result)


# Elements that indices choose


def crop(x: Shape, axis: Size, dims: Sizes) -> Sizes:
    at, dims = axis_of(x, axis), shaped(dims)
    if x.dims is None or at is None or dims is None:
        return any_dims(x)
    pairs = enumerate(zip(x.dims, dims, strict=False))
    if len(dims) != len(x.dims) or any(index != at and dim.least > own.most for index, (own, dim) in pairs):
        raise Failure(f"{x} does not cover {describe(dims)} beside dim {at}")
    return (*dims[:at], x.dims[at], *dims[at + 1 :])


def _require_elements(x: Shape, at: int, indices: Shape) -> None:
    if x.dims is not None and x.dims[at] == ZERO and indices.dims is not None and count(indices.dims).least > 0:
        raise Failure(f"{indices} cannot index {x}: dim {at} is empty")


def take(x: Shape, indices: Shape, axis: Size) -> Sizes:
    at = axis_of(x, axis)
    if indices.dims is None:
        return None
    if at is None:
        return any_dims(x, len(indices.dims) - 1)
    _require_elements(x, at, indices)
    return _spliced(x, at, *indices.dims)


def take_along(x: Shape, indices: Shape, axis: Size) -> Sizes:
    at = axis_of(x, axis)
    if x.dims is None or indices.dims is None or at is None:
        return any_dims(indices if x.dims is None else x)
    if len(x.dims) != len(indices.dims):
        raise Failure(f"{indices} cannot index {x}: the rank is {len(indices.dims)} and {len(x.dims)}")
    _require_elements(x, at, indices)
    result = tuple(map(stretched, _spliced(x, at, indices.dims[at]), indices.dims))
    for index, dim in enumerate(result):
        if dim.least > dim.most:
            clash = f"dim {index} is {indices.dims[index].dim} and {x.dims[index].dim}"
            raise Failure(f"{indices} cannot index {x}: {clash}")
    return result
