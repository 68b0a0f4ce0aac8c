"""The shape of each value of a formula, with NumPy's meaning. Unlike its kind, it is the same for all dtypes."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from opgen.ir.formula.access import Access
from opgen.ir.formula.graph import Graph, Reduction
from opgen.ir.shapes.rules import Broadcast, Dims, Operand, Reduce, Rule, Same, Split
from opgen.ir.shapes.symbolic import SymbolicShape, symbolic_shape

_Terms = tuple[Operand, ...]


class ValueShape(NamedTuple):
    terms: _Terms  # it has the shape to which these broadcast; none if it depends on no input
    symbolic: SymbolicShape
    direct: frozenset[Access]  # those whose dims it has
    through: frozenset[str]  # the inputs whose dims it has unless they are reduced
    results: frozenset[Reduction]  # the reductions whose results it is made of, but for those within their operands
    after: int  # how many passes must be complete before it is known. A reduction takes one over its operand
    reduced: bool  # every tile that it is computed from holds results

    @property
    def rule(self) -> Operand:
        return _rule(self.terms)

    @property
    def direct_inputs(self) -> set[str]:
        return {access.tensor for access in self.direct}


def value_shapes(graph: Graph, inputs: Mapping[str, Rule | None] | None = None) -> Iterator[tuple[int, ValueShape]]:
    """Of each node that the outputs depend on, in order. `inputs` has the spec's rule for each, in the spec's order."""
    rules = inputs or dict.fromkeys(node.value.tensor for node in graph.nodes if node.op == "input")
    roots = {name: rule.source if isinstance(rule, Same) else name for name, rule in rules.items()}
    order = list(dict.fromkeys(roots.values()))
    symbolic = functools.cache(lambda terms: symbolic_shape(_rule(terms), rules))
    shapes: dict[int, ValueShape] = {}
    for index in graph.live():
        node = graph.nodes[index]
        args = [shapes[arg] for arg in node.args]
        if node.op == "input":
            source, split = roots[node.value.tensor], node.value.split
            terms: _Terms = (Split(source, *split) if split else source,)
            shape = ValueShape(terms, symbolic(terms), frozenset([node.value]), frozenset(), frozenset(), 0, False)
        elif isinstance(node.value, Reduction):
            (operand,) = args
            terms = (Reduce(operand.rule, *node.value),)
            through, results = operand.through | operand.direct_inputs, frozenset([node.value])
            shape = ValueShape(terms, symbolic(terms), frozenset(), through, results, operand.after + 1, True)
        else:
            terms = _merge([term for arg in args for term in arg.terms], order)
            tiles = [shapes[arg] for arg in node.args if not graph.nodes[arg].on_host]
            shape = ValueShape(
                terms,
                symbolic(terms),
                frozenset(access for arg in args for access in arg.direct),
                frozenset(name for arg in args for name in arg.through),
                frozenset(reduction for arg in args for reduction in arg.results),
                max((arg.after for arg in args), default=0),
                bool(tiles) and all(tile.reduced for tile in tiles),
            )
        shapes[index] = shape
        yield index, shape


def _rule(terms: _Terms) -> Operand:
    return terms[0] if len(terms) == 1 else Broadcast(terms) if terms else Dims(())


def _merge(terms: Sequence[Operand], order: Sequence[str]) -> _Terms:
    """A reduction that keeps its dims adds nothing to the shape of its own operand, as in x - max(x)."""
    distinct = list(dict.fromkeys(terms))

    def covered(term: Operand) -> bool:
        if not isinstance(term, Reduce) or not (term.keep is True or term.axes is None):
            return False
        parts = term.source.sources if isinstance(term.source, Broadcast) else (term.source,)
        return all(part in distinct or covered(part) for part in parts)

    nested = [term for term in distinct if not isinstance(term, str) and not covered(term)]
    return (*(name for name in order if name in distinct), *nested)
