"""What an explanation is made of."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Table(NamedTuple):
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    numbers: Collection[int] = ()  # the columns that are set to the right
    code: Collection[int] = ()


class Figure(NamedTuple):
    name: str  # tiles, ub, cube or timeline
    stage: int = 0  # from 1, in a kernel that has stages


Block = str | Table | Figure


def abridged(rows: Sequence[Sequence[str]], most: int = 12) -> Sequence[Sequence[str]]:
    """Of a long table, both ends."""
    return rows if len(rows) <= most else [*rows[: most - 3], ["..."] * len(rows[0]), *rows[-2:]]
