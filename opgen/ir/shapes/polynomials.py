"""Sizes as polynomials in what only a call tells, so that `H * (D / 2) * 2` and `D * H` are one size."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction

Monomial = frozenset[tuple[Hashable, int]]  # each unknown, with its power
_MAX_TERMS = 64


@dataclass(frozen=True)
class Polynomial:
    terms: frozenset[tuple[Monomial, Fraction]]

    @staticmethod
    def of(terms: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
        sums: dict[Monomial, Fraction] = defaultdict(Fraction)
        for monomial, factor in terms:
            sums[monomial] += factor
        return Polynomial(frozenset(term for term in sums.items() if term[1]))

    @property
    def number(self) -> int | None:
        """Its value, if that is a whole number whatever the call."""
        value = dict(self.terms).get(frozenset(), Fraction(0))
        return int(value) if self == constant(int(value)) else None

    @property
    def is_whole(self) -> bool:
        return all(factor.denominator == 1 and all(n > 0 for _, n in monomial) for monomial, factor in self.terms)

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial.of([*self.terms, *other.terms])

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + other * constant(-1)

    def __mul__(self, other: Polynomial) -> Polynomial:
        if len(self.terms) * len(other.terms) > _MAX_TERMS:
            return unknown(("*", self, other))
        return Polynomial.of((_times(a, b), f * g) for a, f in self.terms for b, g in other.terms)

    def __truediv__(self, other: Polynomial) -> Polynomial:
        """For a division that leaves no remainder."""
        if len(other.terms) != 1:
            return ONE if self == other else unknown(("/", self, other))
        ((monomial, factor),) = other.terms
        return self * Polynomial.of([(frozenset((name, -power) for name, power in monomial), 1 / factor)])


def constant(number: int) -> Polynomial:
    return Polynomial.of([(frozenset(), Fraction(number))])


def unknown(name: Hashable) -> Polynomial:
    return Polynomial.of([(frozenset([(name, 1)]), Fraction(1))])


def product(factors: Iterable[Polynomial]) -> Polynomial:
    result = ONE
    for factor in factors:
        result *= factor
    return result


def _times(a: Monomial, b: Monomial) -> Monomial:
    powers = Counter(dict(a))
    powers.update(dict(b))
    return frozenset(each for each in powers.items() if each[1])


ZERO, ONE = constant(0), constant(1)
