"""Cuts a C++ file into its definitions and directives, each with the comment above it. Any text can be cut."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

from opgen.project.reformat import squeezed
from opgen.project.syntax import CLASSES, only_code, read_tokens, texts, without_template

_TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])+' | \#(?:\\\n|[^\n])* | \w+ | \S""",
    re.VERBOSE | re.DOTALL,
)
_LINE_END = re.compile(r"[ \t]*(?://[^\n]*|/\*[^\n]*?\*/[ \t]*)?(?:\n|\Z)")
_NOT_NAMES = ("__mix__", "__schedmode__", "__attribute__", "alignas", "decltype")

Kind = Literal["heading", "include", "frame", "definition"]


class Piece(NamedTuple):
    """A frame is an end of a namespace, a `using namespace`, or a directive that defines nothing."""

    kind: Kind
    name: str
    gap: str  # the blank lines above it
    text: str
    number: int = 0  # among those of its name

    @property
    def key(self) -> tuple[str, int]:
        return self.name, self.number


def cut(text: str, namespaces: Container[str] | None = None) -> list[Piece]:
    """The first is the heading, which may be empty. Only these `namespaces` are cut open, if any are given."""
    first = next((found for found in _TOKEN.finditer(text) if not found[0].startswith(("//", "/*"))), None)
    start = text.rfind("\n", 0, first.start()) + 1 if first else len(text)
    pieces, seen = [Piece("heading", "", "", text[:start])], Counter[str]()
    for end in [*_ends(text, start, namespaces), len(text)]:
        if end > start:
            body = re.sub(r"\A(?:[ \t]*\n)+", "", text[start:end])
            kind, name = _identify(body)
            pieces.append(Piece(kind, name, text[start : end - len(body)], body, seen[name]))
            seen[name] += 1
            start = end
    return pieces


def _ends(text: str, start: int, namespaces: Container[str] | None) -> Iterator[int]:
    words, depth = list[str](), 0
    for found in _TOKEN.finditer(text, start):
        word = found[0]
        if word.startswith(("//", "/*")):
            continue
        opens_namespace = word == "{" and words[:1] == ["namespace"] and depth == 0
        if opens_namespace and (namespaces is None or squeezed(" ".join([*words, word])) in namespaces):
            ends = True
        elif word.startswith("#"):
            ends = not words
        else:
            depth += (word in "{(") - (word in "})")
            words += [word] * (depth <= 0)
            goes_on = word == "}" and depth == 0 and ("=" in words or text[found.end() :].lstrip().startswith(";"))
            ends = depth <= 0 and word in ";}" and not (goes_on and "operator" not in words)
        if ends:
            words, depth = [], 0
            yield rest.end() if (rest := _LINE_END.match(text, found.end())) else found.end()


def _identify(text: str) -> tuple[Kind, str]:
    code = squeezed(only_code(text)).strip()
    if defined := re.match(r"#define (\w+)(?=[ (\W])", code):
        return "definition", defined[1]
    if code.startswith("#include"):
        return "include", code
    if not code or code.startswith(("#", "}", "using namespace")) or re.fullmatch(r"namespace[\w :]*\{", code):
        return "frame", code
    tokens = without_template(read_tokens(text))
    words = texts(tokens)
    if "__global__" in words:
        return "definition", "__global__"  # the entry, whatever a layout calls it
    if words[0] in (*CLASSES, "namespace", "using"):
        return "definition", next((word for word in words[1:] if word not in CLASSES), "")
    prototype = ";" * (words[-2:] == ["()", ";"] and words[1:2] != ["()"] and "=" not in words)
    marks = (at for at, word in enumerate(words) if word in ("()", "[]", "{}", "=", ";") and at)
    return "definition", next((words[at - 1] for at in marks if words[at - 1] not in _NOT_NAMES), code) + prototype
