"""What a spec can ask of one call: its inputs' shapes and dtypes, and its attributes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.signature import Attr, AttrValue, Row
from opgen.hardware import DType
from opgen.ir.shapes.rules import Dim


@dataclass(frozen=True)
class Compare:
    operator: str  # == != < <= > >=
    left: Dim
    right: Dim


@dataclass(frozen=True)
class AttrIs:
    """Holds a float, a bool or a str against a literal. An int is a `Dim`."""

    operator: str
    attr: Attr
    value: AttrValue


@dataclass(frozen=True)
class DtypeIs:
    operator: str  # == !=
    source: str
    dtype: DType


@dataclass(frozen=True)
class Logic:
    operator: str  # and or not
    parts: tuple[Condition, ...]


Condition = Compare | AttrIs | DtypeIs | Logic


class Demand(NamedTuple):
    """Something that the kernel needs, and what a refusal says."""

    condition: Condition
    reason: str


class Selection(NamedTuple):
    """The rows that are offered when the condition holds, and no earlier one does."""

    condition: Condition | None  # None in the last
    rows: tuple[Row, ...]


def tests(conditions: Iterable[Condition]) -> Iterator[Compare | AttrIs | DtypeIs]:
    for condition in conditions:
        if isinstance(condition, Logic):
            yield from tests(condition.parts)
        else:
            yield condition
