"""How a schedule's tiles hold the tensors of a formula, and what rows and columns change in its calls."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from opgen.ir.formula.access import Access
from opgen.ir.formula.graph import Graph, Reduction
from opgen.ir.shapes.values import value_shapes
from opgen.vector.steps import SPREAD, Branch, Call, Gate, Operand, Step, Tile, calls, rewrite

_STRIDED = ("Add", "Sub", "Mul", "Div")
_COMMUTING = ("Add", "Mul")


class Pass(NamedTuple):
    """One visit to the parts of a long row or column."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    reductions: tuple[int, ...]  # the nodes that it completes


class TileForm(NamedTuple):
    results: frozenset[str]  # the tensors that have one value for each result of a tile, not for each element
    kept: frozenset[str] = frozenset()  # the inputs whose tile stays in UB, so that nothing may overwrite it
    strided: bool = False  # a tile is rows and columns, so a call can take its results by strides
    passes: tuple[Pass, ...] = ()
    gated: bool = False  # in place of passes, one routine keeps running totals and returns at the first incomplete one

    def tile(self, access: Access, element: str) -> Tile:
        """Of an input."""
        return Tile(element, "kept" if access.tensor in self.kept else "input", access, access.tensor in self.results)


def find_passes(graph: Graph, inputs: tuple[str, ...], updates: Mapping[str, str]) -> tuple[Pass, ...]:
    """A pass gives the totals and the outputs that need only the totals before it, and computes all else afresh.

    So the outputs among `updates` wait for the last pass that reads any of the inputs that they overwrite.
    """
    after = {index: shape.after for index, shape in value_shapes(graph)}
    due = {name: after[index] for name, index in graph.outputs.items()}
    passes = _passes(graph, inputs, after, due)
    last = max((n for n, each in enumerate(passes) if not set(each.inputs).isdisjoint(updates.values())), default=0)
    return _passes(graph, inputs, after, due | {name: max(due[name], last) for name in updates}) if updates else passes


def _passes(
    graph: Graph, inputs: tuple[str, ...], after: Mapping[int, int], due: Mapping[str, int]
) -> tuple[Pass, ...]:
    passes = []
    for number in range(max(after.values()) + 1):
        reductions = tuple(index for index in graph.reductions() if after[index] == number + 1)
        outputs = {name: index for name, index in graph.outputs.items() if due[name] == number}
        needed = {*outputs.values(), *(graph.nodes[index].args[0] for index in reductions)}
        for index in reversed(graph.live()):
            if index in needed and not isinstance(graph.nodes[index].value, Reduction):
                needed.update(graph.nodes[index].args)
        read = {graph.nodes[index].value.tensor for index in needed if graph.nodes[index].op == "input"}
        passes.append(Pass(tuple(name for name in inputs if name in read), tuple(outputs), reductions))
    return tuple(passes)


def in_passes(steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
    """The steps up to each gate. Those of the earlier passes stand before them, but leave the totals alone."""
    earlier: tuple[Step, ...] = ()
    own: list[Step] = []
    for step in (*steps, Gate(-1)):
        if isinstance(step, Gate):
            yield (*earlier, *own)
            earlier, own = (*earlier, *_without_totals(tuple(own))), []
        else:
            own.append(step)


def _without_totals(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    return tuple(
        Branch(step.flag, _without_totals(step.then), _without_totals(step.otherwise))
        if isinstance(step, Branch)
        else step
        for step in steps
        if not (isinstance(step, Call) and step.dst.role == "total")
    )


def with_strides(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """Arithmetic takes the results as they are, in place of a tile that they were spread over."""
    writes = Counter(call.dst for call in calls(steps))
    spread: dict[Operand, Operand] = {
        call.dst: call.args[0] for call in calls(steps) if call.api == SPREAD and writes[call.dst] == 1
    }

    def change(call: Call) -> Call:
        if call.api not in _STRIDED:
            return call
        a, b = call.args
        if call.api in _COMMUTING and b not in spread:
            a, b = b, a
        return replace(call, args=(a, spread[b])) if b in spread else call

    return rewrite(steps, change)
