"""As much of C++'s syntax as merging needs: brackets, statements, and the names in them. It accepts any text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_COMMENT, _STRING = r"//[^\n]*|/\*.*?\*/", r'"(?:\\.|[^"\\\n])*"'
_NOT_CODE = re.compile(rf"{_COMMENT}|(?<!#include ){_STRING}", re.DOTALL)
_TOKEN = re.compile(
    rf"""{_COMMENT} | \[\[[\w:]+\]\] | {_STRING} | '(?:\\.|[^'\\\n])+' | \#(?:\\\r?\n|[^\n])* | \d[\w.']* | \w+ | \n
    | :: | -> | \+\+ | -- | && | \|\| | \.\.\. | <<=? | >>= | [-+*/%&|^<>=!]= | \S""",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_DEEPEST = 60  # brackets within more than this stay plain tokens, which bounds the recursion of every reader
_LABELS = ("public", "protected", "private", "case", "default")
CONTROL = ("if", "else", "for", "while", "do", "switch", "try", "catch")
CLASSES = ("struct", "class", "union", "enum")


class Token(NamedTuple):
    """A word, a sign or a directive; or a pair of brackets, such as `()`, with all that is in them."""

    text: str
    line: int
    inner: tuple[Token, ...] = ()


Tokens = Sequence[Token]


class Mention(NamedTuple):
    """A name, with those that lead to it, as in `tiling.rows.count`."""

    path: tuple[str, ...]  # starts with an empty name after a call, as in `f().x`
    line: int
    start: int  # among the tokens
    end: int
    arguments: list[Tokens] | None  # if it is called


def only_code(text: str) -> str:
    """Without comments and strings, and with every line in its place."""
    return _NOT_CODE.sub(lambda found: "\n" * found[0].count("\n") or " ", text)


def read_tokens(text: str) -> tuple[Token, ...]:
    """Without comments and attributes. A bracket that has no partner is a plain token, and so is `<` after a space."""
    tokens: list[Token] = []
    opened: list[int] = []
    line = 1
    for found in _TOKEN.finditer(text):
        word = found[0]
        if word in (";", "{", "}", ")", "]"):
            while opened and tokens[opened[-1]].text == "<":
                opened.pop()
        if opened and word == _CLOSERS[tokens[opened[-1]].text]:
            first, *inner = tokens[opened[-1] :]
            tokens[opened.pop() :] = [Token(first.text + word, first.line, tuple(inner))]
        elif word != "\n" and not word.startswith(("//", "/*", "[[")):
            last = tokens[-1].text if tokens else ""
            compares = (
                word == "<" and last != "template" and not (last.isidentifier() and text[found.start() - 1] > " ")
            )
            if word in _CLOSERS and not compares and len(opened) < _DEEPEST:
                opened.append(len(tokens))
            tokens.append(Token(word, line))
        line += word.count("\n")
    return tuple(tokens)


def texts(tokens: Tokens) -> list[str]:
    return [token.text for token in tokens]


def split(tokens: Tokens, separator: str) -> list[Tokens]:
    cuts = [index for index, token in enumerate(tokens) if token.text == separator]
    return [tokens[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True) if tokens]


def statements(tokens: Tokens) -> Iterator[list[Token]]:
    """Without labels and the closing semicolon. One with a body ends with it, and a directive stands alone."""
    current: list[Token] = []
    for token in tokens:
        if token.text.startswith("#"):
            yield [token]
        elif token.text == ":" and current and current[0].text in _LABELS:
            current = []
        else:
            current += [token] * (token.text != ";")
            if current and (token.text == ";" or has_body(current)):
                yield current
                current = []
    if current:
        yield current


def without_template(statement: Tokens) -> Tokens:
    return statement[2:] if texts(statement[:2]) == ["template", "<>"] else statement


def has_body(statement: Tokens) -> bool:
    """Whether it ends with braces that hold statements or members, rather than values or a lambda's code."""
    if statement[-1].text != "{}":
        return False
    head = texts(without_template(statement)[:-1])
    if not head or head[0] == "namespace" or head == ["extern", '"C"']:
        return True
    if "return" in head or ("=" in head and "operator" not in head):
        return False
    ends_parameters = head[-1] in ("()", "{}", "const", "noexcept", "override") or "->" in head
    return head[0] in CLASSES or head[-1] in CONTROL or ("()" in head and ends_parameters)


def mentions(tokens: Tokens) -> Iterator[Mention]:
    """Each name outside any brackets. `a.b` gives `a`, and then `a.b`."""
    words = [*texts(tokens), "", ""]
    path: tuple[str, ...] = ()
    start = 0
    for index, word in enumerate(words):
        if word.isidentifier() and word != "template":
            before = words[index - 1 - (words[index - 1] == "template")]
            if before in (".", "->") or (before == "::" and path):
                path = (*(path or [""]), word)
            else:
                path, start = (word,), index
            end = index + 1 + (words[index + 1] == "<>")
            arguments = split(tokens[end].inner, ",") if words[end] == "()" else None
            yield Mention(path, tokens[index].line, start, end, arguments)
        elif word not in (".", "->", "::", "[]", "<>", "template"):
            path = ()
