"""What a call must meet. Most of it is met by stating one unknown in terms of others, and the rest by a search."""

from __future__ import annotations

import math
import operator
import random
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from opgen.cases.strided.terms import (
    Number,
    Unknown,
    Values,
    cancelled,
    factors,
    leaves,
    product,
    resolved,
    term,
    unknowns,
    value,
)

RELATIONS: Mapping[str, Callable[[int, int], bool]] = {
    **{name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    "divides": lambda a, b: a != 0 and b % a == 0,
}
_REPAIRS = 12
_PROBE = 720  # a step that most divisors divide, to find a slope


class MisfitError(Exception):
    """No call has the ranks, axes and sizes that have been chosen."""


class Demand(NamedTuple):
    relation: str
    left: Number
    right: Number

    def holds(self, values: Values) -> bool:
        return RELATIONS[self.relation](value(self.left, values), value(self.right, values))


class Equations:
    """Without `rng` it follows one call, whose numbers are the `usual` ones of the unknowns, and stays true to it."""

    def __init__(self, rng: random.Random | None) -> None:
        self._rng, self._demands = rng, list[Demand]()

    def demands(self) -> list[Demand]:
        """Those that are still open. Raises MisfitError, as the other methods do."""
        earlier, self._demands = self._demands, []
        for demand in earlier:
            self.demand(*demand)
        return self._demands

    def demand(self, relation: str, left: Number, right: Number) -> None:
        demand = Demand(relation, resolved(left), resolved(right))
        if demand.left != demand.right and unknowns(left, right):
            self._demands += [] if demand in self._demands else [demand]
        elif not (RELATIONS[relation](1, 1) if demand.left == demand.right else demand.holds({})):
            raise MisfitError

    def equate(self, a: Number, b: Number) -> None:
        a, b = resolved(a), resolved(b)
        if a == b:
            return
        a, b = cancelled(a, b)
        options = [(own, side, other) for side, other in ((b, a), (a, b)) for own in _free_factors(side, other)]
        if not options:
            self.demand("eq", a, b)
            return
        own, side, other = min(options, key=lambda option: (option[0] != option[1], not option[0].is_argument))
        own.bound = self.divide(other, cancelled(side, own)[0])

    def divide(self, whole: Number, divisor: Number, inner: bool = False) -> Number:
        """Without a remainder. Of the whole's factors, most often the first takes the divisor, or the `inner` one."""
        whole, divisor = cancelled(whole, divisor)
        if divisor == 1:
            return whole
        free = _free_factors(whole, divisor)[:: -1 if inner else 1]
        free.sort(key=lambda own: own.is_argument)
        size = 0 if self._rng else usual_value(divisor)
        if not self._rng:
            free = [own for own in free if size and usual_value(own) % size == 0]
        if not free or divisor == 0:
            self.demand("divides", divisor, whole)
            return term("//", whole, divisor)
        own = self._rng.choice(free) if self._rng and self._rng.random() < 0.15 else free[0]
        own.bound = product([divisor, Unknown(own.is_argument, usual_value(own) // size if size else None)])
        return cancelled(whole, divisor)[0]


def usual_value(number: Number) -> int:
    return value(resolved(number), {own: own.usual or 0 for own in unknowns(number)})


def _free_factors(number: Number, beside: Number) -> list[Unknown]:
    """Those that are in no other factor, and not in the number beside it."""
    parts = factors(number)
    return [
        own
        for place, own in enumerate(parts)
        if isinstance(own, Unknown) and own not in unknowns(beside, *parts[:place], *parts[place + 1 :])
    ]


def repaired(values: Values, demands: Sequence[Demand], kept: Container[Unknown] = ()) -> Values | None:
    """Nearby values that meet the demands. Those that are `kept` change last. None if the search finds none."""
    changed: list[Unknown] = []
    for _ in range(_REPAIRS):
        broken = next((demand for demand in demands if not demand.holds(values)), None)
        if broken is None:
            return values
        options = []
        for own in unknowns(broken.left, broken.right):
            for number in _candidates(broken, own, values):
                if (number > 0 or own.is_argument) and broken.holds(trial := {**values, own: number}):
                    left = sum(not demand.holds(trial) for demand in demands)
                    moved = abs(math.log2((abs(number) + 1) / (abs(values[own]) + 1)))
                    options.append(((changed.count(own), left, number < 1, own in kept, moved), own, trial))
        if not options:
            return None
        _, own, values = min(options, key=lambda option: option[0])
        changed.append(own)
    return None


def _candidates(demand: Demand, own: Unknown, values: Values) -> set[int]:
    now = values[own]
    found = {1, 2, *range(now - 1, now + 4), *_roots(demand, own, values)}
    literals = [abs(n) for side in demand[1:] for n in leaves(side) if isinstance(n, int) and abs(n) < 2**62]
    found |= {n + more for n in (*literals, sum(literals)) for more in (0, now)}
    if demand.relation == "divides" and (divisor := abs(value(demand.left, values))):
        whole = value(demand.right, values)
        found |= {now + -now % divisor, now + -whole % divisor, math.gcd(now, whole)}
    return found


def _roots(demand: Demand, own: Unknown, values: Values) -> Iterator[int]:
    """Around where the two sides meet, if their difference is a straight line."""
    now = values[own]
    here, there = (
        value(demand.left, trial) - value(demand.right, trial) for trial in (values, {**values, own: now + _PROBE})
    )
    if here != there:
        root = now - here * _PROBE // (there - here)
        yield from range(root - 1, root + 3)
