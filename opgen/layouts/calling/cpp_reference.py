"""Writes a formula as plain C++ on the arrays of `examples/array.h`, for one call."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from opgen.base.signature import Attr, Shape
from opgen.cases.facts import formula_call
from opgen.emit import cpp
from opgen.emit.names import free_identifier
from opgen.ir.formula.anchors import SCANS, SCATTERS, SORTS, Anchor
from opgen.ir.formula.graph import Graph, Node, Reduction
from opgen.ir.formula.holders import common_holder, integer_holders
from opgen.ir.formula.kinds import find_kinds, kinds_of
from opgen.ir.formula.operations import OPERATIONS, ROUNDINGS
from opgen.ir.formula.sizes import is_shape_condition
from opgen.ir.formula.views import RESHAPES, TRANSPOSES, HasDtype, Measured, Present, View
from opgen.ir.inference.operations import cuts
from opgen.ir.names import camel_case
from opgen.ir.shapes.rules import PRECEDENCE
from opgen.layouts.calling.cases import Example
from opgen.vector.plan import Plan

_LONGEST = 60  # an expression gets a name of its own beyond this
_TIGHTEST = 9
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
_OPERATORS |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_NAMES = {"neg": "Negative", "floordiv": "FloorDiv", "choose": "Where", "shl": "ShiftLeft", "shr": "ShiftRight"}
_FOLDS = {"add": "Sum", "mul": "Prod", "maximum": "Max", "minimum": "Min", "": "Last"}
# On doubles, where the host's own spelling needs its library or its integers.
_ON_DOUBLES = {
    "floordiv": "std::floor({0} / {1})",
    "shl": "{1} < 0 ? 0 : std::ldexp({0}, {1})",
    "shr": "std::floor(std::ldexp({0}, {1} < 0 ? -64 : -{1}))",
    "relu": "{0} < 0 ? 0 : {0}",
    "sign": "({0} > 0) - ({0} < 0)",
    "maximum": "{0} < {1} || std::isnan({1}) ? {1} : {0}",
    "minimum": "{0} > {1} || std::isnan({1}) ? {1} : {0}",
    "gcd": "GreatestDivisor({0}, {1})",
}


class CppReference:
    """The axes and sizes of its views are those of the example. `ids` has the C++ of each tensor and attribute."""

    def __init__(self, plan: Plan, graph: Graph, example: Example, ids: Mapping[str, str]) -> None:
        self._op, self._graph, self._example, self._ids = plan.op, graph.written or graph, example, ids
        self._call = formula_call(self._op, example.launch) if self._op.is_strided else None
        self._rows = [self._op.dtypes(row) for row in plan.variants]
        self._kinds = list(zip(*(find_kinds(self._graph, kinds_of(row)) for row in self._rows), strict=True))
        self._typed = integer_holders(self._graph)
        self._taken = {"row", "member", *ids.values()}
        self._texts: dict[int, str] = {}
        self._infix: dict[int, int] = {}  # the precedence of each text that is no call or name
        self.functions: dict[str, tuple[list[str], str]] = {}  # the elementwise ones: parameters, and value in x, y, z
        self.lines: list[str] = []
        roots = {t.name: self._graph.outputs[t.name] for t in self._op.outputs if example.tensors(t)}
        self._write(list(roots.values()))
        self.results = {name: self._texts[index] for name, index in roots.items()}

    def rounds(self, output: str) -> bool:
        """Whether a float is made whole on the way to this output, which is of integers."""
        nodes, root = self._graph.nodes, self._graph.outputs[output]
        steps = (nodes[index] for index in self._graph.reachable([root]) if nodes[index].op in (*ROUNDINGS, "cast"))
        return "float" in self._kinds[root] or any("float" in self._kinds[node.args[0]] for node in steps)

    def _arguments(self, index: int) -> Sequence[int]:
        """Of a choice that decides shapes, only the side that the example takes."""
        node = self._graph.nodes[index]
        if self._call and node.op == "choose" and is_shape_condition(self._graph.nodes, node.args[0]):
            return [node.args[1 if self._call.holds(node.args[0]) else 2]]
        return node.args

    def _write(self, roots: list[int]) -> None:
        uses = Counter(roots)
        for index in reversed(range(len(self._graph.nodes))):
            uses.update(self._arguments(index) if index in uses else ())
        for index in sorted(uses):
            node, arguments = self._graph.nodes[index], self._arguments(index)
            if len(arguments) < len(node.args) or node.op == "copy":
                self._texts[index] = self._texts[arguments[0]]
                self._infix[index] = self._infix.get(arguments[0], _TIGHTEST)
                continue
            text = self._texts[index] = self._expression(index, node)
            wanted = self._graph.variables.get(index)
            named = uses[index] > 1 or (index not in roots and (wanted or len(text) > _LONGEST))
            if named and (node.args or node.is_piece):
                name = self._texts[index] = free_identifier(
                    wanted if wanted and wanted.isascii() else "value", self._taken
                )
                self._taken.add(name)
                self._infix.pop(index, None)
                self.lines.append(f"const Array {name} = {text};")

    def _expression(self, index: int, node: Node) -> str:
        args = [self._texts[arg] for arg in node.args]
        if not node.args and node.op != "arange":
            return self._leaf(node)
        if isinstance(node.value, View):
            return self._view(index, node, args)
        if isinstance(node.value, Reduction):
            return self._reduction(node.op, args[0], node.value)
        if node.op == "cast":
            function = "Saturate" if "float" in self._kinds[node.args[0]] else "Cast"
            return f"{function}({args[0]}, {self._dtype(node.value)})"
        name = (OPERATIONS[node.op].on_bools if set(self._kinds[index]) == {"bool"} else "") or node.op
        if name in _OPERATORS:
            return self._operator(index, _OPERATORS[name])
        text = f"{self._function(name)}({', '.join(args)})"
        if name in ("pow", "floordiv", "mod") and not node.on_host and "float" not in self._kinds[index]:
            return f"Cast({text}, Dtype::INT64)"  # which drops a fraction, and gives 0 for a division by 0
        holders = {common_holder(self._typed.get(index, ()), row) for row in self._rows}
        wraps = name in ("invert", "shl") and len(holders) == 1 and None not in holders
        return f"Cast({text}, {self._dtype(holders.pop())})" if wraps else text

    def _operator(self, index: int, sign: str) -> str:
        own = PRECEDENCE.get(sign, 0)
        left, right = (
            f"({self._texts[arg]})" if self._infix.get(arg, _TIGHTEST) < max(own + side, 1) else self._texts[arg]
            for side, arg in enumerate(self._graph.nodes[index].args)
        )
        self._infix[index] = own
        return f"{left} {sign} {right}"

    def _leaf(self, node: Node) -> str:
        if node.op == "const":
            return cpp.string(node.value) if isinstance(node.value, str) else self._number(node.value)
        if isinstance(node.value, Measured | Present):
            assert self._call is not None
            return self._number(self._call.attrs[node.value.name])
        if isinstance(node.value, HasDtype):
            return f"static_cast<double>({self._dtype(node.value.holder)} == {self._dtype(node.value.dtype)})"
        if node.op == "attr":
            name = self._ids[node.value.name]
            return name if node.value.type in ("str", "float") else f"static_cast<double>({name})"
        tensor = self._ids[node.value.tensor]
        tensor += "[member]" * (node.value.tensor in self._op.lists)
        if not node.is_piece:
            return tensor
        count, axis = node.value.split
        return f"Split({tensor}, {count}, {self._listed(axis)[0]})[{node.value.piece}]"

    @staticmethod
    def _number(value: float) -> str:
        return "NAN" if math.isnan(value) else cpp.double(value)

    def _listed(self, given: Attr | str | Shape) -> Shape:
        name = given.name if isinstance(given, Attr) else given
        value: Any = self._example.values[name] if isinstance(name, str) else name
        return tuple(value) if isinstance(value, Sequence) else (value,)

    def _reduction(self, name: str, operand: str, reduction: Reduction) -> str:
        axes = None if reduction.axes is None else self._listed(reduction.axes)
        everything = axes is None or (not axes and self._op.empty_axes_reduce_all)
        keep = self._example.values[reduction.keep.name] if isinstance(reduction.keep, Attr) else reduction.keep
        listed = "ALL_AXES" if everything else cpp.braced(axes or ())
        return f"Reduce({camel_case(name)}, {operand}, {listed}{', KEEP_DIMS' * bool(keep)})"

    def _function(self, name: str) -> str:
        operation, called = OPERATIONS[name], _NAMES.get(name) or camel_case(name)
        parameters = ["a", "b", "c"][: operation.arity]
        whole = operation.typing == "bits" and name not in ("shl", "shr")
        pattern = _ON_DOUBLES.get(name) or re.sub(r"^\((.*)\)$", r"\1", operation.host)
        self.functions[called] = parameters, pattern.format(*(f"Whole({p})" if whole else p for p in "xyz"))
        return called

    def _dtype(self, target: object) -> str:
        if not isinstance(target, str):
            return f"Dtype::{str(target).upper()}"
        tensor = next(tensor for tensor in self._op.tensors if target in (tensor.name, tensor.type_variable))
        return f"row.{self._ids[tensor.name]}"

    def _view(self, index: int, node: Node, args: list[str]) -> str:
        call = self._call
        assert call is not None
        given: list[Any] = [
            None if each is None else call.numbers(each) if isinstance(each, tuple) else call.number(each)
            for each in node.value.arguments
        ]
        result, source = call.shape(index), call.shape(node.args[0]) if node.args else ()
        if node.op in RESHAPES:
            return f"Reshape({args[0]}, {cpp.braced(result)})"
        if node.op in TRANSPOSES:
            return f"Transpose({args[0]}, {cpp.braced(_permutation(node.op, len(source), given))})"
        if isinstance(node.value, Anchor):
            return self._anchor(node.op, args, given)
        match node.op:
            case "broadcast_to" | "tile":
                return f"{camel_case(node.op)}({args[0]}, {cpp.braced(given[0])})"
            case "concat":
                return f"Concat({{{', '.join(args)}}}, {given[0]})"
            case "repeat" | "take" | "take_along" | "arange":
                return f"{camel_case(node.op)}({', '.join([*args, *map(str, given)])})"
            case "piece":
                return f"Split({args[0]}, {given[1]}, {given[0]})[{given[2]}]"
        text = args[0]
        for axis, taken in _ranges(node.op, source, given).items():
            if taken != range(source[axis]):
                text = f"Slice({text}, {axis}, /* first, count, step: */ {taken.start}, {len(taken)}, {taken.step})"
        return f"Reshape({text}, {cpp.braced(result)})" if node.op == "select" else text

    def _anchor(self, op: str, args: list[str], given: list[int]) -> str:
        if op in SCANS:
            return f"Scan({_FOLDS[SCANS[op]]}, {args[0]}, {given[0]})"
        if op in SCATTERS:
            return f"Scatter({_FOLDS[SCATTERS[op]]}, {args[0]}, {args[2]}, {args[1]}, {given[0]})"
        if op in SORTS:
            order = f"Argsort({args[0]}, {given[0]}, /* largest: */ {str(bool(given[1])).lower()})"
            return order if op == "argtopk" else f"TakeAlong({args[0]}, {order}, -1)"
        return f"Matmul({', '.join(args)})"


def _permutation(view: str, rank: int, given: list[Any]) -> list[int]:
    axes = list(range(rank))
    if view == "swap_axes":
        axes[given[0]], axes[given[1]] = axes[given[1]], axes[given[0]]
    elif view == "move_axis":
        axes.insert(given[1] % rank, axes.pop(given[0]))
    return [axes[axis] for axis in given[0]] if view == "permute" else axes[::-1] if view == "reverse_axes" else axes


def _ranges(view: str, shape: Shape, given: list[Any]) -> dict[int, range]:
    """By axis: the places that a slice, or a view of that kind, takes along it."""
    whole = [range(size) for size in shape]
    if view == "window":
        windows = enumerate(cuts(given[0], given[1], given[2], len(shape)))
        return {at: whole[at][begin:][: None if size == -1 else size][::step] for at, (begin, size, step) in windows}
    if view == "flip":
        return {axis: whole[axis][::-1] for axis in given[0] or range(len(shape))}
    axis = given[0]
    if view == "crop":
        return {at: range(size) for at, size in enumerate(given[1]) if at != axis % len(shape)}
    return {axis: whole[axis][slice(*given[1:])] if view == "slice" else whole[axis][given[1] :][:1]}
