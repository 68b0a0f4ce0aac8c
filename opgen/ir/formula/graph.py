"""A formula as a graph in which equal subexpressions are one node."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from opgen.base.errors import Position
from opgen.base.signature import Attr


class Reduction(NamedTuple):
    """What a reduction's node holds."""

    axes: tuple[int, ...] | Attr | str | None  # literal, an attribute, a constant input's name, or None for all
    keep: bool | Attr


class Splitting(NamedTuple):
    """How an input is split into equal pieces."""

    pieces: int
    axis: tuple[int] | Attr


def piece_name(source: str, index: int) -> str:
    return f"{source}:{index}"


def source_of(name: str) -> str:
    """The input that a name stands for, or that it is a piece of."""
    return name.partition(":")[0]


def piece_index(name: str) -> int:
    return int(name.partition(":")[2])


class Node(NamedTuple):
    """`op` is a name from the table of operations, or `input`, `attr` or `const`."""

    op: str
    args: tuple[int, ...]
    value: Any  # an input's or piece's name, the Attr, the constant, a cast's dtype or type variable, or a Reduction
    on_host: bool  # it depends on attributes and constants alone
    text: str
    position: Position

    @property
    def operands(self) -> tuple[int, ...]:
        """Its arguments, but for the condition of a selection."""
        return self.args[1:] if self.op in ("where", "choose") else self.args


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: tuple[Node, ...]  # each after its arguments
    outputs: Mapping[str, int]
    variables: Mapping[int, str]  # the name that a line gave to a node
    lines: tuple[str, ...]
    splits: Mapping[str, Splitting] = field(default_factory=dict)  # by input; the formula has only its pieces

    def pieces(self) -> list[str]:
        """Those that the outputs depend on."""
        nodes = (self.nodes[index] for index in (self.live() if self.splits else ()))
        return [node.value for node in nodes if node.op == "input" and source_of(node.value) in self.splits]

    def reachable(self, roots: Iterable[int]) -> list[int]:
        """The nodes that the roots depend on, themselves included, in order."""
        needed = set(roots)
        for index in range(max(needed, default=-1), -1, -1):
            if index in needed:
                needed.update(self.nodes[index].args)
        return sorted(needed)

    def live(self) -> list[int]:
        return self.reachable(self.outputs.values())

    def reductions(self) -> list[int]:
        return [index for index in self.live() if isinstance(self.nodes[index].value, Reduction)]

    def direct_inputs(self, root: int) -> set[str]:
        """The inputs that a node depends on other than through a reduction."""
        return {source_of(self.nodes[index].value) for index in self.direct_nodes(root)}

    def direct_nodes(self, root: int) -> list[int]:
        """The nodes of those inputs, or of their pieces."""
        needed = {root}
        for index in range(root, -1, -1):
            if index in needed and not isinstance(self.nodes[index].value, Reduction):
                needed.update(self.nodes[index].args)
        return [index for index in sorted(needed) if self.nodes[index].op == "input"]

    def inputs_of(self, roots: Iterable[int]) -> set[str]:
        """Those whose elements the roots depend on. An input that only gives axes is not among them."""
        return {source_of(self.nodes[i].value) for i in self.reachable(roots) if self.nodes[i].op == "input"}
