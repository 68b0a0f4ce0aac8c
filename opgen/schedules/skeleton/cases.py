"""The cases of a skeleton whose tensors each have a length of their own. They are drawn by the shape rules."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Callable, Container, Sequence

from opgen.base.errors import RefusalError
from opgen.base.signature import Row, members, owner
from opgen.cases.attributes import AttrChoice, Attrs
from opgen.cases.case import Case, attrs_for, is_complete
from opgen.cases.effort import Effort
from opgen.cases.facts import data_ranges, facts_of
from opgen.cases.refused import foreign_cases
from opgen.cases.rules import HUGE_SIZES, SMALL_SIZES, Drawer
from opgen.hardware import Chip
from opgen.ir.inference.ranges import largest_shapes
from opgen.schedules.case_maker import CaseMaker, Scope
from opgen.schedules.flat.cases import TILING_DRAWS, TWO_TILES, FlatCases
from opgen.schedules.skeleton.plan import goes_member_by_member
from opgen.vector.plan import Plan

_LEAST_DRAWS = 200  # so that a hand-written tiling, which may refuse most, still meets some that it accepts
_RUN_SIZES = (1, 2, 3, 4, 6, 12, 31, 60, 126, 257, 1000, 8191, 16_383, 40_000)
_TABLE_SIZES = (300, 70_016)
_BESIDE_A_TABLE = (3, 16, 16, 37)
_MAX_TABLE_LENGTH = 2**24
_CANDIDATES = 120
_RUNS = 15  # of the first row on each chip. The others get a third of that


class SkeletonCases(CaseMaker):
    def __init__(self, plan: Plan, effort: Effort) -> None:
        super().__init__(plan, effort)
        self._drawn: dict[tuple[Row, ...], list[Case]] = {}

    def for_tiling(self, chip: Chip, accepts: Callable[[Case], bool]) -> list[Case]:
        """Chips with the same dtype rows get the same cases."""
        rows = self.plan.rows[chip.family]
        if rows not in self._drawn:
            rng = random.Random(4)
            drawer, cases = Drawer(self.op, chip, rng), []
            for row in itertools.islice(itertools.cycle(rows), self.effort.draws(TILING_DRAWS, _LEAST_DRAWS)):
                case = drawer.draw(row, rng.choice([SMALL_SIZES, _RUN_SIZES, _RUN_SIZES, HUGE_SIZES]))
                cases.append(drawer.spoil(case) if rng.random() < 0.1 else case)
            complete = [case for case in cases if is_complete(self.op, case)] or cases
            self._drawn[rows] = [*cases, *foreign_cases(self.plan, next(filter(accepts, complete), complete[0]))]
        return [case._replace(chip=chip) for case in self._drawn[rows]]

    def for_values(self, scope: Scope) -> list[Case]:
        """From empty tensors to ones that take every core several tiles."""
        choice, rng, cases = scope.attrs, random.Random(3), []
        may_index = scope.makes_inputs or any(tensor.values for tensor in self.op.inputs)
        for chip in scope.chips:
            drawer, rows = Drawer(self.op, chip, rng), self.rows_on(chip, scope)
            for index, row in enumerate(rows):
                share = 3 if index else 1
                drawn = [drawer.draw(row, rng.choice([SMALL_SIZES, _RUN_SIZES])) for _ in range(_CANDIDATES // share)]
                drawn = [self._with_attrs(case, choice.defaults, drawer.shaping) or case for case in drawn]
                by_length = {n: case for case in drawn if (n := self._longest(case)) <= self.effort.longest_run}
                ordered = [by_length[length] for length in sorted(by_length)]
                cases += ordered[: -1 : max(len(ordered) * share // _RUNS, 1)] + ordered[-1:]
                cases += [case for case in ordered if not is_complete(self.op, case)][-1:]
                if chip == scope.chips[0] and ordered:
                    cases += self._for_attrs(ordered, choice, choice.variations[index :: len(rows)])
                    cases += self._long_dims(drawer, row, choice.defaults) if may_index else []
        return list(map(self._member_for_member, cases)) if goes_member_by_member(self.op) else cases

    def _member_for_member(self, case: Case) -> Case:
        """As `run` does by default, and as such maths expects."""
        count = len(members(self.op.lists[0], case.shapes))
        return case._replace(counts=dict.fromkeys(self.plan.stored, count))

    def _with_attrs(self, case: Case, attrs: Attrs, kept: Container[str]) -> Case | None:
        """None where the shapes do not go with them."""
        changed = {**case.attrs, **{name: value for name, value in attrs.items() if name not in kept}}
        other = case._replace(attrs=attrs_for(self.op, case.row, changed))
        return other if other == case or self._longest(other) <= self.effort.longest_run else None

    def _for_attrs(self, ordered: Sequence[Case], choice: AttrChoice, own_variations: Sequence[Attrs]) -> list[Case]:
        """Every set gets a case of middle size. Each branch, and this row's share of the rest, gets long ones too."""
        full = [case for case in ordered if is_complete(self.op, case) and case.length] or ordered
        deep = FlatCases(self.plan, self.effort).deep_length(full[0].row, full[0].chip)
        middle, several, longest = (
            next((case for case in full if self._longest(case) >= least), full[-1]) for least in (1000, TWO_TILES, deep)
        )
        pairs = [(middle, attrs) for attrs in choice.variations]
        pairs += [(case, attrs) for attrs in own_variations for case in (several, longest)]
        for attrs in map(choice.without_neutrals, choice.branches[1:]):
            pairs += [(case, attrs) for case in (*full[:: max(len(full) // 4, 1)], middle, several, longest)]
        changed = ((case, self._with_attrs(case, attrs, choice.axes)) for case, attrs in pairs)
        return list({repr(new): new for old, new in changed if new is not None and new != old}.values())

    def _long_dims(self, drawer: Drawer, row: Row, attrs: Attrs) -> list[Case]:
        """Each dim in turn is too long for an index of 8 bits, and for one of 16."""
        chosen: dict[object, Case] = {}
        for size in _TABLE_SIZES:
            drawn = [drawer.draw(row, (*_BESIDE_A_TABLE, size)) for _ in range(_CANDIDATES // 2)]
            drawn = [self._with_attrs(case, attrs, drawer.shaping) or case for case in drawn]
            fitting = [case for case in drawn if self._longest(case) <= _MAX_TABLE_LENGTH]
            fitting = [case for case in fitting if data_ranges(self.op, case) is not None]
            for case in sorted(fitting, key=lambda case: (not is_complete(self.op, case), self._longest(case))):
                for name, shape in case.shapes.items():
                    for axis in (axis for axis, dim in enumerate(shape) if dim == size):
                        chosen.setdefault((size, owner(name), axis == 0, axis == len(shape) - 1), case)
        return list({id(case): case for case in chosen.values()}.values())

    def _longest(self, case: Case) -> float:
        """With 0 counted as 1, since NumPy refuses an empty array whose other dims overflow."""
        try:
            outputs = largest_shapes(self.op, case.shapes, case.attrs, case.values)
            outputs[""] = (facts_of(self.op, case).workspace_bytes() // 16,)
        except RefusalError:
            return math.inf
        return max(math.prod(max(dim, 1) for dim in shape) for shape in ((), *case.shapes.values(), *outputs.values()))
