"""Functions that a kernel gets as source, in `<op>_math.h`, because the chip has no single call for them.

Each is a template under `templates/op_kernel/math/`, composed of basic calls.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from opgen.plan.steps import FLOAT, INT, MASK


class Helper(NamedTuple):
    template: str
    scratch: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    in_place: bool = False  # its destination may be one of its sources
    shifts: bool = False  # it is for chips that have shifts


HELPERS = {
    "MaskAnd": Helper("mask_and", in_place=True),
    "MaskOr": Helper("mask_or", in_place=True),
    "MaskNot": Helper("mask_not", in_place=True),
    "MaskFill": Helper("mask_fill"),
    "CopyTile": Helper("copy_tile"),
    "ZeroTile": Helper("zero_tile"),
    "VecRound": Helper("round", (FLOAT,)),
    "Polynomial": Helper("polynomial"),
    "ShiftedSine": Helper("shifted_sine", needs=("Polynomial",)),
    "VecCopySign": Helper("copy_sign"),
    "VecSign": Helper("sign", in_place=True),
    "VecExpm1": Helper("expm1", (FLOAT, MASK), ("Polynomial",)),
    "VecLog1p": Helper("log1p", (FLOAT, FLOAT)),
    "VecSigmoid": Helper("sigmoid", (FLOAT,), in_place=True),
    "VecTanh": Helper("tanh", (FLOAT, FLOAT, MASK), ("Polynomial",)),
    "VecErf": Helper("erf", (FLOAT, FLOAT, MASK), ("Polynomial",)),
    "VecSin": Helper("sin", (FLOAT, FLOAT), ("ShiftedSine",)),
    "VecCos": Helper("cos", (FLOAT, FLOAT), ("ShiftedSine",)),
    "VecPow": Helper("pow", (FLOAT, MASK, MASK), ("MaskAnd", "MaskOr", "MaskNot")),
    "VecIntPow": Helper("int_pow", (INT, INT), shifts=True),
    "TakeWord": Helper("take_word", shifts=True),
    "FloatToWord": Helper("float_to_word", (INT,), ("TakeWord",), shifts=True),
    "TakeBits": Helper("take_bits", in_place=True, shifts=True),
    "JoinWords": Helper("join_words", (INT, INT), ("TakeBits",), shifts=True),
    "WordsToFloat": Helper("words_to_float", (INT, INT, INT), ("JoinWords",), shifts=True),
    "Carry": Helper("carry", (INT,), ("TakeBits",), shifts=True),
    "HighProduct": Helper("high_product", (INT, INT, INT), ("TakeBits",), shifts=True),
    "SelectWord": Helper("select_word", in_place=True),
    "WordsAtLeast": Helper("words_at_least", (INT, INT), ("SelectWord",), shifts=True),
}


def with_dependencies(names: Iterable[str]) -> list[str]:
    """The helpers among the names and all that they call, each after those that it needs."""
    wanted = set(names)
    for name in reversed(HELPERS):
        if name in wanted:
            wanted.update(HELPERS[name].needs)
    return [name for name in HELPERS if name in wanted]
