"""What a schedule tells about its tiling function."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from opgen.base.signature import Row
from opgen.cases.case import Case
from opgen.emit.names import Names
from opgen.hardware import Chip
from opgen.schedules.limits import ALIGN_LENGTH, RESERVED_UB_BYTES
from opgen.vector.plan import Plan

# The numbers and arrays of a tiling struct, by a path such as `boxes.rank`, and these four that tiling sets beside it.
Fields = Mapping[str, Any]
BLOCK_DIM, KEY, WORKSPACE, SCHEDULE_MODE = "the block dim", "the tiling key", "the workspace", "the schedule mode"
BATCH_MODE = 1  # all cores start together


@dataclass(frozen=True)
class Tiling:
    """What tiling decides for one launch. Each schedule adds its own `cut`."""

    block_dim: int
    key: int
    mode: str  # the name of what the key selects
    workspace_bytes: int  # that the schedule takes, without the system's share and the spec's

    @property
    def syncs(self) -> bool:
        """Whether its cores wait for each other."""
        return self.workspace_bytes > 0


OwnTiling = TypeVar("OwnTiling", bound=Tiling)


class Tiler(ABC, Generic[OwnTiling]):
    """The Python reference of a schedule's tiling function, in unbounded integers."""

    def __init__(self, plan: Plan, names: Names) -> None:
        self.plan, self.names = plan, names

    @property
    def modes(self) -> Mapping[int, str]:
        """By tiling key. A schedule that sets no key has none."""
        return {}

    @abstractmethod
    def tile(self, case: Case) -> OwnTiling:
        """Raises RefusalError where tiling must refuse the shapes."""

    def takes(self, case: Case) -> bool:
        """False where it leaves the case to a later schedule of the same kernel."""
        return True

    @abstractmethod
    def field_names(self) -> list[str]:
        """The schedule's own fields of the tiling struct."""

    @abstractmethod
    def fields(self, case: Case, tiling: OwnTiling) -> Fields:
        """What they must hold, and the workspace if the schedule sets it. An array's further entries mean nothing."""

    @abstractmethod
    def broken_invariants(self, case: Case, reference: OwnTiling, actual: Fields) -> Iterator[str]:
        """What is wrong with the fields that a compiled function gave, however it chose them."""


def largest_tile(plan: Plan, row: Row, chip: Chip) -> int:
    elements = (chip.family.ub_reported_bytes - RESERVED_UB_BYTES) // plan.ub_bytes_per_element(row)
    return elements - elements % ALIGN_LENGTH


def check_cores(block_dim: int, chip: Chip) -> Iterator[str]:
    if not 1 <= block_dim <= chip.cores:
        yield f"{block_dim} blocks are launched on {chip.cores} cores"


def check_ub(needed: int, chip: Chip) -> Iterator[str]:
    if needed > chip.family.ub_safe_bytes:
        yield f"the buffers take {needed} bytes of UB, and {chip.family.ub_safe_bytes} are free to use"


def check_shared_totals(actual: Fields, workspace_bytes: int, chip: Chip) -> Iterator[str]:
    """Cores that share totals take this much of the workspace, and wait for each other in SyncAll."""
    if not workspace_bytes:
        return
    if actual[WORKSPACE] < chip.family.system_workspace + workspace_bytes:
        yield "the workspace is too small for the totals that the cores share"
    if actual[SCHEDULE_MODE] != BATCH_MODE:
        yield "the cores call SyncAll without SetScheduleMode(1), so they may hang beside another stream"
