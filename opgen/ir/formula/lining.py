"""Whether the reductions of a formula make one stage, and how its inputs then line up. No shape has a say in that."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from opgen.base.signature import Attr
from opgen.ir.formula.graph import Graph, Node, Reduction

Keep = bool | Attr  # how a value lines up: with the reduced axes in place, without them, or as an attribute says


class Obstacle(NamedTuple):
    node: Node
    what: str  # as in "`sum(m)` reduces what is already reduced"


class Lining(NamedTuple):
    inputs: dict[str, Keep]  # whether each lines up with the reductions' operands, or with results that lack the axes
    obstacle: Obstacle | None  # the first reason why it takes more than one stage


def line_up(graph: Graph) -> Lining:
    direct: dict[int, set[str]] = {}  # the inputs whose dims a value has
    results: dict[int, set[Keep]] = {}  # how the results that it is made of line up
    inputs: dict[str, Keep] = {}
    obstacles: list[Obstacle] = []
    first: Node | None = None

    def agree(node: Node, keeps: Iterable[Keep]) -> None:
        if len(set(keeps)) > 1:
            obstacles.append(Obstacle(node, "mixes values with and without the reduced axes"))

    def settle(node: Node, index: int, keep: Keep) -> None:
        agree(node, [keep, *results[index], *(inputs.setdefault(name, keep) for name in direct[index])])

    for index in graph.live():
        node = graph.nodes[index]
        if isinstance(node.value, Reduction):
            first = first or node
            if node.value.axes != first.value.axes:
                obstacles.append(Obstacle(node, f"reduces over other axes than `{first.text}`"))
            if not direct[node.args[0]]:
                obstacles.append(Obstacle(node, "reduces what is already reduced"))
            direct[index], results[index] = set(), {_keep(node.value)}
            settle(node, node.args[0], True)
        else:
            own = {node.value.tensor} if node.op == "input" else set()
            direct[index] = own.union(*(direct[arg] for arg in node.args))
            results[index] = set().union(*(results[arg] for arg in node.args))
            agree(node, results[index])
    for index in sorted(graph.outputs.values(), key=lambda index: not results[index]):
        known = [*results[index], *(inputs[name] for name in sorted(direct[index]) if name in inputs)]
        settle(graph.nodes[index], index, known[0] if known else True)
    return Lining(inputs, obstacles[0] if obstacles else None)


def _keep(reduction: Reduction) -> Keep:
    """Leading axes may go, since broadcasting puts them back."""
    axes = reduction.axes
    return axes is None or (isinstance(axes, tuple) and axes == tuple(range(len(axes)))) or reduction.keep
