"""Finds where an integer passes through float32 on its way to an integer output. Those left are the formula's wish."""

from __future__ import annotations

from collections.abc import Mapping

from opgen.hardware import DType
from opgen.ir.formula.drafts import Draft
from opgen.ir.formula.graph import Graph, Node
from opgen.ir.formula.kinds import WHOLE
from opgen.ir.formula.literals import attribute_types
from opgen.ir.formula.operations import OPERATIONS, SELECTIONS
from opgen.ir.formula.views import VIEWS
from opgen.ir.formula.widths import untyped_bounds


def integer_outputs(graph: Graph, kinds: list[str], dtypes: Mapping[str, DType]) -> list[str]:
    """Those that are integers, and depend on no float tensor and no cast to a float. They have one right value."""

    def is_float_source(index: int) -> bool:
        return graph.nodes[index].op in ("input", "cast") and not graph.nodes[index].on_host and kinds[index] == "float"

    return [
        name
        for name, index in graph.outputs.items()
        if dtypes[name].kind == "int" and not any(map(is_float_source, graph.reachable([index])))
    ]


def float_detours(graph: Graph, dtypes: Mapping[str, DType]) -> dict[str, Node]:
    """For each integer output of a resolved formula, the first step that may round an integer on the way to it."""
    outputs = [name for name in graph.outputs if dtypes[name].kind == "int"]
    if not outputs:
        return {}
    draft = Draft(graph, dtypes)
    kinds = list(map(draft.kind, range(len(graph.nodes))))
    exact, untyped, types = integer_outputs(graph, kinds, dtypes), untyped_bounds(draft), attribute_types(graph)
    small = set(untyped)
    for index in graph.live():
        node = graph.nodes[index]
        holder = node.value.tensor if node.op == "input" else node.value
        is_narrow = node.op in ("input", "cast") and draft.dtype(holder).name in ("bool", "int8", "uint8", "int16")
        stays_small = node.op in ("add", "sub", "neg", "abs", *SELECTIONS, *VIEWS)
        if is_narrow or (stays_small and small.issuperset(node.operands)):
            small.add(index)

    def rounds(index: int) -> bool:
        node = graph.nodes[index]
        if OPERATIONS[node.op].typing == "compare":  # it is exact, but for a scalar that float32 does not hold
            return any(kinds[arg] == "float" and types.get(arg) == {"int"} for arg in node.args)
        return kinds[index] == "float" and node.op != "cast"

    found: dict[str, Node] = {}
    for name in outputs:
        for index in graph.reachable([graph.outputs[name]]):
            integers = [arg for arg in graph.nodes[index].operands if kinds[arg] in WHOLE and arg not in types]
            # Beside float tensors, the rounding of a byte, a count or an index is no surprise.
            if any(name in exact or arg not in small for arg in integers) and rounds(index):
                found.setdefault(name, graph.nodes[index])
    return found
