"""Composes `//` and `%` with NumPy's meaning: the quotient is floored, and the remainder has the divisor's sign."""

from __future__ import annotations

from opgen.vector.bits import ZERO, Bits, known
from opgen.vector.compose import Vector
from opgen.vector.longs import Long, Longs
from opgen.vector.steps import FLOAT, INT, Operand, Scalar, Tile


def _exponent(divisor: int | None) -> int | None:
    """Of a positive power of two."""
    return divisor.bit_length() - 1 if divisor and divisor > 0 and divisor.bit_count() == 1 else None


class Division:
    """Each method gives the quotient and the remainder. The calls of one that is not used are dropped later."""

    def __init__(self, vector: Vector, longs: Longs, bits: Bits) -> None:
        self._vector, self._longs, self._bits = vector, longs, bits

    def of_ints(self, a: Operand, b: Operand) -> tuple[Operand, ...]:
        vector, bits = self._vector, self._bits
        if (exponent := _exponent(known(b))) is not None and vector.shifts:
            return bits.word("shr", a, Scalar(INT, exponent)), bits.word("bitand", a, Scalar(INT, 2**exponent - 1))
        if not known(b):  # dividing by 0 gives 0 for both, as 0 // 1 does
            b = vector.tile(b)
            sign = vector.sign(b)
            nonzero = vector.call("Mul", sign, sign)
            a = vector.commutative("Mul", a, nonzero)
            b = vector.call("Adds", vector.call("Sub", b, nonzero), Scalar(INT, 1))
        return vector.results("DivideInts", vector.tile(a), vector.tile(b))

    def of_longs(self, a: Long, b: Long) -> tuple[Long, ...]:
        longs, bits = self._longs, self._bits
        if (exponent := _exponent(b.constant)) is not None:
            return bits.long("shr", a, Long.of(exponent)), bits.long("bitand", a, Long.of(2**exponent - 1))
        if not b.constant:
            nonzero = self._vector.compare("NE", bits.word("bitor", *b), ZERO)
            a, b = longs.select(nonzero, a, Long.of(0)), longs.select(nonzero, b, Long.of(1))
        return longs.divide(a, b)

    def of_floats(self, a: Operand, b: Operand) -> tuple[Tile, ...]:
        vector = self._vector
        a, b = vector.tile(a), vector.tile(b)
        remainder, ratio = vector.call("VecRemainder", a, b), vector.call("Div", a, b)
        whole = vector.cast(ratio, FLOAT, "FLOOR")
        # A ratio that is whole although most of a divisor is left was rounded up, as 1 / 0.1 is.
        most = ~vector.compare("LT", vector.absolute(remainder), vector.absolute(vector.call("Sub", b, remainder)))
        rounded_up = vector.combine("and", vector.compare("EQ", ratio, whole), most)
        quotient = vector.select(rounded_up, vector.call("Adds", whole, Scalar(FLOAT, -1)), whole)
        quotient = vector.call("Add", quotient, vector.call("Sub", a, a))  # NaN for an infinite dividend
        quotient = vector.select(vector.compare("EQ", b, Scalar(FLOAT, 0)), ratio, quotient)
        return vector.call("VecCopySign", quotient, ratio), remainder
