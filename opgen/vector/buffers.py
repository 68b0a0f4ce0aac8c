"""The UB buffers that the work on a tile takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.signature import Row
from opgen.hardware import DType
from opgen.ir.formula.access import Access
from opgen.stages.stage import Stage
from opgen.vector.form import TileForm
from opgen.vector.steps import LONG
from opgen.vector.variants import Variant

BUFFER_NUM = 2
MAX_QUEUES = 4  # of each position: every buffer of a queue holds one of the 8 event ids
WORK_ELEMENT_BYTES = 4
WORK_ROLES = ("work", "total", "result", "mask")


class Buffer(NamedTuple):
    """A TQue, whose role is `input` or `output`; or a TBuf, whose role is `wide`, `kept` or one of WORK_ROLES."""

    role: str
    on_results: bool  # it is as long as the results of a tile, not as the tile
    tiles: tuple[tuple[str, int], ...] = ()  # the tensors in a queue, with the tiles that each fills
    number: int = 0  # among the TBufs of its role
    variants: frozenset[Variant] | None = None  # those that need it, unless all do
    access: Access | None = None  # what a wide or a kept buffer is named after
    size: int = WORK_ELEMENT_BYTES  # of an element of a TBuf
    gap: int = 0  # further bytes, which move the buffers after it to other banks

    @property
    def tensors(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.tiles)

    @property
    def is_queue(self) -> bool:
        return self.role in ("input", "output")

    @property
    def copies(self) -> int:
        return BUFFER_NUM if self.is_queue else 1

    def serves(self, variant: Variant) -> bool:
        return self.variants is None or variant in self.variants

    def bits(self, dtypes: Mapping[str, DType]) -> int:
        """For each element of its length, in one copy."""
        if self.is_queue:
            return 8 * sum(dtypes[name].size * count for name, count in self.tiles)
        return 1 if self.role == "mask" else 8 * self.size


def list_queues(role: str, names: Sequence[str], stage: Stage, form: TileForm) -> list[Buffer]:
    """One for each tensor. Too many share one, except in rows and columns, whose queues then have one buffer."""
    tiles = tuple((name, stage.pieces(name)) for name in names)
    if len(tiles) > MAX_QUEUES and not form.strided:
        return [Buffer(role, False, tiles)]
    return [Buffer(role, name in form.results, ((name, count),)) for name, count in tiles]


def list_work_buffers(by_row: Mapping[Row, Variant], form: TileForm) -> list[Buffer]:
    """Those that all rows need come first, and those that the same rows need stand together."""
    variants = list(dict.fromkeys(by_row.values()))
    users: dict[Buffer, set[Variant]] = {}
    tiles = (tile for variant in variants if variant.routine for tile in variant.routine.tiles())
    long = {tile.buffer for tile in tiles if tile.type == LONG}  # only a scan has whole int64s between its calls
    for role in WORK_ROLES:
        for variant in variants:
            for number in range(variant.count(role)):
                size = WORK_ELEMENT_BYTES * (2 if (role, number) in long else 1)
                buffer = Buffer(role, role in ("total", "result"), number=number, size=size)
                users.setdefault(buffer, set()).add(variant)
    numbers: dict[Access, int] = {}
    for variant in variants:
        owners = (access for each in (variant, *variant.passes) for access in each.wide_buffers.values())
        for access in (
            access for access in owners if access.tensor not in form.kept
        ):  # which are widened as they are kept
            wide = Buffer(
                "wide", access.tensor in form.results, number=numbers.setdefault(access, len(numbers)), access=access
            )
            users.setdefault(wide, set()).add(variant)
    groups: dict[frozenset[Variant] | None, list[Buffer]] = {None: []}
    for buffer, own in users.items():
        needing = frozenset(own) if len(own) < len(variants) else None
        groups.setdefault(needing, []).append(buffer._replace(variants=needing))
    return [buffer for group in groups.values() for buffer in group]
