"""The text of a shape rule to a `Rule`. It is parsed with Python's grammar, and never executed."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from opgen.base.errors import InputError, Position, problem, suggest
from opgen.base.signature import INT64_MAX, MAX_RANK, Attr
from opgen.base.text import lookalike_hint
from opgen.ir.shapes.rules import (
    Arithmetic,
    AtMost,
    Broadcast,
    Concat,
    Custom,
    Dim,
    Dims,
    Flag,
    Ints,
    Measure,
    Operand,
    Reduce,
    Reshape,
    Rule,
    Same,
    Slice,
    Split,
    Transpose,
)

MAX_CHARACTERS = 8000
MAX_DEPTH = 32

_FORMS = "Write a rule such as same(x) or reduce(x, axes), or dims such as [N, 2 * C]"
# The parameters after the tensors, and how many of them are required.
_PARAMETERS: dict[str, tuple[tuple[str, ...], int]] = {
    "same": ((), 0),
    "broadcast": ((), 0),
    "reduce": (("axes", "keep_dims"), 0),
    "concat": (("axis",), 0),
    "transpose": (("perm",), 0),
    "slice": (("begin", "size", "step"), 2),
    "reshape": (("dims",), 1),
    "split": (("pieces", "axis"), 1),
}
_SPELLINGS = {"keepdims": "keep_dims", "steps": "step", "axis": "axes", "axes": "perm", "shape": "dims"}
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//"}
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


class RuleScope(NamedTuple):
    inputs: Sequence[str]
    lists: Collection[str]
    attrs: Mapping[str, Attr]
    dim_names: Collection[str]


def dim_names(value: Any) -> list[str]:
    """The names that the `shape` of an input gives to its dims."""
    return [entry for entry in list_entries(value) if _NAME.fullmatch(entry)] if isinstance(value, list) else []


def has_leading(value: Any) -> bool:
    """Whether the `shape` of an input has `...`."""
    return "..." in str(value)


def list_entries(items: list[Any]) -> list[str]:
    """YAML splits `[min(a, b)]` at its comma, so the pieces are joined again."""
    entries: list[list[str]] = []
    depth = 0
    for item in map(str, items):
        entries += [] if depth > 0 else [[]]
        entries[-1].append(item)
        depth = max(depth, 0) + item.count("(") - item.count(")")
    return [", ".join(pieces) for pieces in entries]


class RuleParser:
    _subject = "a shape rule"

    def __init__(self, scope: RuleScope, position: Position) -> None:
        self._scope, self._position = scope, position

    def parse(self, value: Any) -> Rule | None:
        """None for `[-2]`, which says nothing. Raises InputError."""
        if isinstance(value, list):
            entries = list_entries(value)
            leading = entries[:1] == ["..."]
            return None if value == ["-2"] else self._dims([self._entry(entry) for entry in entries[leading:]], leading)
        if not isinstance(value, str):
            raise self._error("this is not a shape", _FORMS)
        if value.lower().replace(" ", "") in ("custom", "custom()"):
            return Custom()
        tree = self._tree(value, "this is not a shape")
        if isinstance(tree, ast.List):
            return self._listed(tree, self._outer_dim)
        if isinstance(tree, ast.Name):
            hint = f"Write same({tree.id})" if tree.id in self._scope.inputs else _FORMS
            raise self._error(f"'{tree.id}' alone is not a shape", hint)
        rule = self._operand(tree, "")
        return Same(rule) if isinstance(rule, str) else rule

    def _error(self, message: str, hint: str = "") -> InputError:
        return problem(self._position, message, hint)

    def _tree(self, text: str, complaint: str, hint: str = _FORMS) -> ast.expr:
        if len(text) > MAX_CHARACTERS:
            raise self._error(f"{self._subject} has at most {MAX_CHARACTERS:,} characters")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(re.sub(r"[\r\n]", " ", text.strip()), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._error(complaint, lookalike_hint(text) or hint) from None
        level: list[ast.AST] = [tree]
        for _ in range(MAX_DEPTH):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise self._error(f"{self._subject} is at most {MAX_DEPTH} operations deep")
        if any(isinstance(n, ast.Constant) and type(n.value) is int and n.value > INT64_MAX for n in ast.walk(tree)):
            raise self._error(f"a number in {self._subject} must fit 64 bits")
        return tree

    def _operand(self, tree: ast.expr, within: str) -> Operand:
        if isinstance(tree, ast.Name):
            if tree.id not in self._scope.inputs:
                hint = suggest(tree.id, self._scope.inputs, "Inputs")
                hint = (
                    "Name the axis, as in concat(a, b, axis=k)"
                    if within == "concat" and tree.id in self._scope.attrs
                    else hint
                )
                raise self._error(f"{within}() takes inputs, and '{tree.id}' is not one", hint)
            if tree.id in self._scope.lists and within not in ("concat", "same"):
                raise self._error(f"{within}() cannot take the list '{tree.id}'", f"concat({tree.id}, axis=0) can")
            return tree.id
        if isinstance(tree, ast.List):
            return self._listed(tree, self._dim)
        if not isinstance(tree, ast.Call) or not isinstance(tree.func, ast.Name):
            hint = "Name the axis, as in concat(a, b, axis=0)" if within == "concat" else _FORMS
            raise self._error(f"`{source_text(tree)}` is not a shape", hint)
        name = tree.func.id.lower()
        if name not in _PARAMETERS:
            hint = "`custom` stands alone" if name == "custom" else suggest(name, [*_PARAMETERS, "custom"], "Rules")
            raise self._error(f"unknown shape rule '{tree.func.id}'", hint)
        count = len(tree.args) if name in ("broadcast", "concat") else 1
        if not tree.args or (name == "same" and len(tree.args) > 1):
            raise self._error(f"{name}() takes {'one input' if name == 'same' else 'an input first'}")
        sources = tuple(self._operand(item, name) for item in tree.args[:count])
        if name == "same" and within and sources[0] in self._scope.lists:
            raise self._error(f"{within}() cannot take same() of the list '{sources[0]}'")
        return self._rule(name, sources, self._bind(name, tree.args[count:], tree.keywords))

    def _bind(self, rule: str, positional: Sequence[ast.expr], keywords: Sequence[ast.keyword]) -> dict[str, ast.expr]:
        names, required = _PARAMETERS[rule]
        usage = f"Write {rule}({', '.join(('x', *names))})"
        if len(positional) > len(names):
            raise self._error(f"{rule}() has too many arguments", usage)
        bound = dict(zip(names, positional, strict=False))
        for keyword in keywords:
            spelling = (keyword.arg or "**").lower()
            name = spelling if spelling in names else _SPELLINGS.get(spelling, "")
            if name not in names or name in bound:
                complaint = "is given twice" if name in bound else "is not a parameter"
                raise self._error(f"'{spelling}' {complaint} in {rule}()", suggest(spelling, names, "Parameters"))
            bound[name] = keyword.value
        for name in names[:required]:
            if name not in bound:
                raise self._error(f"{rule}() needs {name}", usage)
        return bound

    def _rule(self, name: str, sources: tuple[Operand, ...], bound: Mapping[str, ast.expr]) -> Operand:
        given = {
            key: tree for key, tree in bound.items() if key in ("begin", "size", "dims") or source_text(tree) != "None"
        }
        ints = {key: self._ints(key, tree) for key, tree in given.items() if key != "keep_dims"}
        self._check_literals({key: value for key, value in ints.items() if isinstance(value, tuple)})
        if name == "reduce":
            return Reduce(sources[0], ints.get("axes"), "keep_dims" in given and self._flag(given["keep_dims"]))
        if name == "split":
            pieces, axis = ints.get("pieces"), ints.get("axis", (0,))
            if not isinstance(pieces, tuple) or len(pieces) != 1 or not 0 < pieces[0] < 2**31:
                raise self._error("split() takes the number of equal pieces, written out")
            if axis.type != "int" if isinstance(axis, Attr) else not isinstance(axis, tuple) or len(axis) != 1:
                raise self._error("the axis of split() is a number such as -1, or an int attribute")
            return Split(sources[0], pieces[0], axis)
        if name == "concat":
            if len(sources) > 1 and any(source in self._scope.lists for source in sources):
                raise self._error("concat() takes one list, or several tensors")
            return Concat(sources, ints.get("axis", (0,)))
        if name == "transpose":
            return Transpose(sources[0], ints.get("perm"))
        if name == "slice":
            return Slice(sources[0], ints["begin"], ints["size"], ints.get("step", ()))
        if name == "reshape":
            return Reshape(sources[0], ints["dims"])
        return sources[0] if len(sources) == 1 else Broadcast(sources)

    def _check_literals(self, literals: Mapping[str, tuple[int, ...]]) -> None:
        """Refuses what no input could satisfy."""
        for key, values in literals.items():
            count = len(values)
            from_the_front = [v + count if v < 0 else v for v in values]
            wrong = {
                "axes": not all(-MAX_RANK <= v < MAX_RANK for v in values) and f"lie within {MAX_RANK} dims",
                "axis": (count != 1 or not -MAX_RANK <= values[0] < MAX_RANK) and f"be one axis of {MAX_RANK}",
                "perm": sorted(from_the_front) != list(range(count)) and "list each axis once",
                "size": min(values, default=0) < -1 and "hold sizes, or -1 to reach the end",
                "step": 0 in values and "not hold 0",
                "dims": (min(values, default=0) < -1 or values.count(-1) > (0 if 0 in values else 1))
                and "hold sizes, and at most one -1, which cannot stand beside a 0",
            }.get(key)
            if wrong or count > MAX_RANK:
                raise self._error(f"{key} must {wrong or f'have at most {MAX_RANK} entries'}")

    def _ints(self, parameter: str, tree: ast.expr) -> Ints:
        scope = self._scope
        if isinstance(tree, ast.Name):
            if tree.id in scope.inputs and tree.id not in scope.lists:
                return tree.id
            return self._attr(tree.id, parameter, ("int",) if parameter == "axis" else ("int", "list_int"))
        numbers = [whole_number(item) for item in (tree.elts if isinstance(tree, ast.List | ast.Tuple) else [tree])]
        if None in numbers:
            hint = "For dims with names, write the list itself as the shape" if parameter == "dims" else ""
            raise self._error(
                f"{parameter} takes whole numbers, an attribute or an input, not `{source_text(tree)}`", hint
            )
        return tuple(number for number in numbers if number is not None)

    def _flag(self, tree: ast.expr) -> Flag:
        text = source_text(tree)
        if text not in self._scope.attrs and text.lower() in ("true", "false"):
            return text.lower() == "true"
        return self._attr(text, "keep_dims", ("bool",))

    def _attr(self, name: str, parameter: str, types: Sequence[str]) -> Attr:
        attr = self._scope.attrs.get(name)
        if attr is None:
            fitting = [attr.name for attr in self._scope.attrs.values() if attr.type in types]
            known = [*fitting, "true", "false"] if "bool" in types else [*fitting, *self._scope.inputs]
            raise self._error(f"{parameter} cannot be '{name}'", suggest(name, known, "Names"))
        if attr.type not in types:
            raise self._error(
                f"{parameter} needs an attribute of type {' or '.join(types)}, and '{name}' is {attr.type}"
            )
        return attr

    def _listed(self, tree: ast.List, read: Callable[[ast.expr], Dim]) -> Dims:
        leading = bool(tree.elts) and source_text(tree.elts[0]) == "..."
        return self._dims([read(item) for item in tree.elts[leading:]], leading)

    def _dims(self, dims: Sequence[Dim], leading: bool) -> Dims:
        if len(dims) > MAX_RANK:
            raise self._error(f"a shape has at most {MAX_RANK} dims")
        return Dims(tuple(dims), leading)

    def _entry(self, text: str) -> Dim:
        if re.fullmatch(r"[0-9]{1,19}", text) and int(text) <= INT64_MAX:
            return int(text)
        if _NAME.fullmatch(text):
            return self._name(text)
        hint = "For any leading dims, write three full stops, as in [..., C]" if set(text) <= set(".…。*") else _FORMS
        return self._outer_dim(self._tree(text, f"'{text[:60]}' is not a dim", hint))

    def _outer_dim(self, tree: ast.expr) -> Dim:
        if isinstance(tree, ast.Call) and source_text(tree.func).lower() == "at_most" and len(tree.args) == 1:
            return AtMost(self._dim(tree.args[0]))
        if (whole_number(tree) or 0) < -1:
            raise self._error(f"'{source_text(tree)}' is not a dim: that is a size, -1 or a name")
        return self._dim(tree)

    def _dim(self, tree: ast.expr) -> Dim:
        if (number := whole_number(tree)) is not None:
            return number
        if isinstance(tree, ast.Name):
            return self._name(tree.id)
        if source_text(tree) == "...":
            raise self._error(
                "`...` can only be the first entry of a shape", "It stands for the leading dims, as in [..., H, D]"
            )
        if isinstance(tree, ast.BinOp) and type(tree.op) in _OPERATORS:
            return Arithmetic(_OPERATORS[type(tree.op)], self._dim(tree.left), self._dim(tree.right))
        if isinstance(tree, ast.Call) and not tree.keywords:
            name, count = source_text(tree.func).lower(), len(tree.args)
            if name in ("min", "max", "ceil_div") and count == 2:
                return Arithmetic(name, self._dim(tree.args[0]), self._dim(tree.args[1]))
            if name in ("size", "rank") and count == 1 and isinstance(tree.args[0], ast.Name):
                return Measure(name, str(self._operand(tree.args[0], name)))
            if name == "at_most" and count == 1:
                raise self._error("at_most() can only be a whole dim of an output")
        hint = "A dim is made of sizes, names, + - * / //, min(a, b), max(a, b), ceil_div(a, b), size(x) and rank(x)"
        raise self._error(f"'{source_text(tree)}' is not a dim", hint)

    def _name(self, name: str) -> Dim:
        if name in self._scope.dim_names:
            return name
        if name in self._scope.attrs:
            return self._attr(name, "a dim", ("int",))
        known = [*self._scope.dim_names, *(attr.name for attr in self._scope.attrs.values() if attr.type == "int")]
        hint = suggest(name, known, "Names") or f"Name it in an input's shape, as in `shape: [{name}, -1]`"
        raise self._error(f"no input has a dim named '{name}'", hint)


def source_text(tree: ast.expr) -> str:
    return ast.unparse(tree)[:80]


def whole_number(tree: ast.expr) -> int | None:
    if isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.USub):
        number = whole_number(tree.operand)
        return None if number is None else -number
    return tree.value if isinstance(tree, ast.Constant) and type(tree.value) is int else None
