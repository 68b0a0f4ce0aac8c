"""What each lesson's check tries and asks for. All of it is behaviour on the model, so any right answer passes."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from opgen.base.arrays import Array
from opgen.base.language import Texts
from opgen.base.signature import UNKNOWN_RANK, Shape
from opgen.model import RunResult

# Says what is wrong with how a large tensor of so many elements was handled, if anything.
Demand = Callable[[RunResult, int, Texts], str | None]


class Case(NamedTuple):
    shape: Shape
    values: tuple[float, float] = (-4, 4)  # the range of the input
    dtype: str = "float32"
    soc: str = "Ascend910B2"


class Exercise(NamedTuple):
    cases: Sequence[Case]  # from what the exercise gets right as given, to what is hardest
    surprise: Callable[[Random], Case]  # draws a case that an answer cannot have been fitted to
    large: Case  # the one that the demands are made of
    demands: Sequence[Demand]
    reference: Callable[..., Array] = lambda x: np.maximum(x, 0)
    further_inputs: Callable[[Array], dict[str, Array]] = lambda x: {}  # after x, which they go with


def _vectorised(run: RunResult, elements: int, texts: Texts) -> str | None:
    """Leaves room for a scalar tail, and for a few calls to each 256-byte repeat."""
    counts = run.counts
    if counts.scalar_accesses <= elements / 100 and 0 < counts.vector_calls <= elements / 16:
        return None
    return texts("scalar-loop", elements=elements, scalar=counts.scalar_accesses, vector=counts.vector_calls)


def _shared(run: RunResult, _elements: int, texts: Texts) -> str | None:
    """No core does more than twice its fair share."""
    share = max(run.counts.core_bytes) / max(sum(run.counts.core_bytes), 1)
    return None if share <= 2 / run.chip.cores else texts("idle-cores", share=share, cores=run.chip.cores)


def _large_double_buffers(run: RunResult, _elements: int, texts: Texts) -> str | None:
    """When each core has several tiles, the average copy is more than half a tile, so it tells four from two."""
    counts = run.counts
    average = (counts.gm_read_bytes + counts.gm_write_bytes) // max(counts.copies, 1)
    if average < 12 * 1024:
        return texts("small-tiles", bytes=average)
    return None if counts.ub_bytes >= 4 * average else texts("single-buffers", ub=counts.ub_bytes)


def _large_blocks(run: RunResult, elements: int, texts: Texts) -> str | None:
    """Of a product whose w has twice the elements of x. Blocks of 128 x 256 read each of them four times."""
    times = run.counts.gm_read_bytes / (3 * elements * np.dtype(np.float16).itemsize)
    return None if times <= 5 else texts("small-blocks", times=times)


def _long_bursts(run: RunResult, _elements: int, texts: Texts) -> str | None:
    counts = run.counts
    average = (counts.gm_read_bytes + counts.gm_write_bytes) // max(counts.gm_bursts, 1)
    return None if average > 384 else texts("short-bursts", bytes=average)


def _cases(*shapes: Shape) -> list[Case]:
    return [Case(shape) for shape in shapes]


def _whole_blocks(random: Random) -> Case:
    return Case((8 * random.randint(1, 5000),))


def _any_length(random: Random) -> Case:
    return Case((random.randint(1, 200_000),))


def _any_rank(random: Random) -> Case:
    return Case(tuple(random.randint(1, 4) for _ in range(random.randint(1, 8))))


def _any_matrix(random: Random) -> Case:
    return Case((random.randint(1, 100), random.randint(1, 1000)))


def _any_heads(random: Random) -> Case:
    return Case((random.randint(1, 50), random.randint(1, 40), 16 * random.randint(1, 16)))


def _factor(m: int, k: int) -> Case:
    """With a w of -1, 0 and 1, float32 holds every sum of such values exactly, in whatever order."""
    return Case((m, k), (1, 4), "float16")


def _any_factor(random: Random) -> Case:
    return _factor(16 * random.randint(1, 12), 16 * random.randint(1, 50))


def _weight(x: Array) -> dict[str, Array]:
    return {"w": np.random.default_rng(x.shape).integers(-1, 2, (2 * len(x), x.shape[1])).astype(x.dtype)}


def _positions_and_cache(x: Array) -> dict[str, Array]:
    """The cosines and sines are eighths, which every dtype holds exactly."""
    rng = np.random.default_rng(x.shape)
    cache = rng.integers(-8, 9, (100, x.shape[-1])) / 8
    return {"position": rng.integers(0, len(cache), len(x), np.int32), "cache": cache.astype(x.dtype)}


def _rotary(x: Array, position: Array, cache: Array) -> Array:
    (a, b), (cos, sin) = np.split(x, 2, axis=-1), np.split(cache[position][:, None], 2, axis=-1)
    return np.concatenate([a * cos - b * sin, b * cos + a * sin], axis=-1)


_LARGE = Case((1_000_000,))
_FULL_SPEED = (_vectorised, _shared)

EXERCISES = {
    "first-relu": Exercise(_cases((8,), (2048,), (5000,)), _whole_blocks, Case((100_000,)), [_vectorised]),
    "many-cores": Exercise(
        [*_cases((8,), (384,), (1000,)), Case((200_008,), soc="Ascend910B4")], _whole_blocks, _LARGE, _FULL_SPEED
    ),
    "tails": Exercise(_cases((96,), (100,), (1,), (7,), (2049,)), _any_length, Case((1_000_003,)), _FULL_SPEED),
    "ub-budget": Exercise(
        _cases((1000,), (1,), (600_001,)), _any_length, Case((3_000_001,)), [*_FULL_SPEED, _large_double_buffers]
    ),
    "dynamic-shapes": Exercise(
        _cases((1, 3, 32, 32), (2, 3, 32, 32), (1000,), (7, 9), (2, 3, 4, 5, 6), (), (4, 0, 8)),
        _any_rank,
        Case((4, 3, 299, 299)),
        _FULL_SPEED,
    ),
    "tiles-2d": Exercise(
        _cases((32, 256), (32, 512), (20, 264), (5, 3), (33, 601), (1, 1)), _any_matrix, Case((1530, 700)), _FULL_SPEED
    ),
    "scratch": Exercise(
        _cases((1000,), (1,), (100_001,)), _any_length, _LARGE, _FULL_SPEED, lambda x: np.where(x > 0, x, x / 4)
    ),
    "reduction": Exercise(
        [
            Case((2, 9), (1, 4)),
            Case((2, 16), (-4, -1)),
            Case((2, 9), (-4, -1)),
            Case((3, 1), (-4, -1)),
            Case((50, 126), (-3e38, -2e38)),
            Case((100, 15)),
            Case((3, 8191), (-4, -1)),
        ],
        _any_matrix,
        Case((480, 2001)),
        _FULL_SPEED,
        lambda x: x.max(axis=1),
    ),
    "dtypes": Exercise(
        [
            Case((length,), (-limit, limit), dtype)
            for dtype in ("float16", "bfloat16")
            for length, limit in ((1000, 4), (1000, 1000), (100_001, 60_000))
        ],
        lambda random: _any_length(random)._replace(values=(-500, 500), dtype="bfloat16"),
        _LARGE._replace(dtype="float16"),
        [_shared, _vectorised],
        lambda x: np.sqrt(x * x + 1),
    ),
    "skeleton": Exercise(
        [*_cases((1, 1, 16), (1, 3, 16), (5, 2, 48), (2, 300, 64)), Case((7, 8, 128), dtype="float16")],
        _any_heads,
        Case((200, 32, 128)),
        [_vectorised],
        _rotary,
        _positions_and_cache,
    ),
    "cube-tiles": Exercise(
        [_factor(16, 16), _factor(144, 64), _factor(16, 128), _factor(32, 80), _factor(16, 512), _factor(160, 336)],
        _any_factor,
        _factor(512, 512),
        [_large_blocks, _long_bursts],
        lambda x, w: x @ w.T,
        _weight,
    ),
}

BROADCAST_CASES: Sequence[tuple[Shape, Shape]] = (
    ((2, 3), (2, 3)),
    ((5, 1, 3), (4, 1)),
    ((), (2, 3)),
    ((2, 3), (2, 4)),
    ((0,), (1,)),
    ((-1,), (1,)),
    ((-1,), (3,)),
    (UNKNOWN_RANK, (2, 3)),
)


def more_broadcast_cases(random: Random) -> Iterator[tuple[Shape, Shape]]:
    """Every pair of small shapes, and some of high rank that mostly fit."""
    small = [dims for rank in range(3) for dims in itertools.product((-1, 0, 1, 2, 3), repeat=rank)]
    yield from itertools.product([*small, UNKNOWN_RANK], repeat=2)
    for _ in range(100):
        full = [random.randint(2, 5000) for _ in range(8)]
        a, b = (tuple(random.choice((dim, dim, 1, -1)) for dim in full[random.randint(0, 7) :]) for _ in "ab")
        yield from ((a, b), random.choice([(a, UNKNOWN_RANK), (UNKNOWN_RANK, b), (a, (*b, 7))]))


def broadcast_choices(a: Shape, b: Shape) -> list[tuple[int, ...]] | None:
    """The right answers for each dim of the output, or None where the shapes must be refused."""
    if UNKNOWN_RANK in (a, b):
        return [UNKNOWN_RANK]
    columns = itertools.zip_longest(reversed(a), reversed(b), fillvalue=1)
    choices = [tuple(sorted(set(column) - {1})) or (1,) for column in columns][::-1]
    return None if any(len(dims) > 1 and -1 not in dims for dims in choices) else choices
