"""The nodes of a formula while they are being made. Equal subexpressions are one node, and none is ever removed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from opgen.base.errors import Position
from opgen.hardware import DType
from opgen.hardware.dtypes import BOOL, FLOAT32, INT32, INT64
from opgen.ir.formula.graph import Graph, Node, Reduction
from opgen.ir.formula.holders import dtype_of
from opgen.ir.formula.kinds import extend_kinds, kinds_of
from opgen.ir.formula.operations import OPERATIONS
from opgen.ir.formula.views import View

_HOST_CASTS = (FLOAT32, INT32, INT64, BOOL)


class Table:
    def __init__(self, graph: Graph | None = None) -> None:
        self.nodes = list(graph.nodes) if graph else []
        self.variables = dict(graph.variables) if graph else {}
        self._known = {_key(node.op, node.args, node.value): index for index, node in enumerate(self.nodes)}

    def add(self, op: str, args: tuple[int, ...], value: Any, text: str, position: Position) -> int:
        key = _key(op, args, value)
        if key not in self._known:
            is_tensor = op == "input" or isinstance(value, View | Reduction)
            on_host = not is_tensor and all(self.nodes[arg].on_host for arg in args)
            self._known[key] = len(self.nodes)
            self.nodes.append(Node(op, args, value, on_host and (op != "cast" or value in _HOST_CASTS), text, position))
        return self._known[key]

    def holding(self, graph: Graph) -> Graph:
        """The same formula, with all these nodes."""
        return replace(graph, nodes=tuple(self.nodes), variables=dict(self.variables))


def _key(op: str, args: tuple[int, ...], value: Any) -> object:
    return op, tuple(sorted(args)) if op in OPERATIONS and OPERATIONS[op].commutes else args, repr(value)


class Draft:
    """A formula that is being rewritten for one combination of dtypes. Those for others may share its table."""

    def __init__(self, graph: Graph, dtypes: Mapping[str, DType], table: Table | None = None) -> None:
        self.graph, self.dtypes = graph, dtypes
        self._table = table or Table(graph)
        self.nodes = self._table.nodes
        self._given = kinds_of(dtypes)
        self._kinds: list[str] = []

    def kind(self, index: int) -> str:
        if index >= len(self._kinds):
            extend_kinds(self._kinds, self.nodes, self._given, [])
        return self._kinds[index]

    def dtype(self, target: DType | str) -> DType:
        """Of a tensor, a type variable or a cast."""
        return dtype_of(target, self.dtypes)

    def add(self, place: int, op: str, *args: int, value: Any = None, text: str = "") -> int:
        """A node that stands where the node `place` does in the formula's text."""
        return self._table.add(op, args, value, text or self.nodes[place].text, self.nodes[place].position)

    def constant(self, place: int, value: float) -> int:
        return self.add(place, "const", value=value)

    def cast(self, index: int, dtype: DType) -> int:
        return self.add(index, "cast", index, value=dtype)

    def with_args(self, index: int, args: tuple[int, ...]) -> int:
        node = self.nodes[index]
        return index if args == node.args else self.instead(index, self.add(index, node.op, *args, value=node.value))

    def instead(self, old: int, new: int) -> int:
        """Gives the new node the old one's name."""
        if old in self._table.variables and self.nodes[new].args:
            self._table.variables.setdefault(new, self._table.variables[old])
        return new

    def rewrite(self, change: Callable[[int, tuple[int, ...]], int]) -> None:
        """`change` is given each node in order, with what has become of its arguments, and gives what becomes of it."""
        new: dict[int, int] = {}
        for index in self.graph.live():
            new[index] = change(index, tuple(new[arg] for arg in self.nodes[index].args))
        self.set_outputs({name: new[index] for name, index in self.graph.outputs.items()})

    def set_outputs(self, outputs: Mapping[str, int]) -> None:
        if outputs != self.graph.outputs:
            self.graph = replace(self._table.holding(self.graph), outputs=outputs)
