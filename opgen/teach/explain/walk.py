"""Finds any tile of a launch from its number, as the kernel does, so that no list of them is ever made."""

from __future__ import annotations

import itertools
import math
from abc import ABC, abstractmethod
from typing import NamedTuple

from opgen.base.division import ceil_div
from opgen.schedules.flat.tiling import Split
from opgen.schedules.general.cut import SCALAR, Cut
from opgen.schedules.general.space import dims_in
from opgen.teach.explain.launch import Launch, moved_length


class Tile(NamedTuple):
    core: int
    number: int  # among that core's
    origin: tuple[int, ...]  # along each dim, from the innermost
    size: tuple[int, ...]
    member: int = 0  # of the lists, within which the origin counts

    def count(self, dims: int) -> int:
        return math.prod(self.size[k] for k in dims_in(dims))


class Visit(NamedTuple):
    """One turn of the kernel's loop. A reduction may visit a tile once in each pass."""

    tile: Tile
    step: int = 0  # within its group
    pass_length: int = 0

    def after(self, passes: int) -> int:
        """Compares this step with the one that completes so many passes."""
        return self.step - passes * self.pass_length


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
    def __init__(self, launch: Launch, dims: tuple[int, ...], extents: tuple[int, ...]) -> None:
        self.launch, self.dims, self.extents = launch, dims, extents

    @abstractmethod
    def tiles_on(self, core: int) -> int: ...

    @abstractmethod
    def steps_on(self, core: int) -> int: ...

    @abstractmethod
    def visit(self, core: int, step: int) -> Visit: ...

    @abstractmethod
    def part(self, name: str, tile: Tile, piece: int = 0) -> Part: ...

    def tile(self, core: int, number: int) -> Tile:
        return self.visit(core, number).tile

    def load_on(self, core: int) -> int:
        """Any measure by which the busiest core has the most."""
        return self.steps_on(core)

    def runs_on(self, core: int) -> list[range]:
        """A core's steps, in runs whose tiles are much alike."""
        return [range(self.steps_on(core))]

    def layout(self, tile: Tile) -> Cut | None:
        """None where a tile is a plain run of elements."""
        return None

    def stores(self, name: str, visit: Visit) -> bool:
        return True

    def is_tail(self, tile: Tile) -> bool:
        return any(
            size < min(extent, dim) for size, extent, dim in zip(tile.size, self.extents, self.dims, strict=True)
        )

    def loads(self, name: str, core: int, step: int) -> bool:
        """A scalar or a kept tile is fetched only when the tile before needed another part of its tensor."""
        placed = self.launch.placed[name]
        if step == 0 or not (placed.reused or placed.route == SCALAR):
            return True
        before, now = (self.part(name, self.visit(core, at).tile) for at in (step - 1, step))
        return before.offset != now.offset

    def shares(self) -> list[Share]:
        cores = range(self.launch.block_dim)
        runs = [
            (key, list(run)) for key, run in itertools.groupby(cores, lambda c: (self.tiles_on(c), self.steps_on(c)))
        ]
        return [Share(run[0], run[-1], *key) for key, run in runs]

    @property
    def tiles(self) -> int:
        return sum(map(self.tiles_on, range(self.launch.block_dim)))


class FlatWalk(Walk):
    def __init__(self, launch: Launch, split: Split) -> None:
        super().__init__(launch, (split.total_length,), (split.tile_length,))
        self.split = split

    def length_on(self, core: int) -> int:
        return min(self.split.core_length, self.split.total_length - core * self.split.core_length)

    def tiles_on(self, core: int) -> int:
        return ceil_div(self.length_on(core), self.split.tile_length)

    def steps_on(self, core: int) -> int:
        return self.tiles_on(core)

    def visit(self, core: int, step: int) -> Visit:
        offset = step * self.split.tile_length
        length = min(self.split.tile_length, self.length_on(core) - offset)
        return Visit(Tile(core, step, (core * self.split.core_length + offset,), (length,)))

    def part(self, name: str, tile: Tile, piece: int = 0) -> Part:
        launch, offset, length = self.launch, tile.origin[0], tile.size[0]
        if launch.plan.own_lengths:
            return Part(offset, max(min(length, moved_length(name, launch.shapes) - offset), 0))
        return Part(offset, length) if launch.placed[name].spans else Part(0, 1)


