"""Plans the stages of a strided formula: the dtypes in the workspace, and each stage's vector calls and buffers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from opgen.base.division import ceil_div
from opgen.base.signature import Row
from opgen.hardware import DType
from opgen.hardware.dtypes import INT32
from opgen.ir.formula.access import Access
from opgen.ir.formula.drafts import Table
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.views import Present
from opgen.ir.operator import Operator
from opgen.ir.shapes.values import value_shapes
from opgen.schedules.strided.kept_dtypes import dtype_in_workspace, dtypes_of_tiles, widened
from opgen.schedules.weight import weight_of
from opgen.stages.cutting import Stored, cut_into_stages
from opgen.stages.guards import implies, provided
from opgen.stages.stage import Stage
from opgen.stages.strided import Operand, StridedStage
from opgen.vector.analysis import find_due_passes, find_guards
from opgen.vector.banks import one_side
from opgen.vector.buffers import Buffer, list_work_buffers
from opgen.vector.fields import RowGroup, host_scalars
from opgen.vector.form import TileForm
from opgen.vector.plan import Plan, bare_plan
from opgen.vector.row_values import taken_by_strides
from opgen.vector.steps import Tile
from opgen.vector.variants import Variant, formula_variants

# As `Use` has them in stage_space.h.
USES = "RESULTS", "REPEATED", "ZERO_IF_ABSENT", "BORROWS", "ARANGE", "BY_ROWS", "UPDATED"
RESULTS, REPEATED, ZERO_IF_ABSENT, BORROWS, ARANGE, BY_ROWS, UPDATED = USES
_GATHER_WEIGHT = 4  # a copy for each index takes as long as many vector calls

Dtypes = Mapping[Row, Mapping[str, DType]]


class Needs(NamedTuple):
    passes: int
    element_bytes: int  # of the work buffers
    result_bytes: int
    weight: int


@dataclass(frozen=True, eq=False)
class PlannedStage:
    number: int  # from 1
    stage: StridedStage
    variants: Mapping[Row, Variant]  # empty for a stage that only moves elements
    buffers: Sequence[Buffer]  # its work buffers
    uses: Mapping[str, Sequence[str]]  # by operand
    first_passes: Mapping[str, int]  # by input
    borrowed: Mapping[str, str]  # the outputs that are computed in the tile of an input, each with that input
    passes: int
    weight: int
    before_queues: Collection[Hashable]  # in UB: operands by name, and work buffers by role and number
    sources: Mapping[str, PlannedStage] = field(default_factory=dict)  # of its sort or scatter, by role
    role: str = ""  # of such a source
    shared_names: Collection[str] = ()  # of the operands that a source has in common with other sides of its stage

    @property
    def sides(self) -> list[PlannedStage]:
        """Its sources, and itself."""
        return [*self.sources.values(), self]

    @property
    def computes(self) -> bool:
        """Whether its operands widen 16-bit floats."""
        return bool(self.variants or self.role or self.stage.fused)

    def needs(self, row: Row) -> Needs:
        own = [buffer for buffer in self.buffers if buffer.serves(self.variants[row])]
        bits = (sum(each.bits({}) for each in own if each.on_results == results) for results in (False, True))
        return Needs(self.passes, ceil_div(next(bits), 8), ceil_div(next(bits), 8), self.weight)

    @property
    def numbers(self) -> bool:
        """Whether it finds where an extreme is."""
        graph = self.stage.graph
        return any(graph.nodes[index].op.startswith("arg") for index in graph.reductions())


class StridedPlan(NamedTuple):
    plan: Plan
    stages: Sequence[PlannedStage]
    stored: Mapping[str, Stored]
    dtypes: Dtypes  # of the tensors, the values in the workspace and the operands

    def column(self, name: str) -> list[DType]:
        """A tensor's dtype in each row. `arange` has no name."""
        return [dtypes[name] if name else INT32 for dtypes in self.dtypes.values()]

    def tensor_like(self, name: str) -> str | None:
        """One of the operator's that has this one's dtype in every row."""
        names = sorted(self.plan.op.tensor_names, key=lambda each: each != name)
        return next((each for each in names if self.column(each) == self.column(name)), None)

    @property
    def sides(self) -> list[PlannedStage]:
        return [side for planned in self.stages for side in planned.sides]

    @property
    def waits(self) -> bool:
        return len({each.stage.level for each in self.stages}) > 1


