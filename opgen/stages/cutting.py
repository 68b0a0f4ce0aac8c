"""Cuts a strided formula into as few stages as its views and reductions allow, and puts them in order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from opgen.base.errors import problem
from opgen.ir.formula.drafts import Table
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.views import INDEXINGS, TRANSPOSES
from opgen.ir.operator import Operator, Tensor
from opgen.ir.shapes.static import StaticShapes
from opgen.stages.access import Path, Step, StepMaker, Steps, joined
from opgen.stages.guards import ALWAYS, NEVER, Guard, either, find_needs, implies, provided
from opgen.stages.naming import OperandNames
from opgen.stages.nesting import node_in_the_way, node_to_store
from opgen.stages.pushing import MAX_OPERANDS, Formula, Reduced
from opgen.stages.strided import StridedStage, build_stage
from opgen.stages.tasks import Task, find_tasks

MAX_STAGES = 32
_MAX_OUTPUTS = 8  # of a stage that several tasks share


class Stored(NamedTuple):
    """A value in the workspace."""

    node: int
    guard: Guard


class Stages(NamedTuple):
    graph: Graph  # the formula, with the nodes of all its stages
    stages: Sequence[StridedStage]
    stored: Mapping[str, Stored]
    tensors: Mapping[str, str]  # by operand: the tensor that it is a view of


def cut_into_stages(op: Operator) -> Stages:
    """Raises InputError past the limits. Each round stores one more value, until strides reach all that is left."""
    graph = op.formula
    assert graph is not None
    shapes = StaticShapes(graph, {tensor.name: tensor.shape for tensor in op.inputs})
    roots = dict.fromkeys(graph.outputs.values(), NEVER)
    for tensor in op.outputs:
        roots[graph.outputs[tensor.name]] = either(roots[graph.outputs[tensor.name]], _wanted(tensor))
    steps = StepMaker(graph, shapes, find_needs(graph.nodes, graph.live(), roots))
    stored: set[int] = set()
    deferred: set[str] = set()
    while True:
        formula = Formula(graph, shapes, steps, OperandNames(op, graph), stored)
        single, values = _single_stages(op, formula)
        if (node := next((node for stage in single if (node := _node_to_store(stage)) is not None), None)) is not None:
            assert node not in stored
            stored.add(node)
            continue
        stages = _merged(formula, _with_levels(single, deferred))
        if repeated := _repeated_anchors(formula, stages) - stored:
            stored |= repeated
            continue
        if len(stages) > MAX_STAGES:
            raise _too_many(op)
        stages, unsafe = _ordered_for_updates(op, stages)
        if unsafe is None:
            break
        deferred.add(unsafe)
        stored.add(graph.outputs[unsafe])
    table = Table(graph)
    final = [replace(build_stage(formula, each.tasks, table, each.reduced), level=each.level) for each in stages]
    return Stages(table.holding(graph), final, values, formula.names.tensors)


def _wanted(output: Tensor) -> Guard:
    return provided(ALWAYS, output.name, True) if output.optional else ALWAYS


def _too_many(op: Operator) -> Exception:
    return problem(op.position, f"{op.name} would take more than {MAX_STAGES} stages", "Split it into two operators")


def _single_stages(op: Operator, formula: Formula) -> tuple[list[StridedStage], dict[str, Stored]]:
    """A stage for each task, after those that it reads from."""
    stages: list[StridedStage] = []
    wanted: dict[str, Guard] = {}
    values: dict[str, Stored] = {}

    def add(name: str, node: int, guard: Guard, own: int | None) -> None:
        for task in reversed(list(find_tasks(formula, Path(name, node), node, guard, own))):
            stages.append(build_stage(formula, [task], Table(formula.graph)))
            if len(stages) > 4 * MAX_STAGES:
                raise _too_many(op)
            for path, needed in stages[-1].reads():
                if path.tensor in formula.names.nodes:
                    wanted[path.tensor] = either(needed, wanted.get(path.tensor, NEVER))

    for tensor in reversed(op.outputs):
        add(tensor.name, formula.graph.outputs[tensor.name], _wanted(tensor), None)
    while wanted:  # the latest first, since only later values can need it
        name = max(wanted, key=formula.names.nodes.__getitem__)
        node, guard = values[name] = Stored(formula.names.nodes[name], wanted.pop(name))
        add(name, node, guard, node)
    return stages[::-1], dict(reversed(values.items()))


def _node_to_store(stage: StridedStage) -> int | None:
    if stage.fused:
        slow = (step.cause for role, source in stage.fused.sources.items() for step in _slow_steps(role, source))
        return node if (node := node_in_the_way(stage.paths)) is not None else next(slow, None)
    return node_to_store(stage.paths, stage.reduced.steps if stage.reduced else None)


def _slow_steps(role: str, source: StridedStage) -> list[Step]:
    """A sort takes whole rows, which a transpose would leave to single copies. A scatter picks its updates' rows."""
    methods = {"source": TRANSPOSES, "updates": INDEXINGS}.get(role, ())
    paths = (operand.path for operand in source.inputs if role == "updates" or not operand.repeats)
    return [step for path in paths for step in reversed(path.steps) if step.method in methods]


