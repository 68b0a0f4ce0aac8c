"""How much work a formula is, as far as that bears on the number of cores."""

from __future__ import annotations

from opgen.ir.formula.operations import OPERATIONS, MathFunction
from opgen.ir.operator import Operator

_LIGHT_CALLS, _MEDIUM_CALLS = 4, 8  # up to 4 calls on a tile take no longer than its copies


def weight_of(op: Operator) -> int:
    """1, 2 or 4: a core is worth launching for MIN_CORE_LENGTH elements over this."""
    graph = op.formula
    if graph is None:
        return 1
    steps = (node for node in map(graph.nodes.__getitem__, graph.live()) if node.args and not node.on_host)
    lowered = (OPERATIONS[node.op].vector for node in steps)
    calls = sum(each.calls if isinstance(each, MathFunction) else 1 for each in lowered)
    return 1 if calls <= _LIGHT_CALLS else 2 if calls <= _MEDIUM_CALLS else 4