def plan_stages(op: Operator) -> StridedPlan:
    """Raises InputError for what a chip cannot do."""
    assert op.formula is not None
    plan = bare_plan(op, Stage(), TileForm(frozenset()), _measured(op.formula))
    graph, stages, stored, tensors = cut_into_stages(op)
    dtypes = {row: op.dtypes(row) for row in plan.variants}
    for own in dtypes.values():
        own |= {name: dtype_in_workspace(op.formula, value.node, own) for name, value in stored.items()}
        for side in (side for stage in stages for side in (*stage.sources, stage)):
            for operand in side.operands:
                own |= dict.fromkeys(operand.tiles, own[operand.path.tensor] if operand.path.tensor else INT32)
        for stage in (stage for stage in stages if stage.fused):
            own |= dtypes_of_tiles(op.formula, stage, own)
    declared = {tensor.name: tensor.declared for tensor in op.outputs}
    table, groups, warnings = Table(graph), list[RowGroup](), list[str]()

    def planned_side(number: int, stage: StridedStage) -> PlannedStage:
        form, variants = _form(stage), dict[Row, Variant]()
        if not _is_move(stage, dtypes):
            names = {tile: declared.get(tensors[each.name], each.name) for each in stage.outputs for tile in each.tiles}
            given = [name for name in stage.held if stage.fused]
            inputs = list(map(Access, [*given, *(each.name for each in stage.inputs)]))
            names |= {name: name for name in stage.held}
            found = formula_variants(table.holding(stage.graph), inputs, dtypes, plan.rows, form, table, names)
            variants = found.by_row
            groups.extend(found.groups)
            warnings.extend(found.warnings)
        return _planned(op, number, stage, form, variants)

    planned = [plan_sides(op, stage, partial(planned_side, number)) for number, stage in enumerate(stages, 1)]
    strided = StridedPlan(plan, planned, stored, dtypes)
    graph = _with_own_holders(table.holding(graph), strided)
    routines = (variant.routine for each in strided.sides for variant in each.variants.values() if variant.routine)
    plan = replace(
        plan,
        op=replace(op, formula=graph),
        scalars=host_scalars(graph, groups),
        warnings=tuple(dict.fromkeys(warnings)),
        stage_routines=tuple(routines),
    )
    return strided._replace(plan=plan)


def plan_sides(op: Operator, stage: StridedStage, plan_side: Callable[[StridedStage], PlannedStage]) -> PlannedStage:
    """Plans a stage's sources and then itself, and marks in each the inputs that the stage overwrites."""
    sources = stage.fused.sources if stage.fused else {}
    names = [operand.name for side in (*sources.values(), stage) for operand in side.operands]
    shared = {name for name in names if names.count(name) > 1}
    written = {operand.path.tensor for operand in stage.outputs}
    updated = {tensor.in_place for tensor in op.outputs if tensor.name in written}

    def marked(side: StridedStage) -> PlannedStage:
        planned, own = plan_side(side), (operand.name for operand in side.inputs if operand.path.tensor in updated)
        return replace(planned, uses={**planned.uses, **{name: [*planned.uses[name], UPDATED] for name in own}})

    sides = {role: replace(marked(side), role=role, shared_names=shared) for role, side in sources.items()}
    return replace(marked(stage), sources=sides)


def _measured(graph: Graph) -> set[str]:
    """The inputs that the text names at all."""
    named = (node.value for node in graph.nodes if node.op == "input" or isinstance(node.value, Present))
    return {value.tensor for value in named}


def _is_move(stage: StridedStage, dtypes: Dtypes) -> bool:
    """Whether each input fills one piece of one output, as it is, and they are all gathered alike."""
    if stage.fused or stage.held:
        return _is_plain_side(stage, dtypes)
    (output, *others), inputs = stage.outputs, stage.inputs
    if (
        others
        or output.nodes != tuple(each.nodes[0] for each in inputs)
        or not all(each.path.tensor for each in inputs)
    ):
        return False
    return all(
        {own[each.name] for each in inputs} == {own[output.tiles[0]]}
        and len({each.path.index and own[each.path.index.tensor] for each in inputs}) == 1
        for own in dtypes.values()
    )


def _is_plain_side(stage: StridedStage, dtypes: Dtypes) -> bool:
    """Whether a source is one tensor, or the output of a product its sums, with at most a float's width changed."""
    (name, root), *others = stage.graph.outputs.items()
    if others or stage.graph.nodes[root].op != "input" or (stage.fused and not stage.fused.matrices):
        return False
    tensor = stage.graph.nodes[root].value.tensor
    is_simple = not any(operand.path.index for operand in stage.inputs)
    return is_simple and all(widened(own[name]) == widened(own[tensor]) for own in dtypes.values())


