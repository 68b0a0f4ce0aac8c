"""What can be told about a formula's nodes before they are lowered."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

from opgen.base.errors import problem
from opgen.ir.formula.graph import Graph, Reduction
from opgen.ir.formula.operations import OPERATIONS, ROUNDINGS
from opgen.ir.shapes.values import ValueShape

MAX_BRANCH_DEPTH = 32

Guard = tuple[tuple[int, int], ...]  # the sides of `choose` nodes under which a node is needed

_KEEP_WHOLE = ("neg", "abs", "relu", "maximum", "minimum")


def common_guard(a: Guard, b: Guard) -> Guard:
    return a[: next((n for n, (one, other) in enumerate(zip(a, b, strict=False)) if one != other), len(b))]


def find_guards(graph: Graph, unguarded: Iterable[int] = ()) -> dict[int, Guard]:
    guards: dict[int, Guard] = dict.fromkeys([*graph.outputs.values(), *unguarded], ())
    for index in reversed(graph.live()):
        node = graph.nodes[index]
        for side, arg in enumerate(node.args):
            guard = (*guards[index], (index, side)) if node.op == "choose" and side else guards[index]
            guards[arg] = common_guard(guard, guards.get(arg, guard))
        if len(guards[index]) > MAX_BRANCH_DEPTH:
            raise problem(node.position, f"`if` and `else` nest at most {MAX_BRANCH_DEPTH} deep")
    return guards


def find_due_passes(graph: Graph, shapes: Mapping[int, ValueShape]) -> dict[int, int]:
    """The latest pass in which each node can be computed."""
    due = {index: shapes[index].after for index in graph.outputs.values()}
    for index in reversed(graph.live()):
        node = graph.nodes[index]
        needed = shapes[index].after - 1 if isinstance(node.value, Reduction) else due[index]
        for arg in node.args:
            due[arg] = min(due.get(arg, needed), needed)
    return due


def find_results(graph: Graph, inputs: Collection[str]) -> set[int]:
    """The nodes that have one value for each result of a tile, as these inputs have."""
    results: set[int] = set()
    for index in graph.live():
        node = graph.nodes[index]
        tiles = [arg for arg in node.args if not graph.nodes[arg].on_host]
        given = node.op == "input" and node.value.tensor in inputs
        if given or isinstance(node.value, Reduction) or (tiles and results.issuperset(tiles)):
            results.add(index)
    return results


def find_twins(graph: Graph, kinds: Sequence[str]) -> dict[int, int]:
    """For each node, the first that differs from it only in `keepdims`, which means nothing to a tile."""
    first: dict[object, int] = {}
    twins: dict[int, int] = {}
    for index in graph.live():
        node = graph.nodes[index]
        value = node.value.axes if isinstance(node.value, Reduction) else node.value
        twins[index] = first.setdefault((node.op, kinds[index], repr(value), *map(twins.get, node.args)), index)
    return twins


def whole_numbers(graph: Graph) -> set[int]:
    """The float nodes that have been rounded, so that truncating them would change nothing."""
    whole: set[int] = set()
    for index in graph.live():
        node = graph.nodes[index]
        rounded = node.op in ROUNDINGS or (node.op == "const" and type(node.value) is int)
        if rounded or (node.op in _KEEP_WHOLE and whole.issuperset(node.args)):
            whole.add(index)
    return whole


def zero_sign_matters(graph: Graph) -> set[int]:
    """The nodes whose -0 could turn into -inf further on."""
    matters: set[int] = set()
    for index in reversed(graph.live()):
        node = graph.nodes[index]
        if index in matters and node.args and not OPERATIONS[node.op].hides_zero_sign:
            matters.update(node.args)
        if node.op in ("div", "floordiv", "rsqrt", "pow"):
            matters.add(node.args[1 if node.op in ("div", "floordiv") else 0])
    return matters


def scan_depths(graph: Graph) -> dict[int, int]:
    """For each scan, in order: how many scans in a row its operand is computed from."""
    depths: dict[int, int] = {}
    for index in graph.scans():
        depths[index] = max((depths[each] + 1 for each in graph.reachable([index]) if each in depths), default=0)
    return depths
