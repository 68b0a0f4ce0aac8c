"""Names the pattern in which an output's wrong elements lie, where several failing runs show one.

A pattern is a part of the output. It is claimed if, in every run, each wrong element lies in that part; if nearly all
of the part's tiles, rows or columns have one; and if so many could not have fallen there by chance.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from opgen.base.arrays import Array
from opgen.model.origins import NOBODY
from opgen.verify.diagnosis.layout import Layout

_CHANCE = 1e-5
_TELLING = 0.2  # the same for a single run
_TILE_SHARE = 0.9  # of a part's elements, that lie in tiles with a wrong one
_PLACE_SHARE = 0.6  # the same for a part of each row or tile. Data such as zeros leaves some right by luck
_LEAST_VALUES = 8
_CLOSE = 0.02
_TAILS = "only tails"
_STEPS = (4, 8, 16, 32, 64, 128, 256)  # the elements of a block or a repeat, in some dtype


class Part(NamedTuple):
    """What a pattern takes in of one run."""

    text: str
    inside: Array
    units: Array  # the number of each element's tile or row. The wrong ones must be in several
    places: Array | None = None  # each element's place in its unit, for a part that lies within the units
    key: object = None  # on which the runs must agree
    # Of a row or a tile, where the part is fitted to the run. It then holds anywhere, so it must show in the longer.
    length: int = 0


Pattern = Callable[[Layout], Part | None]  # None for a run that cannot speak for it or against it


class _Claim(NamedTuple):
    text: str
    parts: list[Array]  # what it takes in of each run

    @property
    def size(self) -> int:
        return sum(int(part.sum()) for part in self.parts)


def find_patterns(runs: Sequence[Layout]) -> list[str]:
    """Which tiles are wrong, where in those, which line made them, and how. Figures are of the first run to show it."""
    whole = [np.ones(run.miss.wrong.size, bool) for run in runs]
    has_tiles, has_writers = all(run.has_tiles for run in runs), all(run.has_writers for run in runs)
    tiles = _narrowest(_TILES if has_tiles else [], runs, whole)
    places = [*_IN_ROWS, *(_IN_TILES if has_tiles else [_tensor_end])]
    places = places if runs[0].miss.indices is None else [_far_elements]
    within = _narrowest(places, runs, tiles.parts if tiles else whole)
    if tiles and within and tiles.text.startswith(_TAILS) and within.text.startswith(_TAILS):
        tiles = None  # the narrower one says it all
    line = _narrowest(_CALLS if has_writers else [], runs, whole)
    return [claim.text for claim in (tiles, within, line) if claim] + _of_the_values(runs)


def _narrowest(patterns: Sequence[Pattern], runs: Sequence[Layout], scopes: Sequence[Array]) -> _Claim | None:
    """Of two that take in the same elements, the earlier."""
    claims = (_weigh(pattern, runs, scopes) for pattern in patterns)
    return min(filter(None, claims), key=lambda claim: claim.size, default=None)


def _weigh(pattern: Pattern, runs: Sequence[Layout], scopes: Sequence[Array]) -> _Claim | None:
    """Within `scopes`, which hold all the wrong elements."""
    insides, keys = [], set()
    total, in_wrong_units, at_wrong_places, share = 0, 0, 0, 1.0
    texts, units, log_chance = [], 0, 0.0
    shortest_telling, longest_silent = math.inf, -1
    for run, scope in zip(runs, scopes, strict=True):
        wrong, part = run.miss.wrong, pattern(run)
        insides.append(scope if part is None else scope & part.inside)
        if part is None:
            continue
        if not part.inside[wrong].all():
            return None
        keys.add(part.key)
        size = int(insides[-1].sum())
        total += size
        in_wrong_units += _reached(part.units, wrong, insides[-1])
        at_wrong_places += size if part.places is None else _reached(part.places, wrong, insides[-1])
        share = _TILE_SHARE if part.places is None else _PLACE_SHARE
        # A run that is all inside, as one short tile is all tail, tells nothing.
        if (own := int(wrong.sum()) * math.log(size / int(scope.sum()))) < math.log(_TELLING):
            texts.append(part.text)
            units, log_chance = units + int(np.count_nonzero(np.bincount(part.units[wrong]))), log_chance + own
            shortest_telling = min(shortest_telling, part.length or math.inf)
        elif size >= _LEAST_VALUES:
            longest_silent = max(longest_silent, part.length)
    filled = min(in_wrong_units, at_wrong_places) >= share * total
    plain = len(keys) == 1 and filled and longest_silent < shortest_telling
    return _Claim(texts[0], insides) if plain and units > 1 and log_chance < math.log(_CHANCE) else None


def _reached(cells: Array, wrong: Array, inside: Array) -> int:
    """How many of the elements inside share their cell with a wrong one."""
    hit = np.bincount(cells[wrong], minlength=int(cells.max()) + 1) > 0
    return int(hit[cells[inside]].sum())


# Cores and tiles.


def _of_tiles(run: Layout, text: str, chosen: Array, key: object = None) -> Part:
    return Part(text, chosen[run.tile], run.tile, key=key)


def _first_wrong_core(run: Layout) -> int:
    return int(run.tile_cores[run.tile[run.miss.first]])


def _one_core(run: Layout) -> Part:
    core = _first_wrong_core(run)
    return _of_tiles(run, f"only one core: core {core}", run.tile_cores == core, core)


def _last_core(run: Layout) -> Part:
    return _of_tiles(run, "only one core: the last", run.tile_cores == run.tile_cores.max())


def _later_cores(run: Layout) -> Part:
    return _of_tiles(run, "every core but the first", run.tile_cores > 0)


def _short_tiles(run: Layout) -> Part | None:
    longest = run.longest_tile
    if run.tile_numbers.max() == 0 and (run.tile_sizes[run.tile[run.miss.wrong]] == longest).any():
        return None  # where no core has a second tile, even the longest may be a tail
    return _of_tiles(run, f"{_TAILS}: the tiles of fewer than {longest:,} elements", run.tile_sizes < longest)


def _last_tiles(run: Layout) -> Part:
    last = np.append(run.tile_cores[1:] != run.tile_cores[:-1], True)
    return _of_tiles(run, "only the last tile of each core", last)


def _first_tiles(run: Layout) -> Part:
    return _of_tiles(run, "only the first tile of each core", run.tile_numbers == 0)


def _later_tiles(run: Layout) -> Part:
    first = max(int(run.tile_numbers[run.tile[run.miss.wrong]].min()), 1)
    text = "every tile but a core's first" + ("" if first == 1 else f" {first}")
    return _of_tiles(run, text, run.tile_numbers >= first, first)


def _alternate_tiles(parity: int, run: Layout) -> Part:
    text = f"every second tile of a core: the {'odd' if parity else 'even'} ones, counted from 0"
    return _of_tiles(run, text, run.tile_numbers % 2 == parity)


# Places in a row or a tile.


def _along(axis: int, run: Layout) -> tuple[Array, Array, int]:
    """Each element's index along an axis, counted from the last; its index in the dims before; and that dim's size."""
    shape = (1, 1, *run.miss.shape)
    outer, index = np.divmod(run.flat // math.prod(shape[len(shape) - axis + 1 :]), shape[-axis])
    return index, outer, shape[-axis]


def _span(first: int, last: int, noun: str) -> str:
    return f"{noun} {first:,}" if first == last else f"{noun}s {first:,} to {last:,}"


def _of_a_dim(axis: int, run: Layout, at_the_end: bool) -> Part | None:
    index, outer, size = _along(axis, run)
    if len(run.miss.shape) <= axis:
        return None
    wrong = index[run.miss.wrong]
    first, last = (int(wrong.min()), size - 1) if at_the_end else (0, int(wrong.max()))
    side = "end" if at_the_end else "start"
    text = f"only the {side}s of rows: {_span(first, last, 'column')} of {size:,}"
    if axis > 1:
        text = f"only the {side} of dim {-axis}: {_span(first, last, 'position')} of {size:,}"
    return Part(text, (index >= first) & (index <= last), outer, index, length=size)


def _ends(axis: int, run: Layout) -> Part | None:
    return _of_a_dim(axis, run, at_the_end=True)


def _starts(axis: int, run: Layout) -> Part | None:
    return _of_a_dim(axis, run, at_the_end=False)


def _alternate_columns(parity: int, run: Layout) -> Part:
    index, outer, _ = _along(1, run)
    text = f"every second {'column' if len(run.miss.shape) > 1 else 'element'}: the {'odd' if parity else 'even'} ones"
    return Part(text, index % 2 == parity, outer if outer[-1] else run.tile, index)


def _tensor_end(run: Layout) -> Part:
    first, size = run.miss.first, run.miss.wrong.size
    text = f"{_TAILS}: the last {f'{size - first:,} elements' if size - first > 1 else 'element'} of the output"
    return Part(text, run.flat >= first, np.zeros_like(run.flat), run.flat, length=size)


def _past_a_multiple(step: int, run: Layout) -> Part:
    text = f"{_TAILS}: the elements of a tile past its last multiple of {step}"
    return Part(text, run.position >= (run.tile_sizes // step * step)[run.tile], run.tile)


def _tile_starts(run: Layout) -> Part:
    count = int(run.position[run.miss.wrong].max()) + 1
    text = f"only the first {f'{count:,} elements' if count > 1 else 'element'} of a tile"
    return Part(text, run.position < count, run.tile, run.position, length=run.longest_tile)


def _tile_ends(run: Layout) -> Part:
    left = run.tile_sizes[run.tile] - run.position
    count = int(left[run.miss.wrong].max())
    text = f"only the last {f'{count:,} elements' if count > 1 else 'element'} of a tile"
    return Part(text, left <= count, run.tile, left, length=run.longest_tile)


def _later_places(run: Layout) -> Part:
    first = int(run.position[run.miss.wrong].min())
    text = f"every element of a tile but its first{f' {first:,}' * (first > 1)}"
    return Part(text, run.position >= first, run.tile, run.position, length=run.longest_tile)


def _of_rows(run: Layout, text: str, choose: Callable[[Array, Array], Array]) -> Part | None:
    if len(run.miss.shape) < 2:
        return None
    return Part(text, choose(*run.rows_before_and_after), run.tile)


def _first_rows(run: Layout) -> Part | None:
    return _of_rows(run, "only the first row of a tile", lambda before, _: before == 0)


def _last_rows(run: Layout) -> Part | None:
    return _of_rows(run, "only the last row of a tile", lambda _, after: after == 0)


def _later_rows(run: Layout) -> Part | None:
    return _of_rows(run, "every row of a tile but its first", lambda before, _: before > 0)


def _far_elements(run: Layout) -> Part:
    """In a sampled launch, those that a 32-bit count of elements or of bytes does not reach."""
    first, size = run.miss.flat_index(run.miss.first), run.miss.dtype.size
    limits = [
        (2**bits // scale, f"2^{bits} {unit}")
        for unit, scale in (("elements", 1), ("bytes", size))
        for bits in (32, 31)
    ]
    limit, words = max((each for each in limits if each[0] <= first), key=lambda each: each[0], default=(0, ""))
    return Part(f"only past {words}", run.flat >= limit, run.tile, np.zeros_like(run.tile))


# Calls, and the values themselves.


def _one_call(role: str, run: Layout) -> Part:
    """Several calls of the model may stand on one line."""
    calls = run.calls_that(role)
    own = int(calls[run.miss.first])
    if own == NOBODY:
        return Part("", np.ones(len(calls), bool), run.tile)
    same = np.array([call == run.calls[own] for call in run.calls] + [False])
    return Part(f"only what {run.calls[own]} {role}", same[calls], run.tile, key=run.calls[own])


def _of_the_values(runs: Sequence[Layout]) -> list[str]:
    pairs = [(run.miss.values, run.miss.wrong) for run in runs if run.miss.values is not None]
    if sum(wrong.sum() for _, wrong in pairs) < _LEAST_VALUES:
        return []
    actual, expected = (np.concatenate([pair[side][wrong] for pair, wrong in pairs]).astype(float) for side in (0, 1))
    dtype = runs[0].miss.dtype
    if dtype.kind == "bool":
        return []
    if not actual.any():
        return ["every wrong value is 0"]
    if not np.isfinite(actual).any():
        return ["every wrong value is NaN or infinite"]
    if not np.isfinite(expected).any():
        return ["only where NaN or infinity is expected"]
    with np.errstate(all="ignore"):
        ratios = actual / expected
        ratios = ratios[np.isfinite(actual) & np.isfinite(expected)]
        factor = float(np.median(ratios)) if len(ratios) else 1
        tight = np.abs(ratios - factor) <= min(abs(factor - 1) / 10, abs(factor) * _CLOSE)
        if factor != 1 and len(np.unique(expected)) >= _LEAST_VALUES and len(ratios) > len(actual) / 2 and tight.all():
            return ["only the sign" if factor == -1 else f"every wrong value is {factor:.4g} times the right one"]
        sizes = np.abs(np.concatenate([pair[1] for pair, _ in pairs]).astype(float))
        usual = min(float(np.median(sizes[np.isfinite(sizes)])), 1)  # a value that cancels is held to its neighbours
        error = float((np.abs(actual - expected) / np.maximum(np.abs(expected), usual)).max())
    return (
        [f"only precision: no value is off by more than {error:.2%}"]
        if dtype.kind == "float" and error <= _CLOSE
        else []
    )


_TILES: Sequence[Pattern] = (
    *(_one_core, _last_core, _later_cores),
    *(_short_tiles, _later_tiles, _last_tiles, _first_tiles),
    *(partial(_alternate_tiles, parity) for parity in (1, 0)),
)
_IN_ROWS: Sequence[Pattern] = (
    *(partial(side, axis) for axis in (1, 2) for side in (_ends, _starts)),
    *(partial(_alternate_columns, parity) for parity in (1, 0)),
)
_IN_TILES: Sequence[Pattern] = (
    *(partial(_past_a_multiple, step) for step in _STEPS),
    *(_first_rows, _last_rows, _later_rows),
    *(_tile_starts, _tile_ends, _later_places),
)
_CALLS: Sequence[Pattern] = (partial(_one_call, "computed"), partial(_one_call, "stored"))
