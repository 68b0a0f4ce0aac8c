"""The shape of each view and reduction, held against NumPy, and its bounds against the shapes within them."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

from opgen.ir.inference import shape_bounds, size_bounds, view_bounds
from opgen.ir.inference.shape_bounds import Shape
from opgen.ir.inference.size_bounds import INT64_MIN, Failure, Size, exactly

HUGE = 2**63 - 1


def _window(x: Any, begins: Any, sizes: Any, steps: Any) -> Any:
    if max(map(len, (begins, sizes, steps))) > x.ndim:
        raise IndexError
    for axis in range(x.ndim):
        begin, size, step = ((*given, *[rest] * 9)[axis] for given, rest in ((begins, 0), (sizes, -1), (steps, 1)))
        start = begin + x.shape[axis] if begin < 0 else begin
        stop = x.shape[axis] if size == -1 else start + size
        if not 0 <= start <= stop <= x.shape[axis]:
            raise IndexError
        x = np.moveaxis(np.moveaxis(x, axis, 0)[start:stop][::step], 0, axis)
    return x


def _along(x: Any, axis: int, key: Any) -> Any:
    return x[(slice(None),) * range(x.ndim)[axis] + (key,)]


def _take(function: Any) -> Callable[..., Any]:
    def take(x: Any, indices: Any, axis: int) -> Any:
        if x.shape[axis] == 0 and indices.size:  # NumPy lets it pass where another dim is 0 too
            raise IndexError
        return function(x, indices.astype(int), axis)

    return take


def _reduction(function: Any) -> Callable[..., Any]:
    return lambda x, axes, keep: function(x, tuple({range(x.ndim)[a] for a in axes}), keepdims=bool(keep))


def _reshape(x: Any, dims: Any) -> Any:
    if min(dims, default=0) < -1:  # NumPy reads any negative size as -1, and promises only that one
        raise ValueError
    return x.reshape(dims)


def _ranked(function: Any) -> Callable[..., Any]:
    """NumPy lets some functions give a scalar an axis."""
    return lambda x, axis, *rest: function(x, range(x.ndim)[axis], *rest)


# The function, NumPy's, and their arguments: a tensor, an axis, an index, a list, a count, a positive one, a flag.
CALLS: list[tuple[Callable[..., Any], Callable[..., Any], str]] = [
    (view_bounds.slice_, lambda x, axis, *ends: _along(x, axis, slice(*ends)), "taiii"),
    (view_bounds.window, _window, "tlll"),
    (view_bounds.piece, _ranked(lambda x, axis, count: np.split(x, count, axis)[0]), "tap"),
    (view_bounds.select, _along, "tac"),
    (view_bounds.unsqueeze, np.expand_dims, "ta"),
    (view_bounds.squeeze, _ranked(np.squeeze), "ta"),
    (view_bounds.reshape, _reshape, "tl"),
    (view_bounds.permute, np.transpose, "tl"),
    (view_bounds.reverse_axes, np.transpose, "t"),
    (view_bounds.swap_axes, np.swapaxes, "taa"),
    (view_bounds.move_axis, np.moveaxis, "taa"),
    (view_bounds.flip, np.flip, "tl"),
    (view_bounds.broadcast_to, np.broadcast_to, "tl"),
    (view_bounds.repeat, _ranked(lambda x, axis, n: np.repeat(x, len(np.zeros(n)), axis)), "tac"),
    (view_bounds.tile, lambda x, counts: np.tile(x, np.zeros(counts).shape), "tl"),
    (view_bounds.arange, np.arange, "c"),
    (view_bounds.concat, lambda axis, *parts: np.concatenate(parts, axis), "attt"),
    (view_bounds.take, _take(np.take), "tta"),
    (view_bounds.take_along, _take(np.take_along_axis), "tta"),
    (shape_bounds.broadcast, lambda a, b, c: a + b + c, "ttt"),
    (shape_bounds.reduce, _reduction(np.sum), "tlf"),
    (shape_bounds.extreme, _reduction(np.max), "tlf"),
]


def _draw(rng: random.Random, kind: str, rank: int) -> Any:
    count = rank if rng.random() < 0.7 else rng.randint(0, 3)
    return {
        "t": lambda: np.zeros([rng.choice([0, 1, 1, 2, 2, 2, 2, 6]) for _ in range(count)]),
        "a": lambda: rng.randint(-rank - 1, rank),
        "i": lambda: rng.choice([*range(-7, 8), HUGE, INT64_MIN]),
        "l": lambda: tuple(rng.choice([-2, -1, -1, 0, 0, 1, 1, 1, 2, 2, 6]) for _ in range(count)),
        "c": lambda: rng.randint(-2, 4),
        "p": lambda: rng.randint(1, 3),
        "f": lambda: rng.randint(0, 1),
    }[kind]()


def _bounds(value: Any, size: Callable[[int, int], Size]) -> Any:
    if isinstance(value, np.ndarray):
        return Shape("x", tuple(size(dim, 0) for dim in value.shape))
    return tuple(size(each, INT64_MIN) for each in value) if isinstance(value, tuple) else size(value, INT64_MIN)


def _around(rng: random.Random, number: int, floor: int) -> Size:
    least = rng.choice([number, number, number - rng.randint(0, 4), floor])
    return Size(max(least, floor), min(rng.choice([number, number, number + rng.randint(0, 9), HUGE]), HUGE))


@pytest.mark.parametrize(("ours", "theirs", "kinds"), CALLS, ids=[call[0].__name__ for call in CALLS])
def test_a_shape_is_numpys_and_lies_within_its_bounds(ours: Any, theirs: Any, kinds: str) -> None:
    rng, accepted = random.Random(1), 0
    for _ in range(600):
        rank = rng.randint(0, 3)
        args = [_draw(rng, kind, rank) for kind in kinds]
        exact = [_bounds(arg, lambda number, _: exactly(number)) for arg in args]
        try:
            expected = np.shape(theirs(*args))
        except (ValueError, IndexError):
            with pytest.raises(Failure):
                ours(*exact)
            continue
        accepted += 1
        assert ours(*exact) == tuple(map(exactly, expected)), args
        for _ in range(4):
            wide = list(exact)
            for at, kind in enumerate(kinds):
                if kind != "p" and (kind == "t" or rng.random() < 0.2):
                    wide[at] = _bounds(args[at], lambda number, floor: _around(rng, number, floor))
                if kind in "tl" and rng.random() < 0.05:
                    wide[at] = Shape("x", None) if kind == "t" else None
            if (dims := ours(*wide)) is not None:
                assert len(dims) == len(expected) and all(map(Size.holds, dims, expected)), (args, wide)
    assert accepted >= 40


ARITHMETIC = {
    size_bounds.add: int.__add__,
    size_bounds.subtract: int.__sub__,
    size_bounds.multiply: int.__mul__,
    size_bounds.divide: int.__floordiv__,
    size_bounds.remainder: int.__mod__,
    size_bounds.smaller: min,
    size_bounds.larger: max,
    size_bounds.less: int.__lt__,
    size_bounds.equal: int.__eq__,
}


@pytest.mark.parametrize("ours", ARITHMETIC, ids=lambda function: function.__name__)
def test_arithmetic_is_pythons_unless_it_leaves_int64(ours: Any) -> None:
    rng = random.Random(2)
    numbers = [*range(-3, 8), HUGE, HUGE - 1, INT64_MIN, 2**62, -(2**32)]
    for a, b in ((a, b) for a in numbers for b in numbers):
        undefined = b == 0 and ours in (size_bounds.divide, size_bounds.remainder)
        expected = HUGE + 1 if undefined else ARITHMETIC[ours](a, b)
        if not INT64_MIN <= expected <= HUGE:
            with pytest.raises(Failure):
                ours(exactly(a), exactly(b))
            continue
        assert ours(exactly(a), exactly(b)) == exactly(expected)
        for _ in range(5):
            assert ours(_around(rng, a, INT64_MIN), _around(rng, b, INT64_MIN)).holds(expected)
