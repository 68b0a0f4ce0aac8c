"""Grows ordinary cases until a tensor has more than 2^32 elements, and picks the cheapest of each kind."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.base.signature import Row, owner
from opgen.cases.case import Case, in_row
from opgen.cases.facts import all_shapes, extent
from opgen.hardware import Chip
from opgen.schedules.case_maker import CaseMaker
from opgen.schedules.tiler import largest_tile
from opgen.verify.axes import Axes, Axis
from opgen.verify.subject import Subject

POWERS = (32, 31, 30, 29)  # an operator that refuses 2^32 elements may still overflow an offset in bytes
_MARGIN = 2**22 + 12_345
_SEEDS = 4


class Growth(NamedTuple):
    axes: Axes
    axis: Axis
    sizes: dict[Axis, int]  # of the other axes, where they change too


class Candidate(NamedTuple):
    case: Case
    growth: Growth
    tiles: float
    kinds: frozenset[object]  # what it tries


def wanted_length(power: int, cores: int) -> int:
    """So that the last core starts past 2^power, and the second has a little more than that before it."""
    return (2**power if cores == 1 else int(2**power * cores / (cores - 1.25))) + _MARGIN


class LargeCases:
    """The generator's own code gets one launch for each mode, and just one where a lone core does all the work.

    Edited code also gets each way through a mode, each tensor as a large one, a long dim and each dtype row.
    """

    def __init__(
        self, subject: Subject, maker: CaseMaker, ordinary: Sequence[Case], accepts: Callable[[Case], bool]
    ) -> None:
        self._maker = maker
        self._subject, self._plan, self._ordinary, self._accepts = subject, subject.plan, ordinary, accepts

    def choose(self) -> list[Case]:
        chips = {case.chip.family.arch: case.chip for case in reversed(self._ordinary)}
        return [case for chip in reversed(chips.values()) for case in self._for_chip(chip)]

    def _for_chip(self, chip: Chip) -> list[Case]:
        plan = self._plan
        rows = list(dict.fromkeys(case.row for case in self._ordinary if case.chip == chip))
        rows.sort(key=lambda row: -largest_tile(plan, row, chip))
        for power in POWERS:
            if chosen := self._cover(chip, rows[0], power):
                if not self._subject.edited:
                    return chosen if chip.cores > 1 else chosen[:1]
                others = rows[1:] if chip.cores > 1 else []
                more = [in_row(plan.op, chosen[0], row) for row in others]
                return chosen + list(filter(self._accepts, more))
        return []

    def _cover(self, chip: Chip, row: Row, power: int) -> list[Case]:
        length = wanted_length(power, chip.cores)
        grown = [(self._grow(growth, length), growth) for growth in self._growths(chip, row)]
        distinct = {repr(case.shapes): (case, growth) for case, growth in grown if case}
        candidates = [self._rate(case, growth, 2**power) for case, growth in distinct.values()]
        chosen: list[Case] = []
        seen: set[object] = set()
        for case, growth, _, kinds in sorted(candidates, key=lambda candidate: round(2 * math.log2(candidate.tiles))):
            if kinds <= seen or not (cores := self._block_dim(case)):
                continue
            seen |= kinds
            if cores != chip.cores and extent(self._plan.op, case) < (needed := wanted_length(power, cores)):
                longer = self._grow(growth, needed)
                case = longer if longer and self._block_dim(longer) else case
            chosen.append(case)
        return chosen

    def _block_dim(self, case: Case) -> int:
        """0 where the compiled tiling refuses the case."""
        return next((max(run.tiling.block_dim, 1) for run in self._subject.runs([case])), 0)

    def _seeds(self) -> Iterator[Case]:
        """Some of every size, among those whose inputs have one shape and among the others."""
        usual, wanted = self._ordinary[0].attrs, 2 * _SEEDS if self._subject.edited else _SEEDS
        seeds = {repr(case.shapes): case for case in self._ordinary if not case.has_empty_input}
        ordered = sorted(seeds.values(), key=lambda case: (case.attrs != usual, -case.length))
        for alike in (True, False):
            own = [case for case in ordered if (len(set(case.shapes.values())) == 1) == alike]
            yield from own[:: max(len(own) // wanted, 1)]

    def _growths(self, chip: Chip, row: Row) -> Iterator[Growth]:
        """Each axis grows beside the others as they are. In edited code it also takes all the length alone."""
        for seed in self._seeds():
            axes = Axes(self._subject.schedule, in_row(self._plan.op, seed._replace(chip=chip), row))
            for axis in axes.sizes:
                yield Growth(axes, axis, {})
                ones = {other: 1 for other in axes.sizes if other[0] == axis[0] and other != axis}
                if ones and self._subject.edited:
                    yield Growth(axes, axis, ones)
                    yield from (Growth(axes, axis, ones | {other: 2}) for other in list(ones)[-2:])

    def _grow(self, growth: Growth, length: int) -> Case | None:
        axes, axis, sizes = growth
        unit = 1 if sizes else extent(self._plan.op, axes.resized({axis: length})) // length
        # An odd size leaves a tail. A multiple of the one that was accepted meets most conditions on shapes.
        for size in (ceil_div(length, unit) | 1, round_up(ceil_div(length, unit), axes.sizes[axis])):
            case = axes.resized(sizes | {axis: size})
            if length <= extent(self._plan.op, case) < 9 * length and self._accepts(case):
                return case
        return None

    def _rate(self, case: Case, growth: Growth, limit: int) -> Candidate:
        op, load = self._plan.op, self._maker.load(case)
        if not self._subject.edited:
            return Candidate(case, growth, load.tiles, frozenset([load.key]))
        lengths = {name: n for name, shape in all_shapes(op, case).items() if (n := math.prod(shape)) > limit}
        kinds: set[object] = {(load.key, load.path), *map(owner, lengths)}
        if load.longest_dim > limit:
            kinds.add((load.key, load.path, "a long dim"))
        if op.formula and not op.lists and len(set(lengths.values())) > 1:
            kinds.add("a broadcast or reduced tensor")
        return Candidate(case, growth, load.tiles, frozenset(kinds))
