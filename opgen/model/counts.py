"""What the model counts in a launch."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Counts:
    """API calls and GM traffic over all cores. `ub_bytes` and `sync_alls` are the most of one core.

    Bursts that lie back to back in GM count as one.
    """

    gm_read_bytes: int = 0
    gm_write_bytes: int = 0
    copies: int = 0
    vector_calls: int = 0
    scalar_accesses: int = 0
    ub_bytes: int = 0
    core_bytes: tuple[int, ...] = ()
    sync_alls: int = 0
    gm_bursts: int = 0

    @classmethod
    def read(cls, answer: Mapping[str, Any]) -> Counts:
        return cls(**{**answer, "core_bytes": tuple(answer["core_bytes"])})
