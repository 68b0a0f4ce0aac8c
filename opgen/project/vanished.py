"""Finds lines of the user's that name something no longer generated. Such a merge is clean, and broken."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_NOT_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|(?<!#include )"(?:\\.|[^"\\\n])*"', re.DOTALL)
# A name after a type; a dtype macro; or the name of a header.
_DECLARED = re.compile(
    r"(?:\b(?!return\b|else\b|case\b)\w+|(?<!-)>)[&*]* +(\w+)(?=\s*[;=,(){\[])"
    r"|\b(DTYPE_\w+)|#include \"(?:[\w.]+/)*(\w+\.h)\""
)
_NAME = re.compile(r"\w+\.h\b|\w+")


def only_code(text: str) -> str:
    """Without comments and strings, and with every line in its place."""
    return _NOT_CODE.sub(lambda found: "\n" * found[0].count("\n") or " ", text)


def _declared(texts: Iterable[str]) -> set[str]:
    return {"".join(groups) for text in texts for groups in _DECLARED.findall(only_code(text))}


def vanished_uses(
    merged: str, generated: str, before: Iterable[str], after: Iterable[str]
) -> Iterator[tuple[int, str]]:
    """Lines and names. `before` and `after` are the generated files that this one can see, itself included."""
    still_there = {name for text in after for name in _NAME.findall(only_code(text))}
    gone = {
        name
        for name in _declared(before) - still_there - _declared([re.sub("#include|DTYPE_", "", merged)])
        if not name[0].isdigit()
    }
    ours = set(generated.split("\n"))
    for number, (line, code) in enumerate(zip(merged.split("\n"), only_code(merged).split("\n"), strict=True), 1):
        if line not in ours:
            yield from ((number, name) for name in dict.fromkeys(_NAME.findall(code)) if name in gone)
