"""How a stage reaches a tensor: the views that lead from the tensor to the stage's space. The host evaluates them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from opgen.ir.formula.graph import Graph
from opgen.ir.formula.views import RESHAPES, Argument, DimsOf, Item, View, parts_of
from opgen.ir.shapes.patterns import StaticShape
from opgen.ir.shapes.static import StaticShapes
from opgen.stages.guards import ALWAYS, Guard


class ReducedAxes(NamedTuple):
    """As an argument: the axes of this reduction's operand."""

    node: int


@dataclass(frozen=True)
class Step:
    """A method of the host's `Access`. Two that are equal do the same in every call."""

    method: str
    key: Hashable
    arguments: tuple[Argument | ReducedAxes, ...] = field(compare=False)
    index: Path | None = None  # for `take` and `take_along`
    defined: Guard = ALWAYS  # the calls in which its arguments are sure to have a value
    cause: int = field(default=-1, compare=False)  # the node to store in the workspace to be rid of this step
    before: tuple[StaticShape, ...] = field(default=(), compare=False)  # the shapes that it starts from, inner first
    keeps_axes: bool = field(default=False, compare=False)  # a reshape that only adds or drops dims of 1


Steps = tuple[Step, ...]


@dataclass(frozen=True)
class Path:
    tensor: str  # an input, an output or a value in the workspace; empty for `arange`
    node: int  # that has its shape
    steps: Steps = ()

    def then(self, *steps: Step) -> Path:
        return replace(self, steps=joined(self.steps, steps))

    @property
    def index(self) -> Path | None:
        return next((step.index for step in self.steps if step.index), None)

    def reads(self) -> Iterator[Path]:
        return iter([self, self.index] if self.index else [self])


def joined(first: Steps, then: Steps) -> Steps:
    """Of two reshapes or two broadcasts in a row, only the second matters."""
    if not first or not then:
        return first + then
    inner, outer = first[-1], then[0]
    if inner.method == "reshape" == outer.method:
        outer = replace(outer, cause=inner.cause, before=inner.before, keeps_axes=inner.keeps_axes and outer.keeps_axes)
    elif inner.method == "broadcast_to" == outer.method:
        outer = replace(outer, before=inner.before + outer.before)
    else:
        return first + then
    return (*first[:-1], outer, *then[1:])


class StepMaker:
    """The steps for the nodes of one formula."""

    def __init__(self, graph: Graph, shapes: StaticShapes, needs: Mapping[int, Guard]) -> None:
        """`needs` has the calls that use each live node. In any other, its shape may be undefined."""
        self._nodes, self._shapes, self._needs = graph.nodes, shapes, needs
        sure = [index for index in reversed(graph.live()) if needs[index] == ALWAYS and not graph.nodes[index].on_host]
        self._by_shape = {shapes.of(index): index for index in sure}
        self._by_cover = {self._cover(index): index for index in sure if index in graph.reductions()}

    def view(self, index: int, indices: Path | None = None) -> Step:
        node = self._nodes[index]
        assert isinstance(node.value, View)
        if node.op in RESHAPES:
            return self.reshape(node.args[0], index, cause=node.args[0], keeps_axes=node.op != "reshape")
        if node.op == "broadcast_to":
            return self.broadcast(node.args[0], index)
        arguments = ((DimsOf(index),),) if node.op == "crop" else node.value.arguments
        return replace(self._step(node.op, arguments, index), index=indices, cause=index)

    def undoing(self, index: int, cause: int) -> Step:
        """From a reshape's or a transpose's result back to its operand."""
        node = self._nodes[index]
        if node.op in RESHAPES:
            return self.reshape(index, node.args[0], cause, keeps_axes=node.op != "reshape")
        return self._step(node.op.replace("permute", "unpermute"), node.value.arguments[::-1], index)

    def reshape(self, old: int, new: int, cause: int, keeps_axes: bool) -> Step:
        step = replace(self.broadcast(old, new), method="reshape", cause=cause, keeps_axes=keeps_axes)
        return replace(step, arguments=((DimsOf(new),),)) if self._needs[new] == ALWAYS else step

    def broadcast(self, old: int, new: int) -> Step:
        shape = self._shapes.of(new)
        new = self._by_shape.get(shape, new)
        return Step("broadcast_to", shape, ((DimsOf(new),),), defined=self._needs[new], before=(self._shapes.of(old),))

    def crop(self, old: int, new: int) -> Steps:
        """To the first elements along every axis, as many as the other node has."""
        if self._shapes.of(old) == self._shapes.of(new):
            return ()
        return (replace(self._step("crop", ((DimsOf(new),),), new), cause=old),)

    def spread(self, reduction: int) -> Step:
        """From a reduction's results to the elements that each is made of."""
        reduction = self.reduced(reduction)[0]
        arguments = ((DimsOf(self._nodes[reduction].args[0]),), ReducedAxes(reduction))
        return Step("spread", self.reduced(reduction)[1], arguments)

    def reduced(self, reduction: int) -> tuple[int, Hashable]:
        """One that covers the same elements, and a key that is equal for any that can stand for each other."""
        reduction = self._by_cover.get(self._cover(reduction), reduction)
        return reduction, (self._cover(reduction), self._needs[reduction])

    def part(self, concat: int, number: int, from_the_end: Argument = None) -> Step:
        """From a concat's result to the place of one operand. `from_the_end` stands in for its axis."""
        node = self._nodes[concat]
        (axis,) = node.value.arguments
        if len({self._shapes.of(arg) for arg in node.args}) == 1:
            return self._step("piece", (from_the_end or axis, len(node.args), number), concat)
        sizes = tuple(Item((DimsOf(arg),), axis) for arg in node.args)
        return self._step("part", (from_the_end or axis, sizes, number), concat)

    def _cover(self, reduction: int) -> Hashable:
        return self._shapes.of(self._nodes[reduction].args[0]), self._shapes.kept(reduction)

    def _step(self, method: str, arguments: tuple[Argument, ...], node: int) -> Step:
        parts = (part for argument in arguments for part in parts_of(argument))
        defined = ALWAYS if all(isinstance(part, int | str) for part in parts) else self._needs[node]
        return Step(method, tuple(map(self._shapes.key, arguments)), arguments, defined=defined, cause=node)

    def from_here(self, index: int, steps: Steps) -> Steps:
        """Without a first step that leaves this node's shape as it is."""
        while steps and steps[0].method in ("reshape", "broadcast_to") and steps[0].key == self._shapes.of(index):
            steps = steps[1:]
        return steps
