"""The calls in which a value is needed: those with certain attributes, or with certain optional tensors."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence

from opgen.ir.formula.graph import Node
from opgen.ir.formula.sizes import is_shape_condition

Test = tuple[int | str, bool]  # a condition's node or an optional output's name, and whether it holds or is present
Guard = frozenset[frozenset[Test]]  # it holds where all the tests of any one set do

ALWAYS: Guard = frozenset([frozenset()])
NEVER: Guard = frozenset()


def either(*guards: Guard) -> Guard:
    ways = set[frozenset[Test]]().union(*guards)
    while True:
        shorter = {a & b for a, b in itertools.combinations(ways, 2) if _differ_in_one_answer(a, b)}
        if shorter <= ways:
            return frozenset(way for way in ways if not any(other < way for other in ways))
        ways |= shorter


def provided(guard: Guard, subject: int | str, holds: bool) -> Guard:
    return frozenset(way | {(subject, holds)} for way in guard if (subject, not holds) not in way)


def implies(guard: Guard, other: Guard) -> bool:
    return all(any(wanted <= way for wanted in other) for way in guard)


def within(guard: Guard, outer: Guard) -> Guard:
    """What is left to test where `outer` is known to hold."""
    known = frozenset.intersection(*outer) if outer else frozenset()
    return ALWAYS if implies(outer, guard) else frozenset(way - known for way in guard)


def find_needs(nodes: Sequence[Node], live: Iterable[int], roots: Mapping[int, Guard]) -> dict[int, Guard]:
    """For each live node, in order, the calls in which a root needs it."""
    needs = dict(roots)
    for index in sorted(live, reverse=True):
        node = nodes[index]
        branches = node.op == "choose" and is_shape_condition(nodes, node.args[0])
        for side, arg in enumerate(node.args):
            guard = provided(needs[index], node.args[0], side == 1) if branches and side else needs[index]
            needs[arg] = either(guard, needs.get(arg, NEVER))
    return needs


def _differ_in_one_answer(a: frozenset[Test], b: frozenset[Test]) -> bool:
    return len(a ^ b) == 2 and len({subject for subject, _ in a ^ b}) == 1
