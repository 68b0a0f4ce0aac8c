"""Finds any tile of a launch from its number, as the kernel does, so that no list of them is ever made."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from opgen.ir.formula.access import Access
from opgen.schedules.explaining.blocks import Table, abridged
from opgen.schedules.explaining.launch import Launch
from opgen.schedules.explaining.wording import span
from opgen.schedules.tiler import Tiling


class Tile(NamedTuple):
    core: int
    number: int  # among that core's
    origin: tuple[int, ...]  # along each dim, from the innermost
    size: tuple[int, ...]
    member: int | None = None  # of the tensor lists, within which the origin counts


class Part(NamedTuple):
    """What a tile takes of one tensor, in elements."""

    offset: int
    length: int
    runs: int = 1  # the separate stretches of GM that it lies in


class Share(NamedTuple):
    """Neighbouring cores that have the same amount of work."""

    first_core: int
    last_core: int
    tiles: int
    steps: int


class Walk(ABC):
    """The defaults are for a kernel that visits each tile once, and copies the same run of every tensor."""

    grid: tuple[int, ...] = ()  # the tiles along each dim, where the picture shows those and not a row for each core

    def __init__(self, launch: Launch, tiling: Tiling, dims: tuple[int, ...], extents: tuple[int, ...]) -> None:
        """`extents` are those of a whole tile."""
        self.launch, self.tiling, self.dims, self.extents = launch, tiling, dims, extents
        self.cores = range(tiling.block_dim)

    @abstractmethod
    def tiles_on(self, core: int) -> int: ...

    @abstractmethod
    def tile(self, core: int, number: int) -> Tile: ...

    def tile_at(self, place: Sequence[int]) -> Tile:
        """The one that has these numbers along the dims. Only a walk that has a grid is asked."""
        raise NotImplementedError

    def is_tail(self, tile: Tile) -> bool:
        return any(
            size < min(extent, dim) for size, extent, dim in zip(tile.size, self.extents, self.dims, strict=True)
        )

    def part(self, access: Access, tile: Tile) -> Part:
        return Part(tile.origin[0], tile.size[0])

    def steps_on(self, core: int) -> int:
        return self.tiles_on(core)

    @property
    def tiles(self) -> int:
        return sum(map(self.tiles_on, self.cores))

    def shares(self) -> list[Share]:
        groups = itertools.groupby(self.cores, lambda core: (self.tiles_on(core), self.steps_on(core)))
        runs = [(work, list(cores)) for work, cores in groups]
        return [Share(cores[0], cores[-1], *work) for work, cores in runs]

    def table_of_cores(self) -> Table:
        spans: dict[tuple[int, int], list[str]] = {}
        for share in self.shares():
            spans.setdefault((share.tiles, share.steps), []).append(span(share.first_core, share.last_core))
        rows = [
            [", ".join(cores if len(cores) <= 6 else [*cores[:6], "..."]), f"{tiles:,}", f"{steps:,}"]
            for (tiles, steps), cores in spans.items()
        ]
        return Table(self.launch.wording().head("which-cores", "tiles-each", "steps-each"), abridged(rows), (1, 2))
