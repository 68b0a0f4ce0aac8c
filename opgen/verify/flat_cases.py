"""The runs of an operator whose tensors all have one shape."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Mapping, Sequence

from opgen.base.signature import AttrValue, Row
from opgen.hardware import Chip
from opgen.model.compiler import in_parallel
from opgen.schedules.limits import MIN_CORE_LENGTH
from opgen.vector.plan import Plan
from opgen.verify.attributes import AttrChoice
from opgen.verify.cases import Case, attrs_for, boundary_lengths, deep_length, fit_shape, same_for_all, value_lengths

TWO_TILES = 2 * MIN_CORE_LENGTH - 1  # on one core, whatever the size of a tile


def flat_cases(
    plan: Plan, choice: AttrChoice, chips: Sequence[Chip], rows: Sequence[Row], pool_length: Callable[[Case], int]
) -> list[Case]:
    """Every boundary length with the default attributes, and the short ones in each other branch. Each set of
    attributes meets all the sample points, a second tile, and several cores of several tiles.
    """
    rng = random.Random(3)

    def case_of(chip: Chip, row: Row, length: int, attrs: Mapping[str, AttrValue]) -> Case:
        shapes = same_for_all(plan.op, fit_shape(plan.op, length, rng))
        return Case(chip, row, shapes, attrs_for(plan.op, row, attrs))

    chosen = [(chip, row, lengths) for chip, row, lengths in value_lengths(plan, chips) if row in rows]
    cases = [case_of(chip, row, n, choice.defaults) for chip, row, lengths in chosen for n in lengths]
    firsts: dict[object, tuple[Chip, Row]] = {}
    for chip, row, _ in chosen:
        firsts.setdefault((chip.family.arch, row.dtypes), (chip, row))
    probes = [case_of(chip, row, TWO_TILES, attrs) for chip, row in firsts.values() for attrs in choice.sets]
    for probe, pool in zip(probes, in_parallel(pool_length, probes), strict=True):
        cases.append(probe)
        cases += [case_of(probe.chip, probe.row, pool, probe.attrs)] if pool > TWO_TILES else []
    for chip, row, lengths in chosen:
        if (chip, row) in firsts.values():
            deep, short = deep_length(plan, row, chip), boundary_lengths(plan, row, chip)[0][-1]
            for attrs in map(choice.lively, choice.branches[1:]):
                cases += [case_of(chip, row, n, attrs) for n in (*lengths, deep) if n <= short or n == deep]
    turns = itertools.cycle([(chip, row) for chip, row in firsts.values() if chip == chosen[0][0]])
    for number, (attrs, (chip, row)) in enumerate(zip(choice.variations, turns, strict=False)):
        short_ones = boundary_lengths(plan, row, chip)[0][number % 5 :: 5]
        cases += [case_of(chip, row, n, attrs) for n in (*short_ones, deep_length(plan, row, chip))]
    return cases
