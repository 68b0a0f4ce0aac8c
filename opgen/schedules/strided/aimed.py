"""Calls that give a stage chosen sizes, for the paths that random calls seldom take."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from opgen.base.errors import RefusalError
from opgen.cases.case import Case
from opgen.cases.facts import fits_rules
from opgen.cases.strided import Drawn, Family, family_of
from opgen.cases.strided.terms import Unknown
from opgen.schedules.strided.call import StagedCall
from opgen.schedules.strided.plan import StridedPlan

Sizes = tuple[int, ...]  # those that decide a stage's paths, such as M, N and K
_MOST_WAYS = 8
_PROBED_DIM, _PROBED_ARGUMENT = 8, 2


def aimed_calls(
    strided: StridedPlan, measure: Callable[[StagedCall], Sizes], aims: Sequence[Sizes], drawn: Sequence[Drawn]
) -> Iterator[Drawn]:
    """Those that were drawn, with other sizes: one call for each aim, and each set of attributes and inputs.

    An aim has the sizes that `measure` gives, and then that of one other dim, such as a batch.
    """

    def sizes_of(case: Case | None) -> Sizes:
        try:
            return measure(StagedCall(strided, case)) if case else ()
        except RefusalError:
            return ()

    seeds: dict[object, tuple[Sizes, Case]] = {}
    for case in (each.case for each in drawn if not each.case.has_empty_input):
        way = repr(case.attrs), *case.shapes
        if (sizes := sizes_of(case)) and (way not in seeds or min(sizes) > min(seeds[way][0])):
            seeds[way] = sizes, case
    for family in filter(None, (family_of(strided.plan.op, case) for _, case in [*seeds.values()][:_MOST_WAYS])):
        even = {each: _PROBED_ARGUMENT if each.is_argument else _PROBED_DIM for each in family.unknowns}
        if before := sizes_of(family.resized(even)):
            after = {each: sizes_of(family.resized(even | {each: 2 * even[each]})) for each in even}
            yield from _resized(family, {each: _changed(before, after[each]) for each in even}, aims)


def _changed(before: Sizes, after: Sizes) -> int:
    """The first that differs, or else -1."""
    return next((place for place, size in enumerate(after) if size != before[place]), -1)


def _resized(family: Family, places: dict[Unknown, int], aims: Sequence[Sizes]) -> Iterator[Drawn]:
    """`places` says which size each unknown makes longer. Where several do, one is enough."""
    places = {each: place for each, place in places.items() if place >= 0 or not each.is_argument}
    chosen = {place: each for each, place in places.items()}
    for aim in aims:
        changes = dict.fromkeys(places, 1) | {each: aim[place] for place, each in chosen.items()}
        sizes = family.near(family.sizes | changes, changes)
        if sizes and (case := family.call(sizes)) and fits_rules(family.op, case):
            yield Drawn(case, family.extent(sizes), family.longest_sum(sizes))
