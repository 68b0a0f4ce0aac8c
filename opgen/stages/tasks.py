"""Each output, and each value in the workspace, as tasks: parts of it that are computed over one space each."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from opgen.ir.formula.sizes import is_shape_condition
from opgen.ir.formula.views import RESHAPES, TRANSPOSES
from opgen.stages.access import Path, Steps, joined
from opgen.stages.guards import Guard, provided
from opgen.stages.pushing import Formula, axis_from_the_end


@dataclass(frozen=True)
class Task:
    target: Path  # from the tensor that it writes to its space
    node: int
    steps: Steps  # from the node to its space
    space: Hashable  # equal for spaces that have the same shape in every call
    guard: Guard
    anchor: int | None = None  # the scan, sort, scatter or product that it is fused with

    def then(self, steps: Steps, space: Hashable) -> Task:
        return replace(self, target=self.target.then(*steps), steps=joined(self.steps, steps), space=space)


def find_tasks(formula: Formula, target: Path, index: int, guard: Guard, own: int | None) -> Iterator[Task]:
    """`target` leads to the shape of the node. `own` is the node that is being stored, if any."""
    node, anchors, steps = formula.graph.nodes[index], formula.anchors, formula.steps
    task = Task(target, index, (), formula.shapes.of(index), guard)
    if not guard:
        return
    if index != own and (index in formula.stored or node.op == "copy"):
        yield task
    elif node.op == "copy":
        yield from find_tasks(formula, target, node.args[0], guard, own)
    elif node.op == "concat":
        for number, arg in enumerate(node.args):
            yield from find_tasks(formula, target.then(steps.part(index, number)), arg, guard, own)
    elif (concat := _concat_behind_views(formula, index)) is not None:
        yield from find_tasks(formula, target.then(steps.undoing(index, concat)), node.args[0], guard, own)
    elif _is_fork(formula, index):
        for side, arg in zip((True, False), node.args[1:], strict=True):
            yield from find_tasks(formula, target, arg, provided(guard, node.args[0], side), own)
    elif seam := anchors.seam(index):
        reshape = (steps.reshape(index, seam.concat, seam.concat, keeps_axes=False),) if seam.reshaped else ()
        for number, arg in enumerate(formula.graph.nodes[seam.concat].args):
            part = steps.part(seam.concat, number, axis_from_the_end(formula, seam.concat))
            piece = formula.shapes.of(arg)
            yield task.then((*reshape, part), (task.space, piece) if seam.stretched else piece)
    elif (reduction := anchors.reduction(index)) is not None:
        spread = steps.from_here(index, (steps.reshape(index, reduction, reduction, False), steps.spread(reduction)))
        yield task.then(spread, formula.shapes.of(formula.graph.nodes[reduction].args[0]))
    elif _reshapes_an_anchor(formula, index):
        yield from find_tasks(formula, target.then(steps.undoing(index, node.args[0])), node.args[0], guard, own)
    else:
        yield replace(task, anchor=anchors.fused(index))


def _reshapes_an_anchor(formula: Formula, index: int) -> bool:
    node = formula.graph.nodes[index]
    if node.op not in RESHAPES or node.args[0] in formula.stored:
        return False
    return formula.anchors.fused(node.args[0]) is not None or _reshapes_an_anchor(formula, node.args[0])


def _concat_behind_views(formula: Formula, index: int) -> int | None:
    """The concat that a reshape or a transpose, with only such views between, rearranges the parts of."""
    start, nodes = index, formula.graph.nodes
    while nodes[index].op in (*RESHAPES, *TRANSPOSES) and (index == start or index not in formula.stored):
        index = nodes[index].args[0]
    is_inline = index != start and index not in formula.stored and nodes[index].op != "copy"
    seam = formula.anchors.seam(index) if is_inline else None
    return seam.concat if seam else None


def _is_fork(formula: Formula, index: int) -> bool:
    """Whether it chooses between sides that are better off with a stage each."""
    nodes, anchors = formula.graph.nodes, formula.anchors
    if nodes[index].on_host or nodes[index].op != "choose" or not is_shape_condition(nodes, nodes[index].args[0]):
        return False
    sides = nodes[index].args[1:]
    if anchors.reduction(index) is None and any(anchors.reduction(side) is not None for side in sides):
        return True
    if anchors.fused(index) is None and any(anchors.fused(s) is not None and s not in formula.stored for s in sides):
        return True
    parted = any(anchors.seam(s) or _concat_behind_views(formula, s) is not None or _is_fork(formula, s) for s in sides)
    return parted or all(_only_moves(formula, side) for side in sides)


def _only_moves(formula: Formula, index: int) -> bool:
    while formula.anchors.is_plain_view(index):
        index = formula.graph.nodes[index].args[0]
    return formula.graph.nodes[index].op == "input"
