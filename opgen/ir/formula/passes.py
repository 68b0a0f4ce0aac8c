"""Orders a formula around its reductions. A reduction takes one pass over its operand; what uses it comes later."""

from __future__ import annotations

from opgen.ir.formula.graph import Graph, Reduction


class Passes:
    def __init__(self, graph: Graph) -> None:
        self.after: dict[int, int] = {}  # for each node, how many passes must be complete before it is known
        self.reduced: set[int] = set()  # the nodes that depend on tensors only through reductions
        self.due: dict[int, int] = {}  # the latest pass in which each node can be computed
        live = graph.live()
        for index in live:
            node = graph.nodes[index]
            reduces = isinstance(node.value, Reduction)
            self.after[index] = max((self.after[arg] for arg in node.args), default=0) + reduces
            tensors = [arg for arg in node.args if not graph.nodes[arg].on_host]
            if reduces or (tensors and self.reduced.issuperset(tensors)):
                self.reduced.add(index)
        self.count = max(self.after.values())
        self.due = {index: self.after[index] for index in graph.outputs.values()}
        for index in reversed(live):
            node = graph.nodes[index]
            needed = self.after[index] - 1 if isinstance(node.value, Reduction) else self.due[index]
            for arg in node.args:
                self.due[arg] = min(self.due.get(arg, needed), needed)
