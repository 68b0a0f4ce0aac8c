"""The reference of `stage_passage.h`: how a tensor's part of a tile is copied, and what UB that takes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.schedules.limits import BLOCK_BYTES
from opgen.schedules.strided.plan import ARANGE, BORROWS, BY_ROWS, RESULTS, UPDATED, ZERO_IF_ABSENT
from opgen.schedules.strided.space import NARROW, TILE_DIMS, TRANSPOSE_SIDE, Space

PASSAGES = "absent", "direct", "transpose", "gather", "count", "lookup"
ABSENT, DIRECT, TRANSPOSE, GATHER, COUNT, LOOKUP = PASSAGES
MAX_GAP_BYTES = 96
MAX_BURST_COUNT = 4095
MAX_TABLE_SCRATCH_BYTES = 16384
LEAST_STREAMED_BYTES = 512
LINE_BYTES = 128
LEAST_ROW_BY_BLOCK = 256


class TileShape(NamedTuple):
    extents: Sequence[int]
    pitch: int
    tile_length: int
    result_length: int


class PartDim(NamedTuple):
    extent: int  # 1 where the tensor does not change along it
    stride: int
    indexed: bool
    in_tile: int  # its stride in UB, once the elements are in order


@dataclass(frozen=True)
class Placed:
    """As `OperandTiling` has it."""

    passage: str = ABSENT
    ub_strides: tuple[int, ...] = (0, 0, 0, 0)
    run_dims: int = 0
    copied_length: int = 0
    piece_stride: int = 0
    burst_dim: int = 0
    spans: int = 0
    own_length: int = 0
    table_length: int = 0
    in_blocks: bool = False
    reused: bool = False
    streamed: bool = False
    start: int = 0
    scratch_bytes: int = 0  # that it needs


class Passages:
    def __init__(self, space: Space, tile: TileShape, number: int) -> None:
        operand = self._operand = space.operands[number]
        is_result = RESULTS in operand.uses
        of_planes = is_result and space.dims[0].reduced
        self._length = tile.result_length if is_result else tile.tile_length
        self._repeats, self._transposes, self._block = False, space.transposes, BLOCK_BYTES // operand.size
        self._converts = operand.value_size != operand.size
        self._borrows = BORROWS in operand.uses and self._converts
        self.part: list[PartDim] = []
        in_tile = 1
        for k in range(TILE_DIMS):
            own = TILE_DIMS - 1 - k if of_planes else k
            dim = space.dims[own]
            extent = 1 if is_result and dim.reduced else tile.extents[own]
            _, stride, index_stride = dim.strides[number]
            indexed = index_stride != 0 and not operand.looks_up
            spans = extent > 1 and (stride != 0 or indexed)
            whole = extent if k else self._length if of_planes else tile.pitch
            self.part.append(PartDim(extent if spans else 1, stride, indexed, in_tile))
            self._repeats |= not spans and whole > 1
            in_tile *= whole if spans or operand.is_output else 1 if k else BLOCK_BYTES // operand.value_size
        if operand.looks_up and operand.access.axis_stride:
            self.part.append(PartDim(operand.access.axis_length, operand.access.axis_stride, False, 0))
        else:
            self.part.append(PartDim(operand.pieces, operand.access.piece_stride, False, self._length))
        self._ordered_length, self._pitch = in_tile, tile.pitch

    @property
    def bytes(self) -> int:
        return math.prod(dim.extent for dim in self.part[:TILE_DIMS]) * self._operand.size

    def choose(self, reused: bool, streamed: bool) -> Placed:
        operand, columns = self._operand, self.part[0]
        if not operand.access.present:
            computed = not self._borrows if operand.is_output else ZERO_IF_ABSENT in operand.uses
            return Placed(own_length=self.part[TILE_DIMS].extent * self._length if computed else 0)
        in_line = columns.stride == 1 and not columns.indexed if columns.extent > 1 else operand.is_output
        (direct, direct_run), (gathered, gathered_run) = self._directly(), self._by_gather()
        if ARANGE in operand.uses:
            placed = Placed(COUNT)
        elif operand.looks_up:
            placed = replace(gathered, passage=LOOKUP)
        elif in_line and (direct_run >= NARROW or gathered_run < 4 * direct_run):
            placed = direct
        else:
            placed = self._by_transposing() or gathered
        run = 1 + sum((dim.extent - 1) * abs(dim.stride) for k, dim in enumerate(self.part) if placed.run_dims >> k & 1)
        placed = replace(
            placed,
            spans=sum(1 << k for k, dim in enumerate(self.part) if dim.extent > 1),
            burst_dim=self._burst_dim(placed.run_dims, run),
            reused=reused,
            streamed=streamed and (run * operand.size >= LEAST_STREAMED_BYTES or run * operand.size % LINE_BYTES == 0),
            piece_stride=self.part[TILE_DIMS].stride,
        )
        if operand.looks_up:
            return self._lookup_buffers(placed)
        return self._output_buffers(placed) if operand.is_output else self._input_buffers(placed)

    def _directly(self) -> tuple[Placed, int]:
        run, run_dims = 1, 0
        for k, dim in enumerate(self.part):
            if dim.extent > 1 and not dim.indexed and dim.stride == run == dim.in_tile:
                run, run_dims = run * dim.extent, run_dims | 1 << k
        strides = tuple(dim.in_tile if dim.extent > 1 else 0 for dim in self.part)
        return Placed(DIRECT, strides, run_dims, self._ordered_length), run

    def _by_gather(self) -> tuple[Placed, int]:
        is_written = self._operand.is_output or UPDATED in self._operand.uses
        widest_gap = 0 if is_written else MAX_GAP_BYTES // self._operand.size
        strides, run, run_dims, length, unbroken = [0] * len(self.part), 1, 0, 1, True
        for k, dim in sorted(
            enumerate(self.part), key=lambda each: math.inf if each[1].indexed else abs(each[1].stride)
        ):
            if dim.extent == 1:
                continue
            unbroken = unbroken and not dim.indexed and abs(dim.stride) - length <= widest_gap
            if unbroken:
                strides[k], run, run_dims = dim.stride, run * dim.extent, run_dims | 1 << k
                length += (dim.extent - 1) * abs(dim.stride)
            else:
                strides[k] = round_up(length, self._block)
                length = strides[k] * dim.extent
        return Placed(GATHER, tuple(strides), run_dims, round_up(length, max(self._block, 8))), run

    def _by_transposing(self) -> Placed | None:
        columns, rows, planes, _ = self.part
        lies = rows.stride == 1 and not rows.indexed and columns.extent > 1 and rows.extent > 1
        if not (self._transposes and lies) or self._operand.is_output or self._operand.size > 4:
            return None
        pitch = (ceil_div(rows.extent, self._block) | 1) * self._block
        plane = round_up(columns.extent, TRANSPOSE_SIDE) * pitch
        return Placed(TRANSPOSE, (pitch, 1, plane, 0), 1 << 1, plane * planes.extent)

    def _burst_dim(self, run_dims: int, run: int) -> int:
        able = [
            (dim.extent, -k)
            for k, dim in enumerate(self.part)
            if not run_dims >> k & 1 and not dim.indexed and 1 < dim.extent <= MAX_BURST_COUNT
            if dim.stride >= run and dim.stride * self._operand.size < 2**32
        ]
        return 1 << -max(able)[1] if able else 0

    def _input_buffers(self, placed: Placed) -> Placed:
        size, widens, orders, repeats = self._operand.size, self._converts, placed.passage != DIRECT, self._repeats
        if not (orders or widens or repeats or placed.reused):
            return replace(placed, copied_length=self._length)
        spill = TRANSPOSE_SIDE * self.part[1].in_tile if placed.passage == TRANSPOSE else 0
        ordered = round_up(self._ordered_length + spill, BLOCK_BYTES)
        as_halves = 2 * (placed.copied_length + ordered) if orders and size == 1 else 0
        scratch = (ordered * size if orders and (widens or repeats) else 0) + (
            4 * ordered if widens and repeats else as_halves
        )
        table = self._ordered_length * ceil_div(size, 4) if placed.passage == GATHER else 0
        in_blocks = BY_ROWS in self._operand.uses and self.part[0].extent == 1 and self._pitch >= LEAST_ROW_BY_BLOCK
        own = ceil_div(self._length, self._pitch) * 8 if in_blocks else self._length + spill
        return replace(placed, own_length=own, table_length=table, scratch_bytes=scratch, in_blocks=in_blocks)

    def _lookup_buffers(self, placed: Placed) -> Placed:
        length = self._length
        as_halves = 2 * (placed.copied_length + length) if self._operand.size == 1 else 0
        scratch = 4 * length + max(4 * length, as_halves)
        return replace(placed, own_length=length, table_length=length, scratch_bytes=scratch)

    def _output_buffers(self, placed: Placed) -> Placed:
        size, tiles = self._operand.size, self.part[TILE_DIMS].extent * self._length
        if placed.passage == DIRECT:
            return replace(placed, copied_length=tiles, own_length=tiles if self._converts and not self._borrows else 0)
        table = placed.copied_length * ceil_div(size, 4)
        for_values = 2 * (tiles + placed.copied_length) if size == 1 else 2 * tiles if self._converts else 0
        scratch = max(for_values, min(8 * table, MAX_TABLE_SCRATCH_BYTES))
        return replace(placed, own_length=0 if self._borrows else tiles, table_length=table, scratch_bytes=scratch)
