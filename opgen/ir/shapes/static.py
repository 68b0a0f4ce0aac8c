"""What the spec alone says of the shape of each value of a strided formula."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from opgen.base.division import ceil_div
from opgen.base.signature import Attr
from opgen.ir.formula.anchors import SCANS, SCATTERS
from opgen.ir.formula.graph import Graph, Node, Reduction
from opgen.ir.formula.sizes import is_shape_condition
from opgen.ir.formula.views import (
    Argument,
    Calculation,
    DimsOf,
    Item,
    Length,
    Measured,
    Product,
    Size,
    Sizes,
    View,
)
from opgen.ir.shapes.patterns import SCALAR, Either, Pattern, Run, Shrunk, StaticShape, broadcast, opaque
from opgen.ir.shapes.polynomials import ONE, ZERO, Polynomial, constant, product, unknown
from opgen.ir.shapes.rules import Arithmetic, Dim, Dims, Rule, Same

_EXACT = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_ON_NUMBERS: dict[str, Callable[[int, int], int]] = {"//": operator.floordiv, "%": operator.mod, "min": min, "max": max}
_MINUS_ONE = constant(-1)

Change = Callable[[Polynomial], Sequence[Polynomial]]  # what becomes of one dim


class StaticShapes:
    def __init__(self, graph: Graph, inputs: Mapping[str, Rule | None]) -> None:
        """`inputs` has what each input's shape must satisfy."""
        self._rules = inputs
        self._exact: set[Polynomial] = set()  # quotients that an input's shape shows to be whole
        self._joined: set[Polynomial] = set()  # the dims that a concat gives
        self._shapes: list[StaticShape] = []
        for name in inputs:
            self.of_input(name)
        self.extend(graph.nodes)

    def extend(self, nodes: Sequence[Node]) -> None:
        """To a formula that has grown to these nodes."""
        self._nodes = nodes
        for index in range(len(self._shapes), len(nodes)):
            self._shapes.append(self._shape(index))

    def of(self, node: int) -> StaticShape:
        return self._shapes[node]

    def of_input(self, name: str) -> StaticShape:
        seen: list[str] = []
        while isinstance(rule := self._rules.get(name), Same) and name not in seen:
            seen.append(name)
            name = rule.source
        if not isinstance(rule, Dims):
            return opaque(min(seen[seen.index(name) :]) if name in seen else name)
        dims = (unknown((name, axis)) if dim == -1 else self._dim(dim) for axis, dim in rule.by_axis)
        return StaticShape.of(Pattern(Run("...") if rule.leading else None, tuple(dims)))

    def kept(self, reduction: int) -> StaticShape:
        """The shape of a reduction's result with keepdims."""
        node = self._nodes[reduction]
        return self._reduced(self.of(node.args[0]), node.value.axes, True)

    def key(self, argument: Argument) -> Hashable:
        """Equal for arguments that have the same value in every call."""
        if isinstance(argument, tuple):
            return self._listed(argument)
        return None if argument is None else self._size(argument)

    # Sizes

    def _dim(self, dim: Dim) -> Polynomial:
        if not isinstance(dim, Arithmetic):
            return constant(dim) if isinstance(dim, int) else unknown(dim)
        size = self._calculated(dim.operator, self._dim(dim.left), self._dim(dim.right))
        self._exact.update([size] if dim.operator == "/" else [])
        return size

    def _calculated(self, symbol: str, left: Polynomial, right: Polynomial) -> Polynomial:
        a, b = left.number, right.number
        if symbol in _EXACT and (symbol, b) != ("/", 0):
            result: Polynomial = _EXACT[symbol](left, right)
            return result
        if symbol in _ON_NUMBERS and a is not None and b:
            return constant(_ON_NUMBERS[symbol](a, b))
        if symbol == "//" and b != 0 and ((quotient := left / right) in self._exact or _divides(left, right)):
            return quotient
        return unknown((symbol, left, right))

    def _size(self, size: Size) -> Polynomial:
        match size:
            case int():
                return constant(size)
            case Measured():
                return self._size(size.size)
            case str() | Attr():
                return unknown(size)
            case Calculation(symbol, left, right):
                return self._calculated(symbol, self._size(left), self._size(right))
        listed = self._listed(size.of)
        match size:
            case Item(_, index):
                place = self._size(index)
                found = _located(listed, place.number)
                return found[0].dims[found[1]] if found else unknown((listed, place))
            case Product():
                return _count(listed)
            case Length():
                return unknown(("rank", listed)) if listed.run else constant(len(listed.dims))

    def _listed(self, sizes: Sizes) -> Pattern:
        result = Pattern(None)
        for part in sizes:
            if isinstance(part, DimsOf):
                own = _cut(self.of(part.node).pattern, part.start, part.stop)
            else:
                own = Pattern(None, (self._size(part),)) if isinstance(part, Size) else Pattern(Run(part))
            if own.run and result != Pattern(None):
                result = Pattern(Run((result, own.run)), own.dims)
            else:
                result = Pattern(result.run or own.run, result.dims + own.dims)
        return result.folded()

    def _never_one(self, size: Polynomial) -> bool:
        multiple = size.is_whole and all(factor >= 2 for _, factor in size.terms)
        return multiple or (size in self._joined and size.number != 1)

    # Shapes

    def _shape(self, index: int) -> StaticShape:
        node = self._nodes[index]
        operands = [self.of(arg) for arg in node.args]
        if node.on_host:
            return SCALAR
        if node.op == "input":
            return self.of_input(node.value.tensor)
        if isinstance(node.value, Reduction):
            return self._reduced(operands[0], *node.value)
        if isinstance(node.value, View):
            keys = [self.key(argument) for argument in node.value.arguments]
            keys = keys[:2] if node.op == "piece" else keys
            found = self._viewed(node.op, [shape.pattern for shape in operands], keys)
            return StaticShape.of(found) if found else opaque(node.op, *operands, *keys)
        if node.op == "choose" and is_shape_condition(self._nodes, node.args[0]):
            _, then, otherwise = operands
            return then if then == otherwise else opaque(Either(node.args[0], (then, otherwise)))
        return broadcast(operands, self._never_one)

    def _reduced(self, shape: StaticShape, axes: object, keep: bool | Attr) -> StaticShape:
        pattern = shape.pattern
        if axes is None and (keep is False or (keep is True and not pattern.run)):
            return StaticShape.of(Pattern(None, (ONE,) * len(pattern.dims) if keep else ()))
        places = [_located(pattern, axis) for axis in axes] if isinstance(axes, tuple) else []
        if not places or None in places or isinstance(keep, Attr):
            return opaque(Shrunk(shape, axes)) if keep is True else opaque("reduce", shape, axes, keep)
        assert isinstance(axes, tuple)
        run, dims = pattern.showing(-min(axes))
        gone = {axis % len(dims) for axis in axes}
        kept = (ONE if at in gone else size for at, size in enumerate(dims) if keep or at not in gone)
        return StaticShape.of(Pattern(run, tuple(kept)))

    def _viewed(self, view: str, operands: Sequence[Pattern], keys: Sequence[Any]) -> Pattern | None:
        """None where the spec does not tell."""
        if view == "arange":
            return Pattern(None, (keys[0] if _is_size(keys[0]) else unknown(("max", keys[0], ZERO)),))
        x, axis = operands[0], keys[0].number if keys and isinstance(keys[0], Polynomial) else None
        match view:
            case _ if view in ("copy", "flip", *SCANS, *SCATTERS):
                return x
            case "topk" | "argtopk":
                return _changed(x, -1, lambda _: [keys[0]])
            case "matmul":
                return self._multiplied(x, operands[1])
            case "broadcast_to":
                dims: Pattern = keys[0]
                return dims
            case "reshape":
                return _reshaped(x, keys[0])
            case "slice":
                return _changed(x, axis, lambda size: [self._sliced(size, *keys[1:])])
            case "window":
                return _windowed(x, *keys)
            case "piece":
                return _changed(x, axis, lambda size: [size / keys[1]])
            case "repeat":
                return _changed(x, axis, lambda size: [size * keys[1]])
            case "select" | "squeeze":
                return _changed(x, axis, lambda _: [])
            case "unsqueeze":
                return _unsqueezed(x, keys[0])
            case "take":
                return _taken(x, axis, operands[1])
            case "take_along":
                return self._taken_along(x, axis, operands[1])
            case "crop" if found := _located(x, axis):
                return _changed(keys[1], axis, lambda _: [found[0].dims[found[1]]])
            case "concat":
                return self._concatenated(operands, axis)
        return _transposed(view, x, keys)

    def _sliced(
        self, size: Polynomial, start: Polynomial | None, stop: Polynomial | None, step: Polynomial
    ) -> Polynomial:
        numbers = [None if each is None else each.number for each in (size, start, stop, step)]
        if [each is None for each in numbers] == [each is None for each in (size, start, stop, step)] and step.number:
            return constant(len(range(numbers[0] or 0)[slice(*numbers[1:])]))
        first, last = start or ZERO, stop or size
        if step == ONE and _lies_within(first, last) and _lies_within(last, size):
            return last - first
        if start is stop is None and step == _MINUS_ONE:
            return size
        stride = step.number or 0
        every_nth = stride > 1 and stop is None and first.number in range(stride)
        if every_nth and (size / step in self._exact or _divides(size, step)):
            return size / step
        return unknown(("slice", size, start, stop, step))

    def _taken_along(self, x: Pattern, axis: int | None, index: Pattern) -> Pattern | None:
        rest = _changed(x, axis, lambda _: [ONE])
        return rest and broadcast([StaticShape.of(rest), StaticShape.of(index)], self._never_one).pattern

    def _multiplied(self, a: Pattern, b: Pattern) -> Pattern | None:
        if not b.run and len(b.dims) <= 2:
            return _changed(a, -1, lambda _: b.dims[1:])
        if min(len(a.dims), len(b.dims)) < 2:
            return None
        batches = [StaticShape.of(Pattern(run, dims[:-2])) for run, dims in (a, b)]
        run, dims = broadcast(batches, self._never_one).pattern
        return Pattern(run, (*dims, a.dims[-2], b.dims[-1]))

    def _concatenated(self, operands: Sequence[Pattern], axis: int | None) -> Pattern | None:
        places = [found for pattern in operands if (found := _located(pattern, axis))]
        if len(places) < len(operands):
            return None
        total = functools.reduce(operator.add, (pattern.dims[at] for pattern, at in places))
        self._joined.update([total] if len(operands) > 1 else [])
        return _changed(operands[0], axis, lambda _: [total])


