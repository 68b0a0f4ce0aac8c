"""Every function of `<op>_math.h`: those in the table of operations, and those that composed lowerings call."""

from __future__ import annotations

from collections.abc import Iterable

from opgen.ir.formula.operations import OPERATIONS, MathFunction
from opgen.vector.steps import FLOAT, INT, MASK

_LONG_DIVISION = ("RoughFloat", "FloatToWord", "Carry", "HighProduct")
# Each comes after those that it needs.
_IN_ORDER = (
    MathFunction("MaskAnd", "mask_and", in_place=True),
    MathFunction("MaskOr", "mask_or", in_place=True),
    MathFunction("MaskNot", "mask_not", in_place=True),
    MathFunction("MaskFill", "mask_fill"),
    MathFunction("CopyTile", "copy_tile"),
    MathFunction("ZeroTile", "zero_tile"),
    MathFunction("VecRound", "round", (FLOAT,), calls=6),
    MathFunction("Polynomial", "polynomial"),
    MathFunction("FusedPolynomial", "fused_polynomial"),
    MathFunction("ShiftedSine", "shifted_sine", needs=("Polynomial",)),
    MathFunction("VecCopySign", "copy_sign", calls=3),
    MathFunction("VecSign", "sign", in_place=True, calls=4),
    *(row.vector for row in OPERATIONS.values() if isinstance(row.vector, MathFunction)),
    MathFunction("VecOnePlusTanh", "one_plus_tanh", (FLOAT,), in_place=True, calls=7),
    MathFunction("VecOnePlusErf", "one_plus_erf", (FLOAT, FLOAT, MASK), ("FusedPolynomial",), in_place=True, calls=26),
    MathFunction("VecRemainder", "remainder", (*[FLOAT] * 5, MASK), ("VecCopySign", "VecSign"), calls=54),
    MathFunction("VecPow", "pow", (FLOAT, MASK, MASK), ("MaskAnd", "MaskOr", "MaskNot"), calls=25),
    MathFunction("VecIntPow", "int_pow", (INT, INT), shifts=True, calls=194),
    MathFunction("DivideInts", "divide_ints", (INT, FLOAT, INT), calls=20, results=1),
    MathFunction("Euclid", "euclid"),
    MathFunction("VecGcd", "gcd", (INT, FLOAT, FLOAT, INT), ("Euclid",), calls=136),
    MathFunction("BitAnd", "bit_and", in_place=True),
    MathFunction("BitOr", "bit_or", in_place=True),
    MathFunction("BitNot", "bit_not", in_place=True),
    MathFunction("ShiftAll", "shift_all", in_place=True, shifts=True),
    MathFunction("TakeWord", "take_word", shifts=True),
    MathFunction("FloatToWord", "float_to_word", (INT,), ("TakeWord",), shifts=True, calls=4),
    MathFunction("TakeBits", "take_bits", in_place=True, shifts=True, calls=2),
    MathFunction("JoinWords", "join_words", (INT, INT), ("TakeBits",), shifts=True, calls=18),
    MathFunction("WordsToFloat", "words_to_float", (INT, INT, INT), ("JoinWords",), shifts=True, calls=38),
    MathFunction("Carry", "carry", (INT,), ("TakeBits",), shifts=True, calls=6),
    MathFunction("HighProduct", "high_product", (INT, INT, INT), ("TakeBits",), shifts=True, calls=35),
    MathFunction("ShiftEach", "shift_each", (INT, INT, INT), ("ShiftAll", "TakeBits"), shifts=True, calls=39),
    MathFunction("RoughFloat", "rough_float", shifts=True),
    MathFunction("DivideLongs", "divide_longs", (INT,) * 10, _LONG_DIVISION, shifts=True, calls=386, results=3),
    MathFunction("GcdLongs", "gcd_longs", (INT,) * 10, (*_LONG_DIVISION, "Euclid"), shifts=True, calls=1990, results=1),
    MathFunction("SelectWord", "select_word", in_place=True),
    MathFunction("WordsAtLeast", "words_at_least", (INT, INT), ("SelectWord",), shifts=True, calls=10),
)
MATH_FUNCTIONS = {function.name: function for function in _IN_ORDER}


def with_dependencies(names: Iterable[str]) -> list[str]:
    """The maths functions among the names and all that they call, each after those that it needs."""
    wanted = set(names)
    for name in reversed(MATH_FUNCTIONS):
        if name in wanted:
            wanted.update(MATH_FUNCTIONS[name].needs)
    return [name for name in MATH_FUNCTIONS if name in wanted]
