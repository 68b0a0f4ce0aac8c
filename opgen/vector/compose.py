"""Composes the operations of a formula from the vector calls that the chips have."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from opgen.hardware import Family
from opgen.vector.maths import MATH_FUNCTIONS
from opgen.vector.steps import FLOAT, HALF, INT, MASK, SHORT, Call, Operand, Scalar, Step, Tile

MAX_UNROLLED_POWER = 16
MIRRORED = {"LT": "GT", "LE": "GE", "GT": "LT", "GE": "LE", "EQ": "EQ", "NE": "NE"}
_LARGEST_INT_FLOAT = 2.0**31 - 128


def nearest_mode(families: Sequence[Family]) -> str:
    """For a Cast to a float type. Rounding to the nearest is NONE on ascend310p, and RINT elsewhere."""
    lacking = ["CAST_RINT" not in family.casts[INT, FLOAT] for family in families]
    if all(lacking) or not any(lacking):
        return "RoundMode::CAST_NONE" if any(lacking) else "RoundMode::CAST_RINT"
    return "__CCE_AICORE__ == 200 ? RoundMode::CAST_NONE : RoundMode::CAST_RINT"


def rounds_floats(families: Sequence[Family]) -> bool:
    return all((FLOAT, FLOAT) in family.casts for family in families)


class Condition(NamedTuple):
    """A mask whose negation is put off, since a Select can swap its sides for free."""

    mask: Tile
    inverted: bool = False

    def __invert__(self) -> Condition:
        return Condition(self.mask, not self.inverted)


class Vector:
    """Appends calls to `steps`, each with a fresh destination."""

    def __init__(self, families: Sequence[Family]) -> None:
        self.steps: list[Step] = []
        self.node: int | None = None
        self.reduced = False  # whether calls work on results
        self._compares_ints = all(family.has("Compare", INT) for family in families)
        self._compares_int_scalars = all(family.has("CompareScalar", INT) for family in families)
        self.shifts = all(family.has("ShiftLeft", INT) for family in families)
        self._families = families
        self._count = 0

    @contextmanager
    def on_results(self, reduced: bool = True) -> Iterator[None]:
        before, self.reduced = self.reduced, reduced
        yield
        self.reduced = before

    def fresh(self, element: str) -> Tile:
        self._count += 1
        return Tile(element, "value", self._count, self.reduced)

    def call(self, api: str, *args: Operand, mode: str = "", to: str | None = None) -> Tile:
        scratch = tuple(map(self.fresh, MATH_FUNCTIONS[api].scratch)) if api in MATH_FUNCTIONS else ()
        dst = self.fresh(to or args[0].type)
        self.steps.append(Call(api, dst, args, mode, scratch, self.node))
        return dst

    def results(self, api: str, *args: Operand) -> tuple[Tile, ...]:
        """Calls a maths function that has several."""
        first = self.call(api, *args)
        last = self.steps[-1]
        assert isinstance(last, Call)
        return (first, *last.scratch[: MATH_FUNCTIONS[api].results])

    def redirect(self, dst: Tile, note: str = "") -> None:
        """Makes the last call write to `dst`."""
        last = self.steps.pop()
        assert isinstance(last, Call)
        self.steps.append(replace(last, dst=dst, note=note or last.note))

    def tile(self, value: Operand) -> Tile:
        return value if isinstance(value, Tile) else self.call("Duplicate", value)

    def copy(self, value: Operand) -> Tile:
        if isinstance(value, Scalar):
            return self.tile(value)
        return (
            self.call("MaskOr", value, value) if value.type == MASK else self.call("Muls", value, Scalar(value.type, 1))
        )

    def cast(self, value: Operand, to: str, mode: str) -> Tile:
        source = self.tile(value)
        if source.type == to == FLOAT and not rounds_floats(self._families):
            return self.call("VecRound", source, mode=f"RoundMode::CAST_{mode}")
        nearest = mode == "RINT" and to != INT
        return self.call(
            "Cast", source, mode=nearest_mode(self._families) if nearest else f"RoundMode::CAST_{mode}", to=to
        )

    def commutative(self, api: str, a: Operand, b: Operand) -> Tile:
        """Add, Mul, Max or Min, in its scalar form where one side is a scalar."""
        if isinstance(a, Scalar):
            a, b = b, a
        return self.call(f"{api}s" if isinstance(b, Scalar) else api, self.tile(a), b)

    def negate(self, value: Operand) -> Tile:
        return self.commutative("Mul", value, Scalar(value.type, -1))

    def subtract(self, a: Operand, b: Operand) -> Tile:
        if isinstance(b, Tile):
            return self.call("Sub", a, b) if isinstance(a, Tile) else self.commutative("Add", self.negate(b), a)
        if b.known and (b.type == FLOAT or b.constant != -(2**31)):
            return self.commutative("Add", a, Scalar(b.type, -b.constant))
        if b.type == FLOAT:
            return self.commutative("Add", a, b._replace(negated=True))
        return self.call("Sub", self.tile(a), self.tile(b))  # the least int32 has no negative

    def divide(self, a: Operand, b: Operand) -> Tile:
        # Only a power of two has an exact reciprocal. Any other would make floor(6 / 3) come out as 1.
        if (
            isinstance(b, Scalar)
            and b.known
            and abs(math.frexp(b.constant)[0]) == 0.5
            and 1e-30 < abs(b.constant) < 1e30
        ):
            return self.commutative("Mul", a, Scalar(FLOAT, 1 / b.constant))
        return self.call("Div", self.tile(a), self.tile(b))

    def absolute(self, value: Tile) -> Tile:
        return self.call("Abs", value) if value.type == FLOAT else self.call("Max", value, self.negate(value))

    def sign(self, value: Tile) -> Tile:
        if value.type == FLOAT:
            return self.call("VecSign", value)
        return self.call("Mins", self.call("Maxs", value, Scalar(INT, -1)), Scalar(INT, 1))

    def power(self, base: Operand, exponent: Operand) -> Tile:
        constant = exponent.constant if isinstance(exponent, Scalar) and exponent.known else None
        whole = constant is not None and float(constant).is_integer()
        if constant is not None and whole and (base.type == INT or abs(constant) <= MAX_UNROLLED_POWER):
            return self._whole_power(self.tile(base), int(constant))
        if base.type == INT:
            base = self.tile(base)
            unit = self.compare("EQ", self.absolute(base), Scalar(INT, 1))
            defined = self.combine("or", self.compare("GE", exponent, Scalar(INT, 0)), unit)
            return self.select(defined, self.call("VecIntPow", base, self.tile(exponent)), Scalar(INT, 0))
        if constant == 0.5:
            return self.call("Sqrt", self.tile(base))
        if constant is not None and not whole and math.isfinite(constant):
            # A negative base gives NaN through Ln, as it should; only -inf counts as +inf.
            base = self.tile(base)
            ordinary = ~self.compare("EQ", base, Scalar(FLOAT, -math.inf))
            logarithm = self.call("Ln", self.select(ordinary, base, Scalar(FLOAT, math.inf)))
            return self.call("Exp", self.call("Muls", logarithm, exponent))
        if isinstance(base, Scalar) and base.known and 1e-30 < base.constant < 1e30 and base.constant != 1:
            return self.call("Exp", self.commutative("Mul", exponent, Scalar(FLOAT, math.log(base.constant))))
        return self.call("VecPow", self.tile(base), self.tile(exponent))

    def _whole_power(self, base: Tile, exponent: int) -> Tile:
        one = Scalar(base.type, 1)
        if exponent == 0:
            return self.tile(one)
        # Inverting first lets a large base underflow gently where its power would overflow.
        result = factor = self.divide(one, base) if exponent < 0 else base
        for bit in bin(abs(exponent))[3:]:
            result = self.call("Mul", result, result)
            if bit == "1":
                result = self.call("Mul", result, factor)
        return result

    def compare(self, relation: str, a: Operand, b: Operand) -> Condition:
        if relation == "NE":  # the chip's NE is false for NaN
            return ~self.compare("EQ", a, b)
        if isinstance(a, Scalar):
            a, b, relation = b, a, MIRRORED[relation]
        a = self.tile(a)
        if a.type == INT and relation != "EQ":  # only EQ exists: a <= b exactly where max(a, b) == b
            holds = self.compare("EQ", self.commutative("Max" if relation in ("LE", "GT") else "Min", a, b), b)
            return holds if relation in ("LE", "GE") else ~holds
        if a.type == INT and not self._compares_int_scalars:  # only 0 becomes 0.0
            a, b = self.cast(a if b == Scalar(INT, 0) else self.subtract(a, b), FLOAT, "RINT"), Scalar(FLOAT, 0)
        elif a.type == INT and isinstance(b, Tile) and not self._compares_ints:
            a, b = self.call("Sub", a, b), Scalar(INT, 0)
        api = "Compare" if isinstance(b, Tile) else "CompareScalar"
        return Condition(self.call(api, a, b, mode=f"CMPMODE::{relation}", to=MASK))

    def compare_with_float(self, relation: str, whole: Tile, real: Operand) -> Condition:
        """Exactly, for an int32 or int64 tile, which float32 does not hold."""
        if all("CAST_FLOOR" in family.casts[INT, FLOAT] for family in self._families):
            return self.compare_rounded(relation, lambda mode: self.cast(whole, FLOAT, mode), real)
        near = self.call("Mins", self.cast(whole, FLOAT, "RINT"), Scalar(FLOAT, _LARGEST_INT_FLOAT))
        lost = self.cast(self.call("Sub", whole, self.cast(near, INT, "RINT")), FLOAT, "RINT")
        return self.compare(relation, self.call("Add", self.subtract(near, real), lost), Scalar(FLOAT, 0))

    def compare_rounded(self, relation: str, rounded: Callable[[str], Tile], real: Operand) -> Condition:
        """A number is above a float just where the next float up from it is, and likewise below."""
        if relation in ("EQ", "NE"):
            equal = self.combine("and", *(self.compare_rounded(each, rounded, real) for each in ("GE", "LE")))
            return equal if relation == "EQ" else ~equal
        return self.compare(relation, rounded("CEIL" if relation in ("GT", "LE") else "FLOOR"), real)

    def mask(self, condition: Condition) -> Tile:
        return self.call("MaskNot", condition.mask) if condition.inverted else condition.mask

    def combine(self, logic: str, a: Condition, b: Condition) -> Condition:
        if a.inverted and b.inverted:
            return ~self.combine("or" if logic == "and" else "and", ~a, ~b)
        return Condition(self.call(f"Mask{logic.title()}", self.mask(a), self.mask(b)))

    def select(self, condition: Condition, a: Operand, b: Operand) -> Tile:
        if a.type == INT:
            a, b = (b, a) if condition.inverted else (a, b)
            return self.call("SelectWord", condition.mask, self.tile(a), self.tile(b), to=INT)
        # Only the false side can be a scalar.
        if (isinstance(a, Scalar) and isinstance(b, Tile)) or (condition.inverted and type(a) is type(b)):
            condition, a, b = ~condition, b, a
        mode = "SELMODE::VSEL_TENSOR_" + ("TENSOR" if isinstance(b, Tile) else "SCALAR") + "_MODE"
        return self.call("Select", self.mask(condition), self.tile(a), b, mode=mode, to=a.type)

    def widen(self, value: Tile, element: str) -> Tile:
        """int8 and uint8 can only be cast to half, and int16 only to a float."""
        if value.type == SHORT:
            real = self.cast(value, FLOAT, "NONE")
            return real if element == FLOAT else self.cast(real, INT, "RINT")
        return self.cast(self.cast(value, HALF, "NONE"), element, "RINT" if element == INT else "NONE")

    def wrap_short(self, value: Operand) -> Tile:
        """The low 16 bits of an int32, with their sign."""
        return self.call("ShiftRight", self.commutative("Mul", value, Scalar(INT, 2**16)), Scalar(INT, 16))

    def narrow(self, value: Operand, to: str, rounded: bool = False) -> Tile:
        """To int8, uint8 or int16. As in NumPy an integer wraps, which the casts do not do; a float saturates."""
        if to == SHORT:
            return self.cast(self.wrap_short(value), to, "NONE") if value.type == INT else self.cast(value, to, "TRUNC")
        if value.type == INT:
            middle = 128 if to == "uint8_t" else 0
            centred = self.commutative("Add", value, Scalar(INT, -middle)) if middle else value
            top = self.cast(self.commutative("Mul", centred, Scalar(INT, 2**24)), FLOAT, "RINT")
            whole = self.call("Muls", top, Scalar(FLOAT, 2.0**-24))
            whole = self.call("Adds", whole, Scalar(FLOAT, middle)) if middle else whole
        else:
            whole = self.tile(value) if rounded else self.cast(value, FLOAT, "TRUNC")
        return self.cast(self.cast(whole, HALF, "RINT"), to, "TRUNC")

    def is_nan(self, value: Tile) -> Condition:
        return self.compare("NE", value, value)

    def from_bytes(self, value: Tile) -> Condition:
        """A bool tensor can only be cast to half."""
        return Condition(
            self.call("CompareScalar", self.cast(value, HALF, "NONE"), Scalar(HALF, 0), mode="CMPMODE::NE", to=MASK)
        )

    def to_bytes(self, condition: Condition, byte: str) -> Tile:
        plain = all("CAST_NONE" in family.casts[HALF, byte] for family in self._families)
        return self.cast(self.select(condition, Scalar(HALF, 1), Scalar(HALF, 0)), byte, "NONE" if plain else "TRUNC")
