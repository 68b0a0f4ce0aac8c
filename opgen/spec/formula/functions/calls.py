"""One call in a formula: its arguments by name."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from typing import NamedTuple

from opgen.base.errors import InputError
from opgen.ir.formula.graph import Reduction
from opgen.ir.formula.views import Size, Sizes
from opgen.spec.formula.builder import Term
from opgen.spec.formula.reader import Reader
from opgen.spec.formula.source import is_none
from opgen.spec.formula.values import Listing, Value

# Other words for a parameter. They count where a function has no parameter of that very name.
_SYNONYMS = {
    "axis": ("axes", "dim", "dims"),
    "keepdims": ("keep_dims", "keepdim"),
    "x": ("a", "input", "tensor", "array", "m"),
    "shape": ("newshape", "size", "sizes", "dims"),
    "index": ("indices", "ids", "segment_ids"),
    "updates": ("src", "source", "value"),
    "value": ("fill_value", "constant_values"),
}
_IGNORED = ("device", "inplace", "requires_grad")


class Call:
    """Each method raises InputError. An argument that is None counts as left out."""

    def __init__(
        self, reader: Reader, name: str, given: Mapping[str, ast.expr], optional: set[str], count: int | None
    ) -> None:
        self.reader, self.name = reader, name
        self.nones = {key for key, tree in given.items() if key in optional and is_none(tree)}
        self.given = {key: tree for key, tree in given.items() if key not in self.nones}
        self.count = count  # how many names the result is unpacked into

    def __contains__(self, parameter: str) -> bool:
        return parameter in self.given

    def error(self, message: str, hint: str = "", parameter: str = "") -> InputError:
        return self.reader.error(message, hint, self.given.get(parameter))

    def value(self, parameter: str) -> Value:
        return self.reader.value(self.given[parameter])

    def term(self, parameter: str = "x", default: float | None = None) -> Term:
        if parameter not in self.given and default is not None:
            return self.reader.term(default)
        return self.reader.as_term(self.reader.value(self.given[parameter]), self.given[parameter])

    def terms(self, parameter: str) -> list[Term]:
        value = self.value(parameter)
        if not isinstance(value, Listing) or not value.fixed:
            raise self.error(f"{self.name}() takes a list of tensors", f"As in {self.name}([a, b], axis=-1)", parameter)
        return [self.reader.as_term(each, self.given[parameter]) for each in value.fixed]

    def size(self, parameter: str, default: Size = 0) -> Size:
        return self.reader.size(self.given[parameter]) if parameter in self.given else default

    def sizes(self, parameter: str) -> Sizes:
        return self.reader.sizes(self.given[parameter]) if parameter in self.given else ()

    def axis(self, parameter: str = "axis", default: Size = 0) -> Size:
        return self.reader.axis(self.given[parameter]) if parameter in self.given else default

    def literal_axis(self, parameter: str, default: int = 0) -> int:
        axis = self.axis(parameter, default)
        if not isinstance(axis, int):
            hint = "With an attribute, choose between the results, as in `f(x, 0) if k == 0 else f(x, 1)`"
            raise self.error(f"the axis of {self.name}() is a number that is written out", hint, parameter)
        return axis

    def word(self, parameter: str, *words: str) -> str:
        """One of these, by default the first."""
        tree = self.given.get(parameter, ast.Constant(words[0]))
        if not isinstance(tree, ast.Constant) or tree.value not in words:
            raise self.error(f"'{parameter}' of {self.name}() is {' or '.join(map(repr, words))}", "", parameter)
        return str(tree.value)

    def reduction(self) -> Reduction:
        axes = self.reader.axes(self.given.get("axis"))
        return Reduction(axes, self.reader.flag(self.given.get("keepdims"), "keepdims"))

    def reduced(self) -> Term:
        """The operand of a reduction, converted if it has a `dtype`."""
        x = self.converted(self.term())
        if x.node.on_host:
            raise self.error(f"{self.name}() reduces a tensor, and this depends on no input", parameter="x")
        return x

    def numbers(self, x: Term) -> Term:
        if "bool" in self.reader.kinds(x):
            raise self.error(f"{self.name}() is not defined on conditions", "Cast it first, as in cast(c, int8)", "x")
        return x

    def converted(self, x: Term) -> Term:
        return self.reader.apply("cast", x, value=self.reader.dtype(self.given["dtype"])) if "dtype" in self else x


class Function(NamedTuple):
    make: Callable[[Call], Value]
    # As Python writes them, without commas. `?` marks one that may be left out, and `a|b` has two names.
    # `*shape` takes the remaining positions, or one list. Those after `*` are given by name.
    parameters: str

    def bind(self, reader: Reader, name: str, tree: ast.Call, args: list[ast.expr], count: int | None) -> Call:
        words = self.parameters.split()
        by_position = words[: words.index("*")] if "*" in words else words
        spellings = {word: word.strip("*?").split("|") for word in words if word != "*"}
        known = {other: names[0] for names in spellings.values() for other in _SYNONYMS.get(names[0], ())}
        known |= {other: names[0] for names in spellings.values() for other in names}
        if rest := next((at + 1 for at, word in enumerate(by_position) if word.startswith("*")), 0):
            by_position, spread = by_position[:rest], args[rest - 1 :]
            if len(spread) > 1 or any(isinstance(arg, ast.Starred) for arg in spread):
                whole = ast.copy_location(ast.Tuple(spread, ast.Load()), spread[0])
                whole.end_lineno, whole.end_col_offset = spread[-1].end_lineno, spread[-1].end_col_offset
                args = [*args[: rest - 1], whole]
        named = [k for k in tree.keywords if k.arg not in _IGNORED]
        keys = [spellings[word][0] for word in by_position[: len(args)]]
        keys += [known.get((keyword.arg or "").lower(), "") for keyword in named]
        if len(args) > len(by_position) or "" in keys or len(set(keys)) < len(keys):
            raise self._misused(reader, name)
        required = {names[0] for word, names in spellings.items() if not word.endswith("?")}
        if not required.issubset(keys):
            raise self._misused(reader, name)
        given = dict(zip(keys, [*args, *(keyword.value for keyword in named)], strict=True))
        return Call(reader, name, given, set(keys) - required, count)

    def _misused(self, reader: Reader, name: str) -> InputError:
        words = [word for word in self.parameters.split() if word != "*"]
        if "*" not in self.parameters and "?" not in self.parameters and "|" not in self.parameters:
            count = f"{len(words)} argument{'s' if len(words) > 1 else ''}"
            return reader.error(f"{name}() takes {count}", f"Write {name}({', '.join(words)})")
        shown = (word.strip("*?").split("|")[0] + "=..." * word.endswith("?") for word in words)
        return reader.error(f"{name}() is written {name}({', '.join(shown)})")
