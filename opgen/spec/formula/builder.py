"""Makes the nodes of a formula, each with the place and the text of the part that is being read."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from opgen.base.errors import InputError, problem, suggest
from opgen.ir.formula.access import Splitting
from opgen.ir.formula.anchors import Anchor
from opgen.ir.formula.drafts import Table
from opgen.ir.formula.graph import Graph, Node, Reduction
from opgen.ir.formula.kinds import extend_kinds
from opgen.ir.formula.operations import OPERATIONS
from opgen.ir.formula.views import Argument, DimsOf, View
from opgen.ir.shapes.static import StaticShapes
from opgen.spec.formula.scope import Scope
from opgen.spec.formula.source import Source

_SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "floordiv": "//", "mod": "%", "and": "and", "or": "or"}
_SYMBOLS |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!=", "bitand": "&", "bitor": "|"}
_MAX_LABEL = 60
_MAX_HINTS = 20  # each costs a search among all names


@dataclass(frozen=True)
class Term:
    """A node: a tensor or a scalar. Arithmetic on it makes more of them."""

    builder: Builder = field(compare=False, repr=False)
    index: int

    @property
    def node(self) -> Node:
        return self.builder.nodes[self.index]

    @property
    def label(self) -> str:
        """What the text of another node calls it."""
        text = self.builder.table.variables.get(self.index) or self.node.text
        return text if len(text) <= _MAX_LABEL else f"{self.node.op}(...)"

    def apply(self, op: str, *others: Operand) -> Term:
        return self.builder.apply(op, self, *others)

    def view(self, op: str, *arguments: Argument) -> Term:
        return self.builder.view(op, [self], *arguments)

    def reduce(self, op: str, reduction: Reduction) -> Term:
        return self.builder.apply(op, self, value=reduction)

    def dims(self, start: int | None = None, stop: int | None = None) -> DimsOf:
        return DimsOf(self.index, start or None, stop)

    def __add__(self, other: Operand) -> Term:
        return self.apply("add", other)

    def __sub__(self, other: Operand) -> Term:
        return self.apply("sub", other)

    def __mul__(self, other: Operand) -> Term:
        return self.apply("mul", other)

    def __truediv__(self, other: Operand) -> Term:
        return self.apply("div", other)


Operand = Term | float


class Builder:
    def __init__(self, source: Source, scope: Scope, strided: bool) -> None:
        self.source, self.scope, self.strided = source, scope, strided
        self.table = Table()
        self.nodes = self.table.nodes
        self.splits: dict[str, Splitting] = {}  # the inputs that are read in pieces
        self.tree: ast.expr | ast.stmt  # the part that is being read
        self._hints = 0
        self._kinds: list[list[str]] = [[] for _ in scope.kinds]
        self._shapes = StaticShapes(Graph((), {}, {}, ()), scope.rules)

    def error(self, message: str, hint: str = "", tree: ast.expr | ast.stmt | None = None) -> InputError:
        return problem(self.source.at(tree or self.tree), message, hint)

    def suggest(self, word: str, known: Iterable[str], what: str) -> str:
        self._hints += 1
        return suggest(word, known, what) if self._hints <= _MAX_HINTS else ""

    def quoted(self, tree: ast.expr | ast.stmt | None = None) -> str:
        return f"`{self.source.text(tree or self.tree)[:_MAX_LABEL]}`"

    def term(self, operand: Operand) -> Term:
        return operand if isinstance(operand, Term) else self.apply("const", value=operand, text=repr(operand))

    def apply(self, op: str, *operands: Operand, value: Any = None, text: str = "") -> Term:
        """Literals are folded."""
        terms = [self.term(operand) for operand in operands]
        text = text or self._text(op, terms)
        operation, nodes = OPERATIONS.get(op), [term.node for term in terms]
        literals = (int,) if operation and operation.typing == "bits" else (int, float)
        if operation and operation.fold and all(n.op == "const" and type(n.value) in literals for n in nodes):
            try:
                value = operation.fold(*(node.value for node in nodes))
                if math.isnan(value):
                    raise ValueError
            except (ArithmeticError, ValueError):
                message = f"the constant {self.source.text(self.tree)} is undefined or too large"
                raise self.error(message, "Infinity is `inf`") from None
            op, terms = "const", []
        args = tuple(term.index for term in terms)
        if len(args) > 1 and operation and not isinstance(value, View) and op != "choose":
            args = tuple(self._unspread(arg, args) for arg in args)
        return Term(self, self.table.add(op, args, value, text, self.source.at(self.tree)))

    def written(self, op: str, *operands: Operand, value: Any = None) -> Term:
        """A node that the part being read spells."""
        return self.apply(op, *operands, value=value, text=self.source.text(self.tree))

    def view(self, op: str, operands: list[Term], *arguments: Argument) -> Term:
        if op != "broadcast_to":
            operands = [term.view("broadcast_to", ()) if term.node.on_host else term for term in operands]
        return self.apply(op, *operands, value=View(arguments))

    def anchor(self, op: str, operands: list[Term], *arguments: Argument) -> Term:
        return self.apply(op, *operands, value=Anchor(arguments))

    def kinds(self, term: Term) -> set[str]:
        """Those that it has in any row."""
        for kinds, given in zip(self._kinds, self.scope.kinds, strict=True):
            extend_kinds(kinds, self.nodes, given, [])
        return {kinds[term.index] for kinds in self._kinds} - {""}

    def rank(self, term: Term) -> int | None:
        """None unless the spec tells."""
        self._shapes.extend(self.nodes)
        pattern = self._shapes.of(term.index).pattern
        return None if pattern.run else len(pattern.dims)

    def _unspread(self, index: int, args: tuple[int, ...]) -> int:
        """In `where(c, x, zeros_like(x))` the scalar alone will do, and needs no view."""
        node = self.nodes[index]
        if node.op == "broadcast_to" and self.nodes[node.args[0]].on_host:
            shaped = {*args, *(arg for each in args if self._broadcasts(each) for arg in self.nodes[each].args)}
            if any(node.value.arguments == ((DimsOf(each),),) for each in shaped):
                return node.args[0]
        return index

    def _broadcasts(self, index: int) -> bool:
        op = self.nodes[index].op
        return op in OPERATIONS and OPERATIONS[op].typing not in ("view", "reduce", "anchor") and op != "choose"

    def _text(self, op: str, terms: list[Term]) -> str:
        if op in _SYMBOLS:
            labels = (f"({t.label})" if t.node.op in _SYMBOLS and " " in t.label else t.label for t in terms)
            return f" {_SYMBOLS[op]} ".join(labels)
        return f"-{terms[0].label}" if op == "neg" else f"{op}({', '.join(term.label for term in terms)})"
