"""Finds the parts of a formula that take fewer calls together than apart."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from opgen.ir.formula.graph import Graph
from opgen.ir.operator import Operator

ONE_PLUS = {"erf": "VecOnePlusErf", "tanh": "VecOnePlusTanh"}


class OnePlus(NamedTuple):
    """`1 + erf(scale * x)` or the same with tanh, which is the heart of GELU."""

    function: str
    x: int
    scale: float


def without_idioms(op: Operator) -> Operator:
    """Its kernel calls the plain erf and tanh, which the user may have changed."""
    return replace(op, formula=op.formula and replace(op.formula, idioms=False))


def find_one_plus(graph: Graph, kinds: Sequence[str], output_kinds: Mapping[str, str]) -> dict[int, OnePlus]:
    """By node. Such a sum is off in its last bits, so only products may lie between it and a float output."""
    sensitive = {index for name, index in graph.outputs.items() if output_kinds[name] != "float" or not graph.idioms}
    found = {}
    for index in reversed(graph.live()):
        node = graph.nodes[index]
        if index in sensitive or node.op not in ("mul", "div", "choose"):
            sensitive.update(node.args)
        if index not in sensitive and node.op == "add":
            for one, inner in permutations(graph.nodes[arg] for arg in node.args):
                if one.op == "const" and one.value == 1 and inner.op in ONE_PLUS:
                    found[index] = OnePlus(ONE_PLUS[inner.op], *_without_factor(graph, kinds, inner.args[0]))
    return found


def _without_factor(graph: Graph, kinds: Sequence[str], index: int) -> tuple[int, float]:
    """A float node as another one times a positive constant."""
    node = graph.nodes[index]
    if kinds[index] == "float" and node.op in ("mul", "div"):
        for other, factor in (node.args, node.args[::-1]) if node.op == "mul" else (node.args,):
            constant = graph.nodes[factor]
            if constant.op == "const" and 1e-30 < constant.value < 1e30:
                return other, float(constant.value) if node.op == "mul" else 1 / constant.value
    return index, 1.0
