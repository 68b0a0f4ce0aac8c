"""What a strided formula does with each input in one call."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence

from opgen.cases.case import Case
from opgen.cases.facts import formula_call
from opgen.ir.formula.anchors import SCATTERS, SORTS
from opgen.ir.formula.graph import Node
from opgen.ir.formula.operations import OPERATIONS, SEARCHES
from opgen.ir.formula.sizes import is_shape_condition, size_of
from opgen.ir.formula.views import INDEXINGS
from opgen.ir.operator import Operator

_PARTIAL = ("slice", "window", "piece", "select", "crop", "where", "choose", *SCATTERS)  # they may skip elements
_RANKING = (*SORTS, "cummax", "cummin", "scatter_max", "scatter_min")


class Uses:
    """Of a valid case. Sides that are not taken, and outputs that are absent, do not count."""

    def __init__(self, op: Operator, case: Case) -> None:
        assert op.formula is not None
        self._nodes, self._call, self._dtypes = op.formula.nodes, formula_call(op, case), op.dtypes(case.row)
        self._roots = [index for name, index in op.formula.outputs.items() if case.counts.get(name, 1)]
        self._live = self._below(self._roots, lambda node: node.args)

    def _below(self, roots: Iterable[int], follows: Callable[[Node], Sequence[int]]) -> list[int]:
        found, pending = set(), list(roots)
        while pending:
            if (index := pending.pop()) not in found:
                found.add(index)
                node = self._nodes[index]
                if node.op == "choose" and is_shape_condition(self._nodes, node.args[0]):
                    pending.append(node.args[1 if self._call.holds(node.args[0]) else 2])
                else:
                    pending += follows(node)
        return sorted(found)

    def _inputs(self, roots: Iterable[int], follows: Callable[[Node], Sequence[int]]) -> list[str]:
        return [self._nodes[i].value.tensor for i in self._below(roots, follows) if self._nodes[i].op == "input"]

    @functools.cached_property
    def indexings(self) -> dict[int, list[str]]:
        """For each such node, the integer inputs that its indices are made of."""
        nodes = self._nodes
        found = {i: self._inputs(nodes[i].args[-1:], _values_of) for i in self._live if nodes[i].has_indices}
        return {index: [name for name in names if self._dtypes[name].kind == "int"] for index, names in found.items()}

    @functools.cached_property
    def indices(self) -> dict[str, list[int]]:
        """For each of those inputs, the lengths of the dims that it counts along."""
        lengths: dict[str, list[int]] = {}
        for index, names in self.indexings.items():
            node = self._nodes[index]
            length = self._call.shape(node.args[0])[self._call.number(node.value.arguments[0])]
            for name in names:
                lengths.setdefault(name, []).append(length)
        return lengths

    def marks(self, name: str) -> list[int]:
        """The whole numbers that an input is compared with, as a target is with the one to ignore."""
        found: list[int] = []
        for node in (self._nodes[index] for index in self._live):
            if node.op in OPERATIONS and OPERATIONS[node.op].typing == "compare":
                sizes = [size for arg in node.args if (size := size_of(self._nodes, arg)) is not None]
                found += map(self._call.number, sizes) if name in self._inputs(node.args, _values_of) else []
        return found

    @functools.cached_property
    def computed(self) -> set[str]:
        """The inputs whose elements are calculated with."""
        nodes = (self._nodes[index] for index in self._live)
        steps = (node for node in nodes if not node.moves and not self._is_choice(node))
        operands = (arg for node in steps for arg in (node.operands if node.has_indices else node.args))
        return set(self._inputs(operands, _moved_from))

    @functools.cached_property
    def ranked(self) -> list[str]:
        """The inputs that a sort, or a scan or a scatter of extremes, compares with one another."""
        nodes = (self._nodes[index] for index in self._live)
        return self._inputs((arg for node in nodes if node.op in _RANKING for arg in node.operands), _values_of)

    @functools.cached_property
    def moved(self) -> list[str]:
        """Those whose elements reach an output as they are, and serve for nothing else."""
        reaching = self._inputs(self._roots, _moved_from)
        return [name for name in reaching if name not in self.computed and name not in self.indices]

    def is_plain(self, indexing: int) -> bool:
        """Whether its indices are elements of inputs, as they are."""
        nodes = (self._nodes[index] for index in self._below(self._nodes[indexing].args[-1:], _moved_from))
        return all(node.op == "input" or self._is_choice(node) or _moved_from(node) for node in nodes)

    def are_only_indices(self, names: Sequence[str]) -> bool:
        return self.computed.isdisjoint(names) and set(self._inputs(self._roots, _moved_from)).isdisjoint(names)

    @functools.cached_property
    def whole(self) -> list[str]:
        """Those of which every element is needed, if no value is empty."""
        return self._inputs(self._roots, lambda node: () if node.op in _PARTIAL else node.args[node.op in INDEXINGS :])

    def _is_choice(self, node: Node) -> bool:
        return node.op == "choose" and is_shape_condition(self._nodes, node.args[0])


def _moved_from(node: Node) -> Sequence[int]:
    return node.operands if node.moves else ()


def _values_of(node: Node) -> Sequence[int]:
    """Without those that only say which element is taken."""
    return () if node.op in SEARCHES else node.operands
