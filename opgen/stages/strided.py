"""One stage of a strided formula: elementwise work and reductions over one space, which all its operands line up in."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from opgen.ir.formula.anchors import MATMUL, SCATTERS, SORTS
from opgen.ir.formula.drafts import Table
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.sizes import is_shape_condition
from opgen.ir.shapes.polynomials import ONE, constant
from opgen.stages.access import Path, Step, Steps
from opgen.stages.guards import NEVER, Guard, either, find_needs, provided
from opgen.stages.matrices import keeps_a_dense_side
from opgen.stages.pushing import Formula, Pusher, Reduced
from opgen.stages.tasks import Task

_REPEATING = ("broadcast_to", "broadcast_beside", "spread", "repeat", "tile")


class Operand(NamedTuple):
    name: str
    path: Path
    guard: Guard  # the calls that move it
    is_result: bool  # it has one value for each result of the stage's reductions, not for each element
    nodes: tuple[int, ...]  # an input's own; or what is written to an output, or to each of its equal pieces

    @property
    def repeats(self) -> bool:
        """Whether several tiles may need the same part of it."""
        return any(step.method in _REPEATING for step in self.path.steps)

    @property
    def fills_rows(self) -> bool:
        """Whether it is an input that the spec shows to be the same all along a last axis."""
        shapes = (shape for step in self.path.steps if step.method == "broadcast_to" for shape in step.before)
        return not (self.is_result or self.path.index) and any(each.pattern.dims[-1:] == (ONE,) for each in shapes)

    @property
    def tiles(self) -> list[str]:
        """The names by which the stage's graph knows it."""
        return [self.name] if len(self.nodes) == 1 else [f"{self.name}_piece{n}" for n in range(len(self.nodes))]


class Fused(NamedTuple):
    """The scan, sort, scatter or product of a stage. A scan is a node of the stage's graph, and has no sides."""

    node: int
    steps: Steps  # from its shape to the stage's space
    sources: Mapping[str, StridedStage]  # by role: the elementwise work that gives each operand of a sort or a scatter
    matrices: Sequence[Sequence[Operand]]  # those of a product, each as the views of one tensor that a call may take


@dataclass(frozen=True, eq=False)
class StridedStage:
    tasks: tuple[Task, ...]
    graph: Graph  # its inputs and outputs are the operands' tiles, and it has no views
    inputs: tuple[Operand, ...]
    outputs: tuple[Operand, ...]
    reduced: Reduced | None
    reduces_if: Guard
    held: Mapping[str, int]  # the tiles that it gets from its anchor or gives to one, each with its node of the formula
    fused: Fused | None = None
    level: int = 0  # a stage waits for all those of lower levels, on all cores

    @functools.cached_property
    def guard(self) -> Guard:
        return either(*(task.guard for task in self.tasks))

    @property
    def operands(self) -> tuple[Operand, ...]:
        return self.inputs + self.outputs

    @property
    def only_moves(self) -> bool:
        return not self.fused and all(self.graph.nodes[index].op == "input" for index in self.graph.outputs.values())

    @property
    def sources(self) -> list[StridedStage]:
        return list(self.fused.sources.values()) if self.fused else []

    @property
    def anchor_inputs(self) -> list[Operand]:
        matrices = self.fused.matrices if self.fused else ()
        return [operand for group in (*(each.inputs for each in self.sources), *matrices) for operand in group]

    @property
    def paths(self) -> list[Path]:
        """All that it reads and writes, but for the indices of gathers."""
        return [operand.path for operand in (*self.anchor_inputs, *self.operands)]

    def reads(self) -> list[tuple[Path, Guard]]:
        operands = (*self.anchor_inputs, *self.inputs)
        return [(path, operand.guard) for operand in operands for path in operand.path.reads()]


def build_stage(formula: Formula, tasks: Sequence[Task], table: Table, reduced: Reduced | None = None) -> StridedStage:
    anchor = tasks[0].anchor
    pusher = Pusher(formula, table, reduced, anchor, feeds=False)
    stage = _pushed(formula, tasks, table, pusher)
    if anchor is None:
        return stage
    node, anchors, sources = formula.graph.nodes[anchor], formula.anchors, {}
    roles = ("target", "updates", "indices") if node.op in SCATTERS else ("source",) if node.op in SORTS else ()
    for role, arg in zip(roles, node.args, strict=False):
        steps = formula.steps.crop(arg, node.args[2]) if role == "updates" else ()
        task = Task(Path(formula.names.held(anchor, role), arg), arg, steps, anchors.key(anchor), stage.guard)
        source = _pushed(formula, [task], table, Pusher(formula, table, feeds=True))
        graph = replace(source.graph, outputs={task.target.tensor: source.outputs[0].nodes[0]})
        sources[role] = replace(source, graph=graph, outputs=(), held={task.target.tensor: arg})
    matrices = [list(_matrix(formula, arg, stage.guard)) for arg in node.args if node.op == MATMUL]
    held = {formula.names.held(index, ""): index for index in sorted(pusher.held)}
    return replace(stage, held=held, fused=Fused(anchor, pusher.anchor_steps or (), sources, matrices))


