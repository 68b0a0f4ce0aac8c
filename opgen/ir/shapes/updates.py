"""What updating an input in place asks of a formula's shapes.

A kernel of one stage overwrites each element where it has read it. That is safe only if no other tile reads that
element too, so the tensor must not be broadcast.
"""

from __future__ import annotations

from collections.abc import Mapping

from opgen.ir.formula.graph import Graph
from opgen.ir.shapes.rules import Rule
from opgen.ir.shapes.symbolic import SymbolicShape, stretches_to, symbolic_shape
from opgen.ir.shapes.values import value_shapes


def unproven_stretches(shapes: Mapping[str, SymbolicShape], updated: str) -> list[str]:
    """The inputs that may not broadcast to the shape of the updated one."""
    return [name for name, own in shapes.items() if not (own.is_scalar or stretches_to(own, shapes[updated]))]


def updates_need_stages(graph: Graph, rules: Mapping[str, Rule | None], updates: Mapping[str, str]) -> bool:
    """Whether some updated input is likely to be broadcast, as a counter or a running mean is.

    `rules` are those of all the inputs, and `updates` has the input that each output in place overwrites.
    """
    values = dict(value_shapes(graph, rules))
    used = graph.inputs_of(graph.outputs.values()).union(updates.values())
    shapes = {name: symbolic_shape(name, rules) for name in used}
    operands = [values[graph.nodes[index].args[0]].direct_inputs for index in graph.reductions()]
    # Pieces, and inputs beside results that have lost their axes, do not line up with an updated tensor from the right.
    shifted = any(
        each.direct and any(result.keep is not True and result.axes is not None for result in each.results)
        for each in values.values()
    )
    if graph.splits or shifted:
        return True
    for output, updated in updates.items():
        value, own = values[graph.outputs[output]], shapes[updated]
        sources = {name for name in value.direct_inputs - {updated} if not shapes[name].is_scalar}
        larger = [name for name in unproven_stretches(shapes, updated) if name not in sources]
        spanned = {own, *(shapes[name] for name in sources)}
        alone = not sources and not value.through
        if value.reduced or any(spanned.isdisjoint(map(shapes.get, operand)) for operand in operands):
            return True
        if any(alone or own.run is None or stretches_to(own, shapes[name]) for name in larger):
            return True
    return False
