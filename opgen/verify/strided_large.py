"""Grows the cases of a strided formula until a tensor has more than 2^32 elements."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from opgen.base.division import round_up
from opgen.base.signature import Row
from opgen.cases.case import Case, in_row
from opgen.cases.facts import all_shapes, extent
from opgen.cases.strided import Family, family_of
from opgen.cases.strided.terms import Unknown
from opgen.hardware import Chip
from opgen.schedules.case_maker import CaseMaker
from opgen.verify.large_cases import POWERS, wanted_length
from opgen.verify.strided_twins import StridedTwin
from opgen.verify.subject import Subject

_SEEDS = 16
_LAUNCHES = 3  # on each architecture, and twice as many of edited code
_MOST_TILES = 100_000  # on a core, beyond which a sample would be stopped as too slow


class StridedLargeCases:
    """Each tensor is large in some launch, if it can be. Of the ways to grow it, one with values is preferred."""

    def __init__(
        self, subject: Subject, maker: CaseMaker, ordinary: Sequence[Case], accepts: Callable[[Case], bool]
    ) -> None:
        self._subject, self._op, self._maker, self._accepts = subject, subject.op, maker, accepts
        self._ordinary = [case for case in ordinary if not case.has_empty_input]

    def choose(self) -> list[Case]:
        chips = {case.chip.family.arch: case.chip for case in reversed(self._ordinary)}
        return [case for chip in reversed(chips.values()) for case in self._for_chip(chip)]

    def _for_chip(self, chip: Chip) -> list[Case]:
        rows = list(dict.fromkeys(case.row for case in self._ordinary if case.chip == chip))
        rows.sort(key=lambda row: sum(dtype.size for dtype in row.dtypes))
        edited = self._subject.edited
        for power in POWERS:
            if chosen := self._cover(chip, rows[0], power)[: _LAUNCHES * (1 + edited) if chip.cores > 1 else 1]:
                others = [in_row(self._op, chosen[0], row) for row in rows[1:] if edited and chip.cores > 1]
                return chosen + list(filter(self._accepts, others))
        return []

    def _cover(self, chip: Chip, row: Row, power: int) -> list[Case]:
        length, rated = wanted_length(power, chip.cores), []
        for family in self._families(chip, row):
            for case in filter(None, (self._grow(family, own, length) for own in family.unknowns)):
                tiles = self._maker.load(case).tiles
                rated.append((tiles > _MOST_TILES, StridedTwin(self._op, case).case is None, tiles, case))
        chosen, seen = [], set[str]()
        rated.sort(key=lambda each: each[:3])
        for case in [case for slow, *_, case in rated if not slow] or [each[-1] for each in rated[:1]]:
            large = {name for name, shape in all_shapes(self._op, case).items() if math.prod(shape) > 2**power}
            if not large <= seen and self._subject.runs([case]):
                chosen.append(case)
                seen |= large
        return chosen

    def _families(self, chip: Chip, row: Row) -> Iterator[Family]:
        """Of the largest cases that have the most tensors."""
        seeds = {repr(case.shapes): case for case in self._ordinary}.values()
        ordered = sorted(seeds, key=lambda case: (len(case.counts) - len(case.shapes), -case.length))
        for seed in ordered[:_SEEDS]:
            if family := family_of(self._op, in_row(self._op, seed._replace(chip=chip), row)):
                yield family

    def _grow(self, family: Family, own: Unknown, length: int) -> Case | None:
        if (longest := family.resized({own: length})) is None or (unit := extent(self._op, longest) / length) < 0.1:
            return None
        least = math.ceil(length / unit * 1.001)
        # An odd size leaves a tail. A multiple of the one that was accepted meets most conditions on shapes.
        for size in (least | 1, round_up(least, max(family.sizes[own], 1))):
            case = family.resized({own: size})
            if case and length <= extent(self._op, case) < 9 * length and self._accepts(case):
                return case
        return None
