"""Decides whether a formula can run in half and still give the bits of float32 rounded once."""

from __future__ import annotations

from collections.abc import Sequence

from opgen.hardware.dtypes import FLOAT16
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.kinds import WHOLE
from opgen.ir.formula.rounding import round_to

# Rounding commutes with these, so they may also follow the one step that rounds.
_UNARY = ("neg", "abs", "relu")
_TRANSPARENT = (*_UNARY, "maximum", "minimum", "where", "choose")
# With 24 bits against 11, rounding these to float32 and then to half equals rounding them to half.
_ROUNDING = ("add", "sub", "mul")
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne", "isnan", "isinf")
_LOGICAL = (*_COMPARISONS, "and", "or", "not", "bitand", "bitor", "xor", "invert")


def exact_in_half(graph: Graph, kinds: Sequence[str], output_kinds: Sequence[str]) -> bool:
    """For float16 inputs and outputs: at most one step on each path rounds, and nothing looks at its result."""
    rounded: set[int] = set()
    for index in graph.live():
        node = graph.nodes[index]
        if node.on_host or node.op == "input":
            if kinds[index] in WHOLE and node.op == "input":
                return False
            continue
        values = node.operands
        if kinds[index] in WHOLE or not all(_exact_scalar(graph, kinds, arg) for arg in values):
            return False
        if node.op in _TRANSPARENT and not (node.op == "where" and node.args[0] in rounded):
            rounded.update([index] if rounded.intersection(values) else [])
        elif node.op in _ROUNDING + _LOGICAL and rounded.isdisjoint(node.args):
            rounded.update([index] if kinds[index] == "float" else [])
        else:
            return False
    return all(
        _exact_scalar(graph, kinds, index) and (kind == "float" or (kind == "bool" and index not in rounded))
        for index, kind in zip(graph.outputs.values(), output_kinds, strict=True)
    )


def saturates_once(graph: Graph, kinds: Sequence[str]) -> bool:
    """Whether a formula that is exact in half stays so on a chip where each half result saturates, and NaN gives 0.

    Each float output must be one call on the inputs, and then only calls that commute with saturation. Select would
    pass an infinity on as it is, and `isinf` would lose it in Abs.
    """

    def is_given(index: int) -> bool:
        return graph.nodes[index].op == "input" or graph.nodes[index].on_host

    def holds(index: int) -> bool:
        node = graph.nodes[index]
        if node.on_host or node.op not in (*_ROUNDING, *_UNARY, "maximum", "minimum"):
            return False
        return all(map(is_given, node.args)) or (node.op in _UNARY and holds(node.args[0]))

    if any(graph.nodes[index].op == "isinf" for index in graph.live()):
        return False
    compared = [arg for index in graph.live() if kinds[index] == "bool" for arg in graph.nodes[index].args]
    outputs = [index for index in graph.outputs.values() if kinds[index] == "float"]
    return all(map(holds, outputs)) and all(is_given(arg) or kinds[arg] == "bool" for arg in compared)


def _exact_scalar(graph: Graph, kinds: Sequence[str], index: int) -> bool:
    node = graph.nodes[index]
    return (
        not node.on_host
        or kinds[index] == "bool"
        or (node.op == "const" and round_to(node.value, FLOAT16) == node.value)
    )