def _form(stage: StridedStage) -> TileForm:
    """The formula does not work in the tile of an input that may serve again, or that a call may lack."""
    results = frozenset(tile for operand in stage.operands if operand.is_result for tile in operand.tiles)
    kept = frozenset(each.name for each in stage.inputs if each.repeats or not implies(stage.guard, each.guard))
    return TileForm(results, kept, strided=True, gated=True)


def _planned(
    op: Operator, number: int, stage: StridedStage, form: TileForm, variants: Mapping[Row, Variant]
) -> PlannedStage:
    graph, borrowed = stage.graph, _borrowed(stage, variants)
    shapes = dict(value_shapes(graph))
    due = find_due_passes(graph, shapes)
    passes = [shapes[node].after + (not each.is_result) for each in stage.outputs for node in each.nodes]
    uses, routines = {}, [variant.routine for variant in variants.values() if variant.routine]
    by_rows = taken_by_strides([each.name for each in stage.inputs if each.fills_rows], routines)
    for operand in stage.operands:
        is_input = operand in stage.inputs
        wanted = {
            RESULTS: operand.is_result,
            REPEATED: is_input and operand.repeats,
            ZERO_IF_ABSENT: is_input and _is_computed_if_absent(stage, operand),
            BORROWS: operand.name in borrowed,
            ARANGE: not operand.path.tensor,
            BY_ROWS: operand.name in by_rows,
        }
        uses[operand.name] = [use for use in USES if wanted.get(use)]
    plain = {row: Variant(variant.routine) for row, variant in variants.items()}  # operands widen their own tiles
    first_passes = {operand.name: due[operand.nodes[0]] for operand in stage.inputs}
    weight = _GATHER_WEIGHT if any(each.path.index for each in stage.inputs) else weight_of(replace(op, formula=graph))
    buffers = list_work_buffers(plain, form)
    first = _before_queues(stage, variants, borrowed, by_rows)
    return PlannedStage(number, stage, plain, buffers, uses, first_passes, borrowed, max([*passes, 1]), weight, first)


def _before_queues(
    stage: StridedStage, variants: Mapping[Row, Variant], borrowed: Mapping[str, str], by_rows: Collection[str]
) -> set[Hashable]:
    """It goes by a row of 16-bit floats if there is one, since there every operand has a tile of its own."""
    variant = max(variants.values(), key=lambda each: len(each.widened), default=None)
    if variant is None or variant.routine is None:
        return set()
    owners = {tile: borrowed.get(each.name, each.name) for each in stage.operands for tile in each.tiles}

    def holder(tile: Tile) -> Hashable:
        return owners.get(tile.key.tensor, tile.key.tensor) if isinstance(tile.key, Access) else tile.buffer

    movable: list[Hashable] = [("work", number) for number in range(variant.count("work"))]
    movable += [
        each.name for each in sorted(stage.operands, key=lambda each: not each.repeats) if each.name not in by_rows
    ]
    return one_side(variant.routine, holder, movable)


def _borrowed(stage: StridedStage, variants: Mapping[Row, Variant]) -> dict[str, str]:
    """The pairs that may share a buffer in every row in which the output is a 16-bit float."""
    borrowed = {}
    for name in (operand.name for operand in stage.outputs if len(operand.nodes) == 1):
        routines = [each.routine for each in variants.values() if each.routine and Access(name) in each.widened]
        sources = {dict(routine.shared).get(Access(name)) for routine in routines}
        if len(sources) == 1 and (source := sources.pop()):
            borrowed[name] = source.tensor
    return borrowed


def _is_computed_if_absent(stage: StridedStage, operand: Operand) -> bool:
    """A value that several branches use is computed before them, and so is the operand of a reduction."""
    graph, computed = stage.graph, stage.guard
    for choice, side in find_guards(graph, graph.reductions())[operand.nodes[0]]:
        computed = provided(computed, graph.nodes[choice].args[0], side == 1)
    return not implies(computed, operand.guard)


def _with_own_holders(graph: Graph, strided: StridedPlan) -> Graph:
    """The host rounds a scalar to the dtype of a tensor, and knows no operands."""
    nodes = (
        node._replace(value=strided.tensor_like(node.value))
        if node.op == "stored" and isinstance(node.value, str)
        else node
        for node in graph.nodes
    )
    return replace(graph, nodes=tuple(nodes), written=strided.plan.op.formula)
