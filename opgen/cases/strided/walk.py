"""Walks a formula with unknown sizes, and suits each input and each argument to the shape that reaches it."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterable, Sequence

from opgen.base.signature import MAX_RANK, Attr
from opgen.cases.case import Case
from opgen.cases.strided.equations import RELATIONS, Equations, MisfitError, usual_value
from opgen.cases.strided.family import Family
from opgen.cases.strided.operands import Choices, Dimensions, Operands
from opgen.cases.strided.terms import Number, Unknown, product, resolved, term, unknowns, value
from opgen.ir.formula.anchors import SCANS, SCATTERS, SORTS
from opgen.ir.formula.graph import Node, Reduction
from opgen.ir.formula.sizes import is_shape_condition, size_of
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
    parts_of,
)
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Dims, FromFormula, Same

_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "le": "gt", "gt": "le"}
_STEPS = (1, 1, 1, 2, 2, 3, 7, -1, -1, -2)
_TRIES = 30
_ANCHORS = dict.fromkeys(SCANS, "scan") | dict.fromkeys(SORTS, "top") | dict.fromkeys(SCATTERS, "scatter")


class ShapeWalk:
    """Without `choices`, it follows the case. Its methods raise MisfitError.

    A subclass has a method for each view and each anchor.
    """

    def __init__(self, op: Operator, case: Case, choices: Choices | None = None) -> None:
        assert op.formula is not None
        self._op, self._nodes, self._outputs = op, op.formula.nodes, op.formula.outputs
        self._case, self._choices = case, choices
        self._rng = choices.rng if choices else random.Random(0)
        self._equations = Equations(choices.rng if choices else None)
        self._operands = Operands(op, case, choices, self._equations)
        self.shapes: dict[int, Dimensions] = {}
        self.reached = 0  # the node that it looked at last
        self.oddness = 0  # counts rows that are single elements, and more than a vector that meets a higher rank
        self._truths: dict[int, bool] = {}
        self._along: dict[int, Dimensions] = {}
        self._gathered: dict[int, Number] = {}
        self._mixed: list[Number] = []  # by the node that is being worked out, or else by a condition
        self._mixed_by: dict[int, list[Number]] = {}
        self._items = max((abs(n) + (n >= 0) for node in self._nodes for n in _literal_items(node)), default=1)

    def family(self) -> Family:
        op, case, operands = self._op, self._case, self._operands
        for tensor in (tensor for tensor in op.outputs if case.counts.get(tensor.name, 1)):
            shape = self._shape(self._outputs[tensor.name])
            if isinstance(tensor.shape, FromFormula) and isinstance(tensor.shape.stated, Same | Dims):
                self._meet_rule(tensor.shape.stated, shape)
        for name in (name for name in op.constants if name in case.shapes):
            operands.listed(name, self._items)
        shapes = {name: all_resolved(own) for name, own in [(name, operands.shape(name)) for name in case.shapes]}
        for dim in (dim for shape in shapes.values() for dim in shape if not isinstance(dim, Unknown)):
            self._equations.demand("ge", dim, 0)
        return Family(
            op,
            case,
            shapes,
            {source: all_resolved(numbers) for source, numbers in operands.arguments.items()},
            self._equations.demands(),
            list(dict.fromkeys(map(product, (*shapes.values(), *self.shapes.values())))),
            {index: resolved(dim) for index, dim in self._gathered.items()},
            self._mixed_in,
            list(map(product, self._along.values())),
        )

    def _mixed_in(self, output: str) -> list[Unknown]:
        assert self._op.formula is not None
        graph = self._op.formula
        others = set(graph.live()).difference(graph.reachable([graph.outputs[output]]))
        return unknowns(*self._mixed, *(n for index, own in self._mixed_by.items() if index not in others for n in own))

    def _meet_rule(self, rule: Same | Dims, shape: Dimensions) -> None:
        if isinstance(rule, Same):
            wanted = self._operands.shape(rule.source)
        else:
            wanted = tuple(map(self._operands.dim, rule.written_out(len(shape) - len(rule.dims))))
        if len(wanted) != len(shape):
            raise MisfitError
        for own, dim in zip(shape, wanted, strict=True):
            self._equations.equate(dim, own)

    # Nodes

    def _shape(self, root: int) -> Dimensions:
        pending = [root]
        while pending:
            args = self._args(index := pending[-1])
            if missing := [arg for arg in args if arg not in self.shapes]:
                pending += reversed(missing)
            elif pending.pop() not in self.shapes:
                self.reached, before = index, self._mixed
                self._mixed = self._mixed_by[index] = []
                self.shapes[index] = self._result(index, [all_resolved(self.shapes[arg]) for arg in args])
                self._mixed = before
        return all_resolved(self.shapes[root])

    def _args(self, index: int) -> Sequence[int]:
        node = self._nodes[index]
        if node.op == "choose" and is_shape_condition(self._nodes, node.args[0]):
            return [node.args[1 if self._holds(node.args[0]) else 2]]
        return node.args

    def _result(self, index: int, args: Sequence[Dimensions]) -> Dimensions:
        node = self._nodes[index]
        if node.op == "input":
            return self._operands.shape(node.value.tensor)
        if node.op == "attr" and node.value.type == "int":
            self._mixed.append(self._size(node.value))
        if isinstance(node.value, Reduction):
            return self._reduce(index, args[0])
        if not isinstance(node.value, View):
            return self._broadcast(args)
        view: Callable[..., Dimensions] = getattr(self, f"_{_ANCHORS.get(node.op, node.op)}")
        shape = view(args, *node.value.arguments) if node.op == "concat" else view(*args, *node.value.arguments)
        if len(shape) > MAX_RANK:
            raise MisfitError
        return shape

    def _holds(self, index: int) -> bool:
        if index not in self._truths:
            self._truths[index] = self._decide(index)
        return self._truths[index]

    def _decide(self, index: int) -> bool:
        node, case = self._nodes[index], self._case
        if isinstance(node.value, Present):
            name = node.value.tensor
            return bool(case.counts.get(name, 1)) if name in self._outputs else name in case.shapes
        if node.op in ("and", "or", "not"):
            truths = map(self._holds, node.args)
            return all(truths) if node.op == "and" else any(truths) == (node.op == "or")
        if node.op in _OPPOSITES:
            return self._compare(node.op, *map(self._compared, node.args))
        return bool(case.attrs[node.value.name] if node.op == "attr" else node.value)

    def _compared(self, index: int) -> Number | str:
        node, size = self._nodes[index], size_of(self._nodes, index)
        if size is None:
            return str(self._case.attrs[node.value.name] if node.op == "attr" else node.value)
        return self._size(size)

    def _compare(self, relation: str, a: Number | str, b: Number | str) -> bool:
        if isinstance(a, str) or isinstance(b, str):
            return (a == b) == (relation == "eq")
        if self._choices and unknowns(a, b) and resolved(a) != resolved(b):
            holds = self._rng.random() < 0.5
        else:
            holds = RELATIONS[relation](usual_value(a), usual_value(b))
        self._mixed += [a, b]
        if (relation := relation if holds else _OPPOSITES[relation]) == "eq":
            self._equations.equate(a, b)
        self._equations.demand(relation, a, b)
        return holds

    def _broadcast(self, shapes: Sequence[Dimensions]) -> Dimensions:
        result: Dimensions = ()
        rank = max(map(len, shapes), default=0)
        self.oddness += sum(len(shape) < rank and len(shape) - shape.count(1) > 1 for shape in shapes)
        for shape in shapes:
            pairs = itertools.zip_longest(result[::-1], shape[::-1], fillvalue=1)
            result = tuple(itertools.starmap(self._meet, pairs))[::-1]
        return result

    def _meet(self, a: Number, b: Number, one_way: bool = False) -> Number:
        """With `one_way`, only the second may be the one that is broadcast."""
        a, b = resolved(a), resolved(b)
        if b in (1, a) or (a == 1 and not one_way):
            return a if b == 1 else b
        if not self._choices:
            lesser = None if usual_value(a) == usual_value(b) else b if usual_value(b) == 1 else a
        elif _is_mostly_one(b) or (_is_mostly_one(a) and not one_way):
            lesser = b if _is_mostly_one(b) else a
        elif self._rng.random() < self._choices.broadcasts:
            lesser = b if one_way or self._rng.random() < 0.75 else a
            lesser = lesser if isinstance(lesser, Unknown) or self._rng.random() < 0.2 else None
        else:
            lesser = None
        self._equations.equate(*((a, b) if lesser is None else (lesser, 1)))
        return b if lesser is a else a

    def _reduce(self, index: int, x: Dimensions) -> Dimensions:
        given, keep = self._nodes[index].value
        parts: Sizes = (Given(given),) if isinstance(given, str | Attr) else given or ()
        listed = self._sizes(parts, min(self._rng.choice([0, 1, 1, 1, 2, 2, 3]), len(x)))
        every = given is None or (not listed and self._op.empty_axes_reduce_all)
        axes = range(len(x)) if every else self._axes(listed, len(x))
        self._along[index] = tuple(dim for axis, dim in enumerate(x) if axis in axes)
        self._mixed += self._along[index]
        keep = self._case.attrs[keep.name] if isinstance(keep, Attr) else keep
        return tuple(1 if axis in axes else dim for axis, dim in enumerate(x) if keep or axis not in axes)

    # Arguments

    def _size(self, size: Size) -> Number:
        match size:
            case Calculation(operator, left, right):
                return term(operator, self._size(left), self._size(right))
            case Item(of, index):
                listed = self._sizes(of, self._items)
                return listed[self._axis(index, len(listed))]
            case Product(of):
                return product(self._sizes(of, self._rng.randint(self._items, self._items + 2)))
            case Length(of):
                return len(self._sizes(of, self._rng.randint(self._items, self._items + 2)))
            case Measured():
                return self._size(size.size)
        return resolved(self._operands.dim(size))

    def _sizes(self, parts: Sizes, length: int) -> Dimensions:
        """A list that is still open makes up this length."""
        is_open = [isinstance(part, Given) and self._operands.is_open(part.source) for part in parts]
        length -= sum(len(self._part(part, 0)) for part, own in zip(parts, is_open, strict=True) if not own)
        share = max(length // max(sum(is_open), 1), 0)
        return all_resolved(number for part in parts for number in self._part(part, share))

    def _part(self, part: Size | DimsOf | DimsAlong | Given, length: int) -> Dimensions:
        reached = self.reached
        if isinstance(part, Given):
            return self._operands.listed(part.source, length)
        if not isinstance(part, DimsOf | DimsAlong):
            return (self._size(part),)
        shape, self.reached = self._shape(part.node), reached
        return shape[part.start : part.stop] if isinstance(part, DimsOf) else self._along[part.node]

    def _settled(self, number: Number, options: Sequence[int], fits: Callable[[int], bool]) -> int:
        """Gives the unknowns in a number some of these values, so that it fits."""
        number, free = resolved(number), unknowns(number)
        for _ in range(_TRIES if free and options else 1):
            trial = {own: self._rng.choice([*options] or [0]) if self._choices else usual_value(own) for own in free}
            if fits(found := value(number, trial)):
                for own in free:
                    own.bound = trial[own]
                return found
        raise MisfitError

    def _axis(self, axis: Size, rank: int) -> int:
        return self._axes([self._size(axis)], rank)[0]

    def _axes(self, listed: Sequence[Number], rank: int) -> list[int]:
        """Those that it chooses differ from the others."""
        found = {place: n % rank for place, n in enumerate(listed) if isinstance(n, int) and -rank <= n < rank}
        for place, number in ((place, number) for place, number in enumerate(listed) if place not in found):
            taken = list(found.values()) if self._choices and unknowns(number) else []
            fitting = [n for n in range(-rank, rank) if n % rank not in taken]
            options = fitting if isinstance(resolved(number), Unknown) else range(-rank - 2, rank + 2)
            found[place] = self._settled(number, options, fitting.__contains__) % rank
        return [found[place] for place in range(len(listed))]

    def _suit(self, number: Number, options: Sequence[Number]) -> Number:
        """An argument that is still free becomes one of the options."""
        own = resolved(number)
        if self._choices and isinstance(own, Unknown) and own.is_argument:
            chosen = self._rng.choice(options)
            own.bound = None if own in unknowns(chosen) else chosen
        return resolved(number)

    def _share(self, dim: Number, least: int, most: int) -> Number:
        """Some eighths of it."""
        return term("//", term("*", dim, self._rng.randint(least, most)), 8)

    def _step(self, step: Number) -> int:
        return self._settled(step, _STEPS, bool)

    def _changed(self, x: Dimensions, axis: int, *dims: Number) -> Dimensions:
        self._mixed += [x[axis], *dims]
        return (*x[:axis], *dims, *x[axis + 1 :])


def all_resolved(numbers: Iterable[Number]) -> Dimensions:
    return tuple(map(resolved, numbers))


def _is_mostly_one(number: Number) -> bool:
    """As the length of `x[:1]` is."""
    free = unknowns(number)
    return not any(own.is_argument for own in free) and value(number, dict.fromkeys(free, 2**20)) == 1


def _literal_items(node: Node) -> list[int]:
    """The places that a node's arguments name in attributes and constant inputs, as `begin[2]` does."""
    pending: list[object] = [node.value.size] if isinstance(node.value, Measured) else []
    pending += node.value.arguments if isinstance(node.value, View) else ()
    found = []
    while pending:
        match pending.pop():
            case tuple() as parts:
                pending += parts
            case Calculation(_, left, right):
                pending += [left, right]
            case Item(of, int() as index) if any(isinstance(part, Given) for part in parts_of(of)):
                found.append(index)
    return found
