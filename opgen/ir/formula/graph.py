"""A formula as a graph in which equal subexpressions are one node."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from opgen.base.errors import Position
from opgen.base.signature import Attr
from opgen.ir.formula.access import Splitting
from opgen.ir.formula.anchors import SCANS, SCATTERS
from opgen.ir.formula.views import INDEXINGS, VIEWS

_T = TypeVar("_T")


class Reduction(NamedTuple):
    """What a reduction's node holds."""

    axes: tuple[int, ...] | Attr | str | None  # literal, an attribute, a constant input's name, or None for all
    keep: bool | Attr


class Node(NamedTuple):
    """`op` is a name from the table of operations, or `input`, `attr` or `const`."""

    op: str
    args: tuple[int, ...]
    value: Any  # an input's Access, the Attr, the constant, a cast's dtype or type variable, a Reduction or a View
    on_host: bool  # it depends on attributes and constants alone
    text: str
    position: Position

    @property
    def is_piece(self) -> bool:
        return self.op == "input" and self.value.split is not None

    @property
    def operands(self) -> tuple[int, ...]:
        """Its arguments, but for the condition of a selection and the indices of a gather or a scatter."""
        return self.args[1:] if self.op in ("where", "choose") else self.args[:-1] if self.has_indices else self.args

    @property
    def has_indices(self) -> bool:
        """They are its last argument."""
        return self.op in INDEXINGS or self.op in SCATTERS

    @property
    def moves(self) -> bool:
        """Whether it is a view, and so computes nothing."""
        return self.op in VIEWS

    def with_operands(self, args: Sequence[_T], operands: Sequence[_T]) -> tuple[_T, ...]:
        """These arguments, with others in the place of its operands."""
        start = int(self.op in ("where", "choose"))
        return (*args[:start], *operands, *args[start + len(self.operands) :])


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: tuple[Node, ...]  # each after its arguments
    outputs: Mapping[str, int]
    variables: Mapping[int, str]  # the name that a line gave to a node
    lines: tuple[str, ...]
    idioms: bool = True  # whether a kernel may compute several nodes in one function of its own
    strided: bool = False  # it is cut into stages that reach their tensors by strides, so a split is a view too
    outline: bool = False  # a skeleton's: it has the views that line the tensors up, and says nothing of the maths
    written: Graph | None = None  # the same formula without the nodes of its stages, if it has gained those
    named_dims: Mapping[str, Sequence[tuple[str, int]]] = field(default_factory=dict)  # each input and axis that has it

    @functools.cached_property
    def splits(self) -> Mapping[str, Splitting]:
        """By input. The formula has only the pieces of these."""
        return {node.value.tensor: node.value.split for node in self.nodes if node.is_piece}

    def pieces(self) -> list[int]:
        """The nodes of those that the outputs depend on."""
        return [index for index in self.live() if self.nodes[index].is_piece]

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

    def scans(self) -> list[int]:
        return [index for index in self.live() if self.nodes[index].op in SCANS]

    def inputs_of(self, roots: Iterable[int]) -> set[str]:
        """Those whose elements the roots depend on. An input that only gives axes is not among them."""
        return {self.nodes[i].value.tensor for i in self.reachable(roots) if self.nodes[i].op == "input"}
