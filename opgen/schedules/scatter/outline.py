"""The skeleton of a scatter: it adds updates to zeros, or to the input whose shape the first output takes."""

from __future__ import annotations

from opgen.hardware.dtypes import INT32, INT64
from opgen.ir.formula.views import DimsOf, Item, Size
from opgen.ir.operator import Tensor
from opgen.ir.shapes.rules import Arithmetic, Dims, Same
from opgen.schedules.strided.anchored_outline import AnchoredOutline


def _counts_a_dim(tensor: Tensor) -> bool:
    return tensor.values is not None and isinstance(tensor.values.most, Arithmetic)


class ScatterOutline(AnchoredOutline):
    name = "scatter"

    def results(self) -> list[int]:
        indices = self.take("indices", self._index_input(), (INT32, INT64))
        target, updates = self._target(), self.take("updates")
        if "target" in self.taken:
            self.require_one_dtype("target", "updates")
        axis = self.attribute("int", "axis", "dim") or self._differing_axis(target, updates)
        run, dims = self.nodes.shape(indices).pattern
        if run is None and len(dims) == 1:
            indices = self._for_each_row(indices, updates, axis)
        return [self.nodes.anchor("scatter_add", [target, self.with_fellows(updates), indices], axis)]

    def _index_input(self) -> Tensor:
        integers = [each for each in self.left if all(dtype.kind == "int" for dtype in self.column(each.name))]
        ranged = [each for each in integers if each.values]
        found = [each for each in ranged if _counts_a_dim(each)] or ranged or integers
        if len(found) != 1:
            hint = "Give one integer input, and no other, a range such as `values: [0, V - 1]`"
            raise self.misfit("the spec does not show which input has the indices", hint)
        return found[0]

    def _target(self) -> int:
        output = self.op.outputs[0]
        rule, nodes = output.shape, self.nodes
        assert isinstance(rule, Same | Dims)
        name = output.in_place or (rule.source if isinstance(rule, Same) else None)
        start = next((each for each in self.left if each.name == name), None)
        if start and len(self.left) > 1:
            return self.take("target", start)
        return nodes.together([nodes.blank(nodes.sizes(rule), output.declared)])

    def _differing_axis(self, target: int, updates: int) -> int:
        """The first along which the declared shapes differ."""
        (run, own), (_, given) = self.nodes.shape(target).pattern, self.nodes.shape(updates).pattern
        first = next((axis for axis, (a, b) in enumerate(zip(own, given, strict=False)) if a != b), 0)
        return first if run is None else first - len(own)

    def _for_each_row(self, ids: int, updates: int, axis: Size) -> int:
        nodes = self.nodes
        ids = nodes.view("reshape", [ids], (Item((DimsOf(updates),), axis),))
        last = nodes.view("broadcast_to", [ids], (DimsOf(nodes.view("move_axis", [updates], axis, -1)),))
        return nodes.view("move_axis", [last], -1, axis)
