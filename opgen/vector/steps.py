"""The instruction list: vector calls on tiles, and branches on attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from opgen.ir.formula.access import Access

# Element types go by their C++ names. A mask has one bit per element, and GENERIC is a template parameter.
FLOAT, HALF, INT, BYTE, MASK, GENERIC = "float", "half", "int32_t", "int8_t", "mask", "generic"
SHORT = "int16_t"  # of a tensor only: it is computed in int32
LONG = "int64_t"  # of a tensor or a scan only: between calls, such a value is two tiles of int32

REDUCED_COUNT = -1  # as a scalar's node: how many elements go into each result


class Tile(NamedTuple):
    """A tile's worth of values. Until buffers are allocated, each intermediate one has the role `value`."""

    type: str
    role: str  # input, kept, output, total, work, result, mask or value
    key: Access | int  # what an input or an output holds, or a number
    reduced: bool = False  # it has one value for each result of the tile, not for each element

    @property
    def buffer(self) -> tuple[str, Access | int]:
        return self.role, self.key

    @property
    def access(self) -> Access:
        """Of an input or an output."""
        assert isinstance(self.key, Access)
        return self.key


class Scalar(NamedTuple):
    """A constant, or a node of the formula that the host computes and passes in the tiling data."""

    type: str
    constant: float = 0
    node: int | None = None
    negated: bool = False
    word: str = ""  # `high` or `low`, where the node is an int64

    @property
    def known(self) -> bool:
        return self.node is None


Operand = Tile | Scalar


@dataclass(frozen=True)
class Call:
    """`api(dst, *args, *scratch, mode, count)`."""

    api: str
    dst: Tile
    args: tuple[Operand, ...]
    mode: str = ""
    scratch: tuple[Tile, ...] = ()
    node: int | None = None  # the part of the formula that it serves
    note: str = ""  # what `dst` holds afterwards

    @property
    def sources(self) -> tuple[Tile, ...]:
        return tuple(arg for arg in self.args if isinstance(arg, Tile))

    @property
    def is_copy(self) -> bool:
        return self.api == "Muls" and self.args[1] == Scalar(self.dst.type, 1)

    @property
    def takes_tile(self) -> bool:
        """Whether it needs the tile's rows and columns, not just a count. Such a call ends with a barrier."""
        return self.api in REDUCER_CALLS or any(source.reduced != self.dst.reduced for source in self.sources)


@dataclass(frozen=True)
class Branch:
    flag: Scalar
    then: tuple[Step, ...]
    otherwise: tuple[Step, ...]


@dataclass(frozen=True)
class Barrier:
    pass


@dataclass(frozen=True)
class Gate:
    """What follows needs the totals of this pass, so it waits for the pass's last tile."""

    number: int


Step = Call | Branch | Barrier | Gate

# Boxes are folded into a total by REDUCE. Rows and columns are folded by FOLD, and long ones ACCUMULATE its results.
REDUCE, FOLD, ACCUMULATE, SPREAD, NUMBER = "Reduce", "Fold", "Accumulate", "Spread", "Number"
SCAN = "Scan"  # its arguments are a tile, its own number, and how many scans in a row it comes after
REDUCER_CALLS = (REDUCE, FOLD, ACCUMULATE, SPREAD, NUMBER, SCAN)


def calls(steps: tuple[Step, ...]) -> Iterator[Call]:
    for step in steps:
        if isinstance(step, Call):
            yield step
        elif isinstance(step, Branch):
            yield from calls(step.then + step.otherwise)


def scalars(steps: tuple[Step, ...]) -> Iterator[Scalar]:
    for step in steps:
        if isinstance(step, Call):
            yield from (arg for arg in step.args if isinstance(arg, Scalar))
        elif isinstance(step, Branch):
            yield step.flag
            yield from scalars(step.then + step.otherwise)


def rewrite(steps: tuple[Step, ...], change: Callable[[Call], Call]) -> tuple[Step, ...]:
    return tuple(
        replace(step, then=rewrite(step.then, change), otherwise=rewrite(step.otherwise, change))
        if isinstance(step, Branch)
        else change(step)
        if isinstance(step, Call)
        else step
        for step in steps
    )


def with_tiles(call: Call, change: Callable[[Tile], Tile]) -> Call:
    args = tuple(change(arg) if isinstance(arg, Tile) else arg for arg in call.args)
    return replace(call, dst=change(call.dst), args=args, scratch=tuple(map(change, call.scratch)))


def renamed(steps: tuple[Step, ...], names: Mapping[Tile, Tile]) -> tuple[Step, ...]:
    return rewrite(steps, lambda call: with_tiles(call, lambda tile: names.get(tile, tile)))


def without_unused(steps: tuple[Step, ...], wanted: set[Tile]) -> tuple[Step, ...]:
    """Drops the calls whose intermediate value nothing reads. Adds what the others read to `wanted`."""
    kept: list[Step] = []
    for step in reversed(steps):
        if isinstance(step, Branch):
            otherwise, then = (without_unused(side, wanted) for side in (step.otherwise, step.then))
            if then or otherwise:
                kept.append(Branch(step.flag, then, otherwise))
        elif not isinstance(step, Call) or step.dst.role != "value" or not wanted.isdisjoint((step.dst, *step.scratch)):
            wanted.update(step.sources if isinstance(step, Call) else ())
            kept.append(step)
    return tuple(reversed(kept))
