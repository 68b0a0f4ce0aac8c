"""Calls of a strided formula. Those that are run are picked for the paths that they take."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Callable, Hashable, Iterator, Sequence, Set
from typing import NamedTuple

from opgen.base.signature import Row
from opgen.cases.attributes import AttrChoice, Attrs, choose_attrs
from opgen.cases.case import Case, absences, in_row
from opgen.cases.effort import Effort
from opgen.cases.extremes import SHORT_SUM, long_sum
from opgen.cases.facts import data_ranges, unless_refused
from opgen.cases.refused import OVERFLOWING_SHAPES, foreign_cases
from opgen.cases.rules import strided_cases
from opgen.cases.strided import CallDrawer, Drawn, family_of
from opgen.hardware import Chip
from opgen.schedules.case_maker import CaseMaker, Load, Scope
from opgen.schedules.strided.aimed import aimed_calls
from opgen.schedules.strided.tiling import StridedTiler
from opgen.vector.plan import Plan

_TILING_DRAWS = 200  # on each chip
_CANDIDATES = 500
_QUICK_CANDIDATES = 40
_ROW_CASES = 4  # that each dtype row runs at least
_ORDINARY = 2000  # elements, for a case that is about its attributes
_MOST_OF_OTHERS = 2**18  # elements
_MAX_SUSPECT_EXTENT = 2**22
_OTHERS = 40  # cases for each size of element that no mark asks for, since marks tell only of known paths
_DEAR_TILES = 1000


class _Candidate(NamedTuple):
    drawn: Drawn
    marks: Set[Hashable]


class StridedCases(CaseMaker):
    def __init__(self, plan: Plan, effort: Effort, tiler: StridedTiler) -> None:
        super().__init__(plan, effort)
        self._tiler, self._absences = tiler, absences(plan.op)

    def for_tiling(self, chip: Chip, accepts: Callable[[Case], bool]) -> list[Case]:
        """Valid calls of up to 2^59 elements, spoiled ones, and a good one with bad dtypes and attributes."""
        rng, rows = random.Random(f"strided {chip.family.name} {chip.cores}"), self.plan.rows[chip.family]
        drawer, sets = CallDrawer(self.op, chip, rng), choose_attrs(self.op).sets
        count = self.effort.draws(_TILING_DRAWS)
        lengths = [2 ** rng.uniform(0, rng.choice([16, 24, 24, 40])) for _ in range(count)]
        lengths += [rng.choice([0, 2 ** rng.uniform(32, 36), 2 ** rng.uniform(40, 59)]) for _ in range(count // 3)]
        drawn = (
            drawer.draw(row, length, rng.choice(sets), rng.choice([(), rng.choice(self._absences)]))
            for length, row in zip(lengths, itertools.cycle(rows))
        )
        cases = [*filter(None, drawn), *strided_cases(self.op, chip, rows, count // 2, rng)]
        complete = (case for case in cases if len(case.shapes) == len(self.op.inputs) and not case.counts)
        if good := next((case for case in complete if not case.has_empty_input and accepts(case)), None):
            cases += foreign_cases(self.plan, good)
            for name in (name for name in good.shapes if name not in good.values):
                cases += [good._replace(shapes={**good.shapes, name: shape}) for shape in OVERFLOWING_SHAPES]
        return cases

    def for_values(self, scope: Scope) -> list[Case]:
        """The first chip of each architecture runs every path for each size of element. The others run a few."""
        cases: list[Case] = []
        architectures = set()
        for chip in (chip for chip in scope.chips if self.rows_on(chip, scope)):
            first, rows = chip.family.arch not in architectures, self.rows_on(chip, scope)
            architectures.add(chip.family.arch)
            drawer = CallDrawer(self.op, chip, random.Random(f"values {chip.cores}"))
            drawn = self._draw(drawer, chip, rows[0], scope.attrs, first)
            # Rows whose elements have the same sizes take the same paths, so they share the cases out.
            by_sizes: dict[object, list[Row]] = {}
            for row in rows if first else rows[:1]:
                by_sizes.setdefault(tuple(dtype.size for dtype in row.dtypes), []).append(row)
            for alike in by_sizes.values():
                candidates = list(self._candidates(drawn, alike[0], scope.attrs))
                found = _cover(candidates) if first else _cover(candidates)[-2:]
                found += self._others(candidates) if first else []
                turns = range(max(len(found), _ROW_CASES * len(alike) * first) if found else 0)
                cases += [in_row(self.op, found[i % len(found)], alike[i % len(alike)]) for i in turns]
                cases += [case for row in alike if first for case in self._for_sums(candidates, row)]
            cases += self._for_attrs(drawer, rows, scope.attrs.variations) if first else []
        return list({repr(case): case for case in cases}.values())

    def _most(self, chip: Chip) -> int:
        return min(self.effort.longest_run, chip.cores * 2**17, 2**21 if self.effort.fills_chip else 2**17)

    def _draw(self, drawer: CallDrawer, chip: Chip, row: Row, attrs: AttrChoice, thorough: bool) -> list[Drawn]:
        """Smallest first. Each branch with each set of tensors has a short call and a long one at least."""
        rng, most = random.Random(chip.cores), self._most(chip)
        branches = [attrs.without_neutrals(branch) for branch in attrs.branches]
        sets = branches + [attrs.without_neutrals(each) for each in attrs.switched]
        ways = list(itertools.product(branches, self._absences)) if thorough else []
        wanted = [(length, *way) for way in ways[:: len(ways) // 64 + 1] for length in (float(_ORDINARY), most / 8)]
        for turn in range(self.effort.draws(_CANDIDATES, _QUICK_CANDIDATES) // (1 if thorough else 10)):
            small = rng.choice([0, 1, *(2 ** rng.uniform(3, 16) for _ in range(8))])
            length = small if turn % 2 and thorough else most / 2 ** (rng.random() ** 2 * 7)
            wanted.append((length, rng.choice(sets), rng.choice([(), rng.choice(self._absences)])))
        drawn = list(filter(None, (drawer.draw_measured(row, *each) for each in wanted)))
        aiming = [stage for stage in self._tiler.stages if thorough and stage.aims]
        drawn += [each for stage in aiming for each in aimed_calls(stage.strided, stage.aimed_sizes, stage.aims, drawn)]
        return sorted((each for each in drawn if each.extent <= 2 * most), key=lambda each: each.extent)

    def _candidates(self, drawn: Sequence[Drawn], row: Row, attrs: AttrChoice) -> Iterator[_Candidate]:
        for each in drawn:
            case = in_row(self.op, each.case, row)
            paths = unless_refused(self._tiler.paths, case)
            if paths is not None and data_ranges(self.op, case) is not None and not self._is_dear(case):
                own = _marks(each, attrs, self._most(case.chip))
                yield _Candidate(each._replace(case=case), {*paths, *(("call", mark) for mark in own)})

    def _others(self, candidates: Sequence[_Candidate]) -> list[Case]:
        middling = [each.drawn.case for each in candidates if _ORDINARY / 8 <= each.drawn.extent <= _MOST_OF_OTHERS]
        return random.Random(len(middling)).sample(middling, min(self.effort.draws(_OTHERS, 0), len(middling)))

    def _for_sums(self, candidates: Sequence[_Candidate], row: Row) -> Iterator[Case]:
        """A short and a long sum. The value check gives them extreme data."""
        for terms in (SHORT_SUM, long_sum(row.dtypes)):
            fitting = (each.drawn for each in candidates if each.drawn.terms >= terms and each.drawn.extent >= 256)
            yield from (in_row(self.op, drawn.case, row) for drawn in itertools.islice(fitting, 1))

    def _for_attrs(self, drawer: CallDrawer, rows: Sequence[Row], variations: Sequence[Attrs]) -> Iterator[Case]:
        for attrs, row in itertools.product(variations, rows):
            drawn = filter(None, (drawer.draw(row, _ORDINARY, attrs) for _ in range(3)))
            yield from itertools.islice((case for case in drawn if self._runs(case)), 1)

    def _runs(self, case: Case) -> bool:
        return self.affords(case) and unless_refused(self._is_dear, case) is False

    def affords(self, case: Case) -> bool:
        """A value within the formula may be far larger than any tensor."""
        family = family_of(self.op, case)
        return family is not None and family.extent(family.sizes) <= _MAX_SUSPECT_EXTENT

    def load(self, case: Case) -> Load:
        working = self._tiler.working(self._tiler.tile(case).cuts)
        longest = max((dim.size for _, cut in working for dim in cut.space.dims), default=1)
        return Load(sum(each.tiles(cut) / cut.cores for each, cut in working), longest)

    def _is_dear(self, case: Case) -> bool:
        """The work of a product or a scatter may grow much faster than its tensors."""
        working = self._tiler.working(self._tiler.tile(case).cuts)
        tiles = sum(each.tiles(cut) for each, cut in working if each.planned.stage.held)
        return tiles > _DEAR_TILES + self._most(case.chip) / _ORDINARY


def _marks(drawn: Drawn, attrs: AttrChoice, most: int) -> Iterator[Hashable]:
    """What the host does differently for a call, whichever paths of the kernel it takes."""
    case = drawn.case
    if drawn.extent >= 64 and not case.has_empty_input:
        yield attrs.branch_of(case.attrs), tuple(case.shapes), tuple(case.counts), drawn.extent > most // 32
        yield from ((name, case.attrs[name]) for name in attrs.switches)
    for name, shape in case.shapes.items():
        yield name, min(len(shape), 5), 0 in shape
        yield name, "a dim of 1", 1 in shape and math.prod(shape) > 8
        yield name, "an odd row", math.prod(shape[-1:]) % 2, math.prod(shape) > 8
    for name, given in (*((name, case.attrs[name]) for name in attrs.axes), *case.values.items()):
        for number in (given,) if isinstance(given, int) else given or (None,):
            yield name, None if number is None else max(-2, min(number, 2)), drawn.extent > 8


def _cover(candidates: Sequence[_Candidate]) -> list[Case]:
    """The smallest that together have every mark, less those whose marks all come again in the ones that stay."""
    chosen, seen = list[_Candidate](), set[Hashable]()
    for candidate in candidates:
        chosen += [] if candidate.marks <= seen else [candidate]
        seen |= candidate.marks
    for candidate in chosen[::-1]:
        others = [other for other in chosen if other is not candidate]
        if candidate.drawn.extent > _ORDINARY and candidate.marks <= set().union(*(other.marks for other in others)):
            chosen = others
    return [candidate.drawn.case for candidate in chosen]
