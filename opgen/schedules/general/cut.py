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

DIRECT, SCALAR, GATHER, REPEAT, BRCB = range(5)
TILE_UNIT = 128  # elements: whole repeats in any dtype, as Compare needs
MAX_TILE_LENGTH = 16256  # Gather takes fewer than 256 repeats
MAX_BURSTS = 4095
MAX_GAP_BYTES = 2**32 - 1
MIN_CAPACITY = 32
SIZES_TO_TRY = 5

# What the estimate charges, in cycles of a core. It only has to rank the cuts.
MIN_BURST_BYTES = 128  # a transfer is rounded up to pieces of this size
CORE_BYTES_PER_CYCLE = 32  # between GM and one core
CHIP_BYTES_PER_CYCLE = 768  # and all cores together
LATENCY_CYCLES = 1000  # until a box has come from GM, and until it is written back
CALL_CYCLES = 22  # of a copy or a vector call, beside those of its elements
FORMULA_CALLS = 12  # of a typical formula, each of which takes a cycle for 64 elements
GATHER_RATE = 5  # elements a cycle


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
    parallel_groups: int = 1  # those that are under way at one time
    members: int = 1  # the cores that share each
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
    cost: float = math.inf  # in cycles

    @staticmethod
    def of(space: Space) -> Cut:
        rank = len(space.dims)
        return Cut(space.dims, space.reduced, [1] * rank, [0] * rank, [0] * rank, list(range(rank)))

    @property
    def rounds(self) -> int:
        return ceil_div(self.groups, self.parallel_groups)

    @property
    def steps(self) -> int:
        """Of the busiest core, in each group."""
        return self.passes * (ceil_div(self.parts, self.members) - 1) + 1

    @property
    def workspace_bytes(self) -> int:
        """For the totals that the members of a group exchange: two slots each."""
        return 2 * self.parallel_groups * self.members * self.result_length * 4 if self.members > 1 else 0

    def boxes_along(self, k: int) -> int:
        return max(ceil_div(self.dims[k], self.extents[k]), 1)

    def count(self, dims: int) -> int:
        return math.prod([self.extents[k] for k in dims_in(dims)])

    def reach(self, strides: Sequence[int]) -> int:
        return 1 + sum(map(operator.mul, self.extents, strides)) - sum(strides)


class Work(NamedTuple):
    """What one box takes of a core."""

    bytes: int  # between GM and UB, with short bursts rounded up
    cycles: int  # of vector calls


def shortest_run(space: Space) -> int:
    """The elements of the shortest burst that wastes nothing, in the narrowest dtype."""
    return space.block * MIN_BURST_BYTES // BLOCK_BYTES


