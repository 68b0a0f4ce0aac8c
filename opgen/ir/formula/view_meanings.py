"""What each view means in NumPy, and the numbers that its arguments stand for in a call."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opgen.base.arrays import Array
from opgen.base.signature import Attr, Shape
from opgen.ir.formula.anchor_meanings import anchor_shape, anchor_value
from opgen.ir.formula.anchors import ANCHORS
from opgen.ir.formula.graph import Graph, Node
from opgen.ir.formula.operations import REDUCTIONS
from opgen.ir.formula.views import (
    Argument,
    Calculation,
    DimsAlong,
    DimsOf,
    Given,
    Item,
    Length,
    Measured,
    Product,
    Size,
    Sizes,
)

_CALCULATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "min": min,
    "max": max,
}


def _slice(x: Array, axis: int, start: int | None, stop: int | None, step: int | None) -> Array:
    return np.swapaxes(np.swapaxes(x, 0, axis)[start:stop:step], 0, axis)


def _window(x: Array, begins: Shape, sizes: Shape, steps: Shape) -> Array:
    for axis, (begin, size) in enumerate(itertools.zip_longest(begins, sizes)):
        x = _slice(_slice(x, axis, begin, None, 1), axis, None, None if size == -1 else size, 1)
    for axis, step in enumerate(steps):
        x = _slice(x, axis, None, None, step)
    return x


def _crop(x: Array, axis: int, dims: Shape) -> Array:
    return x[tuple(slice(None if at == axis % x.ndim else size) for at, size in enumerate(dims))]


def _inside(indices: Array, size: int) -> Array:
    wide = np.asarray(indices, np.int64)
    return np.asarray(np.clip(np.where(wide < 0, wide + size, wide), 0, size - 1))


# Each takes its operands and then its arguments.
_VIEWS: dict[str, Callable[..., Any]] = {
    "slice": _slice,
    "window": _window,
    "piece": lambda x, axis, count, number: np.split(x, count, axis)[number],
    "select": lambda x, axis, index: np.moveaxis(x, axis, 0)[index],
    "unsqueeze": np.expand_dims,
    "squeeze": np.squeeze,
    "reshape": np.reshape,
    "permute": np.transpose,
    "reverse_axes": np.transpose,
    "swap_axes": np.swapaxes,
    "move_axis": np.moveaxis,
    "flip": lambda x, axes: np.flip(x, axes or None),
    "broadcast_to": np.broadcast_to,
    "repeat": lambda x, axis, count: np.repeat(x, count, axis),
    "tile": np.tile,
    "crop": _crop,
    "copy": np.copy,
    "take": lambda x, indices, axis: np.take(x, _inside(indices, x.shape[axis]), axis),
    "take_along": lambda x, indices, axis: np.take_along_axis(x, _inside(indices, x.shape[axis]), axis),
    "concat": lambda *given: np.concatenate(given[:-1], given[-1]),
    "arange": lambda count: np.arange(count, dtype=np.int32),
}


class Views:
    """The views of one call. It finds every shape from the arrays themselves, and so owes nothing to InferShape."""

    def __init__(
        self,
        graph: Graph,
        inputs: Mapping[str, Array],
        attrs: Mapping[str, Any],
        arguments: Callable[[Node], Sequence[int]],
        reduced_axes: Callable[[Node, int], tuple[Shape, bool]],
    ) -> None:
        """`arguments` gives those that count in this call, and `reduced_axes` is `Evaluator.reduced_axes`."""
        self._graph, self._inputs, self._attrs = graph, inputs, attrs
        self._arguments, self._reduced_axes = arguments, reduced_axes
        self.shapes: dict[int, Shape] = {}  # it works out those that it is not given

    def apply(self, node: Node, operands: Sequence[Array]) -> Array:
        if node.op in ANCHORS:
            return anchor_value(node.op, operands, self._numbers(node.value.arguments))
        return np.asarray(_VIEWS[node.op](*operands, *map(self._argument, node.value.arguments)))

    def spread(self, node: Node, marks: Array, shape: Shape) -> Array:
        """A mark for each index of a gather, as one for each element of its result, which has this shape."""
        axis = self.number(node.value.arguments[0])
        after = len(shape) - marks.ndim - axis if axis >= 0 else -1 - axis
        return np.broadcast_to(marks.reshape(marks.shape + (1,) * after * (node.op == "take")), shape)

    def _shape(self, wanted: int) -> Shape:
        needed, waiting = set[int](), [wanted]
        while waiting:
            if (index := waiting.pop()) not in self.shapes and index not in needed:
                needed.add(index)
                waiting += () if self._graph.nodes[index].on_host else self._arguments(self._graph.nodes[index])
        for index in sorted(needed):
            self.shapes[index] = self._found(self._graph.nodes[index])
        return self.shapes[wanted]

    def _found(self, node: Node) -> Shape:
        if node.on_host:
            return ()
        shapes = [self.shapes[arg] for arg in self._arguments(node)]
        if node.op == "input":
            return self._inputs[node.value.tensor].shape
        if node.op in ANCHORS:
            return anchor_shape(node.op, shapes, self._numbers(node.value.arguments))
        if node.op in _VIEWS:
            return self.apply(node, [np.broadcast_to(np.int8(0), shape) for shape in shapes]).shape
        if node.op in REDUCTIONS:
            axes, keep = self._reduced_axes(node, len(shapes[0]))
            return tuple(1 if at in axes else size for at, size in enumerate(shapes[0]) if keep or at not in axes)
        return np.broadcast_shapes(*shapes)

    def _argument(self, argument: Argument) -> int | Shape | None:
        if isinstance(argument, tuple):
            return self._numbers(argument)
        return None if argument is None else self.number(argument)

    def number(self, size: Size) -> int:
        match size:
            case int():
                return size
            case str():
                places = self._graph.named_dims[size]
                return int(next(self._inputs[name].shape[axis] for name, axis in places if name in self._inputs))
            case Measured():
                return self.number(size.size)
            case Attr():
                return int(self._attrs[size.name])
            case Calculation(symbol, left, right):
                return _CALCULATIONS[symbol](self.number(left), self.number(right))
            case Item(sizes, index):
                return self._numbers(sizes)[self.number(index)]
            case Product(sizes):
                return math.prod(self._numbers(sizes))
            case Length(sizes):
                return len(self._numbers(sizes))

    def _numbers(self, sizes: Sizes) -> Shape:
        numbers: list[int] = []
        for part in sizes:
            if isinstance(part, DimsOf):
                numbers += self._shape(part.node)[part.start : part.stop]
            elif isinstance(part, DimsAlong):
                node = self._graph.nodes[part.node]
                shape = self._shape(node.args[0])
                numbers += [shape[axis] for axis in self._reduced_axes(node, len(shape))[0]]
            elif isinstance(part, Given):
                given = self._attrs[part.source.name] if isinstance(part.source, Attr) else self._inputs[part.source]
                numbers += np.ravel(given).tolist()
            else:
                numbers.append(self.number(part))
        return tuple(numbers)
