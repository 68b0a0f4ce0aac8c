"""A formula's text as a Python tree, with the place in the file and the text of each part."""

from __future__ import annotations

import ast
import itertools
import keyword
import re
import string
import warnings
from collections.abc import Collection, Sequence

from opgen.base.errors import Position, problem
from opgen.base.text import find_lookalike, lookalike_hint

MAX_CHARACTERS = 32_000

_USED_KEYWORDS = frozenset({"if", "else", "and", "or", "not", "True", "False", "None"})  # by formulas themselves
_OPENS_BLOCK = re.compile(r"\s*(if|elif|else|for|while)\b[^#]*:\s*(#.*)?")
_SYNTAX = _USED_KEYWORDS | {"is", "in", "elif", "return"}  # a tensor with such a name takes that syntax away
_WORD = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|\w+""")


class Source:
    def __init__(self, text: str, line_starts: Sequence[Position]) -> None:
        text = text.replace("\r", " ")  # Python would count it as a line break
        lines = text.split("\n")
        self._indents = idle_indents(lines)
        self._lines = [line[indent:] for line, indent in zip(lines, self._indents, strict=True)]
        self._line_starts = line_starts

    def statements(self, names: Collection[str]) -> list[ast.stmt]:
        """`names` are those that the spec declares. Raises InputError."""
        source = "\n".join(self._lines)
        if len(source) > MAX_CHARACTERS:
            raise problem(self.place(), f"a formula has at most {MAX_CHARACTERS:,} characters")
        source, meant = _with_stand_ins(source, names)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                module = ast.parse(source)
        except SyntaxError as error:
            line = min(error.lineno or 1, len(self._lines))
            self._refuse_keywords(source.split("\n")[line - 1], line, names)
            odd = find_lookalike(self._lines[line - 1].partition("#")[0])
            hint = lookalike_hint(odd[0]) if odd else "Write where(c, a, b)" if "?" in self._lines[line - 1] else ""
            column = odd.start() if odd else max((error.offset or 1) - 1, 0)
            raise problem(self.place(line, column), f"the formula does not parse: {error.msg}", hint) from None
        except (RecursionError, MemoryError, ValueError):
            raise problem(self.place(), "the formula nests too deeply, or is not text", "Split it into lines") from None
        for tree in ast.walk(module) if meant else ():
            if isinstance(tree, ast.Name):
                tree.id = meant.get(tree.id, tree.id)
        return module.body

    def _refuse_keywords(self, text: str, line: int, names: Collection[str]) -> None:
        for word in _keywords_in(text):
            if word[0] not in _SYNTAX or word[0] in names:
                message = f"'{word[0]}' is a keyword of Python, which a formula cannot have here"
                hint = "Each line is `name = expression`; if this is meant as a name, choose another"
                raise problem(self.place(line, word.start()), message, hint) from None

    def place(self, line: int = 1, column: int = 0) -> Position:
        start = self._line_starts[min(line, len(self._line_starts)) - 1]
        return start._replace(column=start.column + self._indents[line - 1] + column) if start.column else start

    def end(self, tree: ast.expr) -> int:
        """The column after it, in characters of the text that was given."""
        return self._indents[tree.lineno - 1] + len(self._cut(tree.lineno, 0, tree.end_col_offset))

    def at(self, tree: ast.expr | ast.stmt) -> Position:
        return self.place(tree.lineno, len(self.before(tree)))

    def before(self, tree: ast.expr | ast.stmt) -> str:
        """What stands before it on its line."""
        return self._cut(tree.lineno, 0, tree.col_offset)

    def text(self, tree: ast.expr | ast.stmt) -> str:
        if tree.end_lineno != tree.lineno:
            return self._cut(tree.lineno, tree.col_offset, None).partition("#")[0] + " ..."
        return self._cut(tree.lineno, tree.col_offset, tree.end_col_offset)

    def _cut(self, line: int, start: int, end: int | None) -> str:
        """Python counts UTF-8 bytes."""
        return self._lines[line - 1].encode()[start:end].decode(errors="ignore")


def idle_indents(lines: Sequence[str]) -> list[int]:
    """How much of each line's indentation means nothing. All of it, unless some line opens a block."""
    indents = [len(line) - len(line.lstrip()) for line in lines]
    if not any(map(_OPENS_BLOCK.fullmatch, lines)):
        return indents
    first = next(indent for indent, line in zip(indents, lines, strict=True) if line.strip())
    return [min(indent, first) for indent in indents]


def is_none(tree: ast.expr) -> bool:
    return isinstance(tree, ast.Constant) and tree.value is None


def bare_name(tree: ast.expr) -> str:
    return tree.id if isinstance(tree, ast.Name) else ""


def whole_number(tree: ast.expr) -> int | None:
    negative = isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.USub)
    digits = tree.operand if isinstance(tree, ast.UnaryOp) and negative else tree
    if isinstance(digits, ast.Constant) and type(digits.value) is int:
        return -digits.value if negative else digits.value
    return None


def _keywords_in(text: str) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(text) if keyword.iskeyword(word[0])]


def _with_stand_ins(text: str, names: Collection[str]) -> tuple[str, dict[str, str]]:
    """The text with a free name of the same length for each keyword among the names, and what each stands for.

    Prototypes have names such as `lambda`, and a formula must be able to use them.
    """
    stand_ins: dict[str, str] = {}
    for name in sorted({word[0] for word in _keywords_in(text) if word[0] in names} - _USED_KEYWORDS):
        spellings = map("".join, itertools.product(string.ascii_uppercase, repeat=len(name)))
        stand_ins[name] = next((s for s in spellings if s not in text and s not in stand_ins.values()), name)
    return _WORD.sub(lambda word: stand_ins.get(word[0], word[0]), text), {new: old for old, new in stand_ins.items()}
