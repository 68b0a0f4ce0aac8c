"""The shape that each view and each anchor gives, where the sizes are unknown."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Sequence

from opgen.cases.case import Case
from opgen.cases.strided.equations import MisfitError, usual_value
from opgen.cases.strided.family import Family
from opgen.cases.strided.operands import Dimensions
from opgen.cases.strided.terms import BEYOND, Number, Unknown, cancelled, product, resolved, term, unknowns
from opgen.cases.strided.walk import ShapeWalk, all_resolved
from opgen.ir.formula.views import (
    Given,
    Size,
    Sizes,
)
from opgen.ir.operator import Operator

_TOPS = (1, 2, 3, 8, 10, 50, 64, 100, 1000, 2048)


def family_of(op: Operator, case: Case) -> Family | None:
    """The calls that differ from a valid one only in their sizes."""
    try:
        return Survey(op, case).family()
    except MisfitError:
        return None


class Survey(ShapeWalk):
    # Views, each with the shapes of its operands and then its arguments

    def _slice(self, x: Dimensions, axis: Size, start: Size | None, stop: Size | None, step: Size | None) -> Dimensions:
        at, stride, rng = self._axis(axis, len(x)), self._step(1 if step is None else self._size(step)), self._rng
        if start is None and stop is None and abs(stride) == 1:
            return x if stride == 1 else self._changed(x, at, x[at])
        dim, ends = x[at], list[Number]()

        def places(is_low: bool) -> list[Number]:
            inner = self._share(dim, *((0, 3) if is_low else (5, 7)))
            outer: list[Number] = [0, 1, rng.randint(2, 9)] if is_low else [dim, -1, term("+", dim, 3), 2**31 - 1]
            return [*outer, inner, inner, term("-", inner, dim), rng.choice([self._share(dim, 0, 8), -(2**31)])]

        for end, is_low in ((start, stride > 0), (stop, stride < 0)):
            left_out = -BEYOND if is_low else BEYOND
            ends.append(left_out if end is None else self._suit(self._size(end), places(is_low)))
        reach = max((abs(end) for end in ends if isinstance(end, int) and abs(end) < 2**20), default=0)
        if self._choices and isinstance(own := resolved(dim), Unknown) and reach > 1 and rng.random() < 0.7:
            own.bound = term("+", Unknown(), reach - 1)
        return self._changed(x, at, term("slice", dim, *ends, stride))

    def _window(self, x: Dimensions, begins: Sizes, sizes: Sizes, steps: Sizes | None) -> Dimensions:
        count = self._rng.choice([len(x)] * 3 + [self._rng.randint(0, len(x))])
        lists = [self._sizes(parts or (), count) for parts in (begins, sizes, steps)]
        if max(map(len, lists)) > len(x):
            raise MisfitError
        padded = [(*own, *[default] * len(x)) for own, default in zip(lists, (0, -1, 1), strict=True)]
        return tuple(itertools.starmap(self._cut, zip(x, *padded, strict=False)))

    def _cut(self, dim: Number, begin: Number, size: Number, step: Number) -> Number:
        inner = self._share(dim, 1, 4)
        begin = self._suit(begin, [0, 0, term("min", dim, 1), inner, term("-", inner, dim)])
        rest = dim if begin == 0 else term("rest", dim, begin)
        size = self._suit(size, [-1, rest, term("-", rest, self._share(rest, 1, 7))])
        stride = self._step(step)
        if begin == 0 and size in (-1, rest) and stride == 1:
            return resolved(dim)
        self._mixed.append(dim)
        for low, high in ((begin, dim), (term("-", 0, begin), dim), (size, rest), (-1, size)):
            self._equations.demand("le", low, high)
        return term("ceil_div", term("window", rest, size), abs(stride))

    def _piece(self, x: Dimensions, axis: Size, count: int, number: int) -> Dimensions:
        at = self._axis(axis, len(x))
        return self._changed(x, at, self._equations.divide(x[at], count, inner=True))

    def _select(self, x: Dimensions, axis: Size, index: Size) -> Dimensions:
        dim = x[at := self._axis(axis, len(x))]
        place = self._suit(self._size(index), [0, -1, self._share(dim, 1, 7), term("-", 0, dim)])
        self._equations.demand("gt", dim, place)
        self._equations.demand("ge", dim, term("-", 0, place))
        return self._changed(x, at)

    def _unsqueeze(self, x: Dimensions, axis: Size) -> Dimensions:
        at = self._axis(axis, len(x) + 1)
        return (*x[:at], 1, *x[at:])

    def _squeeze(self, x: Dimensions, axis: Size) -> Dimensions:
        self._equations.equate(x[at := self._axis(axis, len(x))], 1)
        return self._changed(x, at)

    def _reshape(self, x: Dimensions, parts: Sizes) -> Dimensions:
        if len(parts) == 1 and isinstance(parts[0], Given) and self._operands.is_open(parts[0].source):
            wanted = self._regrouped(x)
            listed = self._sizes(parts, len(wanted))
            for own, dim in zip(listed, wanted, strict=True) if len(listed) == len(wanted) else ():
                self._suit(own, [dim])
        dims = list(self._sizes(parts, self._rng.randint(1, len(x) + 1)))
        for own in (own for own in dims if not self._choices and unknowns(own) and usual_value(own) == -1):
            self._settled(own, (), bool)
        dims = list(all_resolved(dims))
        if -1 in dims:
            at = dims.index(-1)
            whole, before = cancelled(product(x), product(dims[:at]))
            whole, after = cancelled(whole, product(dims[at + 1 :]))
            dims[at] = self._equations.divide(self._equations.divide(whole, before), after, inner=True)
        else:
            self._equations.equate(product(x), product(dims))
        old, new = list(all_resolved(x)), list(all_resolved(dims))
        for end in (0, -1):
            while old and new and old[end] == new[end]:
                del old[end], new[end]
        self._mixed += old + new
        return tuple(dims)

    def _regrouped(self, x: Dimensions) -> list[Number]:
        """Other dims with as many elements, one of which may be left as -1."""
        rng, dims = self._rng, list[Number]()
        for dim in x:
            if dims and rng.random() < 0.4:
                dims[-1] = product([dims[-1], dim])
            elif isinstance(dim, Unknown) and rng.random() < 0.3:
                dims += [factor := Unknown(), self._equations.divide(dim, factor)]
            else:
                dims += [dim, *[1] * (rng.random() < 0.1)]
        if dims and rng.random() < 0.5:
            dims[rng.randrange(len(dims))] = -1
        return dims

    def _permute(self, x: Dimensions, axes: Sizes) -> Dimensions:
        order = self._axes(self._sizes(axes, len(x)), len(x))
        if sorted(order) != list(range(len(x))):
            raise MisfitError
        return tuple(x[axis] for axis in order)

    def _reverse_axes(self, x: Dimensions) -> Dimensions:
        return x[::-1]

    def _swap_axes(self, x: Dimensions, first: Size, second: Size) -> Dimensions:
        a, b = self._axis(first, len(x)), self._axis(second, len(x))
        return tuple(x[{a: b, b: a}.get(axis, axis)] for axis in range(len(x)))

    def _move_axis(self, x: Dimensions, source: Size, destination: Size) -> Dimensions:
        dims = list(x)
        dims.insert(self._axis(destination, len(x)), dims.pop(self._axis(source, len(x))))
        return tuple(dims)

    def _flip(self, x: Dimensions, axes: Sizes | None) -> Dimensions:
        listed = self._axes(self._sizes(axes or (), self._rng.randint(0, len(x))), len(x))
        self._mixed += [x[axis] for axis in listed] or x
        return x

    def _broadcast_to(self, x: Dimensions, parts: Sizes) -> Dimensions:
        dims = list(self._sizes(parts, len(x) + self._rng.randint(0 if x else 1, 2)))
        if len(dims) < len(x):
            raise MisfitError
        for back, own in enumerate(reversed(x), 1):
            free = self._choices and isinstance(dims[-back], Unknown) and isinstance(resolved(own), Unknown)
            if free and self._rng.random() < 0.3:
                self._equations.equate(own, 1)
            self._meet(dims[-back], own, one_way=True)
        return tuple(dims)

    def _repeat(self, x: Dimensions, axis: Size, count: Size) -> Dimensions:
        at = self._axis(axis, len(x))
        return self._changed(x, at, product([x[at], self._size(count)]))

    def _tile(self, x: Dimensions, parts: Sizes) -> Dimensions:
        counts = self._sizes(parts, self._rng.randint(1, len(x) + 1))
        pairs = list(itertools.zip_longest(counts[::-1], x[::-1], fillvalue=1))[::-1]
        self._mixed += [number for pair in pairs if pair[0] != 1 for number in pair]
        return tuple(map(product, pairs))

    def _crop(self, x: Dimensions, axis: Size, parts: Sizes) -> Dimensions:
        dims, at = self._sizes(parts, len(x)), self._axis(axis, len(x))
        self._cover(x, dims, at)
        return (*dims[:at], x[at], *dims[at + 1 :])

    def _cover(self, x: Dimensions, dims: Dimensions, free: int | None) -> None:
        """x is no smaller than these dims, but along one axis."""
        if len(dims) != len(x):
            raise MisfitError
        for own, kept in (pair for place, pair in enumerate(zip(x, dims, strict=True)) if place != free):
            if self._rng.random() < 0.7 if self._choices else usual_value(own) == usual_value(kept):
                with contextlib.suppress(MisfitError):
                    self._equations.equate(own, kept)
            else:
                self._mixed += [own, kept]
                self._suit_room(own, kept)
            self._equations.demand("ge", own, kept)

    def _suit_room(self, dim: Number, kept: Number) -> None:
        if self._choices and isinstance(own := resolved(dim), Unknown) and own not in unknowns(kept):
            own.bound = term("+", kept, self._rng.randint(1, 9))

    def _copy(self, x: Dimensions) -> Dimensions:
        return x

    def _take(self, x: Dimensions, index: Dimensions, axis: Size) -> Dimensions:
        node, at = self.reached, self._axis(axis, len(x))
        self._gathered[node] = x[at]
        self.oddness += len(x) == 1
        return (*x[:at], *index, *x[at + 1 :])

    def _take_along(self, x: Dimensions, index: Dimensions, axis: Size) -> Dimensions:
        node, at = self.reached, self._axis(axis, len(x))
        if len(index) != len(x):
            raise MisfitError
        self._gathered[node] = x[at]
        return self._broadcast([(*x[:at], 1, *x[at + 1 :]), index])

    def _concat(self, shapes: Sequence[Dimensions], axis: Size) -> Dimensions:
        first, at = shapes[0], self._axis(axis, len(shapes[0]))
        total = first[at]
        for shape in shapes[1:]:
            if len(shape) != len(first):
                raise MisfitError
            for place in (place for place in range(len(first)) if place != at):
                self._equations.equate(first[place], shape[place])
            total = term("+", total, shape[at])
        return self._changed(first, at, total)

    def _arange(self, count: Size) -> Dimensions:
        number = self._size(count)
        self._mixed.append(number)
        return (number if isinstance(number, Unknown) else term("max", number, 0),)

    # Scans, sorts, scatters and products, in the same way

    def _scan(self, x: Dimensions, axis: Size) -> Dimensions:
        node, at = self.reached, self._axis(axis, len(x))
        self._along[node] = (x[at],)
        return self._changed(x, at, x[at])

    def _top(self, x: Dimensions, count: Size, _: Size) -> Dimensions:
        dim = x[self._axis(-1, len(x))]
        few = term("min", dim, self._rng.choice(_TOPS))
        kept = self._suit(self._size(count), [few, few, few, dim, self._share(dim, 0, 7)])
        self._equations.demand("ge", dim, kept)
        self._equations.demand("ge", kept, 0)
        return self._changed(x, len(x) - 1, kept)

    def _scatter(self, x: Dimensions, updates: Dimensions, index: Dimensions, axis: Size) -> Dimensions:
        node, at = self.reached, self._axis(axis, len(x))
        self._cover(updates, index, None)
        self._cover(x, all_resolved(index), at)
        self._gathered[node] = x[at]
        self._mixed.append(index[at])
        return self._changed(x, at, x[at])

    def _matmul(self, a: Dimensions, b: Dimensions) -> Dimensions:
        if not a or not b:
            raise MisfitError
        self._equations.equate(a[-1], b[-2:][0])
        self._along[self.reached] = (a[-1],)
        self._mixed.append(a[-1])
        self.oddness += (len(a) == 1) + (len(b) == 1)
        return (*self._broadcast([a[:-2], b[:-2]]), *a[-2:-1], *b[1:][-1:])
