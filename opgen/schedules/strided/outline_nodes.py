"""Makes the nodes of a skeleton's outline, and lines values up by what the spec says of their shapes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from opgen.base.signature import Attr
from opgen.ir.formula.access import Access
from opgen.ir.formula.anchors import Anchor
from opgen.ir.formula.drafts import Table
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.views import (
    Argument,
    Calculation,
    DimsOf,
    Given,
    Length,
    Present,
    Product,
    Size,
    Sizes,
    View,
)
from opgen.ir.operator import Operator
from opgen.ir.shapes import rules
from opgen.ir.shapes.patterns import StaticShape
from opgen.ir.shapes.polynomials import ONE, Polynomial
from opgen.ir.shapes.static import StaticShapes

_LINED_UP = "lined_up"  # a node that broadcasts its arguments together, and has no meaning beyond that
_MOST_ARGUMENTS = 3  # of the host's Broadcast


class Nodes:
    def __init__(self, op: Operator) -> None:
        self._op, self._table = op, Table()
        self._shapes = StaticShapes(Graph((), {}, {}, ()), {tensor.name: tensor.shape for tensor in op.inputs})
        self.position = op.position  # of the nodes to come

    def graph(self, root: int) -> Graph:
        """In which this is the value of every output."""
        outputs = {tensor.name: root for tensor in self._op.outputs}
        return Graph(tuple(self._table.nodes), outputs, {root: next(iter(outputs))}, (), strided=True, outline=True)

    def shape(self, node: int) -> StaticShape:
        return self._shapes.of(node)

    def text(self, node: int) -> str:
        return self._table.nodes[node].text

    def _add(self, op: str, args: Sequence[int], value: Any, text: str) -> int:
        node = self._table.add(op, tuple(args), value, text, self.position)
        self._shapes.extend(self._table.nodes)
        return node

    def input(self, name: str) -> int:
        return self._add("input", (), Access(name), name)

    def view(self, view: str, args: Sequence[int], *arguments: Argument, text: str = "") -> int:
        return self._add(view, args, View(arguments), text or self.text(args[0]))

    def anchor(self, op: str, args: Sequence[int], *arguments: Argument) -> int:
        return self._add(op, args, Anchor(arguments), f"{op}({', '.join(map(self.text, args))})")

    def blank(self, sizes: Sizes, text: str) -> int:
        """It has a shape, and reads nothing."""
        return self.view("broadcast_to", [self._zero()], sizes, text=text)

    def _zero(self) -> int:
        return self._add("const", (), 0, "0")

    def if_present(self, tensor: str, node: int) -> int:
        name, taken = f"has_{tensor}", {*self._op.tensor_names, *(attr.name for attr in self._op.attrs)}
        while name in taken:
            name += "_"
        flag = self._add("attr", (), Present(name, "bool", tensor=tensor), name)
        return self._add("choose", (flag, node, self._zero()), None, tensor)

    def together(self, nodes: Sequence[int]) -> int:
        """Broadcast against each other. The result is no view, so a stage computes it."""
        nodes = list(dict.fromkeys(nodes))
        first, rest = nodes[:_MOST_ARGUMENTS], nodes[_MOST_ARGUMENTS:]
        node = self._add(_LINED_UP, first, None, ", ".join(dict.fromkeys(map(self.text, first))))
        return self.together([node, *rest]) if rest else node

    def lined_up(self, node: int, whole: StaticShape) -> int | None:
        """As NumPy broadcasts it; or else with each dim at the one place where `whole` has the same, in order."""
        if self.shape(node).fits(whole):
            return node
        (run, dims), target = self.shape(node).pattern, whole.pattern
        places = _places([dim for dim in dims if dim != ONE], target.dims)
        if places is None or run not in (None, target.run):
            return None
        for axis in (axis for axis in range(-len(dims), 0) if dims[axis] == ONE):
            node = self.view("squeeze", [node], axis)
        outermost = -len(target.dims) if run else min(places, default=0)
        for axis in (axis for axis in range(-1, outermost - 1, -1) if axis not in places):
            node = self.view("unsqueeze", [node], axis)
        return node

    # The parts of a shape rule, as a view takes them

    def sizes(self, rule: rules.Dims | rules.Same) -> Sizes:
        if isinstance(rule, rules.Same):
            return (DimsOf(self.input(rule.source)),)
        leading = [
            DimsOf(self.input(tensor.name), None, -len(tensor.shape.dims) or None)
            for tensor in (self._op.inputs if rule.leading else ())
            if isinstance(tensor.shape, rules.Dims) and tensor.shape.leading and not tensor.optional
        ]
        return (*leading[:1], *map(self.size, rule.dims))

    def size(self, dim: rules.Dim) -> Size:
        match dim:
            case rules.Arithmetic("ceil_div", left, right):
                rounded = Calculation("+", self.size(left), Calculation("-", self.size(right), 1))
                return Calculation("//", rounded, self.size(right))
            case rules.Arithmetic(sign, left, right):
                return Calculation("//" if sign == "/" else sign, self.size(left), self.size(right))
            case rules.Measure(what, source):
                return (Product if what == "size" else Length)((DimsOf(self.input(source)),))
        assert isinstance(dim, int | str | Attr)
        return dim


def listed(ints: rules.Ints) -> Sizes:
    if isinstance(ints, tuple):
        return ints
    return (ints,) if isinstance(ints, Attr) and ints.type == "int" else (Given(ints),)


def _places(own: Sequence[Polynomial], whole: Sequence[Polynomial]) -> list[int] | None:
    """The axes of `whole`, from its end, that have these dims in order. None unless there is just one such choice."""

    def earliest(dims: Sequence[Polynomial], axes: range) -> list[int | None]:
        remaining = iter(axes)
        return [next((axis for axis in remaining if whole[axis] == dim), None) for dim in dims]

    axes = range(-len(whole), 0)
    forwards, backwards = earliest(own, axes), earliest(own[::-1], axes[::-1])[::-1]
    return [axis for axis in forwards if axis] if None not in forwards and forwards == backwards else None
