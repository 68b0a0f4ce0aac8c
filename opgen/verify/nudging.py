"""Moves cases onto the edges of an operator's conditions, which random shapes would seldom meet."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence

from opgen.base.signature import MAX_RANK, UNKNOWN_RANK, Attr, AttrValue, read_attr_value
from opgen.cases.case import Case
from opgen.cases.facts import facts_of, fits_rules
from opgen.cases.shapes import with_dim
from opgen.ir.inference.dispatch import Truth
from opgen.ir.operator import Operator
from opgen.ir.shapes.conditions import AttrIs, Compare, Condition, Logic, tests
from opgen.ir.shapes.rules import terms

_SMALL_LENGTH = 2**17  # a case may always grow to this


def _conjuncts(conditions: Sequence[Condition]) -> list[Condition]:
    groups = (_conjuncts(c.parts) if isinstance(c, Logic) and c.operator == "and" else [c] for c in conditions)
    return [part for group in groups for part in group]


class Nudger:
    def __init__(self, op: Operator, conditions: Sequence[Condition]) -> None:
        self._op, self._goals, self._rng = op, _conjuncts(conditions), random.Random(5)
        leaves = list(terms(side for t in tests(conditions) if isinstance(t, Compare) for side in (t.left, t.right)))
        self._landmarks = list(
            dict.fromkeys([*(abs(n) for n in leaves if isinstance(n, int) and abs(n) < 2**40), 1, 2])
        )
        self._settings: list[tuple[Attr, AttrValue]] = [
            (attr, sign * n + step)
            for attr in dict.fromkeys(leaf for leaf in leaves if isinstance(leaf, Attr))
            for n in self._landmarks
            for sign in (1, -1)
            for step in (-1, 0, 1)
        ]
        for test in (test for test in tests(conditions) if isinstance(test, AttrIs)):
            others = {"bool": [True, False], "str": ["other", *test.attr.choices]}.get(test.attr.type)
            others = others or [read_attr_value("float", test.value / 2 + step) for step in (-1, 1)] + [math.inf]
            self._settings += [(test.attr, value) for value in (test.value, *others)]

    def nudged(self, case: Case) -> Case:
        """With one dim, rank or attribute on or beside a number of the conditions. Equal dims change together."""
        rng = self._rng
        free = {n: s for n, s in case.shapes.items() if n not in self._op.constants and s != UNKNOWN_RANK}
        if self._settings and (not free or rng.random() < 0.3):
            attr, value = rng.choice(self._settings)
            return case._replace(attrs={**case.attrs, attr.name: value})
        if not free:
            return case
        old, mark = rng.choice(list(free.values())), rng.choice(self._landmarks)
        size = max(mark + rng.choice([-1, 0, 0, 1]), 0)
        if old and rng.random() < 0.6:
            axis = rng.randrange(-len(old), 0)
            size = rng.choice([size, min(max(-(-old[axis] // max(mark, 1)), 1) * mark, 2**62)])
            changed = {n: with_dim(s, axis, size) for n, s in free.items() if len(s) >= -axis and s[axis] == old[axis]}
        else:
            rest = min(-(-abs(math.prod(old)) // max(size, 1)), 2**62)
            ones = (1,) * rng.choice([0, 0, 1, 2, 3])
            new = rng.choice([(size, *ones, rest), (rest, *ones, size), (1, *old)[:MAX_RANK], (rest * size % 2**62,)])
            changed = {name: new for name, shape in free.items() if shape == old}
        return case._replace(shapes={**case.shapes, **changed})

    def meeting(self, case: Case, tries: int) -> Case:
        """A case of about the same size that meets the conditions, or the nearest that the search has found."""
        limit, best, score = max(2 * case.length, _SMALL_LENGTH), case, self._score(case)
        for attempt in range(tries):
            if score == len(self._goals):
                break
            candidate = self.nudged(best)
            # At first it keeps most of the length, for which the case was chosen.
            least = case.length // 2 if attempt < tries // 2 else 0
            if least <= candidate.length <= limit and (own := self._score(candidate)) >= score:
                best, score = candidate, own
        return best

    def _score(self, case: Case) -> int:
        if not fits_rules(self._op, case):
            return -1
        facts = facts_of(self._op, case)
        return sum(facts.truth(goal) == Truth.YES for goal in self._goals)


def supported(op: Operator, cases: Sequence[Case], tries: int) -> list[Case]:
    """The same cases, each moved to where the support check passes it, if it can be."""
    if not op.support:
        return list(cases)
    nudger = Nudger(op, [demand.condition for demand in op.support])
    return [nudger.meeting(case, tries) for case in cases]
