"""Whether the spec shows that a formula works on tensors of unrelated shapes, which take a stage each."""

from __future__ import annotations

import itertools
from collections.abc import Mapping

from opgen.ir.formula.graph import Graph
from opgen.ir.formula.lining import line_up
from opgen.ir.shapes.rules import Reduce, Rule
from opgen.ir.shapes.symbolic import SymbolicShape, Unknown, symbolic_shape
from opgen.ir.shapes.values import value_shapes


def has_unrelated_shapes(graph: Graph, rules: Mapping[str, Rule | None]) -> bool:
    """As a norm of `[T, A]` beside one of `[T, B]` has. `rules` are those of all the inputs."""
    values, keeps = dict(value_shapes(graph, rules)), line_up(graph).inputs
    reduces_one_element = set()
    for node in map(graph.nodes.__getitem__, graph.reductions()):
        operand = values[node.args[0]]
        reduces_one_element.add(symbolic_shape(Reduce(operand.rule, node.value.axes, True), rules) == operand.symbolic)
    inputs = {
        graph.nodes[index].value.tensor: value.symbolic
        for index, value in values.items()
        if graph.nodes[index].op == "input" and keeps.get(graph.nodes[index].value.tensor, True) is True
    }
    clashing = [{a, b} for a, b in itertools.combinations(inputs, 2) if _clash(inputs[a], inputs[b])]
    combined = {frozenset(value.direct_inputs) for value in values.values()} if clashing else set()
    return len(reduces_one_element) > 1 or any(not any(pair <= each for each in combined) for pair in clashing)


def _clash(a: SymbolicShape, b: SymbolicShape) -> bool:
    pairs = zip(reversed(a.dims), reversed(b.dims), strict=False)
    return any(len({size for size in pair if size != 1 and not isinstance(size, Unknown)}) > 1 for pair in pairs)
