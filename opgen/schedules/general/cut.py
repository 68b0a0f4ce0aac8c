"""Cuts a space into boxes, and estimates what a cut costs. The host's `box_cut.h` does the same, step for step."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.schedules.general.space import Space, SpaceTensor, dims_in
from opgen.schedules.limits import BLOCK_BYTES

DIRECT, SCALAR, GATHER = range(3)
TILE_UNIT = 128  # elements: whole repeats in any dtype, as Compare needs
MAX_TILE_LENGTH = 16256  # Gather takes fewer than 256 repeats
MAX_BURSTS = 4095
MAX_GAP_BYTES = 2**32 - 1
MIN_ROOM = 32
ROOMS_TO_TRY = 5

# Rough costs, which only have to rank the cuts. The unit is the vector work on one element.
TRAFFIC_WEIGHT = 8  # a byte between GM and UB
BURST_COST = 6  # in bytes
CALL_COST = 400
GATHER_COST = 6  # for each element
STEP_COST = 8000


class Budget(NamedTuple):
    cores: int
    ub_bytes: int
    element_bytes: int  # of the kernel's buffers, for each element of a tile, with two buffers to a queue


@dataclass
class Placed:
    """How one tensor gets between GM and the tile."""

    spans: int
    strides: list[int]
    route: int = DIRECT
    run_dims: int = 0
    burst_dim: int = 0
    reused: bool = False
    outer_dims: int = 0
    piece_stride: int = 0  # where the pieces come interleaved, in one copy

    def copies(self, tensor: SpaceTensor) -> int:
        return 1 if self.piece_stride else tensor.pieces

    def tile_length(self, cut: Cut, tensor: SpaceTensor) -> int:
        """What its copies need of each of its tiles."""
        reach = cut.reach(self.strides) + self.piece_stride * (tensor.pieces - 1)
        return ceil_div(reach, tensor.pieces) if self.piece_stride else reach


@dataclass
class Cut:
    dims: tuple[int, ...]
    reduced_dims: int
    extents: list[int]
    tile_strides: list[int]
    result_strides: list[int]
    order: list[int]
    groups: int = 1
    parts: int = 1
    teams: int = 1
    team_size: int = 1  # the cores that share a group; `members` in the tiling data
    passes: int = 1
    buffers: int = 2
    pitch: int = 0
    tile_length: int = 0
    result_length: int = 0
    scratch_length: int = 0
    tensors: list[Placed] = field(default_factory=list)
    by_rows: bool = False
    packed: bool = True  # the tile is dense, and not in rows that a copy can fill
    ub_bytes: int = 0
    traffic: float = 0  # of the busiest core
    cost: float = math.inf

    @staticmethod
    def of(space: Space) -> Cut:
        rank = len(space.dims)
        return Cut(space.dims, space.reduced, [1] * rank, [0] * rank, [0] * rank, list(range(rank)))

    @property
    def rounds(self) -> int:
        return ceil_div(self.groups, self.teams)

    @property
    def steps(self) -> int:
        """Of the busiest core, in each group."""
        return self.passes * (ceil_div(self.parts, self.team_size) - 1) + 1

    @property
    def workspace_bytes(self) -> int:
        """For the totals that the cores of a team share: two slots each."""
        return 2 * self.teams * self.team_size * self.result_length * 4 if self.team_size > 1 else 0

    def boxes_along(self, k: int) -> int:
        return max(ceil_div(self.dims[k], self.extents[k]), 1)

    def count(self, dims: int) -> int:
        return math.prod([self.extents[k] for k in dims_in(dims)])

    def reach(self, strides: Sequence[int]) -> int:
        return 1 + sum(map(operator.mul, self.extents, strides)) - sum(strides)


def size_box(cut: Cut, space: Space, dims: int, room: int, unit: int, among: int) -> int:
    """Takes whole dims from the innermost on, and a piece of the first that does not fit. Gives the boxes' number.

    Dim 0 is cut at multiples of `unit` where that aligns the copies.
    The piece is chosen so that the boxes share out evenly `among` the cores.
    """
    for k in dims_in(dims):
        size = max(space.dims[k], 1)
        step = unit if k == 0 and (size % unit == 0 or size > 16 * unit) else 1
        taken = round_up(size, unit if k == 0 and not cut.packed else 1)
        outer = space.work(dims >> (k + 1) << (k + 1))
        grain = unit if k == 0 and not cut.packed and room >= unit else step  # padding must fit the room too
        pieces = 1 if taken <= room else ceil_div(size, max(room // grain, 1) * grain)
        pieces = ceil_div(outer * pieces, among) * among // outer
        cut.extents[k] = min(round_up(ceil_div(size, pieces), step), size)
        if cut.extents[k] < size:
            return cut.boxes_along(k) * outer
        room //= taken
    return 1


def lay_out(cut: Cut, dims: int, length: int, unit: int, strides: list[int]) -> int:
    """Puts these dims outside `length` elements, with dim 0 padded to `unit`. Gives the new length."""
    for k in dims_in(dims):
        strides[k] = length
        length *= round_up(cut.extents[k], unit if k == 0 else 1)
    return length


def _place(cut: Cut, space: Space, tensor: SpaceTensor) -> Placed:
    layout = cut.result_strides if tensor.reduced else cut.tile_strides
    own = [k for k in dims_in(tensor.spans) if cut.extents[k] > 1]
    placed = Placed(tensor.spans, [0] * len(cut.dims), outer_dims=tensor.outer)
    covers = all(k in own or cut.extents[k] == 1 or not layout[k] for k in range(len(cut.dims)))
    gapped = cut.count(tensor.outer) > 1  # other pieces lie among the box's elements
    if not own and tensor.pieces == 1:
        placed.route = DIRECT if tensor.is_output else SCALAR
    elif covers and not (cut.packed and (tensor.spans & space.reduced or gapped)) and not (gapped and tensor.outer & 1):
        placed.strides = [layout[k] if tensor.spans >> k & 1 else 0 for k in range(len(cut.dims))]
    else:
        placed.route, length, unbroken = GATHER, 1, True
        for k in dims_in(tensor.spans):
            if gapped and unbroken and tensor.outer >> k & 1 and not placed.piece_stride:
                placed.piece_stride, length = length, length * tensor.pieces
            placed.strides[k] = length
            length *= cut.extents[k]
            if unbroken and cut.extents[k] < space.dims[k]:  # each burst starts on a block
                length, unbroken = round_up(length, BLOCK_BYTES // tensor.size), False
    run = bursts = 1
    for k in own:
        stride = space.stride(tensor, k)
        if stride == placed.strides[k] == run * (tensor.pieces if placed.piece_stride and tensor.outer >> k & 1 else 1):
            placed.run_dims |= 1 << k
            run *= cut.extents[k]
        elif bursts < cut.extents[k] <= MAX_BURSTS and stride * tensor.size <= MAX_GAP_BYTES:
            placed.burst_dim, bursts = 1 << k, cut.extents[k]
    return placed


def _boxes_that_share(cut: Cut, spans: int) -> int:
    """How many of a core's boxes in a row need the same part of a tensor."""
    boxes = 1
    for k in cut.order:
        moves = cut.parts > cut.team_size if cut.reduced_dims >> k & 1 else cut.groups > cut.teams
        if moves and cut.boxes_along(k) > 1:
            if spans >> k & 1:
                break
            boxes *= cut.boxes_along(k)
    return min(boxes, cut.rounds * cut.steps)


