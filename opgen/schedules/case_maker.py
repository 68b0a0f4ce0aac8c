"""How a schedule tells `verify` what to try."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

from opgen.base.signature import Row
from opgen.cases.attributes import AttrChoice
from opgen.cases.case import Case
from opgen.cases.effort import Effort
from opgen.cases.facts import all_shapes, extent
from opgen.hardware import Chip
from opgen.schedules.tiler import largest_tile
from opgen.vector.plan import Plan


class Scope(NamedTuple):
    """What the runs on the model are to cover."""

    chips: Sequence[Chip]
    rows: Sequence[Row]
    attrs: AttrChoice
    pool_lengths: Callable[[Sequence[Case]], list[int]]  # how many sample points there are for each case
    makes_inputs: bool  # a reference file does, so any input may be an index


class Load(NamedTuple):
    """What a large launch costs, and what it tries."""

    tiles: float
    longest_dim: int
    key: int = 0
    path: tuple[bool, ...] = ()  # tells apart the ways through one mode
    rounds: int = 0  # how often one core starts on new results, where that is known


class CaseMaker(ABC):
    def __init__(self, plan: Plan, effort: Effort) -> None:
        self.plan, self.op, self.effort = plan, plan.op, effort

    @abstractmethod
    def for_tiling(self, chip: Chip, accepts: Callable[[Case], bool]) -> list[Case]:
        """Of any size, with some that tiling must refuse. `accepts` tells those that it must not."""

    @abstractmethod
    def for_values(self, scope: Scope) -> list[Case]:
        """Small enough to run, and on every path through the kernel. Those that tiling must refuse are dropped."""

    def load(self, case: Case) -> Load:
        """Of a case that tiling accepts."""
        tiles = extent(self.op, case) / largest_tile(self.plan, case.row, case.chip)
        return Load(tiles, max(dim for shape in all_shapes(self.op, case).values() for dim in (*shape, 1)))

    def affords(self, case: Case) -> bool:
        """Whether a run takes no longer than its size would let one think."""
        return True

    def rows_on(self, chip: Chip, scope: Scope) -> list[Row]:
        return [row for row in self.plan.rows[chip.family] if row in scope.rows]
