"""Between nodes and sizes: a scalar as the argument of a view, and a size or a presence as a scalar."""

from __future__ import annotations

import functools
import itertools

from opgen.base.signature import Attr
from opgen.ir.formula.graph import Node
from opgen.ir.formula.kinds import WHOLE
from opgen.ir.formula.sizes import size_of
from opgen.ir.formula.views import (
    Calculation,
    DimsAlong,
    DimsOf,
    Given,
    Item,
    Length,
    Measured,
    Present,
    Product,
    Size,
    Sizes,
    View,
)
from opgen.ir.names import CPP_KEYWORDS
from opgen.spec.formula.builder import Builder, Term


def dim(term: Term, axis: Size) -> Size:
    return Item((term.dims(),), axis)


def calculate(operator: str, left: Size, right: Size) -> Size:
    """Leaves out what is plain to see."""
    if isinstance(left, int) and isinstance(right, int) and operator in "+-*":
        return {"+": left + right, "-": left - right, "*": left * right}[operator]
    if (operator, right) in (("+", 0), ("-", 0), ("*", 1), ("//", 1)):
        return left
    if (operator, left) in (("+", 0), ("*", 1)):
        return right
    return 0 if operator == "*" and 0 in (left, right) else Calculation(operator, left, right)


def as_size(term: Term) -> Size | None:
    """Here an integer input, or an entry of one, means the value that the host reads."""
    return size_of(term.builder.nodes, term.index, functools.partial(_read_by_host, term.builder))


def constant_input(term: Term) -> Given | None:
    is_whole = term.node.op == "input" and not term.node.is_piece and term.builder.kinds(term).issubset(WHOLE)
    return Given(term.node.value.tensor) if is_whole else None


def _read_by_host(builder: Builder, node: Node) -> Size | None:
    if node.op == "select" and node.value.arguments[0] in (0, -1):
        given, index = constant_input(Term(builder, node.args[0])), node.value.arguments[1]
    elif node.op == "reshape" and node.value == View(((),)):
        given, index = constant_input(Term(builder, node.args[0])), 0
    else:
        given, index = constant_input(Term(builder, builder.nodes.index(node))) if node.op == "input" else None, 0
    return Item((given,), index) if given else None


def measure(builder: Builder, size: Size) -> Term:
    """A scalar of the host."""
    if isinstance(size, int):
        return builder.term(size)
    if isinstance(size, Attr):
        return builder.apply("attr", value=size, text=size.name)
    if isinstance(size, Calculation):
        op = {"+": "add", "-": "sub", "*": "mul", "//": "floordiv", "%": "mod"}.get(size.operator)
        return builder.apply(op or size.operator + "imum", measure(builder, size.left), measure(builder, size.right))
    for index, node in enumerate(builder.nodes):
        if isinstance(node.value, Measured) and node.value.size == size:
            return Term(builder, index)
    name = _free_name(builder, _name_of(builder, size))
    return builder.apply("attr", value=Measured(name, "int", size=size), text=name)


def presence(builder: Builder, tensor: str) -> Term:
    for index, node in enumerate(builder.nodes):
        if isinstance(node.value, Present) and node.value.tensor == tensor:
            return Term(builder, index)
    value = Present(_free_name(builder, f"has_{tensor}"), "bool", tensor=tensor)
    return builder.apply("attr", value=value, text=f"{tensor} is not None")


def _name_of(builder: Builder, size: Size) -> str:
    if isinstance(size, Item):
        owner, index = _owner(builder, size.of), size.index
        place = (f"last{-index}" if index < -1 else "last" if index < 0 else index) if isinstance(index, int) else ""
        if isinstance(size.of[0], Given):
            return f"{owner}_{'entry' if place == '' else place}"
        return f"{owner}_{place}_dim" if isinstance(index, int) and index < 0 else f"{owner}_dim{place}"
    if isinstance(size, Product):
        return f"{_owner(builder, size.of)}_{'count' if isinstance(size.of[0], DimsAlong) else 'size'}"
    if isinstance(size, Length):
        return f"{_owner(builder, size.of)}_{'length' if isinstance(size.of[0], Given) else 'rank'}"
    return str(size)


def _owner(builder: Builder, sizes: Sizes) -> str:
    first = sizes[0]
    if isinstance(first, Given):
        return first.source if isinstance(first.source, str) else first.source.name
    if isinstance(first, DimsOf) and (label := Term(builder, first.node).label).isidentifier() and label.isascii():
        return "_".join(filter(None, label.split("_"))) if label.strip("_")[:1].isalpha() else "value"
    return "reduced" if isinstance(first, DimsAlong) else "value"


def _free_name(builder: Builder, wanted: str) -> str:
    """C++ has these names in camel case or in capitals, so neither case nor underscores tell two apart."""

    def key(name: str) -> str:
        return name.replace("_", "").lower()

    made = (node.value.name for node in builder.nodes if node.op == "attr")
    taken = {key(name) for name in (*builder.scope.names, *builder.scope.type_variables.values(), *made)}
    stem = wanted.strip("_") or "dim"
    names = itertools.chain([stem, f"{stem}_value"], (f"{stem}_value{n}" for n in itertools.count(2)))
    return next(name for name in names if key(name) not in taken and name.lower() not in CPP_KEYWORDS)
