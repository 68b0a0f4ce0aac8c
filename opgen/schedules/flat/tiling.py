"""How an elementwise kernel's work is split over cores and tiles, in unbounded integers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.division import ceil_div
from opgen.base.errors import RefusalError
from opgen.base.signature import INT64_MAX, Row, Shape
from opgen.cases.case import Case
from opgen.hardware import Chip
from opgen.ir.inference.reference import check_inputs
from opgen.schedules.limits import ALIGN_LENGTH, MIN_CORE_LENGTH, RESERVED_UB_BYTES
from opgen.schedules.tiler import Tiler, Tiling
from opgen.vector.plan import Plan

MAX_LENGTH = INT64_MAX // 8  # so that a byte offset fits 63 bits in any dtype
MAX_BURST_BYTES = 2**21 - 1
GM_ALIGN_BYTES = 512
UB_BLOCK_BYTES = 32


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
        cut = split(self.plan, case.row, case.chip, self._length(case))
        return FlatTiling(cut.block_dim, 0, "flat", 0, cut)

    def _length(self, case: Case) -> int:
        return count_elements(self.plan, case.shapes)


def largest_tile(plan: Plan, row: Row, chip: Chip) -> int:
    elements = (chip.family.ub_reported_bytes - RESERVED_UB_BYTES) // plan.ub_bytes_per_element(row)
    return elements - elements % ALIGN_LENGTH


def count_elements(plan: Plan, shapes: Mapping[str, Shape]) -> int:
    """The one length of all inputs. Raises RefusalError where they have none."""
    check_inputs(plan.op, shapes)
    shape, *others = shapes.values()
    if any(other != shape for other in others):
        raise RefusalError("the inputs' shapes differ")
    return length_of(shape)


def length_of(shape: Shape) -> int:
    length = 1
    for dim in shape:
        length *= dim
        if dim < 0 or length > MAX_LENGTH:
            raise RefusalError("a dim is unknown, or the size overflows")
    return length


def split(plan: Plan, row: Row, chip: Chip, length: int) -> Split:
    units = max(1, ceil_div(length, ALIGN_LENGTH))
    cores = min(chip.cores, max(1, length // MIN_CORE_LENGTH))
    core_units = ceil_div(units, cores)
    tiles = ceil_div(core_units, largest_tile(plan, row, chip) // ALIGN_LENGTH)
    if tiles == 1 and core_units * ALIGN_LENGTH >= 2 * MIN_CORE_LENGTH:
        tiles = 2
    return Split(
        ceil_div(units, core_units), length, core_units * ALIGN_LENGTH, ceil_div(core_units, tiles) * ALIGN_LENGTH
    )


def broken_invariants(
    tiling: Split, length: int, chip: Chip, sizes: Sequence[int], buffer_bits: Sequence[int]
) -> list[str]:
    """What is wrong with a split of `length` elements, whoever computed it. `sizes` are the tensors' element sizes."""
    cores, total, core_length, tile_length = tiling
    if min(cores, core_length, tile_length) < 1:
        return ["the block dim, the core length and the tile length must be at least 1"]
    broken = []
    # Shares lie side by side and tiles lie side by side within them, so only the ends can be wrong.
    if total != length or cores * core_length < length:
        broken.append(f"the cores cover {min(total, cores * core_length)} of {length} elements")
    if (cores - 1) * core_length >= max(length, 1):
        broken.append(f"core {cores - 1} is launched but has no work")
    if cores > chip.cores:
        broken.append(f"{cores} blocks are launched on {chip.cores} cores")
    starts = [core_length] * (cores > 1) + [tile_length] * (min(length, core_length) > tile_length)
    if any(start * size % GM_ALIGN_BYTES for start in starts for size in sizes):
        broken.append(f"a core or a tile does not start on a {GM_ALIGN_BYTES}-byte boundary")
    needed = sum(ceil_div(tile_length * bits, 8 * UB_BLOCK_BYTES) * UB_BLOCK_BYTES for bits in buffer_bits)
    if needed > chip.family.ub_safe_bytes:
        broken.append(f"the buffers take {needed} bytes of UB, and {chip.family.ub_safe_bytes} are free to use")
    if tile_length * max(sizes) > MAX_BURST_BYTES or cores * core_length * max(sizes) >= 2**64:
        broken.append("a copy's length or a byte offset overflows")
    return broken
