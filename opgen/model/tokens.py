"""Splits preprocessed C++ into the tokens and the functions of the user's own files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opgen.model.findings import FaultError, Finding, tidy_path

DEVICE = "__aicore__"
_FILE_MARK = re.compile(r'^# (\d+) "(.*)"(.*)\n', re.MULTILINE)
_TOKEN = re.compile(
    r"""\n|^#.*|R"(\w*)\((?s:.*?)\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|__attribute__ *\(\(\)\)"""
    r"|\[ *(?:host *, *)?aicore *\](?=\s*[\w~#])"
    r"|\.?\d[\w.']*|\w+|::|->|[=!]=|\S",
    re.MULTILINE,
)
_CLOSER = {"(": ")", "[": "]", "{": "}", "<": ">"}
_NOT_NAMES = ("__attribute__", "alignas", "decltype", "__mix__", "__schedmode__")


class Token(NamedTuple):
    text: str
    file: str
    line: int
    begin: int = 0  # in the preprocessed text
    end: int = 0

    def fault(self, kind: str, message: str) -> FaultError:
        return FaultError(Finding(kind, message, self.file, self.line))


class Function(NamedTuple):
    name: Token
    head: Sequence[Token]
    body: Sequence[Token]

    def says(self, word: str) -> bool:
        return any(token.text == word for token in self.head)

    @property
    def is_for_device(self) -> bool:
        return self.says(DEVICE) or self.says("__global__")


def project_tokens(text: str) -> list[Token]:
    """Those of every file but system headers, which the model's own count as."""
    marks = list(_FILE_MARK.finditer(text))
    system = {mark[2] for mark in marks if mark[3].startswith(" 1 3")}
    found = []
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=False):
        if mark[2] in system or mark[2].startswith("<"):
            continue
        file, line = tidy_path(mark[2]), int(mark[1])
        for match in _TOKEN.finditer(text, mark.end(), end):
            word = match[0]
            if word[0] not in "\n#":
                marker = word.startswith(("__attribute__", "[")) and word.endswith((")", "]"))
                found.append(Token(DEVICE if marker else word, file, line, *match.span()))
            line += word.count("\n")
    return found


def closing(tokens: Sequence[Token], start: int) -> int:
    opener, depth = tokens[start].text, 0
    for index in range(start, len(tokens)):
        depth += (tokens[index].text == opener) - (tokens[index].text == _CLOSER[opener])
        if depth == 0:
            return index
    return len(tokens) - 1


def _opens_a_class(head: Sequence[Token]) -> bool:
    """Its template arguments and its bases may have parentheses too."""
    index = 0
    while index + 1 < len(head) and head[index].text == "template":
        index = closing(head, index + 1) + 1
    words = [token.text for token in head[index : index + 3]]
    return len(words) == 3 and words[0] in ("class", "struct") and words[2] in "<:"


def functions(tokens: Sequence[Token]) -> Iterator[Function]:
    """Function definitions at namespace and class level."""
    start = index = 0
    name: Token | None = None
    initialiser = field_initialisers = False
    while index < len(tokens):
        text, previous = tokens[index].text, tokens[index - 1]
        if text in "([" or (text == "<" and previous.text == "template"):
            if text == "(" and name is None and previous.text not in _NOT_NAMES:
                name = previous
            index = closing(tokens, index)
        elif text == "=" and name is None:
            initialiser = all(token.text != "operator" for token in tokens[start:index])
        elif text == ":" and name is not None:
            field_initialisers = True
        elif text == "{" and (initialiser or (field_initialisers and previous.text not in ")}")):
            index = closing(tokens, index)
        elif text in "{};":
            if text == "{" and name is not None and not _opens_a_class(tokens[start:index]):
                end = closing(tokens, index)
                yield Function(name, tokens[start:index], tokens[index : end + 1])
                index = end
            start, name, initialiser, field_initialisers = index + 1, None, False, False
        index += 1
