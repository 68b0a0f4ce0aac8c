"""Lets a formula use names that are keywords of Python, such as `lambda`, since prototypes have them."""

from __future__ import annotations

import itertools
import keyword
import re
import string
from collections.abc import Collection

USED = frozenset({"if", "else", "and", "or", "not", "True", "False", "None"})  # by formulas themselves
_WORD = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|\w+""")


def keywords_in(text: str) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(text) if keyword.iskeyword(word[0])]


def with_stand_ins(text: str, names: Collection[str]) -> tuple[str, dict[str, str]]:
    """The text with a free name of the same length for each keyword among the names, and what each stands for."""
    stand_ins: dict[str, str] = {}
    for name in sorted({word[0] for word in keywords_in(text) if word[0] in names} - USED):
        spellings = map("".join, itertools.product(string.ascii_uppercase, repeat=len(name)))
        stand_ins[name] = next((s for s in spellings if s not in text and s not in stand_ins.values()), name)
    return _WORD.sub(lambda word: stand_ins.get(word[0], word[0]), text), {new: old for old, new in stand_ins.items()}
