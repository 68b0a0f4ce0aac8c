"""The calls that differ only in their sizes: they share ranks, axes, branches and the tensors that are there."""

from __future__ import annotations

import functools
import math
import random
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass

from opgen.base.signature import INT64_MAX, Attr, Shape
from opgen.cases.case import Case
from opgen.cases.strided.equations import Demand, repaired
from opgen.cases.strided.terms import Number, Unknown, Values, unknowns, value
from opgen.ir.operator import Operator

_COUNTS = (1, 2, 2, 3, 3, 4, 5, 8, 16, 32)  # for an argument such as a number of groups


@dataclass(frozen=True, eq=False)
class Family:
    """Any values of its unknowns that meet the demands give one of the calls."""

    op: Operator
    base: Case  # has all that the unknowns do not decide
    shapes: Mapping[str, Sequence[Number]]
    arguments: Mapping[Attr | str, Sequence[Number]]  # of the attributes and constant inputs that shapes depend on
    demands: Sequence[Demand]
    counts: Sequence[Number]  # the elements of each input, and of each value of the formula
    gathered: Mapping[int, Number]  # the dim that the indices of each such node count along
    # For an output: the unknowns along which an element's value may depend on its place, or on its neighbours.
    mixed_in: Callable[[str], Sequence[Unknown]]
    terms: Sequence[Number]  # of each reduction

    @functools.cached_property
    def unknowns(self) -> list[Unknown]:
        numbers = [number for group in (self.shapes, self.arguments) for own in group.values() for number in own]
        return unknowns(*numbers, *self.counts, *(side for demand in self.demands for side in demand[1:]))

    @functools.cached_property
    def sizes(self) -> dict[Unknown, int]:
        """Those of the call that it was found from."""
        return {own: own.usual or 0 for own in self.unknowns}

    def extent(self, sizes: Values, having: Unknown | None = None) -> int:
        """The elements of the largest tensor or value, or of the largest that has this unknown."""
        counts = self.counts if having is None else [count for count in self.counts if having in unknowns(count)]
        return max((value(count, sizes) for count in counts), default=1)

    def longest_sum(self, sizes: Values) -> int:
        return max((value(count, sizes) for count in self.terms), default=1)

    def call(self, sizes: Values) -> Case | None:
        """None where a number does not fit its type."""
        shapes: dict[str, Shape] = {name: tuple(value(d, sizes) for d in dims) for name, dims in self.shapes.items()}
        attrs, values, dtypes = dict(self.base.attrs), dict(self.base.values), self.op.dtypes(self.base.row)
        for source, own in self.arguments.items():
            numbers = tuple(value(number, sizes) for number in own)
            if isinstance(source, Attr):
                attrs[source.name] = numbers if source.type == "list_int" else numbers[0]
            else:
                values[source] = numbers
            limit = 2**63 if isinstance(source, Attr) else 2 ** (8 * dtypes[source].size - 1)
            if not all(-limit <= number < limit for number in numbers):
                return None
        if not all(0 <= dim <= INT64_MAX for shape in shapes.values() for dim in shape):
            return None
        return self.base._replace(shapes=shapes, attrs=attrs, values=values)

    def resized(self, changes: Values) -> Case | None:
        """The call that it was found from, with these sizes, or the nearest ones that the formula takes."""
        sizes = self.near({**self.sizes, **changes}, changes)
        return None if sizes is None else self.call(sizes)

    def near(self, sizes: Values, kept: Container[Unknown]) -> Values | None:
        """The nearest that the formula takes. Those that are `kept` change last."""
        return repaired(sizes, self.demands, kept)

    def draw(self, length: float, rng: random.Random, plain: bool = False) -> Values | None:
        """Narrow, aligned, odd and wide dims, of which one takes up the rest of about `length` elements.

        With a length of 0, one is 0. `plain` sizes are all small and about equal, and arguments have their defaults.
        """
        sizes = dict.fromkeys(self.unknowns, 1)
        order = rng.sample(self.unknowns, len(self.unknowns))
        dims = [own for own in order if not own.is_argument]
        free = dims or [own for own in order if not plain or own.usual is None]
        for own in order:
            if own.is_argument and (plain or rng.random() < 0.85):
                usual = own.usual is not None and (plain or rng.random() < 0.3)
                sizes[own] = own.usual or 0 if usual else 2 if plain else rng.choice(_COUNTS)
        if plain:
            self._grow_evenly(sizes, free, length)
            return repaired(sizes, self.demands)
        for own in (own for own in order if own not in free[:1] and sizes[own] == 1):
            wide = int(2 ** rng.uniform(4, max(15, math.log2(length + 1) - 10)))
            size = rng.choice([1, rng.randint(2, 11), rng.randint(2, 11), 2 ** rng.randint(3, 11), wide])
            sizes[own] = size if self.extent({**sizes, own: size}) <= length else rng.randint(1, 3)
        for own in free[:1]:
            sizes[own] = self._filling(sizes, own, length)
        if not length and free:
            sizes[rng.choice(free)] = 0
        return repaired(sizes, self.demands, [own for own in free if not sizes[own]])

    def _filling(self, sizes: Values, own: Unknown, length: float) -> int:
        """About the size at which the largest tensor that has this unknown reaches the length."""
        best, size = 1, max(int(length), 1)
        for _ in range(4):
            reached = self.extent({**sizes, own: size}, own)
            if reached <= length:
                return size if reached > length / 4 else min(size, max(best, 64))
            best = size = max(math.ceil(size * (length / reached) ** (1 if size * size > reached else 0.5)), 1)
        return best

    def _grow_evenly(self, sizes: dict[Unknown, int], free: Sequence[Unknown], length: float) -> None:
        for own in sorted(free, key=self.unknowns.index, reverse=True) * 10:
            if self.extent({**sizes, own: 2 * sizes[own]}) <= length:
                sizes[own] *= 2