def route_tensors(cut: Cut, space: Space, element_bytes: int) -> None:
    """Completes a cut whose boxes are sized and laid out: its order, its tensors, its UB and its cost."""
    inputs = [tensor for tensor in space.tensors if not tensor.is_output]

    def reloaded(k: int) -> int:
        return (
            0 if space.reduced >> k & 1 else 1 + sum(cut.count(t.spans) * t.bytes for t in inputs if t.spans >> k & 1)
        )

    cut.order.sort(key=reloaded)
    cut.tensors = [_place(cut, space, tensor) for tensor in space.tensors]
    length = cut.tile_length
    moved, vector, widest = 0, length + STEP_COST, 0
    for tensor, placed in zip(space.tensors, cut.tensors, strict=True):
        sharing = 1 if tensor.is_output else _boxes_that_share(cut, tensor.spans)
        placed.reused = sharing > 1 and placed.route != SCALAR
        if tensor.is_output and not tensor.spans & space.reduced:
            sharing = cut.steps
        reach = round_up(placed.tile_length(cut, tensor), TILE_UNIT)
        cut.tile_length = max(round_up(cut.tile_length, TILE_UNIT), reach)
        cut.result_length = max(cut.result_length, reach if tensor.reduced else 0)
        bursts = cut.count(tensor.spans & ~placed.run_dims) * placed.copies(tensor)
        moved += (cut.count(tensor.spans) * tensor.bytes + bursts * BURST_COST) // sharing
        gathered = tensor.words if placed.route == GATHER else 0
        vector += (bursts // cut.count(placed.burst_dim) * CALL_COST + gathered * length * GATHER_COST) // sharing
        element_bytes += 4 * gathered + (tensor.bytes if placed.reused else 0)
        widest = max(widest, gathered)
    cut.scratch_length = max(cut.scratch_length, cut.tile_length * widest)
    cut.ub_bytes = cut.tile_length * element_bytes + cut.scratch_length * 4
    steps = float(cut.rounds * cut.steps)
    cut.traffic, cut.cost = steps * moved, steps * (moved * TRAFFIC_WEIGHT + vector)


def cheapest(best: Cut | None, room: int, ub_bytes: int, make: Callable[[int], Cut]) -> Cut | None:
    """Tries smaller and smaller boxes, until a few have fitted UB."""
    room, fitted = min(room, MAX_TILE_LENGTH), 0
    while room >= MIN_ROOM and fitted < ROOMS_TO_TRY:
        cut = make(room)
        if cut.ub_bytes <= ub_bytes and cut.tile_length <= MAX_TILE_LENGTH:
            fitted += 1
            best = cut if best is None or cut.cost < best.cost else best
        room = min(room, cut.tile_length) * 7 // 8
    return best


def cut_flat(space: Space) -> Cut:
    """The flat mode walks no boxes, and only needs to know which inputs are scalars."""
    cut = Cut.of(space)
    cut.tensors = [Placed(tensor.spans, [0], DIRECT if tensor.spans else SCALAR) for tensor in space.tensors]
    return cut


@functools.lru_cache(maxsize=256)
def cut_broadcast(space: Space, budget: Budget) -> Cut | None:
    """None where no box fits UB. Callers share the result, so they must not change it."""

    def make(packed: bool, room: int) -> Cut:
        cut = Cut.of(space)
        cut.packed = packed
        unit = min(TILE_UNIT, room) if packed else space.block
        cut.groups = size_box(cut, space, space.all, room, unit, budget.cores)
        cut.teams = min(budget.cores, cut.groups)
        cut.tile_length = lay_out(cut, space.all, 1, 1 if packed else unit, cut.tile_strides)
        route_tensors(cut, space, budget.element_bytes)
        return cut

    best, room = None, budget.ub_bytes // budget.element_bytes
    for packed in (True, False) if any(tensor.outer for tensor in space.tensors) else (True,):
        best = cheapest(best, room, budget.ub_bytes, functools.partial(make, packed))
    return best
