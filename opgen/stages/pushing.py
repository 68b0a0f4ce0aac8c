"""Pushes the views of a formula down to its inputs, which leaves elementwise work and reductions over one space."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from dataclasses import replace
from typing import NamedTuple

from opgen.base.errors import problem
from opgen.ir.formula.access import Access
from opgen.ir.formula.anchors import MATMUL, SCANS, Anchor
from opgen.ir.formula.drafts import Table
from opgen.ir.formula.graph import Graph, Reduction
from opgen.ir.formula.views import INDEXINGS, Calculation, DimsOf, Length, View
from opgen.ir.shapes.patterns import Pattern, StaticShape
from opgen.ir.shapes.polynomials import ONE
from opgen.ir.shapes.static import StaticShapes
from opgen.stages.access import Path, Step, StepMaker, Steps, joined
from opgen.stages.anchors import Anchors
from opgen.stages.naming import OperandNames

MAX_OPERANDS = 24  # that a stage reads


class Reduced(NamedTuple):
    """What a stage reduces: the axes of this reduction's operand, and the steps from there to the stage's space."""

    node: int
    key: Hashable
    steps: Steps

    def same_as(self, other: Reduced) -> bool:
        return (self.key, self.steps) == (other.key, other.steps)


class Formula:
    """A strided formula, with what all its stages go by."""

    def __init__(
        self, graph: Graph, shapes: StaticShapes, steps: StepMaker, names: OperandNames, stored: Collection[int]
    ) -> None:
        """`stored` are the nodes that go through the workspace wherever they are used."""
        self.graph, self.shapes, self.steps, self.names, self.stored = graph, shapes, steps, names, stored
        self.anchors = Anchors(graph, shapes, self.steps, stored)


class Pusher:
    """Builds the nodes of one stage, in a table that may hold those of others."""

    def __init__(
        self, formula: Formula, table: Table, reduced: Reduced | None = None, anchor: int | None = None, *, feeds: bool
    ) -> None:
        """A stage that has an `anchor`, or `feeds` one, takes the results of reductions from the workspace."""
        self.feeds, self._anchor, self._reduces = feeds, anchor, anchor is None and not feeds
        self.anchor_steps: Steps | None = None  # from the anchor to the stage's space
        self.held: dict[int, int] = {}  # the results of a sort, a scatter or a product, each with its node here
        self._formula, self._nodes, self._steps, self._table = formula, formula.graph.nodes, formula.steps, table
        self._built: dict[tuple[int, Steps], int] = {}
        self._own: int | None = None
        self.reduced = reduced
        self.operands: dict[Path, int] = {}  # each with its node

    def root(self, index: int, steps: Steps, own: int | None) -> int:
        """`own` is the node that the stage is to store, and so cannot read."""
        self._own = own
        return self._build(index, steps)

    def _build(self, index: int, steps: Steps, label: str = "") -> int:
        """The node for a value, seen through the steps. `label` is the formula's name for a view of it."""
        if self._nodes[index].on_host:
            return index
        steps = self._steps.from_here(index, steps)
        if index != self._own and not self._is_inline(index, steps):
            return self._operand(Path(self._formula.names.stored(index), index, steps), index, label)
        if (index, steps) not in self._built:
            self._built[index, steps] = self._inline(index, steps, label)
        return self._built[index, steps]

    def _is_inline(self, index: int, steps: Steps) -> bool:
        node, formula = self._nodes[index], self._formula
        if index in formula.stored or node.op == "copy":
            return False
        if node.op == "concat":
            return self._piece_of(index, steps) is not None
        if isinstance(node.value, Anchor):
            is_own = formula.anchors.key(index) == formula.anchors.key(self._anchor)
            stretches = node.op in (*SCANS, MATMUL) and all(step.method == "broadcast_to" for step in steps)
            return is_own and (not steps or stretches) and self.anchor_steps in (None, steps)
        anchor = None if isinstance(node.value, View) else formula.anchors.reduction(index)
        if anchor is None:
            return True
        reduced = self._as_reduced(anchor, index, steps) if self._reduces else None
        return reduced is not None and (self.reduced is None or reduced.same_as(self.reduced))

    def _inline(self, index: int, steps: Steps, label: str) -> int:
        node = self._nodes[index]
        if node.op in ("input", "arange"):
            return self._operand(Path(node.value.tensor if node.op == "input" else "", index, steps), index, label)
        if node.op == "concat":
            piece = self._piece_of(index, steps)
            assert piece is not None
            return self._build(*piece)
        if isinstance(node.value, Anchor):
            self.anchor_steps = steps
            if node.op in SCANS:
                return self._like(index, (self._build(node.args[0], steps),), Anchor((-1,)))
            name = self._formula.names.held(index, "")
            self.held[index] = self._table.add("input", (), Access(name), node.text, node.position)
            return self.held[index]
        if isinstance(node.value, View):
            indices = self._indices(node.args[1]) if node.op in INDEXINGS else None
            own = () if node.op == "copy" else (self._steps.view(index, indices),)
            return self._build(node.args[0], joined(own, steps), label or self._formula.graph.variables.get(index, ""))
        if isinstance(node.value, Reduction):
            reduced = self._as_reduced(index, index, steps)
            assert reduced is not None
            self.reduced = self.reduced or reduced
            return self._like(index, (self._build(node.args[0], reduced.steps),), Reduction((-1,), True))
        args = (self._build(arg, joined((self._steps.broadcast(arg, index),), steps)) for arg in node.args)
        return self._like(index, tuple(args), node.value)

    def _like(self, index: int, args: tuple[int, ...], value: object) -> int:
        node, table = self._nodes[index], self._table
        new = table.add(node.op, args, value, node.text, node.position)
        if index in self._formula.graph.variables:
            table.variables.setdefault(new, self._formula.graph.variables[index])
        return new

    def _operand(self, path: Path, index: int, label: str) -> int:
        if path not in self.operands:
            node = self._nodes[index]
            if len(self.operands) == MAX_OPERANDS:
                message = f"one stage would read more than {MAX_OPERANDS} tensors or views of them"
                raise problem(node.position, message, "Keep a value halfway in the workspace, as in `h = copy(h)`")
            taken = [self._table.nodes[each].value.tensor for each in self.operands.values()]
            name = self._formula.names.operand(path, label, taken)
            self.operands[path] = self._table.add("input", (), Access(name), node.text, node.position)
        return self.operands[path]

    def _indices(self, index: int) -> Path:
        """Scalar code reads them from GM, so those that are computed go through the workspace."""
        start, steps = index, Steps()
        while self._formula.anchors.is_plain_view(index):
            steps, index = joined((self._steps.view(index),), steps), self._nodes[index].args[0]
        if self._nodes[index].op == "input":
            return Path(self._nodes[index].value.tensor, index, self._steps.from_here(index, steps))
        index, steps = (start, ()) if self._nodes[index].on_host else (index, self._steps.from_here(index, steps))
        return Path(self._formula.names.stored(index), index, steps)

    def _piece_of(self, concat: int, steps: Steps) -> tuple[int, Steps] | None:
        """The operand of a concat that the steps pick out, if they do, and the steps from there."""
        node = self._nodes[concat]
        if len(node.args) == 1:
            return node.args[0], steps
        stretched = bool(steps) and steps[0].method == "broadcast_to"
        cut, rest = steps[stretched : stretched + 1], steps[stretched + 1 :]
        axis = axis_from_the_end(self._formula, concat)
        for number, arg in enumerate(node.args):
            if cut == (self._steps.part(concat, number, axis),):
                beside = Step(
                    "broadcast_beside", (steps[0].key, axis), (axis, *steps[0].arguments), None, steps[0].defined
                )
                return arg, (beside, *rest) if stretched else rest
        return None

    def _as_reduced(self, reduction: int, result: int, steps: Steps) -> Reduced | None:
        """None unless the steps take each element of `result` back to those that the reduction made it of."""
        shapes, (reduction, key) = self._formula.shapes, self._steps.reduced(reduction)
        operand, shape = self._nodes[reduction].args[0], shapes.of(result)
        if steps and steps[0].method == "reshape":
            assert isinstance(steps[0].key, StaticShape)
            shape, steps = steps[0].key, steps[1:]
        if not steps or any(step.method not in ("reshape", "broadcast_to") for step in steps[1:]):
            return None
        if steps[0].method == "spread":
            return Reduced(reduction, key, steps[1:]) if steps[0].key == key else None
        whole = steps[0].key
        if steps[0].method != "broadcast_to" or not isinstance(whole, StaticShape):
            return None
        to_one = self._nodes[reduction].value.axes is None and not _without_leading_ones(shape).dims
        if not to_one and _without_leading_ones(shape) != _without_leading_ones(shapes.kept(reduction)):
            return None
        steps = self._steps.from_here(operand, (replace(steps[0], before=(shapes.of(operand),)), *steps[1:]))
        return Reduced(reduction, key, steps) if shapes.of(operand).fits(whole) else None


def axis_from_the_end(formula: Formula, concat: int) -> int | Calculation:
    """A concat's axis, as it is in whatever the concat is broadcast to."""
    (axis,) = formula.graph.nodes[concat].value.arguments
    run, dims = formula.shapes.of(concat).pattern
    if isinstance(axis, int) and (axis < 0 or not run):
        return axis if axis < 0 else axis - len(dims)
    rank = Length((DimsOf(concat),))
    return Calculation("-", Calculation("%", axis, rank), rank)


def _without_leading_ones(shape: StaticShape) -> Pattern:
    run, dims = shape.pattern
    while not run and dims[:1] == (ONE,):
        dims = dims[1:]
    return Pattern(run, dims)
