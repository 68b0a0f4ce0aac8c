"""The reference of `side_plan.h`: the elementwise work before and after a sort, a scatter or a matrix product."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from opgen.base.division import ceil_div, round_up
from opgen.base.errors import RefusalError
from opgen.base.signature import Shape
from opgen.schedules.strided.access import Access, Factor
from opgen.schedules.strided.passage import Passages, TileShape
from opgen.schedules.strided.plan import REPEATED, Needs
from opgen.schedules.strided.space import MAX_STAGE_DIMS, TILE_DIMS, Space, SpaceDim, SpaceOperand
from opgen.schedules.strided.tiled import Tiled


class Side(Tiled):
    def __init__(self, operands: Sequence[SpaceOperand], shape: Shape, needs: Needs) -> None:
        super().__init__(Space(operands), needs)
        self.shape, self.may_reuse = shape, True

    @property
    def dims(self) -> list[SpaceDim]:
        return self.space.dims

    @property
    def sizes(self) -> list[int]:
        return [dim.size for dim in self.dims]

    def tiles(self, first: int) -> int:
        """How many lie along the dims from this one on."""
        return math.prod(map(self.tiles_along, range(first, len(self.dims))))

    def lay_out(self, columns: int, rows: int, unit: int, buffers: int) -> int:
        """Gives it tiles of at most this size, with rows of whole units. Gives the bytes that it then takes of UB."""
        self.extents = [max(min(columns, self.sizes[0]), 1), max(min(rows, self.sizes[1]), 1), 1]
        pitch, self.buffers = round_up(self.extents[0], unit), buffers
        self.tile = TileShape(self.extents, pitch, round_up(pitch * self.extents[1], 128), 0)
        operands = enumerate(self.space.operands)
        chosen = [
            Passages(self.space, self.tile, n).choose(self.may_reuse and REPEATED in each.uses, False)
            for n, each in operands
        ]
        return self.place(chosen, 0)

    def spread(self) -> None:
        """A dim for each axis, innermost first."""
        operands, columns = self.space.operands, []
        for number, operand in enumerate(operands):
            if operand.access.empty and not operand.access.tangled:
                operand = operands[number] = replace(operand, access=Access())
            absent = [Factor(1)] * len(self.shape)
            strides = operand.access.reshape(self.shape).strides() if operand.access.present else absent
            if strides is None:
                raise RefusalError("no strides line the tensors up")
            columns.append(strides)
        for k, size in reversed(list(enumerate(self.shape))):
            self.dims.append(SpaceDim(size, False, [*(strides[k] for strides in columns), Factor(1)]))

    def continues(self, k: int) -> bool:
        """Whether dim k + 1 goes on where dim k ends, in every tensor."""
        inner, outer = self.dims[k : k + 2]
        return outer.size == 1 or list(outer.strides) == [each.times(inner.size, 1) for each in inner.strides]

    def take_tile_dims(self, count: int) -> None:
        """Makes the first two dims the columns and rows of its tiles, or the first alone."""
        count = min(count, len(self.dims))
        self.dims[count:count] = [self.space.flat(1, False)] * (TILE_DIMS - count)


def line_up(sides: Sequence[Side], axis: int) -> int:
    """Drops the dims of size 1 and merges the others, but for the axis. Gives its place. Raises RefusalError."""
    first = sides[0]
    at = len(first.shape) - 1 - axis % len(first.shape)
    for side in sides:
        side.spread()
    for k in reversed(range(len(first.dims))):
        if k != at and all(side.dims[k].size == 1 for side in sides):
            at -= k < at
            for side in sides:
                del side.dims[k]
    for k in reversed(range(len(first.dims) - 1)):
        if at not in (k, k + 1) and all(
            side.dims[k].size == first.dims[k].size and side.continues(k) for side in sides
        ):
            at -= k < at
            for side in sides:
                side.dims[k : k + 2] = [side.dims[k]._replace(size=side.dims[k].size * side.dims[k + 1].size)]
    if len(first.dims) + 2 > MAX_STAGE_DIMS:
        raise RefusalError(f"a stage has more than {MAX_STAGE_DIMS - 2} dims that cannot be merged")
    return at


def balanced(size: int, most: int, others: int, cores: int) -> int:
    """An extent of at most `most`, with which every core gets as many tiles. `others` lie along the other dims."""
    return ceil_div(size, round_up(ceil_div(size, max(most, 1)) * others, cores) // others)