def _matrix(formula: Formula, index: int, guard: Guard) -> Iterator[Operand]:
    """The cube unit reads GM, so what is computed goes through the workspace."""
    nodes, views, inner = formula.graph.nodes, list[int](), index
    if nodes[index].op == "choose" and index not in formula.stored and is_shape_condition(nodes, nodes[index].args[0]):
        condition, then, otherwise = nodes[index].args
        sides = ((then, provided(guard, condition, True)), (otherwise, provided(guard, condition, False)))
        ways = [way for arg, own in sides if own for way in _matrix(formula, arg, own)]
        if len({way.path.tensor for way in ways}) == 1:
            yield from ways
            return
    while formula.anchors.is_plain_view(inner):
        views, inner = [inner, *views], nodes[inner].args[0]
    if not keeps_a_dense_side(nodes, formula.shapes, views):
        views, inner = [], index
    tensor = nodes[inner].value.tensor if nodes[inner].op == "input" else formula.names.stored(inner)
    path = functools.reduce(Path.then, map(formula.steps.view, views), Path(tensor, inner))
    yield Operand(tensor, path, guard, False, ())


def _pushed(formula: Formula, tasks: Sequence[Task], table: Table, pusher: Pusher) -> StridedStage:
    roots = []
    for task in tasks:
        roots.append(pusher.root(task.node, task.steps, formula.names.nodes.get(task.target.tensor)))
    guards: dict[int, Guard] = {}
    for root, task in zip(roots, tasks, strict=True):
        guards[root] = either(task.guard, guards.get(root, NEVER))
    everything = replace(table.holding(formula.graph), strided=False)
    needs = find_needs(everything.nodes, everything.reachable(roots), guards)
    inputs = tuple(
        Operand(table.nodes[node].value.tensor, path, needs[node], _is_result(formula, path, pusher.reduced), (node,))
        for path, node in sorted(pusher.operands.items(), key=lambda each: 0 if each[1] in roots else each[0].node)
    )
    outputs: list[Operand] = []
    for (path, guard), nodes in _woven(dict(zip(tasks, roots, strict=True))).items():
        taken = [operand.name for operand in (*inputs, *outputs)]
        name = path.tensor if pusher.feeds else formula.names.operand(path, "", taken)
        outputs.append(Operand(name, path, guard, any(step.method == "spread" for step in path.steps), nodes))
    graph = replace(everything, outputs={t: n for each in outputs for t, n in zip(each.tiles, each.nodes, strict=True)})
    reduces_if = either(*(needs[index] for index in graph.reductions()))
    return StridedStage(tuple(tasks), graph, inputs, tuple(outputs), pusher.reduced, reduces_if, {})


def _is_result(formula: Formula, path: Path, reduced: Reduced | None) -> bool:
    if reduced is None:
        return False
    steps, rest = path.steps, reduced.steps
    if steps[-1 - len(rest) :] == (formula.steps.spread(reduced.node), *rest):
        return True
    rest = rest[1:] if rest and rest[0].method == "broadcast_to" else rest
    last = steps[-1 - len(rest) :]
    if not last or last[0].method != "broadcast_to" or last[1:] != rest:
        return False
    return any(shape.fits(formula.shapes.kept(reduced.node)) for shape in last[0].before)


def _woven(roots: Mapping[Task, int]) -> dict[tuple[Path, Guard], tuple[int, ...]]:
    """The outputs. All the equal pieces of a concat are one, so that narrow ones can leave in long bursts."""
    outputs: dict[tuple[Path, Guard], tuple[int, ...]] = {(task.target, task.guard): (n,) for task, n in roots.items()}
    for path, guard in list(outputs):
        at = max((at for at, step in enumerate(path.steps) if step.method == "piece"), default=None)
        if at is None or (path, guard) not in outputs or path.steps[at].arguments[2] != 0:
            continue
        pieces = [(_with_step(path, at, step), guard) for step in _all_pieces(path.steps[at])]
        if len(pieces) > 1 and all(piece in outputs for piece in pieces):
            whole = replace(path.steps[at], method="pieces", arguments=path.steps[at].arguments[:2])
            outputs[_with_step(path, at, whole), guard] = tuple(outputs.pop(piece)[0] for piece in pieces)
    return outputs


def _all_pieces(first: Step) -> list[Step]:
    count = first.arguments[1]
    assert isinstance(count, int) and isinstance(first.key, tuple)
    return [replace(first, key=(*first.key[:2], constant(number))) for number in range(count)]


def _with_step(path: Path, at: int, step: Step) -> Path:
    return replace(path, steps=(*path.steps[:at], step, *path.steps[at + 1 :]))