def _is_size(size: Polynomial) -> bool:
    """Whether it is never negative. Of the unknowns only an attribute, and arithmetic on one, may be."""

    def is_dim(name: Hashable) -> bool:
        operands = [each for each in name if isinstance(each, Polynomial)] if isinstance(name, tuple) else []
        is_item = isinstance(name, tuple) and isinstance(name[0], Pattern)
        return not isinstance(name, Attr) and not is_item and all(map(_is_size, operands))

    return all(factor > 0 and all(is_dim(name) for name, _ in monomial) for monomial, factor in size.terms)


def _lies_within(part: Polynomial, whole: Polynomial) -> bool:
    halved = any(part == unknown(("//", whole, constant(divisor))) for divisor in (2, 3, 4))
    return _is_size(part) and (halved or _is_size(whole - part))


def _divides(whole: Polynomial, divisor: Polynomial) -> bool:
    return whole.is_whole and len(divisor.terms) == 1 and (whole / divisor).is_whole


def _count(pattern: Pattern) -> Polynomial:
    return product([*([unknown(("count", pattern.run))] if pattern.run else []), *pattern.dims])


def _located(pattern: Pattern, axis: int | None) -> tuple[Pattern, int] | None:
    """The same shape, showing this axis, and its place among the dims."""
    if axis is None or (pattern.run and axis >= 0):
        return None
    pattern = pattern.showing(-axis)
    return (pattern, axis % len(pattern.dims)) if -len(pattern.dims) <= axis < len(pattern.dims) else None


