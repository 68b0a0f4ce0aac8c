"""The skeleton of a matrix product: it multiplies the first two inputs, along the dim that both declare."""

from __future__ import annotations

import itertools

from opgen.hardware import DTYPES
from opgen.ir.formula.anchors import MATMUL
from opgen.schedules.strided.anchored_outline import FLOATS, AnchoredOutline


class MatmulOutline(AnchoredOutline):
    name = "matmul"
    dtypes = (*FLOATS, DTYPES["int8"])

    def results(self) -> list[int]:
        nodes, a, b = self.nodes, self.take("left matrix"), self.take("right matrix")
        self.require_one_dtype("left matrix", "right matrix")
        pairs = itertools.product(self._either_way(a), self._either_way(b))
        return [nodes.anchor(MATMUL, next((pair for pair in pairs if self._share_k(*pair)), (a, b)))]

    def _either_way(self, x: int) -> list[int]:
        is_matrix = len(self.nodes.shape(x).pattern.dims) > 1
        return [x, self.nodes.view("swap_axes", [x], -2, -1)] if is_matrix else [x]

    def _share_k(self, a: int, b: int) -> bool:
        left, right = (self.nodes.shape(x).pattern.dims for x in (a, b))
        return bool(left) and left[-1:] == right[-2:][:1]
