"""A formula on lists applies to each member in turn. This says how its tensors take part."""

from __future__ import annotations

from typing import NamedTuple

from opgen.base.errors import problem
from opgen.ir.formula.graph import Graph
from opgen.ir.operator import Operator
from opgen.ir.shapes.values import value_shapes
from opgen.stages.stage import Stage


class Foreach(NamedTuple):
    shared: tuple[str, ...]  # the inputs that are no lists: one element, which every member uses
    results: tuple[str, ...]  # the outputs whose members have one element each
    passes: int  # over a member; 0 if it does not reduce
    needs_elements: bool  # a maximum or a minimum of nothing is undefined
    indexes: bool
    updated: tuple[str, ...] = ()  # the outputs that overwrite shared inputs

    @property
    def reduces(self) -> bool:
        return self.passes > 0


def plan_foreach(op: Operator, graph: Graph, stage: Stage) -> Foreach:
    """`stage` is that of one member. Raises InputError for what the kernels for lists cannot do."""
    lists, hint = set(op.lists), "Take the members as plain tensors, one call each"
    for key in (key for key, given in (("legacy", op.legacy), ("workspace", op.workspace is not None)) if given):
        raise problem(op.position, f"a formula on lists cannot have `{key}`")
    for node in map(graph.nodes.__getitem__, graph.pieces()):
        raise problem(node.position, "a formula on lists cannot split", hint)
    shapes = dict(value_shapes(graph))
    for node in map(graph.nodes.__getitem__, graph.reductions()):
        if node.value.axes is not None:
            raise problem(node.position, "a formula on lists reduces each member as a whole", "Leave `axis` out")
        if lists.isdisjoint(shapes[node.args[0]].direct_inputs):
            raise problem(node.position, f"`{node.text}` reduces no list")
    updated = tuple(tensor.name for tensor in op.outputs if not tensor.is_list)
    for tensor in op.outputs:
        sources = lists.intersection(graph.inputs_of([graph.outputs[tensor.name]]))
        if sources and not tensor.is_list:
            message = f"all members share '{tensor.declared}', so it cannot depend on the list '{min(sources)}'"
            raise problem(tensor.position, message, "Give the result a name of its own, with `list: true`")
        if not (sources or tensor.has_own_rule or tensor.in_place):
            hint = f"Give it `shape: same({op.lists[0]})`"
            raise problem(tensor.position, f"output '{tensor.name}' depends on no list", hint)
    used = graph.inputs_of(graph.outputs.values())
    shared = tuple(tensor.name for tensor in op.inputs if tensor.name in used - lists)
    if not stage.reduces:
        return Foreach(shared, (), 0, False, False, updated)
    results = [output for output in stage.outputs if lists.isdisjoint(output.direct) and output.name not in updated]
    return Foreach(
        shared,
        tuple(output.name for output in results),
        max(stage.passes, *(output.after if output in results else output.after + 1 for output in stage.outputs)),
        any(operand.needs_elements for operand in stage.operands),
        stage.indexes,
        updated,
    )