def size_box(cut: Cut, space: Space, dims: int, capacity: int, unit: int, among: int) -> int:
    """Takes whole dims from the innermost on, and a piece of the first that does not fit. Gives the boxes' number.

    Dim 0 is cut at multiples of `unit` where that aligns the copies.
    The piece is chosen so that the boxes share out evenly `among` the cores, as far as its bursts stay long.
    """
    for k in dims_in(dims):
        size = max(space.dims[k], 1)
        step = unit if k == 0 and (size % unit == 0 or size > 16 * unit) else 1
        taken = round_up(size, unit if k == 0 and not cut.packed else 1)
        outer = space.work(dims >> (k + 1) << (k + 1))
        grain = unit if k == 0 and not cut.packed and capacity >= unit else step  # padding must fit too
        least = 1 if taken <= capacity else ceil_div(size, max(capacity // grain, 1) * grain)
        most = size // shortest_run(space) if k == 0 else size
        pieces = max(least, min(round_up(outer * least, among) // outer, most))
        cut.extents[k] = min(round_up(ceil_div(size, pieces), step), size)
        if cut.extents[k] < size:
            return cut.boxes_along(k) * outer
        capacity //= taken
    return 1


def lay_out(cut: Cut, dims: int, length: int, unit: int, strides: list[int]) -> int:
    """Puts these dims outside `length` elements, with dim 0 padded to `unit`. Gives the new length."""
    for k in dims_in(dims):
        strides[k] = length
        length *= round_up(cut.extents[k], unit if k == 0 else 1)
    return length


def _least_stride(cut: Cut, dims: int) -> int:
    """In the tile, among those of these dims along which a box has several elements."""
    return min([MAX_TILE_LENGTH, *(cut.tile_strides[k] for k in dims_in(dims) if cut.extents[k] > 1)])


def calls_to_repeat(cut: Cut, space: Space, tensor: SpaceTensor) -> int:
    """Those that repeat an input's rows down the tile. It is 0 unless they lie on blocks, and side by side."""
    repeats, length = cut.count(space.all & ~tensor.spans), _least_stride(cut, space.all & ~tensor.spans)
    calls = 0 if length * tensor.size % BLOCK_BYTES else (repeats - 1).bit_length()
    for k, (stride, extent) in enumerate(zip(cut.tile_strides, cut.extents, strict=True)):
        if calls and extent > 1 and stride * extent > length * repeats:
            calls *= extent if tensor.spans >> k & 1 and stride % (length * repeats) == 0 else 0
    return calls


def fills_rows(cut: Cut, tensor: SpaceTensor, placed: Placed) -> bool:
    """Whether an input, copied as it lies in GM, has one value for each row of the tile, in a dtype that Brcb takes."""
    pitch = _least_stride(cut, tensor.spans)
    in_place = (
        stride == placed.strides[k] * pitch if tensor.spans >> k & 1 else stride < pitch
        for k, stride in enumerate(cut.tile_strides)
        if cut.extents[k] > 1
    )
    return tensor.size in (2, 4) and pitch * tensor.size % BLOCK_BYTES == 0 and all(in_place)


def _place(cut: Cut, space: Space, tensor: SpaceTensor) -> Placed:
    layout = cut.result_strides if tensor.reduced else cut.tile_strides
    own = [k for k in dims_in(tensor.spans) if cut.extents[k] > 1]
    placed = Placed(tensor.spans, [0] * len(cut.dims), outer_dims=tensor.outer)
    covers = all(k in own or cut.extents[k] == 1 or not layout[k] for k in range(len(cut.dims)))
    gapped = cut.count(tensor.outer) > 1  # other pieces lie among the box's elements
    in_place = not (cut.packed and tensor.spans & space.reduced)  # a copy can follow the layout
    plain_input = not tensor.is_output and tensor.pieces == 1
    calls = calls_to_repeat(cut, space, tensor) if plain_input and in_place and not covers else 0
    repeated = calls > 0 and calls * CALL_CYCLES < cut.count(space.all) // GATHER_RATE
    if not own and tensor.pieces == 1:
        placed.route = DIRECT if tensor.is_output else SCALAR
    elif repeated or (covers and in_place and not (gapped and (cut.packed or tensor.outer & 1))):
        placed.route = REPEAT if repeated else DIRECT
        placed.strides = [layout[k] if tensor.spans >> k & 1 else 0 for k in range(len(cut.dims))]
    else:
        length, unbroken = 1, True
        for k in dims_in(tensor.spans):
            if gapped and unbroken and tensor.outer >> k & 1 and not placed.piece_stride:
                placed.piece_stride, length = length, length * tensor.pieces
            placed.strides[k] = length
            length *= cut.extents[k]
            if unbroken and cut.extents[k] < space.dims[k]:  # each burst starts on a block
                length, unbroken = round_up(length, BLOCK_BYTES // tensor.size), False
        placed.route = BRCB if plain_input and fills_rows(cut, tensor, placed) else GATHER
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
        moves = cut.parts > cut.members if cut.reduced_dims >> k & 1 else cut.rounds > 1
        if moves and cut.boxes_along(k) > 1:
            if spans >> k & 1:
                break
            boxes *= cut.boxes_along(k)
    return min(boxes, cut.rounds * cut.steps)


def route_tensors(cut: Cut, space: Space, element_bytes: int) -> Work:
    """Completes a cut whose boxes are sized and laid out: its order, its tensors and its UB."""
    inputs = [tensor for tensor in space.tensors if not tensor.is_output]

    def reloaded(k: int) -> int:
        return (
            0 if space.reduced >> k & 1 else 1 + sum(cut.count(t.spans) * t.bytes for t in inputs if t.spans >> k & 1)
        )

    cut.order.sort(key=reloaded)
    cut.tensors = [_place(cut, space, tensor) for tensor in space.tensors]
    length = cut.tile_length
    moved, vector, widest = 0, FORMULA_CALLS * (CALL_CYCLES + length // 64), 0
    for tensor, placed in zip(space.tensors, cut.tensors, strict=True):
        sharing = 1 if tensor.is_output else _boxes_that_share(cut, tensor.spans)
        placed.reused = sharing > 1 and placed.route != SCALAR
        if tensor.is_output and not tensor.spans & space.reduced:
            sharing = cut.steps
        reach = round_up(placed.tile_length(cut, tensor), TILE_UNIT)
        cut.tile_length = max(round_up(cut.tile_length, TILE_UNIT), reach)
        cut.result_length = max(cut.result_length, reach if tensor.reduced else 0)
        cut.scratch_length = max(cut.scratch_length, reach * BLOCK_BYTES // 4 if placed.route == BRCB else 0)
        bursts = cut.count(tensor.spans & ~placed.run_dims) * placed.copies(tensor)
        burst_bytes = round_up(cut.count(placed.run_dims) * tensor.bytes // placed.copies(tensor), MIN_BURST_BYTES)
        copy_cycles = bursts // cut.count(placed.burst_dim) * CALL_CYCLES
        moved += max(bursts * burst_bytes, copy_cycles * CORE_BYTES_PER_CYCLE) // sharing
        gathered = tensor.words if placed.route == GATHER else 0
        calls = calls_to_repeat(cut, space, tensor) if placed.route == REPEAT else 0
        vector += (gathered * length // GATHER_RATE + calls * CALL_CYCLES) // sharing
        element_bytes += 4 * gathered + (tensor.bytes if placed.reused else 0)
        widest = max(widest, gathered)
    cut.scratch_length = max(cut.scratch_length, cut.tile_length * widest)
    cut.ub_bytes = cut.tile_length * element_bytes + cut.scratch_length * 4
    return Work(moved, vector)


def cycles(cut: Cut, work: Work, overlapped: bool) -> float:
    """Of the busiest core. Where boxes overlap, two are under way at a time."""
    cores, steps = cut.parallel_groups * cut.members, float(cut.rounds * cut.steps)
    copying = max(work.bytes // CORE_BYTES_PER_CYCLE, work.bytes * cores // CHIP_BYTES_PER_CYCLE)
    whole = LATENCY_CYCLES + copying + work.cycles
    return whole + (steps - 1) * (max(copying, work.cycles, whole // 2) if overlapped else whole)


def cheapest(best: Cut | None, capacity: int, ub_bytes: int, make: Callable[[int], Cut]) -> Cut | None:
    """Tries smaller and smaller boxes, until a few have fitted UB."""
    capacity, fitted = min(capacity, MAX_TILE_LENGTH), 0
    while capacity >= MIN_CAPACITY and fitted < SIZES_TO_TRY:
        cut = make(capacity)
        if cut.ub_bytes <= ub_bytes and cut.tile_length <= MAX_TILE_LENGTH:
            fitted += 1
            best = cut if best is None or cut.cost < best.cost else best
        capacity = min(capacity, cut.tile_length) * 3 // 4
    return best


def cut_flat(space: Space) -> Cut:
    """The flat mode walks no boxes, and only needs to know which inputs are scalars."""
    cut = Cut.of(space)
    cut.tensors = [Placed(tensor.spans, [0], DIRECT if tensor.spans else SCALAR) for tensor in space.tensors]
    return cut


@functools.lru_cache(maxsize=256)
def cut_broadcast(space: Space, budget: Budget) -> Cut | None:
    """None where no box fits UB. Callers share the result, so they must not change it."""

    def make(packed: bool, capacity: int) -> Cut:
        cut = Cut.of(space)
        cut.packed = packed
        unit = min(TILE_UNIT, capacity) if packed else space.block
        cut.groups = size_box(cut, space, space.all, capacity, unit, budget.cores)
        cut.parallel_groups = min(budget.cores, cut.groups)
        cut.tile_length = lay_out(cut, space.all, 1, 1 if packed else unit, cut.tile_strides)
        cut.cost = cycles(cut, route_tensors(cut, space, budget.element_bytes), True)
        return cut

    best, capacity = None, budget.ub_bytes // budget.element_bytes
    for packed in (True, False) if any(tensor.outer for tensor in space.tensors) else (True,):
        best = cheapest(best, capacity, budget.ub_bytes, functools.partial(make, packed))
    return best