def _changed(pattern: Pattern, axis: int | None, change: Change) -> Pattern | None:
    if not (found := _located(pattern, axis)):
        return None
    (run, dims), at = found
    return Pattern(run, (*dims[:at], *change(dims[at]), *dims[at + 1 :]))


def _cut(pattern: Pattern, start: int | None, stop: int | None) -> Pattern:
    """`shape[start:stop]`. A slice asks for no rank, so only the dims that are shown are sure to be there."""
    if not pattern.run:
        return Pattern(None, pattern.dims[start:stop])
    ends = [end for end in (start or None, stop) if end is not None]
    if all(-len(pattern.dims) <= end < 0 for end in ends):
        return Pattern(None if start else pattern.run, pattern.dims[start:stop])
    return Pattern(Run((pattern, start, stop)))


def _reshaped(x: Pattern, dims: Pattern) -> Pattern:
    if dims.dims.count(_MINUS_ONE) != 1:
        return dims
    x, dims = x.beside(dims), dims.beside(x)
    rest = _count(x) / _count(dims) * _MINUS_ONE
    return Pattern(dims.run, tuple(rest if size == _MINUS_ONE else size for size in dims.dims))


def _windowed(x: Pattern, *lists: Pattern) -> Pattern | None:
    """Where the rank is known, and the begins, sizes and steps are written out."""
    begins, sizes, steps = ([each.number for each in own.dims] for own in lists)
    if x.run or any(own.run or len(own.dims) > len(x.dims) for own in lists) or None in (*begins, *sizes, *steps):
        return None
    dims = []
    for dim, begin, size, step in itertools.zip_longest(x.dims, begins, sizes, steps):
        rest = constant(-begin) if begin and begin < 0 else dim - constant(begin or 0)
        length, stride = rest if size is None or size < 0 else constant(size), abs(step or 1)
        if length.number is not None:
            dims.append(constant(ceil_div(length.number, stride)))
        else:
            dims.append(length if stride == 1 else unknown(("window", length, stride)))
    return Pattern(None, tuple(dims))


