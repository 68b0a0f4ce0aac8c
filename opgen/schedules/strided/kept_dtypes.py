"""The dtypes in which values pass between stages, and between a sort, a scatter or a product and its sides."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from opgen.hardware import DType
from opgen.hardware.dtypes import BOOL, FLOAT32, INT32, INT64
from opgen.ir.formula.anchors import SCATTERS
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.holders import dtype_of
from opgen.ir.formula.kinds import find_kinds, kinds_of
from opgen.ir.formula.resolve import resolve
from opgen.stages.strided import StridedStage

_KEPT_AS = {"float": FLOAT32, "int": INT32, "long": INT64, "bool": BOOL}


def widened(dtype: DType) -> DType:
    """What a tensor's tile holds in a stage that computes."""
    return FLOAT32 if dtype.kind == "float" else dtype


def held_as(dtype: DType) -> DType:
    """What a sort, a scatter or a product takes an element as."""
    return FLOAT32 if dtype.kind == "float" else INT64 if dtype == INT64 else INT32


def dtype_in_workspace(graph: Graph, index: int, dtypes: Mapping[str, DType]) -> DType:
    """Elements that are only moved keep their dtype, or that of their cast. Any other value is kept unrounded."""
    sources, pending, seen = set[DType | None](), [index], set[int]()
    while pending:
        node = graph.nodes[pending.pop()]
        if (node.moves or node.op in ("choose", "topk")) and node.args and not node.on_host:
            pending += (arg for arg in node.operands if arg not in seen)
            seen.update(node.operands)
        elif node.op in ("input", "cast") and not node.on_host:
            sources.add(dtype_of(node.value.tensor if node.op == "input" else node.value, dtypes))
        else:
            sources.add(None)
    return (sources.pop() if len(sources) == 1 else None) or _unrounded(graph, index, dtypes)


def dtypes_of_tiles(graph: Graph, stage: StridedStage, dtypes: Mapping[str, DType]) -> dict[str, DType]:
    """Of those that a stage's anchor takes and gives. A scatter's target and updates have the dtype of its result."""
    assert stage.fused is not None
    found = {name: _unrounded(graph, index, dtypes) for name, index in stage.held.items()}
    for role, source in stage.fused.sources.items():
        ((name, index),) = source.held.items()
        like_result = graph.nodes[stage.fused.node].op in SCATTERS and role != "indices"
        found[name] = _unrounded(graph, stage.fused.node if like_result else index, dtypes)
    return {name: INT32 if dtype == BOOL else dtype for name, dtype in found.items()}


def _unrounded(graph: Graph, index: int, dtypes: Mapping[str, DType]) -> DType:
    """As wide as NumPy has it."""
    kind = find_kinds(graph, kinds_of(dtypes))[index]
    if kind == "int":
        wide = {**dtypes, "": INT64}
        resolved = resolve(replace(graph, outputs={"": index}), wide)
        kind = find_kinds(resolved, kinds_of(wide))[resolved.outputs[""]]
    return _KEPT_AS[kind]
