"""Writes a formula as Python that needs only NumPy and the example's harness.py."""

from __future__ import annotations

import json
import keyword
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from opgen.base.signature import Attr
from opgen.ir.formula.graph import Graph, Node, Reduction
from opgen.ir.formula.holders import Holders, common_holder, dtype_of, integer_holders, unrounded_holders
from opgen.ir.formula.kinds import find_kinds, kinds_of, widest
from opgen.ir.formula.operations import OPERATIONS, ROUNDINGS, SEARCHES
from opgen.ir.formula.views import VIEWS, HasDtype
from opgen.vector.plan import Plan

_LONGEST = 70  # an expression gets a name of its own beyond this
_TAKEN = frozenset({"np", "harness", "given", "dtypes", "float", *keyword.kwlist})
# Python's own numbers refuse to divide by zero, and add two conditions up to 2.
_UFUNCS = {"add": "np.add({0}, {1})", "mul": "np.multiply({0}, {1})", "div": "np.divide({0}, {1})"}


def literal(value: Any) -> str:
    if isinstance(value, tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return json.dumps(value) if isinstance(value, str) and value.isascii() else ascii(value)


def data_range(graph: Graph | None) -> tuple[float, float]:
    """Positive numbers where an input goes straight into a function that is undefined or huge for others."""
    nodes = graph.nodes if graph else ()
    for node in nodes:
        side = OPERATIONS[node.op].positive if node.op in OPERATIONS else None
        if side is not None and _is_input(nodes, node.args[side]):
            exponent = nodes[node.args[-1]]
            if node.op != "pow" or type(exponent.value) is not int or exponent.value < 0:
                return 0.25, 2.0
    return -2.0, 2.0


def _is_input(nodes: Sequence[Node], index: int) -> bool:
    """Or a view of one."""
    while nodes[index].op in VIEWS and nodes[index].args:
        index = nodes[index].args[0]
    return nodes[index].op == "input"


def _kinds(plan: Plan, graph: Graph) -> list[list[str]]:
    """The kind of each node, for each way in which the rows combine kinds."""
    signatures = dict.fromkeys(tuple(kinds_of(plan.op.dtypes(row)).items()) for row in plan.variants)
    return [find_kinds(graph, dict(kinds)) for kinds in signatures]


def takes_wide_longs(plan: Plan) -> bool:
    """Whether int64 inputs can be drawn from their whole range: the formula never goes on with one in another type."""
    graph, found = plan.op.maths, False
    if graph is None:
        return False
    nodes = {index: graph.nodes[index] for index in graph.live()}
    operands = {arg for node in nodes.values() for arg in node.args}
    for kinds in _kinds(plan, graph):
        for index, node in nodes.items():
            found |= node.op == "input" and kinds[index] == "long"
            met = [kinds[arg] for arg in node.args]
            if node.has_indices:  # such indices would nearly all be out of range
                return False
            if "long" in met and node.op not in SEARCHES:
                narrows = kinds[index] in ("int", "float") and (node.op != "cast" or index in operands)
                if narrows or "float" in met:
                    return False
    return found


class ReferenceWriter:
    """`lines` is the body of `reference(given, dtypes)`, which for lists speaks of one member."""

    def __init__(self, plan: Plan, graph: Graph) -> None:
        self._op, self._graph = plan.op, graph
        self._kinds = list(zip(*_kinds(plan, graph), strict=True))
        self._rows = [plan.op.dtypes(row) for row in plan.variants]
        self._unrounded, self._typed = unrounded_holders(graph), integer_holders(graph)
        self._taken = set(_TAKEN)
        self._texts: dict[int, str] = {}
        self._infix: set[int] = set()
        self._uses = Counter[int]()
        self._lines: list[str] = []

    def lines(self) -> list[str]:
        graph = self._graph
        live = graph.live()
        self._uses.update([*(arg for index in live for arg in graph.nodes[index].args), *graph.outputs.values()])
        for index in live:
            node = graph.nodes[index]
            if not node.is_piece:
                self._lines += self._define(index, node)
            elif index not in self._texts:
                self._lines.append(self._split(node.value.tensor, live))
        results = (f'"{tensor.declared}": {self._texts[graph.outputs[tensor.name]]}' for tensor in self._op.outputs)
        return [*self._lines, "return {" + ", ".join(results) + "}"]

    def _define(self, index: int, node: Node) -> list[str]:
        """Gives the node its text, and a line of its own if it deserves one."""
        text = self._texts[index] = self._expression(index, node)
        name = node.value.tensor if node.op == "input" else node.value.name if node.op == "attr" else None
        name = name or self._graph.variables.get(index)
        if not name and (node.op == "const" or (self._uses[index] < 2 and len(text) <= _LONGEST)):
            return []
        self._texts[index] = self._name(index, name)
        self._infix.discard(index)
        return [f"{self._texts[index]} = {text}"]

    def _name(self, index: int, wanted: str | None) -> str:
        return self._claim(wanted, f"value{len(self._lines)}")

    def _claim(self, wanted: str | None, otherwise: str) -> str:
        name = wanted if wanted and wanted.isascii() and not wanted.startswith("_") else otherwise
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _split(self, source: str, live: list[int]) -> str:
        """The line that names all the pieces of an input."""
        count, axis = self._graph.splits[source]
        names = ["_"] * count
        for index in live:
            node = self._graph.nodes[index]
            if node.is_piece and node.value.tensor == source:
                number = node.value.piece
                wanted = self._graph.variables.get(index, f"{source}_{number}")
                names[number] = self._texts[index] = self._claim(wanted, f"piece{number}")
        along = self._argument(axis if isinstance(axis, Attr) else axis[0])
        return f'{", ".join(names)} = np.split(given["{source}"], {count}, axis={along})'

    def _meets_long(self, node: Node, arg: int) -> bool:
        """Whether this operand is an int32 tensor only where the operation is in int64."""
        if arg not in node.operands or self._graph.nodes[arg].on_host:
            return False
        rows = zip(*(self._kinds[each] for each in (arg, *node.operands)), strict=True)
        return {widest(row) for row in rows if row[0] == "int"} == {"long"}

    def _expression(self, index: int, node: Node) -> str:
        if node.op == "input" and node.value.tensor in self._op.constants:
            return f'np.array(given["{node.value.tensor}"])'
        if isinstance(node.value, HasDtype):
            return f'{self._dtype(node.value.holder)} == "{node.value.dtype}"'
        if node.op in ("input", "attr"):
            return f'given["{node.value.tensor if node.op == "input" else node.value.name}"]'
        if node.op == "const":
            return literal(node.value)
        # Before version 2, NumPy stays in int32 beside an int64 scalar that is small enough.
        widened = [arg for arg in node.args if self._meets_long(node, arg)]
        args = [f"harness.long({self._texts[arg]})" if arg in widened else self._texts[arg] for arg in node.args]
        if OPERATIONS[node.op].typing == "compare":
            for side in (side for side in (0, 1) if self._graph.nodes[node.args[side]].on_host):
                if dtype := self._held_as(self._unrounded.get(node.args[1 - side], ()), "float", 2):
                    args[side] = f"harness.like({args[side]}, {dtype})"
        pattern = OPERATIONS[node.op].numpy
        if node.on_host and node.op in _UFUNCS and (node.op == "div" or "bool" in self._kinds[index]):
            pattern = _UFUNCS[node.op]
        if pattern.startswith("{0}"):
            self._infix.add(index)
            bare = {arg for arg, text in zip(node.args, args, strict=True) if text == self._texts[arg]} & self._infix
            enclosed = (f"({text})" if arg in bare else text for arg, text in zip(node.args, args, strict=True))
            return pattern.format(*enclosed)
        if node.op == "cast":
            call = f"harness.rounded({args[0]}, {self._dtype(node.value)})"
        elif isinstance(node.value, Reduction):
            axes, keep = (self._argument(part) for part in node.value)
            empty = "" if self._op.empty_axes_reduce_all else ", empty_is_all=False"
            call = f"harness.reduce(np.{node.op}, {args[0]}, {axes}, {keep}{empty})"
        elif node.op == "pow" and node.on_host:
            call = f"harness.scalar_power({', '.join(args)})"
        elif node.op in ROUNDINGS and set(self._kinds[index]) != {"float"}:
            call = f"harness.whole({pattern.removesuffix('({0})')}, {args[0]})"
        else:
            if OPERATIONS[node.op].typing == "real" and set(self._kinds[node.args[0]]) != {"float"}:
                args[0] = f"harness.real({args[0]})"
            call = pattern.format(*args)
        if node.op in ("invert", "shl") and (dtype := self._held_as(self._typed.get(index, ()), "int", 2)):
            call = f"harness.rounded({call}, {dtype})"
        return f"{call}.item()" if node.on_host else call  # a Python number leaves the precision to the tensors

    def _held_as(self, holders: Holders, kind: str, size: int) -> str:
        """The dtype that these share, if in some row it is of this kind and at most this size."""
        shared = {common_holder(holders, dtypes) for dtypes in self._rows}
        holder = shared.pop()
        if holder is None or shared:
            return ""
        column = [dtype_of(holder, dtypes) for dtypes in self._rows]
        return self._dtype(holder) if any(dtype.kind == kind and dtype.size <= size for dtype in column) else ""

    def _dtype(self, target: object) -> str:
        if not isinstance(target, str):
            return f'"{target}"'
        tensors = sorted(self._op.tensors, key=lambda tensor: tensor.optional)
        tensor = next(tensor for tensor in tensors if target in (tensor.name, tensor.type_variable))
        return f'dtypes["{tensor.declared}"]'

    @staticmethod
    def _argument(part: object) -> str:
        name = part.name if isinstance(part, Attr) else part
        return f'given["{name}"]' if isinstance(name, str) else literal(part)
