"""Walks a formula with unknown sizes, and suits each view's arguments and each input to the shape that reaches it."""

from __future__ import annotations

import contextlib
import itertools
import random
from collections.abc import Callable, Iterable, Sequence

from opgen.base.signature import MAX_RANK, Attr
from opgen.cases.case import Case
from opgen.cases.strided.equations import RELATIONS, Equations, MisfitError, usual_value
from opgen.cases.strided.family import Family
from opgen.cases.strided.operands import Choices, Dimensions, Operands
from opgen.cases.strided.terms import BEYOND, Number, Unknown, cancelled, product, resolved, term, unknowns, value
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
_TOPS = (1, 2, 3, 8, 10, 50, 64, 100, 1000, 2048)


def family_of(op: Operator, case: Case) -> Family | None:
    """The calls that differ from a valid one only in their sizes."""
    try:
        return Survey(op, case).family()
    except MisfitError:
        return None


class Survey:
    """Without `choices`, it follows the case. Its methods raise MisfitError."""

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
        shapes = {name: _resolved(own) for name, own in [(name, operands.shape(name)) for name in case.shapes]}
        for dim in (dim for shape in shapes.values() for dim in shape if not isinstance(dim, Unknown)):
            self._equations.demand("ge", dim, 0)
        return Family(
            op,
            case,
            shapes,
            {source: _resolved(numbers) for source, numbers in operands.arguments.items()},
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
                self.shapes[index] = self._result(index, [_resolved(self.shapes[arg]) for arg in args])
                self._mixed = before
        return _resolved(self.shapes[root])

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
        return _resolved(number for part in parts for number in self._part(part, share))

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

    # Views, each with the shapes of its operands and then its arguments

    def _slice(self, x: Dimensions, axis: Size, start: Size | None, stop: Size | None, step: Size | None) -> Dimensions:
        at, stride, rng = self._axis(axis, len(x)), self._step(1 if step is None else self._size(step)), self._rng
        if start is None and stop is None and abs(stride) == 1:
            return x if stride == 1 else self._changed(x, at, x[at])
        dim, ends = x[at], list[Number]()

        def places(is_low: bool) -> list[Number]:
            inner = self._share(dim, *((0, 3) if is_low else (5, 7)))
            outer: list[Number] = [0, 1, rng.randint(2, 9)] if is_low else [dim, -1, term("+", dim, 3), 2**31 - 1]
            return [*outer, inner, inner, term("-", inner, dim), rng.choice([self._share(dim, 0, 8), -(2**31)])]

        for end, is_low in ((start, stride > 0), (stop, stride < 0)):
            left_out = -BEYOND if is_low else BEYOND
            ends.append(left_out if end is None else self._suit(self._size(end), places(is_low)))
        reach = max((abs(end) for end in ends if isinstance(end, int) and abs(end) < 2**20), default=0)
        if self._choices and isinstance(own := resolved(dim), Unknown) and reach > 1 and rng.random() < 0.7:
            own.bound = term("+", Unknown(), reach - 1)
        return self._changed(x, at, term("slice", dim, *ends, stride))

    def _window(self, x: Dimensions, begins: Sizes, sizes: Sizes, steps: Sizes | None) -> Dimensions:
        count = self._rng.choice([len(x)] * 3 + [self._rng.randint(0, len(x))])
        lists = [self._sizes(parts or (), count) for parts in (begins, sizes, steps)]
        if max(map(len, lists)) > len(x):
            raise MisfitError
        padded = [(*own, *[default] * len(x)) for own, default in zip(lists, (0, -1, 1), strict=True)]
        return tuple(itertools.starmap(self._cut, zip(x, *padded, strict=False)))

    def _cut(self, dim: Number, begin: Number, size: Number, step: Number) -> Number:
        inner = self._share(dim, 1, 4)
        begin = self._suit(begin, [0, 0, term("min", dim, 1), inner, term("-", inner, dim)])
        rest = dim if begin == 0 else term("rest", dim, begin)
        size = self._suit(size, [-1, rest, term("-", rest, self._share(rest, 1, 7))])
        stride = self._step(step)
        if begin == 0 and size in (-1, rest) and stride == 1:
            return resolved(dim)
        self._mixed.append(dim)
        for low, high in ((begin, dim), (term("-", 0, begin), dim), (size, rest), (-1, size)):
            self._equations.demand("le", low, high)
        return term("ceil_div", term("window", rest, size), abs(stride))

    def _piece(self, x: Dimensions, axis: Size, count: int, number: int) -> Dimensions:
        at = self._axis(axis, len(x))
        return self._changed(x, at, self._equations.divide(x[at], count, inner=True))

    def _select(self, x: Dimensions, axis: Size, index: Size) -> Dimensions:
        dim = x[at := self._axis(axis, len(x))]
        place = self._suit(self._size(index), [0, -1, self._share(dim, 1, 7), term("-", 0, dim)])
        self._equations.demand("gt", dim, place)
        self._equations.demand("ge", dim, term("-", 0, place))
        return self._changed(x, at)

    def _unsqueeze(self, x: Dimensions, axis: Size) -> Dimensions:
        at = self._axis(axis, len(x) + 1)
        return (*x[:at], 1, *x[at:])

    def _squeeze(self, x: Dimensions, axis: Size) -> Dimensions:
        self._equations.equate(x[at := self._axis(axis, len(x))], 1)
        return self._changed(x, at)

    def _reshape(self, x: Dimensions, parts: Sizes) -> Dimensions:
        if len(parts) == 1 and isinstance(parts[0], Given) and self._operands.is_open(parts[0].source):
            wanted = self._regrouped(x)
            listed = self._sizes(parts, len(wanted))
            for own, dim in zip(listed, wanted, strict=True) if len(listed) == len(wanted) else ():
                self._suit(own, [dim])
        dims = list(self._sizes(parts, self._rng.randint(1, len(x) + 1)))
        for own in (own for own in dims if not self._choices and unknowns(own) and usual_value(own) == -1):
            self._settled(own, (), bool)
        dims = list(_resolved(dims))
        if -1 in dims:
            at = dims.index(-1)
            whole, before = cancelled(product(x), product(dims[:at]))
            whole, after = cancelled(whole, product(dims[at + 1 :]))
            dims[at] = self._equations.divide(self._equations.divide(whole, before), after, inner=True)
        else:
            self._equations.equate(product(x), product(dims))
        old, new = list(_resolved(x)), list(_resolved(dims))
        for end in (0, -1):
            while old and new and old[end] == new[end]:
                del old[end], new[end]
        self._mixed += old + new
        return tuple(dims)

    def _regrouped(self, x: Dimensions) -> list[Number]:
        """Other dims with as many elements, one of which may be left as -1."""
        rng, dims = self._rng, list[Number]()
        for dim in x:
            if dims and rng.random() < 0.4:
                dims[-1] = product([dims[-1], dim])
            elif isinstance(dim, Unknown) and rng.random() < 0.3:
                dims += [factor := Unknown(), self._equations.divide(dim, factor)]
            else:
                dims += [dim, *[1] * (rng.random() < 0.1)]
        if dims and rng.random() < 0.5:
            dims[rng.randrange(len(dims))] = -1
        return dims

    def _permute(self, x: Dimensions, axes: Sizes) -> Dimensions:
        order = self._axes(self._sizes(axes, len(x)), len(x))
        if sorted(order) != list(range(len(x))):
            raise MisfitError
        return tuple(x[axis] for axis in order)

    def _reverse_axes(self, x: Dimensions) -> Dimensions:
        return x[::-1]

    def _swap_axes(self, x: Dimensions, first: Size, second: Size) -> Dimensions:
        a, b = self._axis(first, len(x)), self._axis(second, len(x))
        return tuple(x[{a: b, b: a}.get(axis, axis)] for axis in range(len(x)))

    def _move_axis(self, x: Dimensions, source: Size, destination: Size) -> Dimensions:
        dims = list(x)
        dims.insert(self._axis(destination, len(x)), dims.pop(self._axis(source, len(x))))
        return tuple(dims)

    def _flip(self, x: Dimensions, axes: Sizes | None) -> Dimensions:
        listed = self._axes(self._sizes(axes or (), self._rng.randint(0, len(x))), len(x))
        self._mixed += [x[axis] for axis in listed] or x
        return x

    def _broadcast_to(self, x: Dimensions, parts: Sizes) -> Dimensions:
        dims = list(self._sizes(parts, len(x) + self._rng.randint(0 if x else 1, 2)))
        if len(dims) < len(x):
            raise MisfitError
        for back, own in enumerate(reversed(x), 1):
            free = self._choices and isinstance(dims[-back], Unknown) and isinstance(resolved(own), Unknown)
            if free and self._rng.random() < 0.3:
                self._equations.equate(own, 1)
            self._meet(dims[-back], own, one_way=True)
        return tuple(dims)

    def _repeat(self, x: Dimensions, axis: Size, count: Size) -> Dimensions:
        at = self._axis(axis, len(x))
        return self._changed(x, at, product([x[at], self._size(count)]))

    def _tile(self, x: Dimensions, parts: Sizes) -> Dimensions:
        counts = self._sizes(parts, self._rng.randint(1, len(x) + 1))
        pairs = list(itertools.zip_longest(counts[::-1], x[::-1], fillvalue=1))[::-1]
        self._mixed += [number for pair in pairs if pair[0] != 1 for number in pair]
        return tuple(map(product, pairs))

    def _crop(self, x: Dimensions, axis: Size, parts: Sizes) -> Dimensions:
        dims, at = self._sizes(parts, len(x)), self._axis(axis, len(x))
        self._cover(x, dims, at)
        return (*dims[:at], x[at], *dims[at + 1 :])

    def _cover(self, x: Dimensions, dims: Dimensions, free: int | None) -> None:
        """x is no smaller than these dims, but along one axis."""
        if len(dims) != len(x):
            raise MisfitError
        for own, kept in (pair for place, pair in enumerate(zip(x, dims, strict=True)) if place != free):
            if self._rng.random() < 0.7 if self._choices else usual_value(own) == usual_value(kept):
                with contextlib.suppress(MisfitError):
                    self._equations.equate(own, kept)
            else:
                self._mixed += [own, kept]
                self._suit_room(own, kept)
            self._equations.demand("ge", own, kept)

    def _suit_room(self, dim: Number, kept: Number) -> None:
        if self._choices and isinstance(own := resolved(dim), Unknown) and own not in unknowns(kept):
            own.bound = term("+", kept, self._rng.randint(1, 9))

    def _copy(self, x: Dimensions) -> Dimensions:
        return x

    def _take(self, x: Dimensions, index: Dimensions, axis: Size) -> Dimensions:
        node, at = self.reached, self._axis(axis, len(x))
        self._gathered[node] = x[at]
        self.oddness += len(x) == 1
        return (*x[:at], *index, *x[at + 1 :])

    def _take_along(self, x: Dimensions, index: Dimensions, axis: Size) -> Dimensions:
        node, at = self.reached, self._axis(axis, len(x))
        if len(index) != len(x):
            raise MisfitError
        self._gathered[node] = x[at]
        return self._broadcast([(*x[:at], 1, *x[at + 1 :]), index])

    def _concat(self, shapes: Sequence[Dimensions], axis: Size) -> Dimensions:
        first, at = shapes[0], self._axis(axis, len(shapes[0]))
        total = first[at]
        for shape in shapes[1:]:
            if len(shape) != len(first):
                raise MisfitError
            for place in (place for place in range(len(first)) if place != at):
                self._equations.equate(first[place], shape[place])
            total = term("+", total, shape[at])
        return self._changed(first, at, total)

    def _arange(self, count: Size) -> Dimensions:
        number = self._size(count)
        self._mixed.append(number)
        return (number if isinstance(number, Unknown) else term("max", number, 0),)

    # Scans, sorts, scatters and products, in the same way

    def _scan(self, x: Dimensions, axis: Size) -> Dimensions:
        node, at = self.reached, self._axis(axis, len(x))
        self._along[node] = (x[at],)
        return self._changed(x, at, x[at])

    def _top(self, x: Dimensions, count: Size, _: Size) -> Dimensions:
        dim = x[self._axis(-1, len(x))]
        few = term("min", dim, self._rng.choice(_TOPS))
        kept = self._suit(self._size(count), [few, few, few, dim, self._share(dim, 0, 7)])
        self._equations.demand("ge", dim, kept)
        self._equations.demand("ge", kept, 0)
        return self._changed(x, len(x) - 1, kept)

    def _scatter(self, x: Dimensions, updates: Dimensions, index: Dimensions, axis: Size) -> Dimensions:
        node, at = self.reached, self._axis(axis, len(x))
        self._cover(updates, index, None)
        self._cover(x, _resolved(index), at)
        self._gathered[node] = x[at]
        self._mixed.append(index[at])
        return self._changed(x, at, x[at])

    def _matmul(self, a: Dimensions, b: Dimensions) -> Dimensions:
        if not a or not b:
            raise MisfitError
        self._equations.equate(a[-1], b[-2:][0])
        self._along[self.reached] = (a[-1],)
        self._mixed.append(a[-1])
        self.oddness += (len(a) == 1) + (len(b) == 1)
        return (*self._broadcast([a[:-2], b[:-2]]), *a[-2:-1], *b[1:][-1:])


def _resolved(numbers: Iterable[Number]) -> Dimensions:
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
