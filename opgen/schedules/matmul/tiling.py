"""The reference of `product_plan.h`, and what any tiling of a matrix product must keep to."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.base.errors import RefusalError
from opgen.base.signature import Shape
from opgen.hardware.chips import CUBE_MEMORIES, KIB
from opgen.schedules.strided.access import Access
from opgen.schedules.strided.call import NO_ROOM, StagedCall
from opgen.schedules.strided.plan import Needs
from opgen.schedules.strided.sides import Side, line_up
from opgen.schedules.strided.space import SpaceOperand
from opgen.schedules.tiler import Fields

L0_TILE_BYTES = 32 * KIB
L1_TILE_BYTES = 192 * KIB
LONGEST_PANEL_BYTES = 1024
LEAST_BASE = 32
LINES_PER_FRACTAL_PAIR = 3
BURST_BYTES = 512
RING_SLOTS = 2
BAND = 8
_BLOCKS = list(itertools.product((128, 64, LEAST_BASE), (256, 128, 64, LEAST_BASE)))
_MATRIX_MEMBERS = ("offset", "strides", "pitch", "alongK")
MEMBERS = (
    *(f"{side}.{member}" for side in "ab" for member in _MATRIX_MEMBERS),
    *("k", "blocks", "ring", "cores", "baseM", "baseN", "baseK", "depthK"),
)


class ProductTiling(NamedTuple):
    a_offset: int
    a_strides: tuple[int, ...]
    a_pitch: int
    a_along_k: bool
    b_offset: int
    b_strides: tuple[int, ...]
    b_pitch: int
    b_along_k: bool
    k: int
    blocks: int
    ring: int
    cores: int
    base_m: int
    base_n: int
    base_k: int
    depth_k: int


class Matrix(NamedTuple):
    access: Access
    shape: Shape


def plan_product(call: StagedCall, left: Matrix, right: Matrix, result: Side, size: int, direct: bool) -> ProductTiling:
    """`size` is that of an operand's element."""
    a, b = left.access, right.access
    if len(right.shape) == 1:
        b, result.shape = b.reshape((*right.shape, 1)), (*result.shape, 1)
    if len(left.shape) == 1:
        a, result.shape = a.reshape((1, *left.shape)), (*result.shape[:-1], 1, result.shape[-1])
    firsts = (each.slice(axis, 0, 1, 1).broadcast_to(result.shape) for each, axis in ((a, -1), (b, -2)))
    lines = Side([SpaceOperand(each, 4, 4, ()) for each in firsts], result.shape, Needs(0, 0, 0, 0))
    line_up([result, lines], -1)
    a_stride, rows = _depth_stride(a, -1), lines.dims[1:2]
    has_rows = any(dim.strides[1].stride == 0 and 1 in (a_stride, dim.strides[0].stride) for dim in rows)
    result.take_tile_dims(1 + has_rows)
    lines.take_tile_dims(1 + has_rows)
    placed = _placed(lines, 0, 1, a_stride), _placed(lines, 1, 0, _depth_stride(b, -2))
    if result.sizes[0] >= 2**32:
        raise RefusalError("a product has fewer than 2^32 columns")

    base_m, base_n, blocks = _choose_block(result, [along_k for *_, along_k in placed], size, call.chip.cube_cores)
    cores = min(blocks, call.chip.cube_cores)
    panel_bytes = min(_power_of_two(L1_TILE_BYTES // (base_m + base_n)), LONGEST_PANEL_BYTES)
    tile_bytes = min(_power_of_two(L0_TILE_BYTES // max(base_m, base_n)), panel_bytes)
    height = 1 if direct else base_m // 2
    while result.lay_out(base_n, height, result.space.unit, 2) + own_bytes(result.tile.tile_length) > call.room:
        if not (height := height // 2):
            raise RefusalError(NO_ROOM)
    ring = call.reserve((0 if direct else cores * RING_SLOTS) * base_m * result.tile.pitch * 4) // 4
    result.groups, result.cores = blocks, 2 * cores
    sizes = left.shape[-1], blocks, ring, cores, base_m, base_n, tile_bytes // size, panel_bytes // size
    return ProductTiling(*placed[0], *placed[1], *sizes)


def own_bytes(tile_length: int) -> int:
    """Of the queue that brings the sums into UB."""
    return 2 * 4 * tile_length


def _depth_stride(matrix: Access, axis: int) -> int:
    strides = matrix.strides()
    return (strides[axis].stride if strides else 0) or 1


def _placed(lines: Side, number: int, own: int, depth_stride: int) -> tuple[int, tuple[int, ...], int, bool]:
    strides, along_k = tuple(dim.strides[number].stride for dim in lines.dims), depth_stride == 1
    if not along_k and strides[own] != 1 and lines.sizes[own] != 1:
        raise RefusalError("neither the rows nor the columns of a matrix lie together")
    return lines.space.operands[number].access.offset, strides, strides[own] if along_k else depth_stride, along_k


def _choose_block(result: Side, along_k: Sequence[bool], size: int, cores: int) -> tuple[int, int, int]:
    n, m, *batches = result.sizes

    def block(most: tuple[int, int]) -> tuple[int, int, int]:
        count = math.prod(batches) * ceil_div(m, most[0]) * ceil_div(n, most[1])
        return min(most[0], round_up(m, 16)), min(most[1], round_up(n, 16)), count

    def time(each: tuple[int, int, int]) -> int:
        rows, columns, count = each
        sides = zip((rows, columns), along_k, strict=True)
        copied = sum(lines if along else round_up(lines, BURST_BYTES // size) for lines, along in sides)
        steps = rows * columns // 256 * (2 if size == 4 else 1)
        return ceil_div(count, cores) * max(steps, copied // LINES_PER_FRACTAL_PAIR)

    rows, columns, count = min(map(block, _BLOCKS), key=time)
    return round_up(rows, LEAST_BASE), round_up(columns, LEAST_BASE), count


def _power_of_two(most: int) -> int:
    return 1 << most.bit_length() - 1


def broken_rules(product: Fields, result: Fields, reference: ProductTiling, size: int) -> Iterator[str]:
    base_m, base_n, base_k, depth = (product[member] for member in ("baseM", "baseN", "baseK", "depthK"))
    if (
        min(base_m, base_n, base_k, depth) < 1
        or any(n % LEAST_BASE for n in (base_m, base_n, base_k))
        or depth % base_k
    ):
        yield "the tiles of the product are not whole squares of fractals, or those in L0 do not divide those in L1"
        return
    taken = {"L1": 2 * (base_m + base_n) * depth * size, "L0C": base_m * base_n * 4}
    taken |= {"L0A": 2 * base_m * base_k * size, "L0B": 2 * base_n * base_k * size}
    for name in (name for name in taken if taken[name] > CUBE_MEMORIES[name]):
        yield f"the tiles of the product take {taken[name]} bytes of {name}, which has {CUBE_MEMORIES[name]}"
    n, m, *batches = result["dims"][: result["rank"]]
    blocks = math.prod(batches) * ceil_div(m, base_m) * ceil_div(n, base_n)
    if product["blocks"] != blocks or not 1 <= product["cores"] <= blocks or result["cores"] != 2 * product["cores"]:
        yield "the cores of the product do not take each block once"
    if result["extents"][0] != min(base_n, n):
        yield "a tile of the product's result is not as wide as a block"
    given = [product[member] for member in MEMBERS[:9]]
    if [tuple(each[: result["rank"]]) if isinstance(each, tuple | list) else each for each in given] != [
        *reference[:9]
    ]:
        yield "the offsets and strides of the matrices reach other elements than their views do"
