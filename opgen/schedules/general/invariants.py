"""What any cut into boxes must keep to, however it was chosen."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from opgen.base.division import round_up
from opgen.hardware import Chip
from opgen.schedules.general.cut import (
    BRCB,
    DIRECT,
    GATHER,
    MAX_BURSTS,
    MAX_GAP_BYTES,
    MAX_TILE_LENGTH,
    REPEAT,
    SCALAR,
    TILE_UNIT,
    Cut,
    Placed,
    calls_to_repeat,
    fills_rows,
)
from opgen.schedules.general.reduce import MAX_ROWS
from opgen.schedules.general.space import Space, SpaceTensor, dims_in
from opgen.schedules.limits import BLOCK_BYTES, LANES
from opgen.schedules.tiler import check_ub


def check_cut(cut: Cut, space: Space, chip: Chip, block_dim: int, element_bytes: int) -> Iterator[str]:
    """`element_bytes` is what the kernel's own buffers take for each element of a tile, with two buffers to a queue."""
    if (cut.dims, cut.reduced_dims) != (space.dims, space.reduced):
        yield f"the merged dims are {cut.dims}, and should be {space.dims}"
        return
    if min(*cut.extents, cut.parallel_groups, cut.members, cut.passes, cut.buffers, cut.tile_length) < 1:
        yield "a box's extents, the parallel groups, members, passes, buffers and tile length must be at least 1"
        return
    yield from _sharing(cut, space, chip, block_dim)
    yield from _layout(cut, space)
    for tensor, placed in zip(space.tensors, cut.tensors, strict=True):
        yield from (f"{tensor.name}: {message}" for message in _copies(cut, space, tensor, placed))
        element_bytes += 4 * tensor.words if placed.route == GATHER else 0
        element_bytes += tensor.bytes if placed.reused else 0
        element_bytes -= 0 if tensor.reduced else (2 - cut.buffers) * tensor.bytes
    yield from check_ub(cut.tile_length * element_bytes + cut.scratch_length * 4, chip)


def _sharing(cut: Cut, space: Space, chip: Chip, block_dim: int) -> Iterator[str]:
    for name, count, dims in (("groups", cut.groups, space.all & ~space.reduced), ("parts", cut.parts, space.reduced)):
        if count != (needed := math.prod(map(cut.boxes_along, dims_in(dims)))):
            yield f"the cores cover {count} of {needed} {name}"
    if sorted(cut.order) != list(dims_in(space.all)):
        yield "the order does not name each dim once"
    if block_dim != cut.parallel_groups * cut.members or block_dim > chip.cores:
        wanted = f"{cut.parallel_groups} groups with {cut.members} each"
        yield f"{block_dim} blocks are launched on {chip.cores} cores, for {wanted}"
    if cut.parallel_groups > cut.groups or cut.members > cut.parts:
        yield "a core is launched but has no work"
    if any(t.is_output and t.after + bool(t.spans & space.reduced) > cut.passes for t in space.tensors):
        yield "an output needs more passes than there are"


def _overlaps(cut: Cut, strides: Sequence[int], dims: int) -> bool:
    reach = 1
    for stride, extent in sorted((strides[k], cut.extents[k]) for k in dims_in(dims) if cut.extents[k] > 1):
        if stride < reach:
            return True
        reach += (extent - 1) * stride
    return False


def _layout(cut: Cut, space: Space) -> Iterator[str]:
    if _overlaps(cut, cut.tile_strides, space.all) or cut.reach(cut.tile_strides) > cut.tile_length:
        yield "the elements of a box overlap in the tile, or pass its end"
    if cut.tile_length % TILE_UNIT or cut.tile_length > MAX_TILE_LENGTH:
        yield f"the tile length is not a multiple of {TILE_UNIT} up to {MAX_TILE_LENGTH}"
    if not cut.result_length:
        return
    results = cut.reach(cut.result_strides)
    if _overlaps(cut, cut.result_strides, space.all & ~space.reduced) or results > cut.result_length:
        yield "the results of a box overlap, or pass the end of their buffer"
    if cut.pitch % 8:
        yield "the rows of a tile do not start on 32-byte blocks"
    # The reducer takes the first n rows or columns, so a shorter box must be a prefix of a whole one.
    step = 1 if cut.by_rows else cut.pitch
    for k in (k for k in dims_in(space.reduced) if cut.extents[k] > 1):
        if cut.tile_strides[k] != step:
            yield "padding lies among the elements that are reduced"
        step = cut.extents[k] * step if cut.extents[k] == cut.dims[k] else 0
    if cut.by_rows and results > MAX_ROWS:
        yield f"a tile has more than {MAX_ROWS} rows"
    folded = results * (LANES + 1) if cut.by_rows else cut.count(space.reduced) // 2 * cut.pitch
    shared = round_up(results, 8) * cut.members if cut.members > 1 else 0
    if cut.scratch_length < max(folded, shared):
        yield "the scratch buffer is too small for the reducer"


def _copies(cut: Cut, space: Space, tensor: SpaceTensor, placed: Placed) -> Iterator[str]:
    layout = cut.result_strides if tensor.reduced else cut.tile_strides
    moving = [k for k in dims_in(tensor.spans) if cut.extents[k] > 1]
    if (placed.spans, placed.outer_dims) != (tensor.spans, tensor.outer):
        yield "it spans other dims than its shape does"
    if placed.route == SCALAR and (moving or tensor.is_output or tensor.pieces > 1):
        yield "it is not a scalar input in each box"
    if placed.route == GATHER and cut.scratch_length < cut.tile_length * tensor.words:
        yield "the scratch buffer is too small for Gather"
    repeated = [k for k in dims_in(space.all & ~tensor.spans) if cut.extents[k] > 1 and not tensor.is_output]
    misplaced = any(placed.strides[k] != layout[k] for k in moving)
    if placed.route == DIRECT and (repeated or misplaced):
        yield "a direct copy does not put each element in its place"
    if placed.route == REPEAT and (misplaced or not calls_to_repeat(cut, space, tensor)):
        yield "its rows are not where they can be repeated"
    if placed.route == BRCB and not fills_rows(cut, tensor, placed):
        yield "it does not have one value for each aligned row of the tile"
    if placed.route == BRCB and cut.scratch_length < round_up(cut.reach(placed.strides), 8) * BLOCK_BYTES // 4:
        yield "the scratch buffer is too small for Brcb"
    capacity = cut.result_length if tensor.reduced else cut.tile_length
    if _overlaps(cut, placed.strides, tensor.spans) or placed.tile_length(cut, tensor) > capacity:
        yield "its copies overlap in UB, or pass the end of their buffer"
    inner = tensor.spans & ~tensor.outer
    whole = placed.piece_stride == cut.count(inner) == space.work(inner) == cut.count(inner & placed.run_dims)
    if placed.piece_stride and not (whole and placed.route == GATHER):
        yield "its pieces are copied together, but do not lie side by side in GM"
    run = 1
    for k in moving if space.count(tensor.spans) else ():
        in_gm = space.stride(tensor, k)
        if placed.run_dims >> k & 1:
            together = tensor.pieces if placed.piece_stride and tensor.outer >> k & 1 else 1
            if not in_gm == run * together == placed.strides[k]:
                yield "a burst is not one run in both GM and UB"
            run *= cut.extents[k]
        elif placed.strides[k] * tensor.size % BLOCK_BYTES:
            yield "a burst does not start on a 32-byte block"
        if placed.burst_dim >> k & 1 and (cut.extents[k] > MAX_BURSTS or in_gm * tensor.size > MAX_GAP_BYTES):
            yield "a copy has too many bursts, or too long a gap"
