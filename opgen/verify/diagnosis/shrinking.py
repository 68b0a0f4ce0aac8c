"""Finds a smaller case that fails in the same way."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from opgen.base.signature import Shape, members, owner
from opgen.cases.case import Case
from opgen.cases.strided import Family
from opgen.cases.strided.terms import Unknown
from opgen.verify.diagnosis.evidence import Evidence

MAX_RUNS = 40
_MAX_ELEMENTS = 2**24  # over all those runs
_FACTORS = (2, 3, 4)  # by which two dims may be tied, as a row is to its halves

Dims = frozenset[tuple[str, int]]  # each an input's name and an axis


class Shrinker:
    """Dims of one size shrink together first, since nothing but the check knows which of them must be equal."""

    def __init__(self, start: Evidence, examine: Callable[[Case], Evidence | None]) -> None:
        self.smallest, self._examine = start, examine
        self._tried = {_key(start.case)}
        self._runs, self._elements = MAX_RUNS, _MAX_ELEMENTS

    def shrink(self, family: Family | None = None) -> Evidence:
        """The case's family, if it has one, does know."""
        if self.smallest.finding and self.smallest.finding.kind == "hang":  # each run would take its time
            return self.smallest
        if family:
            sizes = dict(family.sizes)
            for own in sorted(sizes, key=lambda own: (own.is_argument, -sizes[own])):
                self._shorten_unknown(family, sizes, own)
            return self.smallest
        self._drop_members()
        for by_axis in (False, True):
            for dims in self._groups(by_axis):
                self._shorten(dims)
        return self.smallest

    def _fails(self, case: Case) -> bool:
        if _key(case) in self._tried or self._runs <= 0 or case.length > self._elements:
            return False
        self._tried.add(_key(case))
        self._runs, self._elements = self._runs - 1, self._elements - case.length
        found = self._examine(case)
        if found and found.finding and found.finding.kind == "hang":
            self._runs = 0
        if found is None or found.cause != self.smallest.cause:
            return False
        self.smallest = found
        return True

    def _drop_members(self) -> None:
        while (count := max(map(len, _lists(self.smallest.case)), default=0)) > 1:
            halves = [range(count // 2), range(count // 2, count)]
            others = [range(count - 1), range(1, count)]
            if not any(self._fails(_with_members(self.smallest.case, count, kept)) for kept in halves + others):
                return

    def _groups(self, by_axis: bool) -> list[Dims]:
        """The longest first. A constant input keeps its shape."""
        case, groups = self.smallest.case, dict[tuple[int, int], set[tuple[str, int]]]()
        for name, shape in case.shapes.items():
            for axis, size in enumerate(shape) if name not in case.values else ():
                groups.setdefault((size, axis - len(shape) if by_axis else 0), set()).add((name, axis))
        return [frozenset(groups[key]) for key in sorted(groups, reverse=True)]

    def _shorten(self, dims: Dims) -> None:
        def size() -> int:
            name, axis = min(dims)
            return self.smallest.case.shapes[name][axis]

        def fails_at(wanted: int) -> bool:
            return 0 < wanted < size() and any(map(self._fails, _resized(self.smallest.case, dims, size(), wanted)))

        _search(size, fails_at)

    def _shorten_unknown(self, family: Family, sizes: dict[Unknown, int], own: Unknown) -> None:
        def fails_at(wanted: int) -> bool:
            near = family.near({**sizes, own: wanted}, [own]) if 0 < wanted < sizes[own] else None
            if not near or near[own] >= sizes[own] or family.extent(near) > family.extent(sizes):
                return False
            fails = (case := family.call(near)) is not None and self._fails(case)
            sizes.update(near if fails else {})
            return fails

        _search(lambda: sizes[own], fails_at)


def _search(size: Callable[[], int], fails_at: Callable[[int], bool]) -> None:
    """For the least size that fails. Each one that does becomes the size."""
    if fails_at(1) or fails_at(2):
        return
    while fails_at(size() // 2) or fails_at(size() // 2 ^ 1):  # a bug may need an even length, or an odd one
        pass
    passing = size() // 2
    if fails_at(size() - 1):
        while size() - passing > max(size() // 64, 1):
            middle = (passing + size()) // 2
            passing = passing if fails_at(middle) else middle


def _key(case: Case) -> object:
    return repr((case.shapes, case.attrs, case.values))


def _resized(case: Case, dims: Dims, size: int, wanted: int) -> Iterator[Case]:
    """With the dims that may be tied to these, if there are any, and then without."""
    tied = {size * factor: wanted * factor for factor in _FACTORS}
    tied |= {size // f: wanted // f for f in _FACTORS if size > f and size % f == 0 and wanted % f == 0}
    for others in (tied, {}):
        shapes = {
            name: tuple(wanted if (name, axis) in dims else others.get(dim, dim) for axis, dim in enumerate(shape))
            for name, shape in case.shapes.items()
        }
        yield case._replace(shapes=shapes | {name: case.shapes[name] for name in case.values if name in shapes})


def _lists(case: Case) -> list[list[str]]:
    return [members(name, case.shapes) for name in dict.fromkeys(map(owner, case.shapes)) if name not in case.shapes]


def _with_members(case: Case, count: int, kept: range) -> Case:
    """Each list of `count` members keeps the same ones."""
    shapes: dict[str, Shape] = {}
    for name in dict.fromkeys(map(owner, case.shapes)):
        own = members(name, case.shapes)
        if len(own) == count:
            shapes |= {f"{name}[{place}]": case.shapes[own[index]] for place, index in enumerate(kept)}
        else:
            shapes |= {member: case.shapes[member] for member in own}
    counts = {name: len(kept) if own == count else own for name, own in case.counts.items()}
    return case._replace(shapes=shapes, counts=counts)


def total_elements(case: Case) -> int:
    return sum(map(math.prod, case.shapes.values()))
