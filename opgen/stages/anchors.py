"""What decides the space in which a value is computed: a reduction, concat, scan, sort, scatter or product."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from typing import NamedTuple

from opgen.ir.formula.anchors import MATMUL, SCANS, SORTS, Anchor
from opgen.ir.formula.graph import Graph, Reduction
from opgen.ir.formula.sizes import is_shape_condition
from opgen.ir.formula.views import INDEXINGS, RESHAPES, View
from opgen.ir.shapes.static import StaticShapes
from opgen.stages.access import StepMaker


class Seam(NamedTuple):
    """A concat, whose operands each give a part of the value."""

    concat: int
    reshaped: bool = False  # the value has its elements in another shape
    stretched: bool = False  # the value may be a broadcast of it


class Anchors:
    def __init__(self, graph: Graph, shapes: StaticShapes, steps: StepMaker, stored: Collection[int]) -> None:
        self._nodes, self._shapes, self._steps, self._stored = graph.nodes, shapes, steps, stored
        self._reductions: dict[int, int | None] = {}
        self._seams: dict[int, Seam | None] = {}
        self._fused: dict[int, int | None] = {}
        for index in graph.live():
            self._fused[index] = self._find_fused(index)
            self._reductions[index], self._seams[index] = self._find_reduction(index), self._find_seam(index)

    def reduction(self, index: int) -> int | None:
        """One for which the value has an element for each result, in their order."""
        return self._reductions[index]

    def seam(self, index: int) -> Seam | None:
        return self._seams[index]

    def fused(self, index: int) -> int | None:
        """The scan, sort, scatter or product that the value is elementwise work on. Of several, the last."""
        return self._fused[index]

    def key(self, anchor: int | None) -> Hashable:
        """Equal for those that one stage computes together: a sort's values and places, or scans along one axis."""
        if anchor is None:
            return None
        node = self._nodes[anchor]
        if node.op in SCANS:
            return self._shapes.of(anchor), self._shapes.key(node.value.arguments[0])
        return (node.args, node.value) if node.op in SORTS else anchor

    def is_plain_view(self, index: int) -> bool:
        """Whether strides alone lead from its operand to it."""
        node = self._nodes[index]
        is_view = node.moves and node.op not in ("copy", "concat", "arange", *INDEXINGS)
        return is_view and index not in self._stored

    def _inline_operands(self, index: int) -> list[int]:
        """Those that the stage computes with it, and whose elements stay in their order."""
        node = self._nodes[index]
        if node.on_host or (isinstance(node.value, View) and node.op not in (*RESHAPES, "copy")):
            return []
        return [arg for arg in node.args if arg not in self._stored and self._nodes[arg].op != "copy"]

    def _find_reduction(self, index: int) -> int | None:
        node, shapes = self._nodes[index], self._shapes
        if isinstance(node.value, Reduction):
            return index
        alike = (a for a in self._inline_operands(index) if node.op in RESHAPES or shapes.of(a) == shapes.of(index))
        found = [reduction for arg in alike if (reduction := self._reductions[arg]) is not None]
        if node.op == "choose" and (len(found) < 2 or len({self._steps.reduced(each)[1] for each in found}) > 1):
            return None
        return max(found, default=None)

    def _find_fused(self, index: int) -> int | None:
        """A scan or a product may be broadcast, since its operands then can be."""
        node = self._nodes[index]
        if isinstance(node.value, View | Reduction):
            return index if isinstance(node.value, Anchor) else None
        found = [
            anchor
            for arg in self._inline_operands(index)
            if (anchor := self._fused[arg]) is not None
            and (self._nodes[anchor].op in (*SCANS, MATMUL) or self._shapes.of(arg) == self._shapes.of(index))
        ]
        branches = node.op == "choose" and is_shape_condition(self._nodes, node.args[0])
        if branches and (len(found) < 2 or self.key(found[0]) != self.key(found[1])):
            return None
        return max(found, default=None)

    def _find_seam(self, index: int) -> Seam | None:
        node = self._nodes[index]
        if node.op == "concat" and len(node.args) > 1:
            return Seam(index)
        if node.op == "choose" or isinstance(node.value, Reduction):
            return None
        for arg, seam in ((arg, seam) for arg in self._inline_operands(index) if (seam := self._seams[arg])):
            stretches = node.op not in RESHAPES and self._shapes.of(arg) != self._shapes.of(index)
            seam = Seam(seam.concat, seam.reshaped or node.op in RESHAPES, seam.stretched or stretches)
            if not (seam.reshaped and seam.stretched):
                return seam
        return None
