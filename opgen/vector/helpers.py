"""Functions that a kernel gets as source, in `<op>_math.h`, because the chip has no single call for them.

Each is a template under `templates/math/`, composed of basic calls.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from opgen.vector.steps import FLOAT, INT, MASK


class Helper(NamedTuple):
    template: str
    scratch: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    in_place: bool = False  # its destination may be one of its sources
    shifts: bool = False  # it is for chips that have shifts
    calls: int = 1  # the basic calls that it makes
    slow: int = 0  # those of them that take half a repeat in a cycle
    small: int = 0  # further calls, on a single block each
    results: int = 0  # how many of its scratch tiles, from the first on, are further results


HELPERS = {
    "MaskAnd": Helper("mask_and", in_place=True),
    "MaskOr": Helper("mask_or", in_place=True),
    "MaskNot": Helper("mask_not", in_place=True),
    "MaskFill": Helper("mask_fill"),
    "CopyTile": Helper("copy_tile"),
    "ZeroTile": Helper("zero_tile"),
    "VecRound": Helper("round", (FLOAT,), calls=6),
    "Polynomial": Helper("polynomial"),
    "FusedPolynomial": Helper("fused_polynomial"),
    "ShiftedSine": Helper("shifted_sine", needs=("Polynomial",)),
    "VecCopySign": Helper("copy_sign", calls=3),
    "VecSign": Helper("sign", in_place=True, calls=4),
    "VecExpm1": Helper("expm1", (FLOAT, MASK), ("Polynomial",), calls=19, slow=1),
    "VecLog1p": Helper("log1p", (FLOAT, FLOAT), calls=9, slow=2),
    "VecSigmoid": Helper("sigmoid", (FLOAT,), in_place=True, calls=7, slow=3),
    "VecTanh": Helper("tanh", (FLOAT, FLOAT, MASK), ("Polynomial",), calls=22, slow=2),
    "VecErf": Helper("erf", (FLOAT, FLOAT, FLOAT, MASK), ("FusedPolynomial",), calls=25, slow=1, small=12),
    "VecSin": Helper("sin", (FLOAT, FLOAT), ("ShiftedSine",), calls=41),
    "VecCos": Helper("cos", (FLOAT, FLOAT), ("ShiftedSine",), calls=41),
    "VecRemainder": Helper("remainder", (*[FLOAT] * 5, MASK), ("VecCopySign", "VecSign"), calls=54, slow=5),
    "VecPow": Helper("pow", (FLOAT, MASK, MASK), ("MaskAnd", "MaskOr", "MaskNot"), calls=25, slow=2),
    "VecIntPow": Helper("int_pow", (INT, INT), shifts=True, calls=194),
    "DivideInts": Helper("divide_ints", (INT, FLOAT, INT), calls=20, slow=3, results=1),
    "BitAnd": Helper("bit_and", in_place=True),
    "BitOr": Helper("bit_or", in_place=True),
    "BitNot": Helper("bit_not", in_place=True),
    "ShiftAll": Helper("shift_all", in_place=True, shifts=True),
    "TakeWord": Helper("take_word", shifts=True),
    "FloatToWord": Helper("float_to_word", (INT,), ("TakeWord",), shifts=True, calls=4),
    "TakeBits": Helper("take_bits", in_place=True, shifts=True, calls=2),
    "JoinWords": Helper("join_words", (INT, INT), ("TakeBits",), shifts=True, calls=18, slow=1),
    "WordsToFloat": Helper("words_to_float", (INT, INT, INT), ("JoinWords",), shifts=True, calls=38),
    "Carry": Helper("carry", (INT,), ("TakeBits",), shifts=True, calls=6),
    "HighProduct": Helper("high_product", (INT, INT, INT), ("TakeBits",), shifts=True, calls=35),
    "ShiftEach": Helper("shift_each", (INT, INT, INT), ("ShiftAll", "TakeBits"), shifts=True, calls=39),
    "DivideLongs": Helper(
        "divide_longs", (INT,) * 10, ("FloatToWord", "Carry", "HighProduct"), shifts=True, calls=386, slow=5, results=3
    ),
    "SelectWord": Helper("select_word", in_place=True),
    "WordsAtLeast": Helper("words_at_least", (INT, INT), ("SelectWord",), shifts=True, calls=10),
}


def with_dependencies(names: Iterable[str]) -> list[str]:
    """The helpers among the names and all that they call, each after those that it needs."""
    wanted = set(names)
    for name in reversed(HELPERS):
        if name in wanted:
            wanted.update(HELPERS[name].needs)
    return [name for name in HELPERS if name in wanted]
