"""Names for the operands of stages and for the values in the workspace. Each stands for one tensor in all stages."""

from __future__ import annotations

import itertools
from collections.abc import Collection

from opgen.ir.formula.graph import Graph
from opgen.ir.inference.program import PARTICIPLES
from opgen.ir.operator import Operator
from opgen.stages.access import Path

_RESULTS = {"topk": "sorted", "argtopk": "places", "matmul": "product"}


class OperandNames:
    def __init__(self, op: Operator, graph: Graph) -> None:
        self._graph = graph
        self.tensors = {name: name for name in op.tensor_names}  # by operand: the tensor that it is a view of
        self.tensors |= {attr.name: "an attribute" for attr in op.attrs}
        self.nodes: dict[str, int] = {}  # of the values in the workspace
        self._held: dict[tuple[int, str], str] = {}

    def held(self, index: int, role: str) -> str:
        """For a tile that a sort, a scatter or a product gives, or that it takes in this role."""
        if (index, role) not in self._held:
            op = self._graph.nodes[index].op
            plain = role or _RESULTS.get(op, "scattered")
            wanted = role or self._graph.variables.get(index, plain)
            name = self._held[index, role] = self._free(plain if wanted in self.tensors else wanted, None, ())
            self.tensors[name] = "a tile in UB"
        return self._held[index, role]

    def stored(self, index: int) -> str:
        if index not in self.nodes.values():
            node = self._graph.nodes[index]
            wanted = self._graph.variables.get(index, "value" if node.op == "copy" else f"{node.op}_value")
            name = self._free(f"{wanted}_kept" if wanted in self.tensors else wanted, None, ())
            self.tensors[name], self.nodes[name] = name, index
        return next(name for name, own in self.nodes.items() if own == index)

    def operand(self, path: Path, label: str, taken: Collection[str]) -> str:
        """`label` is the formula's name for the view, if it has one, and `taken` are the stage's other operands."""
        tensor = path.tensor
        wanted = label if label and self.tensors.get(label, tensor) == tensor else tensor or "arange"
        if label not in ("", wanted) and (wanted in taken or (path.steps[:1] and path.steps[0].method == "piece")):
            wanted += f"_{label}"
        if wanted in taken and (view := next((step.method for step in path.steps if step.method in PARTICIPLES), "")):
            wanted += f"_{PARTICIPLES[view]}"
        name = self._free(wanted, tensor, taken)
        self.tensors[name] = tensor
        return name

    def _free(self, wanted: str, tensor: str | None, taken: Collection[str]) -> str:
        names = itertools.chain([wanted], (f"{wanted}_{number}" for number in itertools.count(2)))
        return next(name for name in names if name not in taken and self.tensors.get(name, tensor) == tensor)
