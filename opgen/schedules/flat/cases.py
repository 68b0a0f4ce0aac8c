"""The cases of an operator whose tensors all have one shape. Their lengths come from the tiling's boundaries."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterator

from opgen.base.signature import Row, Shape
from opgen.cases.attributes import Attrs, choose_attrs
from opgen.cases.case import Case, attrs_for
from opgen.cases.effort import Effort
from opgen.cases.refused import OVERFLOWING_SHAPES, foreign_cases
from opgen.cases.shapes import fit_bystanders, fit_shape, same_for_all
from opgen.hardware import Chip
from opgen.schedules.case_maker import CaseMaker, Scope
from opgen.schedules.flat.tiling import split
from opgen.schedules.limits import ALIGN_LENGTH, MIN_CORE_LENGTH
from opgen.schedules.tiler import largest_tile
from opgen.vector.plan import Plan

TILING_DRAWS = 2000  # on each chip
TWO_TILES = 2 * MIN_CORE_LENGTH - 1  # on one core, whatever the size of a tile, at a weight of 1
_SEVERAL_CORES = 70_001


class FlatCases(CaseMaker):
    def __init__(self, plan: Plan, effort: Effort, weight: int = 1) -> None:
        super().__init__(plan, effort)
        self._weight, self._share = weight, MIN_CORE_LENGTH // weight

    def for_tiling(self, chip: Chip, accepts: Callable[[Case], bool]) -> list[Case]:
        return list(self.of_one_shape(chip, self.effort.draws(TILING_DRAWS)))

    def of_one_shape(self, chip: Chip, draws: int) -> Iterator[Case]:
        """Every boundary up to 2^59, random lengths up to 2^40, and inputs that tiling must refuse."""
        op, rng = self.op, random.Random(f"{chip.family.name} {chip.cores}")
        rows, sets = self.plan.rows[chip.family], choose_attrs(op).sets
        lengths = [(row, n) for row in rows[:32] for n in self._short_lengths(row) + self._long_lengths(row, chip)]
        lengths += [(row, n) for row in rows[:3] for n in _beside({2**power for power in (31, 32, 40, 52, 59)})]
        for row in itertools.islice(itertools.cycle(rows), draws):
            length, tile = int(2 ** rng.uniform(0, rng.choice([24, 40]))), largest_tile(self.plan, row, chip)
            unit = rng.choice([ALIGN_LENGTH, self._share, chip.cores * ALIGN_LENGTH, tile])
            lengths.append((row, rng.choice([length, max(length // unit * unit + rng.randint(-1, 1), 0)])))
        for row, length in lengths:
            yield Case(chip, row, self._shapes(length, rng), attrs_for(op, row, rng.choice(sets)))

        good = Case(chip, rows[0], self._shapes(600, rng), attrs_for(op, rows[0], sets[0]))
        for shape in ((-1, 4), (-1, -1), (-2,), *OVERFLOWING_SHAPES):
            yield good._replace(shapes=same_for_all(op, shape))
        for tensor, other in itertools.product(op.inputs[1:], ((), (600, 1), (7,))):
            yield good._replace(shapes={**good.shapes, tensor.name: other})
        yield from foreign_cases(self.plan, good)

    def for_values(self, scope: Scope) -> list[Case]:
        """Every boundary length with the default attributes, and the short ones in each other branch. Each set of
        attributes meets all the sample points, a second tile, and several cores of several tiles.
        """
        op, choice, rng = self.op, scope.attrs, random.Random(3)

        def case_of(chip: Chip, row: Row, length: int, attrs: Attrs) -> Case:
            return Case(chip, row, self._shapes(length, rng), attrs_for(op, row, attrs))

        chosen = [(chip, row, lengths) for chip, row, lengths in self._lengths(scope) if row in scope.rows]
        cases = [case_of(chip, row, n, choice.defaults) for chip, row, lengths in chosen for n in lengths]
        firsts: dict[object, tuple[Chip, Row]] = {}
        for chip, row, _ in chosen:
            firsts.setdefault((chip.family.arch, row.dtypes), (chip, row))
        probes = [
            case_of(chip, row, self._two_tiles(row, chip), attrs)
            for chip, row in firsts.values()
            for attrs in choice.sets
        ]
        for probe, pool in zip(probes, scope.pool_lengths(probes), strict=True):
            cases.append(probe)
            if pool > probe.length:
                cases.append(case_of(probe.chip, probe.row, pool, dict(probe.attrs)))
        for chip, row, lengths in chosen:
            if (chip, row) in firsts.values():
                deep, short = self.deep_length(row, chip), self._short_lengths(row)[-1]
                for attrs in map(choice.without_neutrals, choice.branches[1:]):
                    cases += [case_of(chip, row, n, attrs) for n in (*lengths, deep) if n <= short or n == deep]
        turns = itertools.cycle([(chip, row) for chip, row in firsts.values() if chip == chosen[0][0]])
        for number, (attrs, (chip, row)) in enumerate(zip(choice.variations, turns, strict=False)):
            short_ones = self._short_lengths(row)[number % 5 :: 5]
            cases += [case_of(chip, row, n, attrs) for n in (*short_ones, self.deep_length(row, chip))]
        return cases

    def _shapes(self, length: int, rng: random.Random) -> dict[str, Shape]:
        op, bystanders = self.op, self.plan.stage.bystanders
        shape = fit_shape(op, length, rng, [tensor.name for tensor in op.inputs if tensor.name not in bystanders])
        return same_for_all(op, shape) | fit_bystanders(op, shape, bystanders)

    def _two_tiles(self, row: Row, chip: Chip) -> int:
        """A length at which some core takes a second tile."""
        cut = split(self.plan, row, chip, TWO_TILES, self._weight)
        share = min(largest_tile(self.plan, row, chip), TWO_TILES)
        return TWO_TILES if cut.core_length > cut.tile_length else chip.cores * share + 1

    def deep_length(self, row: Row, chip: Chip) -> int:
        """A length at which cores take three tiles each, so that a buffer meets what an earlier tile left in it."""
        few = 3 * MIN_CORE_LENGTH - 1
        cut = split(self.plan, row, chip, few, self._weight)
        return few if cut.core_length > 2 * cut.tile_length else self._long_lengths(row, chip)[-1]

    def _lengths(self, scope: Scope) -> Iterator[tuple[Chip, Row, list[int]]]:
        """What runs for each chip and row. Chips that run the same code differ only in how many cores they fill."""
        seen: set[object] = set()
        for chip in scope.chips:
            for row in self.plan.rows[chip.family]:
                short, long = self._short_lengths(row), self._long_lengths(row, chip)
                code = (chip.family.arch, tuple(d.size for d in row.dtypes), self.plan.ub_bytes_per_element(row))
                lengths = {0, short[-1]}
                lengths.update(() if code in seen else short, () if (code, chip.cores) in seen else long)
                seen |= {code, (code, chip.cores)}
                yield chip, row, sorted(lengths)

    def _short_lengths(self, row: Row) -> list[int]:
        """On and beside the boundaries that take a few cores."""
        units = {unit // dtype.size for dtype in row.dtypes for unit in (32, 256)}
        lengths = _beside(units | {1, ALIGN_LENGTH, 2 * self._share})
        return lengths if self.effort.fills_chip else [1, *lengths[::3]]

    def _long_lengths(self, row: Row, chip: Chip) -> list[int]:
        """Past two full tiles, each core reuses a buffer. With one more element, the last core gets the least."""
        tile = largest_tile(self.plan, row, chip)
        edges = {chip.cores * max(tiles * tile, self._share) for tiles in (0, 1, 2)}
        return _beside(edges) if self.effort.fills_chip else [_SEVERAL_CORES]


def _beside(edges: set[int]) -> list[int]:
    return sorted({edge + step for edge in edges for step in (-1, 0, 1)})
