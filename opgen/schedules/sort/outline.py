"""The skeleton of a sort: it orders the last axis of the first input, and keeps as many as the first output has."""

from __future__ import annotations

from opgen.ir.formula.anchors import SORTS
from opgen.ir.formula.views import DimsOf, Item
from opgen.ir.shapes.rules import Dims
from opgen.schedules.strided.anchored_outline import AnchoredOutline


class SortOutline(AnchoredOutline):
    name = "sort"

    def results(self) -> list[int]:
        nodes, rule = self.nodes, self.op.outputs[0].shape
        keys = self.with_fellows(self.take("operand"))
        count = nodes.size(rule.dims[-1]) if isinstance(rule, Dims) and rule.dims else Item((DimsOf(keys),), -1)
        is_top_k = nodes.shape(nodes.anchor("topk", [keys], count, 1)) != nodes.shape(keys)
        largest = self.attribute("bool", "largest", "descending") or int(is_top_k)
        return [nodes.anchor(op, [keys], count, largest) for op in SORTS]
