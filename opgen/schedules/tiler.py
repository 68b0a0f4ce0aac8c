"""What a schedule tells about its tiling function."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

from opgen.cases.case import Case
from opgen.vector.plan import Plan


@dataclass(frozen=True)
class Tiling:
    """What tiling decides for one launch. Each schedule adds its own `cut`."""

    block_dim: int
    key: int
    mode: str  # the name of what the key selects
    workspace_bytes: int  # that the schedule takes, without the system's share and the spec's


OwnTiling = TypeVar("OwnTiling", bound=Tiling)


class Tiler(ABC, Generic[OwnTiling]):
    """The Python reference of a schedule's tiling function, in unbounded integers."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @abstractmethod
    def tile(self, case: Case) -> OwnTiling:
        """Raises RefusalError where tiling must refuse the shapes."""