class BoxWalk(Walk):
    """The kernel's `box_walk.h`, with the conditions of `box_operand.h`."""

    def __init__(self, launch: Launch, cut: Cut) -> None:
        super().__init__(launch, cut.dims, tuple(cut.extents))
        self.cut = cut

    def layout(self, tile: Tile) -> Cut:
        return self.cut

    def _work(self, core: int) -> tuple[range, range]:
        """The groups of a core, and its parts of each."""
        cut = self.cut
        team, member = divmod(core, cut.team_size)
        return (
            range(cut.groups * team // cut.teams, cut.groups * (team + 1) // cut.teams),
            range(cut.parts * member // cut.team_size, cut.parts * (member + 1) // cut.team_size),
        )

    def tiles_on(self, core: int) -> int:
        return math.prod(map(len, self._work(core)))

    def steps_on(self, core: int) -> int:
        return len(self._work(core)[0]) * self._steps_in_group(core)

    def _steps_in_group(self, core: int) -> int:
        """Each pass starts on the box that ended the pass before."""
        return self.cut.passes * (len(self._work(core)[1]) - 1) + 1

    def visit(self, core: int, step: int) -> Visit:
        groups, parts = self._work(core)
        group, step = divmod(step, self._steps_in_group(core))
        numbers, place = [groups[group], parts[step % len(parts)]], [0] * len(self.dims)
        for k in self.cut.order:
            side = self.cut.reduced_dims >> k & 1
            numbers[side], place[k] = divmod(numbers[side], self.cut.boxes_along(k))
        return Visit(self.tile_at(place), step, len(parts) - 1)

    def tile(self, core: int, number: int) -> Tile:
        group, part = divmod(number, len(self._work(core)[1]))
        return self.visit(core, group * self._steps_in_group(core) + part).tile

    def tile_at(self, place: list[int]) -> Tile:
        """The box that has these numbers along the dims."""
        cut, numbers = self.cut, [0, 0]
        for k in reversed(cut.order):
            side = cut.reduced_dims >> k & 1
            numbers[side] = numbers[side] * cut.boxes_along(k) + place[k]
        group, part = numbers
        team = ((group + 1) * cut.teams - 1) // cut.groups
        core = team * cut.team_size + ((part + 1) * cut.team_size - 1) // cut.parts
        groups, parts = self._work(core)
        origin = tuple(number * extent for number, extent in zip(place, self.extents, strict=True))
        size = tuple(min(extent, dim - at) for extent, dim, at in zip(self.extents, self.dims, origin, strict=True))
        return Tile(core, groups.index(group) * len(parts) + parts.index(part), origin, size)

    def part(self, name: str, tile: Tile, piece: int = 0) -> Part:
        assert self.launch.boxes is not None
        space = self.launch.boxes.space
        tensor = next(tensor for tensor in space.tensors if tensor.name == name)
        offset, length, runs = piece * space.count(tensor.spans & ~tensor.outer), 1, 1
        for k in dims_in(tensor.spans):
            stride = space.stride(tensor, k)
            offset += tile.origin[k] * stride
            runs *= 1 if length == stride else tile.size[k]
            length *= tile.size[k]
        return Part(offset, length, runs)

    def stores(self, name: str, visit: Visit) -> bool:
        cut, spans = self.cut, self.launch.placed[name].spans
        is_result = not spans & cut.reduced_dims
        settled = spans | cut.reduced_dims * is_result
        if any(at and not settled >> k & 1 for k, at in enumerate(visit.tile.origin)):
            return False
        if is_result:
            return visit.after(cut.passes) == 0 and visit.tile.core % cut.team_size == 0
        return visit.after(cut.passes - 1) >= 0