def _unsqueezed(x: Pattern, place: Polynomial) -> Pattern | None:
    axis = place.number
    match x:
        case Pattern(Run(("reduce", StaticShape() as whole, axes, False), 0), ()):
            if axes == (axis,) or (isinstance(axes, Attr) and unknown(axes) == place):
                return Pattern(Run(Shrunk(whole, axes)))
    if axis is None or (x.run and axis >= 0):
        return None
    run, dims = x.showing(-axis - 1)
    at = axis if axis >= 0 else len(dims) + 1 + axis
    return Pattern(run, (*dims[:at], ONE, *dims[at:]))


def _taken(x: Pattern, axis: int | None, index: Pattern) -> Pattern | None:
    if not index.run:
        return _changed(x, axis, lambda _: index.dims)
    found = _located(x, axis)
    return Pattern(index.run, index.dims + x.dims[1:]) if found and not x.run and found[1] == 0 else None


def _transposed(view: str, x: Pattern, keys: Sequence[Any]) -> Pattern | None:
    if view == "reverse_axes":
        return None if x.run else Pattern(None, x.dims[::-1])
    if view == "permute" and not keys[0].run:
        axes = [each.number for each in keys[0].dims]
        dims = x.showing(len(axes)).dims
        valid = all(axis is not None and -len(dims) <= axis < len(dims) for axis in axes)
        return Pattern(None, tuple(dims[axis] for axis in axes)) if valid else None
    if view not in ("swap_axes", "move_axis") or not all(_located(x, key.number) for key in keys):
        return None
    first, second = (key.number for key in keys)
    run, shown = x.showing(-min(first, second))
    moved = list(shown)
    if view == "swap_axes":
        moved[first], moved[second] = moved[second], moved[first]
    else:
        moved.insert(second % len(shown), moved.pop(first))
    return Pattern(run, tuple(moved))
