"""Composes the reductions of a formula from the reducer's calls."""

from __future__ import annotations

import itertools
from dataclasses import replace

from opgen.plan.steps import INT, NUMBER, REDUCE, SPREAD, Call, Operand, Scalar, Tile
from opgen.plan.vector import Condition, Vector

_NO_INDEX = Scalar(INT, 2**31 - 1)
_POSITIONS = Tile(INT, "work", 0)  # of a tile's elements along the reduced dims, filled in once


class Folds:
    def __init__(self, vector: Vector) -> None:
        self._vector = vector
        self._numbers = itertools.count()

    def reduce(self, op: str, source: Tile, in_pass: int, note: str) -> Tile:
        """`op` is sum, max, min, argmax or argmin. Gives the total that holds the result once the pass is complete."""
        if op.startswith("arg"):
            return self._find_index(op.removeprefix("arg"), source, in_pass, note)
        return self._fold(op, self._new_total(source.type), source, in_pass, note)

    def _new_total(self, element: str) -> Tile:
        return Tile(element, "total", next(self._numbers), True)

    def _fold(self, op: str, total: Tile, source: Tile, in_pass: int, note: str, used_at_once: bool = False) -> Tile:
        args: tuple[Operand, ...] = (source, Scalar("pass", in_pass))
        args += (Scalar("bool", True),) * used_at_once
        self._vector.steps.append(Call(REDUCE, total, args, op.upper(), node=self._vector.node, note=note))
        return total

    def _find_index(self, op: str, source: Tile, in_pass: int, note: str) -> Tile:
        """In one pass: the least index that holds the extreme so far. A new extreme forgets the indices before it."""
        vector, extreme, found = self._vector, self._new_total(source.type), self._new_total(INT)
        with vector.on_results():
            before = vector.copy(extreme)
        self._fold(op, extreme, source, in_pass, "the extreme so far", used_at_once=True)
        with vector.on_results():
            vector.select(self._holds(before, extreme), found, _NO_INDEX)
        forget = vector.steps.pop()
        assert isinstance(forget, Call)
        vector.steps.append(replace(forget, dst=found, note="a new extreme forgets the index"))
        here = self._holds(source, vector.call(SPREAD, extreme))
        return self._fold("min", found, vector.select(here, vector.call(NUMBER, _POSITIONS), _NO_INDEX), in_pass, note)

    def _holds(self, value: Tile, extreme: Tile) -> Condition:
        """A NaN is the extreme of whatever it is among, though it equals nothing."""
        equal = self._vector.compare("EQ", value, extreme)
        return equal if value.type == INT else self._vector.combine("or", equal, self._vector.is_nan(value))
