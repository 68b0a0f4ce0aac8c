"""Which core, tile and call each element of a wrong output belongs to, by the model's record."""

from __future__ import annotations

import functools

import numpy as np

from opgen.base.arrays import Array
from opgen.model.origins import NOBODY, Origins, Place, Writes
from opgen.verify.diagnosis.evidence import Miss
from opgen.verify.report import Element


class Layout:
    """Its arrays have an entry for each element of the miss, unless their name speaks of tiles."""

    def __init__(self, miss: Miss, writes: Writes, origins: Origins) -> None:
        self.miss, self.calls = miss, origins.calls
        self.flat = np.arange(miss.wrong.size) if miss.indices is None else miss.indices
        self._runs, self._run = writes.runs, writes.run_of(self.flat)
        pairs, of_run = np.unique(np.stack([self._runs["core"], self._runs["tile"]]), axis=1, return_inverse=True)
        self.tile_cores, self.tile_numbers = pairs
        self.tile = of_run.reshape(-1)[self._run]  # an index into those two
        self.tile_sizes = np.bincount(self.tile, minlength=len(self.tile_cores))
        self.longest_tile = int(self.tile_sizes.max())
        self.written = self.tile_cores[self.tile] != NOBODY

    @property
    def has_writers(self) -> bool:
        """Whether each wrong element has one writer. An atomic copy shares its elements with others."""
        return bool(self.written[self.miss.wrong].all()) and not self._runs["atomic"][self._run].max()

    @property
    def has_tiles(self) -> bool:
        """A sample leaves most tiles out."""
        return self.has_writers and self.miss.indices is None

    def calls_that(self, role: str) -> Array:
        """The call that `stored`, `computed` or `converted` each element."""
        return np.asarray(self._runs[role][self._run])

    @functools.cached_property
    def _by_tile(self) -> tuple[Array, Array]:
        """The elements, tile after tile, and where each tile starts among them."""
        return np.argsort(self.tile, kind="stable"), np.cumsum(self.tile_sizes) - self.tile_sizes

    @functools.cached_property
    def position(self) -> Array:
        """In its tile."""
        order, starts = self._by_tile
        position = np.empty_like(order)
        position[order] = np.arange(len(order)) - np.repeat(starts, self.tile_sizes)
        return position

    @functools.cached_property
    def rows_before_and_after(self) -> tuple[Array, Array]:
        """How many rows of the output lie between its own and the first, and the last, that its tile has a part of."""
        order, starts = self._by_tile
        row = self.flat // self.miss.shape[-1]
        first, last = (row[order[at.clip(0, len(order) - 1)]] for at in (starts, starts + self.tile_sizes - 1))
        return row - first[self.tile], last[self.tile] - row

    def element(self, at: int) -> Element:
        run, values = self._runs[self._run[at]], self.miss.values
        actual, expected = (None, None) if values is None else (str(each[at]) for each in values)
        if run["core"] == NOBODY:
            return Element(self.miss.index(at), actual, expected)
        calls = (self._call(run[role]) for role in ("stored", "computed", "converted"))
        tile = int(run["tile"]) if self.miss.indices is None else None
        return Element(self.miss.index(at), actual, expected, int(run["core"]), tile, bool(run["atomic"]), *calls)

    def _call(self, index: int) -> Place | None:
        return None if index == NOBODY else self.calls[index]
