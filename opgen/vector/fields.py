"""The scalars that tiling passes to the kernel, and the integers among them that it must check."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgen.base.signature import Attr, Row
from opgen.hardware.dtypes import INT32
from opgen.ir.formula.graph import Graph, Node
from opgen.ir.formula.kinds import WHOLE, find_kinds
from opgen.ir.formula.operations import OPERATIONS
from opgen.vector.analysis import Guard, find_guards
from opgen.vector.routine import Routine
from opgen.vector.steps import FLOAT, INT, LONG, REDUCED_COUNT, scalars


class Field(NamedTuple):
    """A scalar in the tiling data: a node of the formula or, in a skeleton, an attribute."""

    type: str
    source: int | Attr


class Limit(NamedTuple):
    """Tiling refuses attributes with which a node is no integer of this type, where the kernel would use it."""

    node: int
    type: str
    flags: tuple[tuple[int, bool], ...]  # the conditions of the branches that use it, and how each must come out


class RowGroup(NamedTuple):
    """Dtype rows that get the same calls."""

    rows: Sequence[Row]
    graph: Graph  # the formula, resolved for them
    routine: Routine


class HostScalars(NamedTuple):
    fields: tuple[Field, ...] = ()
    exact: frozenset[int] = frozenset()  # the nodes that the host computes in int64. Other numbers are doubles
    limits: tuple[tuple[Limit, tuple[Row, ...]], ...] = ()


def host_scalars(graph: Graph, groups: Sequence[RowGroup]) -> HostScalars:
    """`graph` has the nodes of all the groups."""
    uses = [_uses(group.routine) for group in groups]
    types = {
        node: next(type for type in (LONG, INT, FLOAT, "bool") if any(type in own.get(node, ()) for own in uses))
        for node in sorted(set().union(*uses))
    }
    fields = tuple(Field(type, node) for node, type in types.items())
    kinds = find_kinds(graph, {}) if fields else []
    needed = graph.reachable(types)
    exact = _exact_nodes(graph, kinds, needed, types)
    limits: dict[Limit, list[Row]] = {}
    for group, own in zip(groups, uses, strict=True) if exact else ():
        # An integer is checked where it leaves int64: for a field, a double or a comparison.
        nodes = {index: graph.nodes[index] for index in graph.reachable(own)}
        leaving = {arg for index, each in nodes.items() if index not in exact for arg in each.args}
        leaving |= {each.args[0] for each in nodes.values() if each.operands != each.args}
        guards = find_guards(group.graph)
        for node in sorted(exact.intersection([*own, *leaving])):
            type = INT if node in own and INT in (types[node], *own[node]) else LONG
            if not _always_fits(graph.nodes[node], kinds, type):
                limits.setdefault(Limit(node, type, _flags(graph, guards[node], needed)), []).extend(group.rows)
    return HostScalars(fields, exact, tuple((limit, tuple(rows)) for limit, rows in sorted(limits.items())))


def _uses(routine: Routine) -> dict[int, set[str]]:
    uses: dict[int, set[str]] = {}
    for scalar in scalars(routine.steps):
        if scalar.node is not None and scalar.node != REDUCED_COUNT:
            uses.setdefault(scalar.node, set()).add(LONG if scalar.word else scalar.type)
    return uses


def _exact_nodes(graph: Graph, kinds: Sequence[str], needed: Sequence[int], types: Mapping[int, str]) -> frozenset[int]:
    """The integers that the kernel takes as such or that have their bits looked at, and all that they are made of."""
    exact = {
        node
        for node, type in types.items()
        if type == LONG or (type == INT and not _always_fits(graph.nodes[node], kinds, INT))
    }
    for index in reversed(needed):
        node = graph.nodes[index]
        typing = OPERATIONS[node.op].typing if node.args else ""
        on_integers = all(kinds[arg] in WHOLE for arg in node.args)
        if kinds[index] in WHOLE and (typing == "bits" or node.op in ("floordiv", "mod")):
            exact.add(index)
        if (index in exact and kinds[index] in WHOLE) or (
            typing == "compare" and on_integers and _is_huge(graph, index)
        ):
            exact.update(node.operands)
    return frozenset(index for index in exact if kinds[index] in WHOLE)


def _always_fits(node: Node, kinds: Sequence[str], type: str) -> bool:
    """A cast of what is no integer saturates."""
    if node.op == "cast":
        return kinds[node.args[0]] not in WHOLE and (type == LONG or node.value == INT32)
    return type == LONG and node.op in ("attr", "const")


def _is_huge(graph: Graph, comparison: int) -> bool:
    """Whether its sides may be integers that doubles do not tell apart: one is bits, or a constant past 2^53."""
    nodes = [graph.nodes[index] for index in graph.reachable(graph.nodes[comparison].args)]
    bits = any(node.args and OPERATIONS[node.op].typing == "bits" for node in nodes)
    return bits or any(node.op == "const" and type(node.value) is int and abs(node.value) > 2**53 for node in nodes)


def _flags(graph: Graph, guard: Guard, needed: Sequence[int]) -> tuple[tuple[int, bool], ...]:
    flags = ((graph.nodes[choice].args[0], side == 1) for choice, side in guard)
    return tuple((flag, holds) for flag, holds in flags if flag in needed)
