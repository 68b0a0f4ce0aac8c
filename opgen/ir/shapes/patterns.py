"""A shape as far as a spec tells it, and what follows for broadcasting. Whatever holds here holds in every call."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from opgen.ir.shapes.polynomials import ONE, Polynomial, unknown


class Run(NamedTuple):
    """Any number of dims: those of some shape, but for its last few."""

    of: Hashable
    but_last: int = 0


class Pattern(NamedTuple):
    run: Run | None  # what comes before `dims`. Without one, the rank is known
    dims: tuple[Polynomial, ...] = ()

    def showing(self, count: int) -> Pattern:
        """With at least its last `count` dims in `dims`, where the run must have them."""
        run, dims = self
        while run and len(dims) < count:
            run = Run(run.of, run.but_last + 1)
            dims = (unknown(run), *dims)
        return Pattern(run, dims)

    def folded(self) -> Pattern:
        """With no more dims shown than differ from the run's own."""
        run, dims = self
        while run and run.but_last and dims and dims[0] == unknown(run):
            run, dims = Run(run.of, run.but_last - 1), dims[1:]
        return Pattern(run, dims)

    def beside(self, other: Pattern) -> Pattern:
        """Showing as much of a run as the other does, if they share it."""
        if self.run and other.run and self.run.of == other.run.of:
            return self.showing(len(self.dims) + other.run.but_last - self.run.but_last)
        return self

    def stretches_to(self, whole: Pattern) -> bool:
        (run, dims), (whole_run, whole_dims) = self.beside(whole), whole.beside(self)
        spare = len(whole_dims) - len(dims)
        if spare < 0 or (run and (run != whole_run or spare)):
            return False
        return all(own in (ONE, size) for own, size in zip(dims, whole_dims[spare:], strict=True))


class Shrunk(NamedTuple):
    """What a run is `of` where it is a shape with a 1 for some dims, and the spec does not tell which."""

    whole: StaticShape
    axes: Hashable


class Either(NamedTuple):
    """What a run is `of` where a condition chooses between two shapes."""

    condition: int
    sides: tuple[StaticShape, StaticShape]


@dataclass(frozen=True)
class StaticShape:
    """The broadcast of some patterns. Two that are equal are equal in every call."""

    patterns: frozenset[Pattern]
    absorbed: frozenset[Pattern] = field(default=frozenset(), compare=False)  # further ones that stretch to it

    @staticmethod
    def of(pattern: Pattern) -> StaticShape:
        pattern = pattern.folded()
        if pattern.run and isinstance(pattern.run.of, StaticShape) and pattern == Pattern(Run(pattern.run.of)):
            return pattern.run.of
        return StaticShape(frozenset([pattern]))

    @property
    def pattern(self) -> Pattern:
        return next(iter(self.patterns)) if len(self.patterns) == 1 else Pattern(Run(self))

    def fits(self, whole: StaticShape) -> bool:
        """Whether broadcasting it against `whole` gives `whole`."""
        return all(_fits(pattern, whole) for pattern in self.patterns)


SCALAR = StaticShape.of(Pattern(None))


def opaque(*key: Hashable) -> StaticShape:
    """A shape of which only this is known: it is the same wherever the key is."""
    return StaticShape.of(Pattern(Run(key[0] if len(key) == 1 else key)))


def _fits(pattern: Pattern, whole: StaticShape) -> bool:
    if any(pattern.stretches_to(each) for each in whole.patterns | whole.absorbed):
        return True
    source = pattern.run.of if pattern.run else None
    if source is not None and pattern.stretches_to(Pattern(Run(source))):
        parts = [source.whole] if isinstance(source, Shrunk) else [source] if isinstance(source, StaticShape) else []
        parts += source.sides if isinstance(source, Either) else ()
        if parts and all(part.fits(whole) for part in parts):
            return True
    choices = (each.run.of for each in whole.patterns if each.run and each == Pattern(Run(each.run.of)))
    return any(isinstance(each, Either) and all(_fits(pattern, side) for side in each.sides) for each in choices)


def broadcast(shapes: Iterable[StaticShape], never_one: Callable[[Polynomial], bool]) -> StaticShape:
    """A dim that is never 1 wins, since whatever stands beside it must be that or 1."""
    result, *others = shapes
    for other in others:
        absorbed = result.absorbed | other.absorbed | result.patterns | other.patterns
        if other.fits(result) or result.fits(other):
            patterns = set((result if other.fits(result) else other).patterns)
        elif joined := _joined(result.pattern, other.pattern, never_one):
            patterns = {joined.folded()}
        else:
            both = result.patterns | other.patterns
            patterns = {each for each in both if not _fits(each, StaticShape(both - {each}))} or set(both)
        result = StaticShape(frozenset(patterns), absorbed)
    return result


def _joined(a: Pattern, b: Pattern, never_one: Callable[[Polynomial], bool]) -> Pattern | None:
    short, long = sorted((a.beside(b), b.beside(a)), key=lambda pattern: (len(pattern.dims), pattern.run is not None))
    spare = len(long.dims) - len(short.dims)
    if short.run and (short.run != long.run or spare):
        return None
    dims = list(long.dims[:spare])
    for pair in zip(short.dims, long.dims[spare:], strict=True):
        sizes = set(pair) - {ONE} or {ONE}
        winners = sizes if len(sizes) == 1 else set(filter(never_one, sizes))
        if len(winners) != 1:
            return None
        dims.append(winners.pop())
    return Pattern(long.run, tuple(dims))


def regrouping(before: StaticShape, after: StaticShape) -> str:
    """What a reshape does to the dims that it changes: `split` one, `merge` them into one, or `regroup` them."""
    old, new = (
        [each for each in (pattern.run, *pattern.dims) if each not in (None, ONE)]
        for pattern in (before.pattern.beside(after.pattern), after.pattern.beside(before.pattern))
    )
    for end in (0, -1):
        while old and new and old[end] == new[end]:
            del old[end], new[end]
    single = [len(dims) <= 1 and not any(isinstance(each, Run) for each in dims) for dims in (old, new)]
    return "split" if single[0] else "merge" if single[1] else "regroup"
