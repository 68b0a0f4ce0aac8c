"""The cases of a formula on lists."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence

from opgen.base.signature import Row, Shape
from opgen.cases.attributes import Attrs, choose_attrs
from opgen.cases.case import Case, attrs_for
from opgen.cases.refused import foreign_cases
from opgen.cases.shapes import fit_shape
from opgen.hardware import Chip
from opgen.schedules.case_maker import CaseMaker, Scope
from opgen.schedules.limits import ALIGN_LENGTH, MAX_LIST_LENGTH, MIN_CORE_LENGTH
from opgen.schedules.lists.tiling import SYNC_COST
from opgen.schedules.tiler import largest_tile

_TILING_DRAWS = 400  # on each chip


class ListCases(CaseMaker):
    def for_tiling(self, chip: Chip, accepts: Callable[[Case], bool]) -> list[Case]:
        rng = random.Random(f"lists {chip.family.name} {chip.cores}")
        rows, sets = self.plan.rows[chip.family], choose_attrs(self.op).sets
        cases = []
        for number in range(self.effort.draws(_TILING_DRAWS)):
            most, count = rng.choice([12, 18, 24, 40]), rng.choice([1, 1, 2, 3, 3, 5, 8, 20])
            lengths = [int(2 ** rng.uniform(0, most)) - (1 if rng.random() < 0.1 else 0) for _ in range(count)]
            cases.append(self._case(chip, rows[number % len(rows)], lengths, rng.choice(sets)))
        edges = [[SYNC_COST + step, chip.cores * MIN_CORE_LENGTH] for step in (-1, 0, 1)]
        edges += [[2**20] * (chip.cores + step) + [2**20 + step] for step in (-1, 0, 1)]
        edges += [[70_000] * MAX_LIST_LENGTH, [3] * (MAX_LIST_LENGTH + 1), [2**59] * 3, [2**61], [2**31], [0]]
        cases += [self._case(chip, rows[0], lengths, sets[0]) for lengths in edges]
        good = self._case(chip, rows[0], [600, 30], sets[0])
        changes = [{name: shape} for name in good.shapes for shape in ((7,), (-1,), (-2,), (1, 1, 1, 1, 30))]
        changes += [{f"{name}[2]": (4,)} for name in self.op.lists]
        cases += [good._replace(shapes={**good.shapes, **change}) for change in changes]
        return [*cases, *foreign_cases(self.plan, good)]

    def for_values(self, scope: Scope) -> list[Case]:
        """Members that end within a tile and at its end, that one core takes and that all share, and empty ones."""
        choice, cases = scope.attrs, []
        branches = [choice.without_neutrals(branch) for branch in choice.branches[1:]]
        for chip in scope.chips:
            rows = self.rows_on(chip, scope)
            for number, row in enumerate(rows):
                tile = largest_tile(self.plan, row, chip)
                short = [5, 0, ALIGN_LENGTH, ALIGN_LENGTH + 1, 31]
                long = [7, chip.cores * MIN_CORE_LENGTH + 1, 1, 3 * tile, 9000, 70_001]
                mixes = [[1], short, long]
                if number == 0:
                    mixes += [[0], [4 * tile - 1, 33, 2 * chip.cores * tile + 1], [997] * 60]
                cases += [self._case(chip, row, mix, choice.sets[0]) for mix in mixes]
                if chip == scope.chips[0]:
                    points = 2001 if self.plan.reduces else scope.pool_lengths(cases[-1:])[0]
                    cases += [self._case(chip, row, [3, points], attrs) for attrs in choice.sets]
                    # Each branch meets the boundaries and several tiles in every row, and each variation in one.
                    cases += [self._case(chip, row, short, attrs) for attrs in branches]
                    deep = [*branches, *choice.variations[number :: len(rows)]]
                    cases += [self._case(chip, row, long, attrs) for attrs in deep]
        return cases

    def _case(self, chip: Chip, row: Row, lengths: Sequence[int], attrs: Attrs) -> Case:
        op, rng = self.op, random.Random(repr(lengths))
        own = [fit_shape(op.of_one_member, length, rng, op.lists) for length in lengths]
        shapes: dict[str, Shape] = {}
        for tensor in op.inputs:
            if tensor.is_list:
                shapes |= {f"{tensor.name}[{index}]": shape for index, shape in enumerate(own)}
            else:
                shapes[tensor.name] = fit_shape(op.of_one_member, 1, rng, [tensor.name])
        return Case(
            chip, row, shapes, attrs_for(op, row, attrs), {}, dict.fromkeys(op.counted_outputs[0], len(lengths))
        )
