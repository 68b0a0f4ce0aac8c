"""Composes the bit operations, on int32 and on the two words of an int64."""

from __future__ import annotations

import functools

from opgen.vector.compose import Vector
from opgen.vector.longs import Long
from opgen.vector.steps import INT, Operand, Scalar, Tile

ZERO, ALL_ONES = Scalar(INT, 0), Scalar(INT, -1)
LEFT, RIGHT, RIGHT_UNSIGNED = "Shift::LEFT", "Shift::RIGHT", "Shift::RIGHT_UNSIGNED"


def known(value: Operand) -> int | None:
    return int(value.constant) if isinstance(value, Scalar) and value.known else None


class Bits:
    """As in NumPy, a shift by a negative distance or by the whole width leaves only 0, or the sign."""

    def __init__(self, vector: Vector) -> None:
        self._vector = vector

    def word(self, op: str, *args: Operand) -> Operand:
        vector = self._vector
        if op in ("shl", "shr"):
            return self._shift(LEFT if op == "shl" else RIGHT, *args)
        if op == "invert":
            return vector.call("BitNot", vector.tile(args[0]))
        a, b = args if known(args[0]) is None else reversed(args)
        if b in (ZERO, ALL_ONES):
            if (b == ALL_ONES) == (op == "bitand"):
                return a
            return self.word("invert", a) if op == "xor" else b
        a, b = vector.tile(a), vector.tile(b)
        if op == "xor":  # the chip has no such call
            return vector.call("Sub", vector.call("BitOr", a, b), vector.call("BitAnd", a, b))
        return vector.call("BitAnd" if op == "bitand" else "BitOr", a, b)

    def long(self, op: str, *args: Long) -> Long:
        if op not in ("shl", "shr"):
            return Long(*(self.word(op, *words) for words in zip(*args, strict=True)))
        value, distance = args[0], self._distance(args[1])
        if op == "shl":
            return Long(*self._carry_across(LEFT, value.low, value.high, distance))
        if (constant := known(distance)) is not None and not 0 <= constant < 32:
            beyond = Scalar(INT, constant - 32 if constant > 0 else 31)
            return Long(self._shift(RIGHT, value.high, Scalar(INT, 31)), self._shift(RIGHT, value.high, beyond))
        if constant is not None:
            low, _ = self._carry_across(RIGHT_UNSIGNED, value.high, value.low, distance)
            return Long(self._shift(RIGHT, value.high, distance), low)
        # A negative number is inverted before and after, so that ones come in from the top.
        sign = self._shift(RIGHT, value.high, Scalar(INT, 31))
        low, high = self._carry_across(RIGHT_UNSIGNED, *self.long("xor", value, Long(sign, sign)), distance)
        return self.long("xor", Long(high, low), Long(sign, sign))

    def _distance(self, value: Long) -> Operand:
        """As one word."""
        if value.constant is not None:
            return Scalar(INT, value.constant if 0 <= value.constant < 64 else 64)
        return self._vector.select(self._vector.compare("EQ", value.high, ZERO), value.low, ALL_ONES)

    def _carry_across(self, way: str, source: Operand, target: Operand, distance: Operand) -> tuple[Operand, Operand]:
        """Shifts two words, of which `source` hands bits to `target`. Gives the new target, and the new source."""
        constant, back = known(distance), RIGHT_UNSIGNED if way == LEFT else LEFT
        beyond = self._vector.subtract(distance, Scalar(INT, 32)) if constant is None else Scalar(INT, constant - 32)
        short = self._vector.negate(beyond) if constant is None else Scalar(INT, 32 - constant)
        parts = [self._shift(way, target, distance), self._shift(back, source, short)]
        parts += [self._shift(way, source, beyond)] if constant != 32 else []
        return functools.reduce(functools.partial(self.word, "bitor"), parts), self._shift(way, source, distance)

    def _shift(self, way: str, value: Operand, distance: Operand) -> Operand:
        vector, constant = self._vector, known(distance)
        if constant == 0 or value == ZERO:
            return value
        if constant is None:
            api = "ShiftEach" if isinstance(distance, Tile) else "ShiftAll"
            return vector.call(api, vector.tile(value), distance, mode=way)
        if way == RIGHT:
            return vector.call("ShiftRight", vector.tile(value), Scalar(INT, constant if 0 < constant < 32 else 31))
        if not 0 < constant < 32:
            return ZERO
        if way == LEFT:  # ShiftLeft would keep the sign bit
            return vector.call("Muls", vector.tile(value), Long.of(2**constant).low)
        return vector.call("TakeBits", vector.tile(value), distance, Scalar(INT, 32 - constant))
