"""Composes the reductions of a formula from the reducer's calls."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from opgen.vector.compose import Condition, Vector
from opgen.vector.longs import SIGN_BIT, Long
from opgen.vector.steps import (
    ACCUMULATE,
    FOLD,
    INT,
    NUMBER,
    REDUCE,
    SPREAD,
    Call,
    Operand,
    Scalar,
    Tile,
)

_NEUTRAL = {"min": Scalar(INT, 2**31 - 1), "max": SIGN_BIT}
_POSITIONS = Tile(INT, "work", 0)  # of a tile's elements along the reduced dims, filled in once
# The first bit and the width of each piece of a low word. Sums of one fit a word, over a box on each of 128 cores.
_LIMBS = ((0, 11), (11, 11), (22, 10))


class Folds:
    """For the box engine, which folds one box after another into a running total."""

    running = True

    def __init__(self, vector: Vector) -> None:
        self._vector = vector
        self._numbers = itertools.count()

    def reduce(self, op: str, source: Operand | Long, in_pass: int, note: str) -> Tile | Long:
        """`op` is sum, prod, max, min, argmax or argmin. What it gives holds the result once the pass is complete."""
        vector, extreme = self._vector, op.removeprefix("arg")
        if isinstance(source, Long) and op == "sum":
            return self._sum_words(source, in_pass, note)
        if isinstance(source, Long):
            keys = [vector.tile(source.high), vector.commutative("Add", source.low, SIGN_BIT)]
        else:
            keys = [vector.tile(source)]
        ranking = [(extreme, key) for key in keys]
        if op != extreme:
            ranking.append(("min", _POSITIONS))
        totals = self._rank(ranking, in_pass, note)
        if op != extreme or len(totals) == 1:
            return totals[-1]
        with vector.on_results():
            return Long(totals[0], vector.call("Adds", totals[1], SIGN_BIT))

    def _new_total(self, element: str) -> Tile:
        return Tile(element, "total", next(self._numbers), True)

    def _positions(self) -> Tile:
        return self._vector.call(NUMBER, _POSITIONS)

    def _fold(self, op: str, total: Tile, source: Tile, in_pass: int, note: str, used_at_once: bool = False) -> Tile:
        args: tuple[Operand, ...] = (source, Scalar("pass", in_pass))
        if used_at_once:
            args += (Scalar("bool", True),)
        self._vector.steps.append(Call(REDUCE, total, args, op.upper(), node=self._vector.node, note=note))
        return total

    def _rank(self, keys: Sequence[tuple[str, Tile]], in_pass: int, note: str) -> list[Tile]:
        """In one pass: the extreme of each key, among the elements that hold those of the keys before it."""
        vector, totals = self._vector, [self._new_total(key.type) for _, key in keys]
        unchanged = tied = None
        for (op, key), total in zip(keys, totals, strict=True):
            last = total == totals[-1]
            source = self._positions() if key == _POSITIONS else key
            with vector.on_results():
                before = vector.copy(total) if self.running and not last else None
                if unchanged:
                    vector.select(unchanged, total, _NEUTRAL[op])
                    vector.redirect(total, "a new extreme forgets what came with the old one")
            source = vector.select(tied, source, _NEUTRAL[op]) if tied else source
            self._fold(op, total, source, in_pass, note if last else "the extreme so far", used_at_once=not last)
            if before:
                with vector.on_results():
                    unchanged = self._holds(before, total, unchanged)
            if not last:
                tied = self._holds(key, vector.call(SPREAD, total), tied)
        return totals

    def _holds(self, value: Tile, extreme: Tile, also: Condition | None) -> Condition:
        """A NaN is the extreme of whatever it is among, though it equals nothing."""
        vector = self._vector
        equal = vector.compare("EQ", value, extreme)
        equal = equal if value.type == INT else vector.combine("or", equal, vector.is_nan(value))
        return vector.combine("and", also, equal) if also else equal

    def _sum_words(self, source: Long, in_pass: int, note: str) -> Long:
        vector, word = self._vector, self._vector.tile(source.low)

        def bits(value: Tile, first: int, width: int) -> Tile:
            return vector.call("TakeBits", value, Scalar(INT, first), Scalar(INT, width))

        totals = [self._fold("sum", self._new_total(INT), bits(word, *limb), in_pass, "") for limb in _LIMBS]
        totals.append(self._fold("sum", self._new_total(INT), vector.tile(source.high), in_pass, note))
        with vector.on_results():
            for (_, width), (total, above) in zip(_LIMBS, itertools.pairwise(totals), strict=True):
                vector.call("Add", above, bits(total, width, 32 - width))
                vector.redirect(above, "the carry moves up after each box")
                bits(total, 0, width)
                vector.redirect(total)
            low = totals[0]
            for (first, _), total in zip(_LIMBS[1:], totals[1:], strict=False):
                low = vector.call("Add", low, vector.call("Muls", total, Scalar(INT, 2**first)))
        return Long(totals[-1], low)


class GatedFolds(Folds):
    """For a stage, which numbers each tile afresh."""

    def _positions(self) -> Tile:
        return self._vector.call(NUMBER, to=INT)


class WholeFolds(GatedFolds):
    """For a tile that holds whole rows or columns."""

    running = False

    def _fold(self, op: str, total: Tile, source: Tile, in_pass: int, note: str, used_at_once: bool = False) -> Tile:
        self._vector.steps.append(Call(FOLD, total, (source,), op.upper(), node=self._vector.node, note=note))
        return total


class PassFolds(WholeFolds):
    """For a tile that is one part of longer rows or columns."""

    running = True

    def _fold(self, op: str, total: Tile, source: Tile, in_pass: int, note: str, used_at_once: bool = False) -> Tile:
        vector = self._vector
        with vector.on_results():
            part = vector.call(FOLD, source, mode=op.upper())
        vector.steps.append(Call(ACCUMULATE, total, (part,), op.upper(), node=vector.node, note=note))
        return total
