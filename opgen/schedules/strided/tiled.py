"""What the reference has of a `StageTiling`, and how operands get their places in UB."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from opgen.base.division import ceil_div, round_up
from opgen.hardware import DType
from opgen.schedules.limits import BLOCK_BYTES
from opgen.schedules.strided.passage import Placed, TileShape
from opgen.schedules.strided.plan import Needs
from opgen.schedules.strided.space import TILE_DIMS, Space

BANK_ROW_BYTES = 512
GAP_BYTES = BANK_ROW_BYTES // 2


class Tiled:
    """Its attributes are those of `StageTiling`."""

    extents: list[int]
    tile: TileShape
    groups: int
    cores: int
    buffers: int

    def __init__(self, space: Space, needs: Needs) -> None:
        self.space, self.needs = space, needs
        self.slots, self.parts, self.members, self.passes = 0, 0, 1, 1
        self.order: list[int] = []
        self.sources: Mapping[str, Tiled] = {}  # of its sort or scatter, by role
        self.dtypes: Mapping[str, DType] = {}  # of the call's tensors and tiles, where it has an anchor
        self.own: Any = None  # the fields of its anchor's struct, as a NamedTuple

    def tiles_along(self, k: int) -> int:
        size = max(self.space.dims[k].size, 1)
        return ceil_div(size, self.extents[k]) if k < TILE_DIMS else size

    def place(self, chosen: Sequence[Placed], scratch: int) -> int:
        """Gives each operand its place in a queue. Gives the bytes that all buffers take of UB."""
        queues, sizes, own = [0, 0], [0, 0], 0
        self.operands: list[Placed] = []
        for operand, placed in zip(self.space.operands, chosen, strict=True):
            self.operands.append(replace(placed, start=queues[operand.is_output] if placed.copied_length else 0))
            queues[operand.is_output] += round_up(placed.copied_length * operand.size, BLOCK_BYTES)
            sizes[operand.is_output] = round_up(max(queues[operand.is_output], BLOCK_BYTES), BANK_ROW_BYTES)
            own += own_bytes(placed.table_length, placed.own_length, operand.value_size)
        self.input_bytes, self.output_bytes = sizes
        self.scratch_bytes = round_up(
            max(scratch, BLOCK_BYTES, *(each.scratch_bytes for each in chosen)), BANK_ROW_BYTES
        )
        work = self.tile.tile_length * self.needs.element_bytes + self.tile.result_length * self.needs.result_bytes
        return work + own + self.buffers * sum(sizes) + self.scratch_bytes + GAP_BYTES


def own_bytes(table_length: int, own_length: int, value_size: int) -> int:
    """Of an operand's own buffer."""
    return round_up(4 * table_length + own_length * value_size, BANK_ROW_BYTES)
