"""Composes int64 arithmetic from calls on int32 words, since the vector unit can only convert int64."""

from __future__ import annotations

from typing import NamedTuple

from opgen.vector.compose import Condition, Vector
from opgen.vector.steps import FLOAT, INT, LONG, MASK, Operand, Scalar, Tile

SIGN_BIT = Scalar(INT, -(2**31))  # adding it makes an unsigned word sort as a signed one
_WORDS = ("Word::HIGH", "Word::LOW")


class Long(NamedTuple):
    """high * 2^32 + low, where low is unsigned."""

    high: Operand
    low: Operand

    @property
    def constant(self) -> int | None:
        high, low = self
        if isinstance(high, Scalar) and isinstance(low, Scalar) and high.known and low.known:
            return int(high.constant) * 2**32 + int(low.constant) % 2**32
        return None

    @staticmethod
    def of(value: int) -> Long:
        return Long(*(Scalar(INT, (word + 2**31) % 2**32 - 2**31) for word in (value >> 32, value)))


class Longs:
    def __init__(self, vector: Vector) -> None:
        self._vector = vector

    def _tiles(self, *words: Operand) -> list[Tile]:
        tiles = {word: self._vector.tile(word) for word in dict.fromkeys(words)}
        return [tiles[word] for word in words]

    def split(self, value: Tile) -> Long:
        """Of an int64 tile, or of a float one, which is truncated."""
        api = "TakeWord" if value.type == LONG else "FloatToWord"
        return Long(*(self._vector.call(api, value, mode=word, to=INT) for word in _WORDS))

    def extend(self, value: Operand) -> Long:
        low = self._vector.tile(value)
        return Long(self._vector.call("ShiftRight", low, Scalar(INT, 31)), low)

    def join(self, value: Long, to: str, rounding: str = "") -> Tile:
        api, mode = "WordsToFloat" if to == FLOAT else "JoinWords", rounding and f"RoundMode::CAST_{rounding}"
        return self._vector.call(api, *self._tiles(*value), mode=mode, to=to)

    def add(self, a: Long, b: Long) -> Long:
        vector = self._vector
        low = vector.commutative("Add", a.low, b.low)
        carry = vector.call("Carry", *self._tiles(a.low, b.low), low)
        return Long(vector.call("Add", vector.commutative("Add", a.high, b.high), carry), low)

    def subtract(self, a: Long, b: Long) -> Long:
        vector = self._vector
        low = vector.subtract(a.low, b.low)
        borrow = vector.call("Carry", low, *self._tiles(b.low, a.low))
        return Long(vector.call("Sub", vector.subtract(a.high, b.high), borrow), low)

    def multiply(self, a: Long, b: Long) -> Long:
        vector = self._vector
        high = vector.call("HighProduct", *self._tiles(a.low, b.low))
        for factors in ((a.high, b.low), (a.low, b.high)):
            if Scalar(INT, 0) not in factors:
                high = vector.call("Add", high, vector.commutative("Mul", *factors))
        return Long(high, vector.commutative("Mul", a.low, b.low))

    def divide(self, a: Long, b: Long) -> tuple[Long, Long]:
        """The floored quotient and the remainder. The divisor is not 0."""
        words = self._vector.results("DivideLongs", *self._tiles(*a, *b))
        return Long(*words[:2]), Long(*words[2:])

    def gcd(self, a: Long, b: Long) -> Long:
        return self.unary("abs", Long(*self._vector.results("GcdLongs", *self._tiles(*a, *b))))

    def power(self, base: Long, exponent: int) -> Long:
        result = base if exponent else Long.of(1)
        for bit in bin(exponent)[3:]:
            result = self.multiply(result, result)
            result = self.multiply(result, base) if bit == "1" else result
        return result

    def compare(self, relation: str, a: Long, b: Long) -> Condition:
        vector = self._vector
        if relation in ("EQ", "NE"):
            equal = vector.combine("and", vector.compare("EQ", a.high, b.high), vector.compare("EQ", a.low, b.low))
            return equal if relation == "EQ" else ~equal
        words = (*a, *b) if relation in ("GE", "LT") else (*b, *a)
        return Condition(vector.call("WordsAtLeast", *self._tiles(*words), to=MASK), relation in ("LT", "GT"))

    def select(self, condition: Condition, a: Long, b: Long) -> Long:
        return Long(*(self._vector.select(condition, *words) for words in zip(a, b, strict=True)))

    def binary(self, op: str, a: Long, b: Long) -> Long:
        if op in ("maximum", "minimum"):
            return self.select(self.compare("GE" if op == "maximum" else "LE", a, b), a, b)
        return {"add": self.add, "sub": self.subtract, "mul": self.multiply}[op](a, b)

    def unary(self, op: str, x: Long) -> Long:
        vector, zero = self._vector, Long.of(0)
        if op == "neg":
            return self.subtract(zero, x)
        if op in ("abs", "relu"):
            other = self.subtract(zero, x) if op == "abs" else zero
            return self.select(vector.compare("GE", x.high, zero.high), x, other)
        if op == "sign":
            negative = vector.call("ShiftRight", vector.tile(x.high), Scalar(INT, 31))
            unit = vector.call("Adds", vector.call("Add", negative, negative), Scalar(INT, 1))
            return Long(negative, vector.select(self.compare("NE", x, zero), unit, zero.low))
        return x  # floor, ceil and round