def _repeated_anchors(formula: Formula, stages: Sequence[StridedStage]) -> set[int]:
    """The results of each sort, scatter or product that several stages would compute."""
    keys = [formula.anchors.key(stage.fused and stage.fused.node) for stage in stages]
    pairs = zip(stages, keys, strict=True)
    return {index for stage, key in pairs if keys.count(key) > 1 for index in stage.held.values()}


def _with_levels(stages: Sequence[StridedStage], deferred: set[str]) -> list[StridedStage]:
    """Each as early as what it reads allows, but an update that must wait for all that read the old values."""
    ready: dict[str, int] = {}
    levelled = []
    for stage in stages:
        level = max((ready.get(path.tensor, 0) for path, _ in stage.reads()), default=0)
        written = stage.outputs[0].path.tensor
        ready[written] = max(ready.get(written, 0), level + 1)
        levelled.append(replace(stage, level=level))
    last = max((stage.level for stage in levelled if stage.outputs[0].path.tensor not in deferred), default=-1)
    return [replace(each, level=last + 1) if each.outputs[0].path.tensor in deferred else each for each in levelled]


def _merged(formula: Formula, single: Sequence[StridedStage]) -> list[StridedStage]:
    stages: list[StridedStage] = []
    for stage in single:
        for place, other in enumerate(stages):
            if both := _merge(formula, other, stage):
                stages[place] = both
                break
        else:
            stages.append(stage)
    return sorted(stages, key=lambda stage: stage.level)


def _merge(formula: Formula, first: StridedStage, second: StridedStage) -> StridedStage | None:
    tensors = {task.target.tensor for task in first.tasks + second.tasks}
    too_many = len(first.inputs + second.inputs) > MAX_OPERANDS or len(first.tasks + second.tasks) > _MAX_OUTPUTS
    related = implies(first.guard, second.guard) or implies(second.guard, first.guard)
    anchors = {formula.anchors.key(stage.tasks[0].anchor) for stage in (first, second)}
    if first.level != second.level or too_many or not related or len(anchors) > 1:
        return None
    if (first.only_moves or second.only_moves) and not (len(tensors) == 1 and _are_pieces(first, second)):
        return None
    for tasks, reduced in _in_one_space(formula, first, second):
        both = replace(build_stage(formula, tasks, Table(formula.graph), reduced), level=first.level)
        before = {path.tensor for path, _ in first.reads() + second.reads()}
        if _node_to_store(both) is None and before.issuperset(path.tensor for path, _ in both.reads()):
            return both
    return None


def _are_pieces(*stages: StridedStage) -> bool:
    return all(task.target.steps[-1:] and task.target.steps[-1].method == "piece" for s in stages for task in s.tasks)


def _in_one_space(
    formula: Formula, first: StridedStage, second: StridedStage
) -> Iterator[tuple[Sequence[Task], Reduced | None]]:
    """The tasks of both, if their spaces are one, or if one has that in which the other reduces."""
    for main, other in ((first, second), (second, first)):
        space, reduced = main.tasks[0].space, main.reduced
        steps: Steps = ()
        if other.tasks[0].space != space:
            if not reduced or other.tasks[0].space != formula.shapes.of(formula.graph.nodes[reduced.node].args[0]):
                continue
            steps = reduced.steps
            if steps and not implies(other.guard, main.guard):  # they lead to a shape that some calls would lack
                continue
        moved = other.reduced and other.reduced._replace(steps=joined(other.reduced.steps, steps))
        if not (reduced and moved) or reduced.same_as(moved):
            others = [task.then(steps, space) for task in other.tasks]
            yield ([*main.tasks, *others] if main is first else [*others, *main.tasks]), reduced or moved


def _ordered_for_updates(op: Operator, stages: list[StridedStage]) -> tuple[list[StridedStage], str | None]:
    """A stage that updates an input comes after all others that read it. Also gives an output for which none can."""
    delayed: set[int] = set()
    while True:
        late = next(_early_updates(op, stages), None)
        if late is None:
            return sorted(stages, key=lambda stage: stage.level), None
        place, output = late
        if place in delayed or any(each.path.tensor not in op.tensor_names for each in stages[place].outputs):
            return stages, output
        delayed.add(place)
        stages[place] = replace(stages[place], level=max(stage.level for stage in stages) + 1)


def _early_updates(op: Operator, stages: Sequence[StridedStage]) -> Iterator[tuple[int, str]]:
    """Each stage that may overwrite elements which are still to be read. A tile may write just those that it read."""
    for tensor in (tensor for tensor in op.outputs if tensor.in_place):
        for place, stage in enumerate(stages):
            written = {task.target.steps for task in stage.tasks if task.target.tensor == tensor.name}
            for other in stages if written else ():
                read = {path.steps for path, _ in other.reads() if path.tensor == tensor.in_place}
                indexes = any(path.index and path.index.tensor == tensor.in_place for path in other.paths)
                aligned = stage.sources[0].inputs if stage.sources else ()  # with the results, element by element
                others = (each for each in other.anchor_inputs if each not in aligned)
                indexes |= any(path.tensor == tensor.in_place for each in others for path in each.path.reads())
                own = other is stage and read <= written and not indexes
                if read and not own and other.level >= stage.level:
                    yield place, tensor.name
