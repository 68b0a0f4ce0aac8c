"""The shape rules that a formula implies, with NumPy's meaning."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence

from opgen.base.errors import problem
from opgen.ir.formula.graph import Graph, Reduction
from opgen.ir.shapes.rules import Broadcast, Dim, Dims, Operand, Reduce, Rule, Same, Split, operands, walk

MAX_RULE_PARTS = 400

_Terms = tuple[Operand, ...]  # a value has the shape to which these broadcast


class FormulaShapes:
    """Raises InputError for a formula whose shapes nest too deeply to write down."""

    def __init__(self, graph: Graph, inputs: Sequence[str], rules: Mapping[str, Rule]) -> None:
        """`rules` are what the inputs must satisfy."""
        roots = {name: same.source if isinstance(same := rules.get(name), Same) else name for name in inputs}
        self._order = list(dict.fromkeys(roots.values()))
        self._graph = graph
        self._terms: dict[int, _Terms] = {}
        self._reductions: list[Reduce] = []
        for index in graph.live():
            node = graph.nodes[index]
            terms = self._merge([term for arg in node.args for term in self._terms[arg]])
            if node.op == "input":
                source, split = roots[node.value.tensor], node.value.split
                terms = (Split(source, *split) if split else source,)
            elif isinstance(node.value, Reduction):
                reduction = Reduce(_operand(terms), node.value.axes, node.value.keep)
                if next(itertools.islice(walk([reduction]), MAX_RULE_PARTS, None), None) is not None:
                    raise problem(node.position, "the reductions nest too deeply", "Split it into two operators")
                self._reductions.append(reduction)
                terms = (reduction,)
            self._terms[index] = terms

    def _merge(self, terms: Sequence[Operand]) -> _Terms:
        """A reduction that keeps its dims adds nothing to the shape of its own operand, as in x - max(x)."""
        distinct = list(dict.fromkeys(terms))

        def covered(term: Operand) -> bool:
            if not isinstance(term, Reduce) or not (term.keep is True or term.axes is None):
                return False
            parts = term.source.sources if isinstance(term.source, Broadcast) else (term.source,)
            return all(part in distinct or covered(part) for part in parts)

        nested = [term for term in distinct if not isinstance(term, str) and not covered(term)]
        return (*(name for name in self._order if name in distinct), *nested)

    def rule(self, output: str) -> Rule | None:
        """None for an output that depends on no input."""
        terms = self._terms[self._graph.outputs[output]]
        operand = _operand(terms)
        return None if not terms else Same(operand) if isinstance(operand, str) else operand

    def reduces(self, output: str) -> bool:
        """Whether a reduction or a split makes it smaller than its inputs."""
        graph, root = self._graph, [self._graph.outputs[output]]
        splits = not graph.inputs_of(root).isdisjoint(graph.splits)
        return splits or any(isinstance(graph.nodes[index].value, Reduction) for index in graph.reachable(root))

    def axis_checks(self, rules: Sequence[Rule]) -> tuple[Reduce, ...]:
        """The reductions that leave no trace in these rules, and whose axes must still be in range."""
        seen = {(rule.source, rule.axes) for rule in walk(rules) if isinstance(rule, Reduce)}
        checks = []
        for reduction in self._reductions:
            if (reduction.source, reduction.axes) not in seen and reduction.axes not in (None, ()):
                seen.add((reduction.source, reduction.axes))
                checks.append(reduction)
        return tuple(checks)


def named_dims(rule: Operand, inputs: Mapping[str, Rule]) -> tuple[Dim, ...] | None:
    """A shape in terms of the inputs' named dims, where the spec alone settles it."""
    if isinstance(rule, str | Same):
        name = rule if isinstance(rule, str) else rule.source
        others = {key: value for key, value in inputs.items() if key != name}
        return named_dims(inputs[name], others) if name in inputs else None
    if isinstance(rule, Dims):
        return None if -1 in rule.dims else rule.dims
    shapes = [dims for operand in operands(rule) if (dims := named_dims(operand, inputs)) is not None]
    if len(shapes) < len(operands(rule)):
        return None
    if isinstance(rule, Broadcast):
        columns = [set(column) - {1} or {1} for column in itertools.zip_longest(*map(reversed, shapes), fillvalue=1)]
        return tuple(column.pop() for column in reversed(columns)) if all(len(c) == 1 for c in columns) else None
    if isinstance(rule, Reduce) and isinstance(rule.keep, bool) and (rule.axes is None or isinstance(rule.axes, tuple)):
        rank = len(shapes[0])
        gone = range(rank) if rule.axes is None else [axis + rank * (axis < 0) for axis in rule.axes]
        kept = (1 if axis in gone else dim for axis, dim in enumerate(shapes[0]) if rule.keep or axis not in gone)
        return None if rule.axes == () else tuple(kept)
    return None


def _operand(terms: _Terms) -> Operand:
    return terms[0] if len(terms) == 1 else Broadcast(terms) if terms else Dims(())
