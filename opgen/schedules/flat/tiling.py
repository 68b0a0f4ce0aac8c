"""How an elementwise kernel's work is split over cores and tiles, in unbounded integers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.division import ceil_div
from opgen.base.errors import RefusalError
from opgen.base.signature import INT64_MAX, Row, Shape
from opgen.cases.case import Case
from opgen.hardware import Chip
from opgen.ir.inference.input_checks import check_inputs
from opgen.schedules.limits import ALIGN_LENGTH, BLOCK_BYTES, MIN_CORE_LENGTH
from opgen.schedules.tiler import BLOCK_DIM, Fields, Tiler, Tiling, check_cores, check_ub, largest_tile
from opgen.schedules.weight import weight_of
from opgen.vector.plan import Plan

MAX_LENGTH = INT64_MAX // 8  # so that a byte offset fits 63 bits in any dtype
MAX_BURST_BYTES = 2**21 - 1
GM_ALIGN_BYTES = 512
SPLIT_FIELDS = ("totalLength", "coreLength", "tileLength")


class Split(NamedTuple):
    """Core i takes `core_length` elements from i * core_length on, as far as there are any, a tile at a time."""

    block_dim: int
    total_length: int
    core_length: int
    tile_length: int


@dataclass(frozen=True)
class FlatTiling(Tiling):
    cut: Split


class FlatTiler(Tiler[FlatTiling]):
    def tile(self, case: Case) -> FlatTiling:
        check_inputs(self.plan.op, case.shapes)
        cut = split(self.plan, case.row, case.chip, self._length(case), weight_of(self.plan.op))
        return FlatTiling(cut.block_dim, 0, "flat", 0, cut)

    def _length(self, case: Case) -> int:
        shape, *others = (shape for name, shape in case.shapes.items() if name not in self.plan.stage.bystanders)
        if any(other != shape for other in others):
            raise RefusalError("the inputs' shapes differ")
        return length_of(shape)

    def field_names(self) -> list[str]:
        return list(SPLIT_FIELDS)

    def fields(self, case: Case, tiling: FlatTiling) -> Fields:
        return split_fields(tiling.cut)

    def broken_invariants(self, case: Case, reference: FlatTiling, actual: Fields) -> Iterator[str]:
        return check_split(self.plan, case, reference.cut.total_length, actual)


def length_of(shape: Shape) -> int:
    length = 1
    for dim in shape:
        length *= dim
        if dim < 0 or length > MAX_LENGTH:
            raise RefusalError("a dim is unknown, or the size overflows")
    return length


def split(plan: Plan, row: Row, chip: Chip, length: int, weight: int = 1) -> Split:
    units = max(1, ceil_div(length, ALIGN_LENGTH))
    cores = min(chip.cores, max(1, length * weight // MIN_CORE_LENGTH))
    core_units = ceil_div(units, cores)
    tiles = ceil_div(core_units, largest_tile(plan, row, chip) // ALIGN_LENGTH)
    if tiles == 1 and core_units * ALIGN_LENGTH >= 2 * MIN_CORE_LENGTH:
        tiles = 2
    return Split(
        ceil_div(units, core_units), length, core_units * ALIGN_LENGTH, ceil_div(core_units, tiles) * ALIGN_LENGTH
    )


def split_fields(cut: Split) -> Fields:
    return dict(zip(SPLIT_FIELDS, cut[1:], strict=True))


def check_split(plan: Plan, case: Case, length: int, actual: Fields) -> Iterator[str]:
    """The invariants that a split of `length` elements breaks."""
    cores, total, core_length, tile_length = (actual[name] for name in (BLOCK_DIM, *SPLIT_FIELDS))
    if min(cores, core_length, tile_length) < 1:
        yield "the block dim, the core length and the tile length must be at least 1"
        return
    # Shares lie side by side and tiles lie side by side within them, so only the ends can be wrong.
    if total != length or cores * core_length < length:
        yield f"the cores cover {min(total, cores * core_length)} of {length} elements"
    if (cores - 1) * core_length >= max(length, 1):
        yield f"core {cores - 1} is launched but has no work"
    yield from check_cores(cores, case.chip)
    sizes = [dtype.size for dtype in case.row.dtypes]
    second_core = core_length if cores > 1 else 0
    second_tile = tile_length if min(length, core_length) > tile_length else 0
    if any(start * size % GM_ALIGN_BYTES for start in (second_core, second_tile) for size in sizes):
        yield f"a core or a tile does not start on a {GM_ALIGN_BYTES}-byte boundary"
    blocks = sum(ceil_div(tile_length * bits, 8 * BLOCK_BYTES) for bits in plan.buffer_bits(case.row))
    yield from check_ub(blocks * BLOCK_BYTES, case.chip)
    if tile_length * max(sizes) > MAX_BURST_BYTES or cores * core_length * max(sizes) >= 2**64:
        yield "a copy's length or a byte offset overflows"
