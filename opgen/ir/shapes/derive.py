"""The rules for InferShape that follow from the shapes of a formula's values."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from opgen.base.errors import problem
from opgen.ir.formula.graph import Graph
from opgen.ir.shapes.rules import Broadcast, Operand, Reduce, Rule, Same, walk
from opgen.ir.shapes.symbolic import stretches_to, symbolic_shape
from opgen.ir.shapes.values import ValueShape, value_shapes

MAX_RULE_PARTS = 400


class FormulaShapes:
    """Raises InputError for a formula whose shapes nest too deeply to write down."""

    def __init__(
        self, graph: Graph, inputs: Sequence[str], rules: Mapping[str, Rule], *, simplify: bool = True
    ) -> None:
        """`rules` are what the inputs must satisfy. With `simplify`, a broadcast whose result they tell is left out."""
        self._simplify = simplify
        self._inputs = {name: rules.get(name) for name in inputs}
        self._reductions: list[Reduce] = []
        shapes: dict[int, ValueShape] = {}
        for index, shape in value_shapes(graph, self._inputs):
            shapes[index] = shape
            if isinstance(shape.rule, Reduce) and shape.rule not in self._reductions:
                if next(itertools.islice(walk([shape.rule]), MAX_RULE_PARTS, None), None) is not None:
                    position = graph.nodes[index].position
                    raise problem(position, "the reductions nest too deeply", "Split it into two operators")
                self._reductions.append(shape.rule)
        self._outputs = {name: shapes[index] for name, index in graph.outputs.items()}

    def rule(self, output: str) -> Rule | None:
        """None for an output that depends on no input."""
        shape = self._outputs[output]
        rule = self._simplified(shape.rule)
        return None if not shape.terms else Same(rule) if isinstance(rule, str) else rule

    def _simplified(self, rule: Operand) -> Operand:
        if self._simplify and isinstance(rule, Reduce):
            return replace(rule, source=self._simplified(rule.source))
        if self._simplify and isinstance(rule, Broadcast):
            shapes = {each: symbolic_shape(each, self._inputs) for each in rule.sources}
            for widest, whole in shapes.items():
                others = (each for each in shapes if each != widest)
                if all(isinstance(each, str) and stretches_to(shapes[each], whole) for each in others):
                    return self._simplified(widest)
        return rule

    def agrees(self, output: str, rule: Rule) -> bool:
        """Whether a rule gives the output's shape in every call."""
        return self._outputs[output].symbolic == symbolic_shape(rule, self._inputs)

    def reduces(self, output: str) -> bool:
        """Whether a reduction or a split makes it smaller than its inputs."""
        shape = self._outputs[output]
        return bool(shape.results) or any(access.split for access in shape.direct)

    def axis_checks(self, rules: Sequence[Rule]) -> tuple[Reduce, ...]:
        """The reductions that leave no trace in these rules, and whose axes must still be in range."""
        seen = {(rule.source, rule.axes) for rule in walk(rules) if isinstance(rule, Reduce)}
        checks = []
        for reduction in (replace(each, source=self._simplified(each.source)) for each in self._reductions):
            proven = self._simplify and has_axes(reduction, self._inputs)
            if (reduction.source, reduction.axes) not in seen and reduction.axes not in (None, ()) and not proven:
                seen.add((reduction.source, reduction.axes))
                checks.append(reduction)
        return tuple(checks)


def has_axes(reduction: Reduce, inputs: Mapping[str, Rule | None]) -> bool:
    """Whether the inputs' own rules see to it that its operand has these axes."""
    if not isinstance(reduction.source, str) or not isinstance(reduction.axes, tuple):
        return False
    rank = len(symbolic_shape(reduction.source, inputs).dims)
    return all(-rank <= axis < rank for axis in reduction.axes)
