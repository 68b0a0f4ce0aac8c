"""Grows ordinary cases until a tensor has more than 2^32 elements, and picks the cheapest of each kind."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from opgen.base.division import ceil_div, round_up
from opgen.base.errors import RefusalError
from opgen.base.signature import Row, Shape, owner
from opgen.hardware import Chip
from opgen.ir.inference.ranges import largest_shapes
from opgen.schedules.flat.tiling import largest_tile
from opgen.schedules.general.tiling import find_space, tile_space
from opgen.vector.plan import Plan
from opgen.verify.axes import Axes, Axis
from opgen.verify.cases import Case, attrs_for
from opgen.verify.subject import Subject

POWERS = (32, 31, 30, 29)  # an operator that refuses 2^32 elements may still overflow an offset in bytes
_MARGIN = 2**22 + 12_345
_SEEDS = 4
_TILES_PER_MEETING = 8  # as the model's time goes


class Growth(NamedTuple):
    axes: Axes
    axis: Axis
    sizes: dict[Axis, int]  # of the other axes, where they change too


class Candidate(NamedTuple):
    case: Case
    growth: Growth
    tiles: float
    kinds: frozenset[object]  # what it tries


def all_shapes(plan: Plan, case: Case) -> dict[str, Shape]:
    try:
        return {**case.shapes, **largest_shapes(plan.op, case.shapes, case.attrs, case.values)}
    except RefusalError:
        return dict(case.shapes)


def extent(plan: Plan, case: Case) -> int:
    """The elements of its largest tensor."""
    return max(map(math.prod, all_shapes(plan, case).values()), default=1)


def wanted_length(power: int, cores: int) -> int:
    """So that the last core starts past 2^power, and the second has a little more than that before it."""
    return (2**power if cores == 1 else int(2**power * cores / (cores - 1.25))) + _MARGIN


class LargeCases:
    """The generator's own code gets one launch for each schedule, and just one where a lone core does all the work.

    Edited code also gets each way through a schedule, each tensor as a large one, a long dim and each dtype row.
    """

    def __init__(self, subject: Subject, ordinary: Sequence[Case], accepts: Callable[[Case], bool]) -> None:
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
                more = [chosen[0]._replace(row=r, attrs=attrs_for(plan.op, r, chosen[0].attrs)) for r in others]
                return chosen + list(filter(self._accepts, more))
        return []

    def _cover(self, chip: Chip, row: Row, power: int) -> list[Case]:
        length = wanted_length(power, chip.cores)
        grown = [(self._grow(growth, length), growth) for growth in self._growths(chip, row)]
        distinct = {repr(case.shapes): (case, growth) for case, growth in grown if case}
        candidates = [candidate for pair in distinct.values() if (candidate := self._rate(*pair, 2**power))]
        chosen: list[Case] = []
        seen: set[object] = set()
        for case, growth, _, kinds in sorted(candidates, key=lambda candidate: round(2 * math.log2(candidate.tiles))):
            if kinds <= seen or not (cores := self._block_dim(case)):
                continue
            seen |= kinds
            if cores != chip.cores and extent(self._plan, case) < (needed := wanted_length(power, cores)):
                longer = self._grow(growth, needed)
                case = longer if longer and self._block_dim(longer) else case
            chosen.append(case)
        return chosen

    def _block_dim(self, case: Case) -> int:
        """0 where the case is refused."""
        if not self._accepts(case):
            return 0
        tiling = self._subject.project.host.tile(self._subject.calls_with_outputs([case]))[0].value
        return max(tiling.block_dim, 1) if tiling else 0

    def _seeds(self) -> Iterator[Case]:
        """Some of every size, among those whose inputs have one shape and among the others."""
        usual, wanted = self._ordinary[0].attrs, _SEEDS * (1 + self._subject.edited)
        seeds = {repr(case.shapes): case for case in self._ordinary if all(map(math.prod, case.shapes.values()))}
        ordered = sorted(seeds.values(), key=lambda case: (case.attrs != usual, -case.length))
        for alike in (True, False):
            own = [case for case in ordered if (len(set(case.shapes.values())) == 1) == alike]
            yield from own[:: max(len(own) // wanted, 1)]

    def _growths(self, chip: Chip, row: Row) -> Iterator[Growth]:
        """Each axis grows beside the others as they are. In edited code it also takes all the length alone."""
        for seed in self._seeds():
            axes = Axes(self._plan, seed._replace(chip=chip, row=row, attrs=attrs_for(self._plan.op, row, seed.attrs)))
            for axis in axes.sizes:
                yield Growth(axes, axis, {})
                ones = {other: 1 for other in axes.sizes if other[0] == axis[0] and other != axis}
                if ones and self._subject.edited:
                    yield Growth(axes, axis, ones)
                    yield from (Growth(axes, axis, ones | {other: 2}) for other in list(ones)[-2:])

    def _grow(self, growth: Growth, length: int) -> Case | None:
        axes, axis, sizes = growth
        unit = 1 if sizes else extent(self._plan, axes.resized({axis: length})) // length
        # An odd size leaves a tail. A multiple of the one that was accepted meets most conditions on shapes.
        for size in (ceil_div(length, unit) | 1, round_up(ceil_div(length, unit), axes.sizes[axis])):
            case = axes.resized(sizes | {axis: size})
            if length <= extent(self._plan, case) < 9 * length and self._supports(case):
                return case
        return None

    def _supports(self, case: Case) -> bool:
        """The cut into boxes is slow to find, and `_rate` does that anyway."""
        return (self._plan.schedule is not None and not self._plan.op.support) or self._accepts(case)

    def _rate(self, case: Case, growth: Growth, limit: int) -> Candidate | None:
        plan, shapes = self._plan, all_shapes(self._plan, case)
        tiles = extent(plan, case) / largest_tile(plan, case.row, case.chip)
        way: object = "flat"
        longest = max(dim for shape in shapes.values() for dim in shape)
        if plan.schedule:
            try:
                space = find_space(plan, case)
                tiling = tile_space(plan, case.row, case.chip, space)
            except RefusalError:
                return None
            cut, longest = tiling.cut, max(space.dims)
            meetings = _TILES_PER_MEETING * cut.passes * (cut.team_size > 1)
            tiles = tiles if tiling.flat else cut.groups * cut.team_size * (cut.steps + meetings)
            # A reduction of one element tries little, a long one gives no values, and uneven shares take all cores.
            tiles *= 4 ** ((plan.reduces and not space.reduced) + (cut.parts > 1) + (cut.parts % cut.team_size > 0))
            way = (tiling.key, cut.parts > 1, cut.team_size > 1) if self._subject.edited else tiling.key
        kinds: set[object] = {way}
        if self._subject.edited:
            kinds |= {owner(name) for name, shape in shapes.items() if math.prod(shape) > limit}
            kinds |= {(way, "a long dim")} if longest > limit else set()
            lengths = {length for length in map(math.prod, shapes.values()) if length > limit}
            kinds |= {"a broadcast or reduced tensor"} if plan.schedule and len(lengths) > 1 else set()
        return Candidate(case, growth, tiles, frozenset(kinds))
