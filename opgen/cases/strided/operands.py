"""The shapes of a call's inputs and the numbers in its arguments, as unknowns that a survey of the formula ties."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.cases.case import Case
from opgen.cases.strided.equations import Equations, MisfitError
from opgen.cases.strided.terms import Number, Unknown, product, term
from opgen.ir.formula.graph import Graph, Reduction
from opgen.ir.formula.sizes import size_parts
from opgen.ir.formula.views import Given
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Arithmetic, Axis, Dim, Dims, Measure, Same

LEADING = "..."
Dimensions = tuple[Number, ...]


class Choices(NamedTuple):
    """For a new call."""

    rng: random.Random
    ranks: Mapping[str, int]  # of the inputs that state no shape, and of `...`
    broadcasts: float  # the chance that one of two dims which meet is 1
    plain: bool  # attributes keep their defaults where they can


def shaping_attrs(graph: Graph) -> list[Attr]:
    """Those that views and reductions take as axes or sizes, and that may have any value."""
    found: list[object] = []
    for node in graph.nodes:
        found += [node.value.axes] if isinstance(node.value, Reduction) else size_parts(node)
    sources = (part.source if isinstance(part, Given) else part for part in found)
    return list({a: None for a in sources if isinstance(a, Attr) and a.type in ("int", "list_int") and not a.choices})


class Operands:
    """Without `choices`, it follows the case. With them, the case has only the names of the inputs that are there."""

    def __init__(self, op: Operator, case: Case, choices: Choices | None, equations: Equations) -> None:
        assert op.formula is not None
        self._case, self._choices, self._equations = case, choices, equations
        self._rules = {tensor.name: tensor.shape for tensor in op.inputs}
        self._shaping = shaping_attrs(op.formula)
        self._named: dict[str, Unknown] = {}
        self.shapes: dict[str, Dimensions] = {}
        self.arguments: dict[Attr | str, Dimensions] = {}

    def shape(self, name: str) -> Dimensions:
        if name not in self._case.shapes:
            raise MisfitError
        if name in self.shapes:
            return self.shapes[name]
        rule, known = self._rules[name], self._case.shapes[name]
        rank = self._choices.ranks[LEADING if isinstance(rule, Dims) else name] if self._choices else len(known)
        if isinstance(rule, Same) and rule.source in self._case.shapes:
            self.shapes[name] = self.shape(rule.source)
        elif isinstance(rule, Dims):
            dims = rule.written_out(rank if self._choices else rank - len(rule.dims))
            own = self.shapes[name] = self._fresh(len(dims), known)
            for size, dim in zip(own, dims, strict=True):
                if isinstance(dim, str):
                    self._equations.equate(self._named.setdefault(dim, size), size)
            for size, dim in zip(own, dims, strict=True):
                if dim != -1:
                    self._equations.equate(self.dim(dim), size)
        else:
            self.shapes[name] = self._fresh(rank, known)
        return self.shapes[name]

    def _fresh(self, count: int, known: Sequence[int], is_argument: bool = False) -> tuple[Unknown, ...]:
        return tuple(Unknown(is_argument, known[place] if place < len(known) else None) for place in range(count))

    def dim(self, dim: Dim) -> Number:
        """As the spec's shape rules have them."""
        match dim:
            case int():
                return dim
            case str():
                for name, rule in self._rules.items():
                    if dim not in self._named and isinstance(rule, Dims) and name in self._case.shapes:
                        self.shape(name)
                if dim in self._named:
                    return self._named[dim]
            case Attr():
                return self.listed(dim, 1)[0]
            case Arithmetic("/", left, right):
                return self._equations.divide(self.dim(left), self.dim(right))
            case Arithmetic(operator, left, right):
                return term(operator, self.dim(left), self.dim(right))
            case Measure(what, source):
                return product(self.shape(source)) if what == "size" else len(self.shape(source))
            case Axis(source, index) if -len(self.shape(source)) <= index < len(self.shape(source)):
                return self.shape(source)[index]
        raise MisfitError

    def is_open(self, source: Attr | str) -> bool:
        """Whether the length of a list is still to be chosen."""
        free = isinstance(source, str) or (source in self._shaping and source.type == "list_int")
        return free and self._choices is not None and source not in self.arguments

    def listed(self, source: Attr | str, length: int) -> Dimensions:
        """The numbers of an attribute or a constant input. It gets this many, unless that is settled."""
        if source not in self.arguments:
            if isinstance(source, str):
                self._add_constant(source, length)
            else:
                given = self._case.attrs[source.name]
                known = given if isinstance(given, tuple) else (int(given),)
                if source not in self._shaping:
                    return known
                self._add_attr(source, known, length)
        return self.arguments[source]

    def _add_attr(self, attr: Attr, known: Sequence[int], length: int) -> None:
        if choices := self._choices:
            default = attr.default if attr.type == "list_int" or attr.default is None else (attr.default,)
            known = default or ()
            if default is not None and choices.rng.random() < (0.9 if choices.plain else 0.15):
                self.arguments[attr] = tuple(default)
                return
        count = 1 if attr.type == "int" else length if choices else len(known)
        self.arguments[attr] = self._fresh(count, known, is_argument=True)

    def _add_constant(self, name: str, length: int) -> None:
        if name not in self._case.shapes:
            raise MisfitError
        if not self._choices:
            known = self._case.values_of([name]).get(name)
            if known is None or len(known) != math.prod(self._case.shapes[name]):
                raise MisfitError
            self.arguments[name] = self._fresh(len(known), known, is_argument=True)
            for size, dim in zip(self.shape(name), self._case.shapes[name], strict=True):
                self._equations.equate(size, dim)
            return
        if self._rules[name] is None and name not in self.shapes:
            self.shapes[name] = () if length == 1 and self._choices.rng.random() < 0.3 else (length,)
        count = product(self.shape(name))
        length = count if isinstance(count, int) else length
        self._equations.equate(count, length)
        self.arguments[name] = self._fresh(length, (), is_argument=True)
