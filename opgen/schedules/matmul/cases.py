"""Calls that aim at the paths of a matrix product. Random ones seldom have M, N and K all longer than a fractal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from opgen.base.errors import RefusalError
from opgen.cases.case import Case
from opgen.cases.facts import fits_rules
from opgen.cases.strided import Drawn, Family, family_of
from opgen.cases.strided.terms import Unknown
from opgen.schedules.strided.call import StagedCall
from opgen.schedules.strided.plan import StridedPlan

_AIMS = (  # M, N, K, and one other dim, such as a batch
    (40, 50, 0, 1),
    (1, 70, 100, 1),
    (35, 45, 75, 2),
    (48, 64, 96, 1),
    (37, 41, 300, 1),  # several tiles in L0
    (37, 41, 2100, 1),  # and in L1
    (3, 2, 70_000, 1),  # rows further apart than one copy takes
    (600, 300, 3, 1),  # several bands of blocks
    (18, 20, 22, 75),  # more turns than the ring has slots
)
_MOST_WAYS = 8
_PROBE = 8

_Sizes = tuple[int, int, int]


def aimed_calls(strided: StridedPlan, operands: Sequence[int], drawn: Sequence[Drawn]) -> Iterator[Drawn]:
    """Those that were drawn with other sizes: one call for each aim, and each set of attributes and inputs."""

    def sizes_of(case: Case | None) -> _Sizes | None:
        try:
            a, b = map(StagedCall(strided, case).shapes.shape, operands) if case else ((), ())
        except RefusalError:
            return None
        return (a[-2], b[-1], a[-1]) if min(len(a), len(b)) > 1 else None

    seeds: dict[object, tuple[_Sizes, Case]] = {}
    for case in (each.case for each in drawn if not each.case.has_empty_input):
        way = repr(case.attrs), *case.shapes
        if (sizes := sizes_of(case)) and (way not in seeds or min(sizes) > min(seeds[way][0])):
            seeds[way] = sizes, case
    for family in filter(None, (family_of(strided.plan.op, case) for _, case in [*seeds.values()][:_MOST_WAYS])):
        even = {each: _PROBE for each in family.unknowns if not each.is_argument}
        if before := sizes_of(family.resized(even)):
            places = {each: _changed(before, sizes_of(family.resized(even | {each: 2 * _PROBE}))) for each in even}
            yield from _resized(family, places)


def _changed(before: _Sizes, after: _Sizes | None) -> int | None:
    return next((place for place in range(3) if after and after[place] != before[place]), None)


def _resized(family: Family, places: dict[Unknown, int | None]) -> Iterator[Drawn]:
    """`places` says which of M, N and K each unknown makes longer. Where several do, one is enough."""
    chosen = {3 if place is None else place: each for each, place in places.items()}
    for aim in _AIMS:
        changes = dict.fromkeys(places, 1) | {each: aim[place] for place, each in chosen.items()}
        sizes = family.near(family.sizes | changes, changes)
        if sizes and (case := family.call(sizes)) and fits_rules(family.op, case):
            yield Drawn(case, family.extent(sizes), family.longest_sum(sizes))
