"""Draws calls that a formula with views accepts."""

from __future__ import annotations

import random
from collections.abc import Collection, Mapping
from typing import NamedTuple

from opgen.base.signature import AttrValue, Row
from opgen.cases.case import Case, attrs_for, without
from opgen.cases.facts import fits_rules
from opgen.cases.strided.equations import MisfitError
from opgen.cases.strided.family import Family
from opgen.cases.strided.operands import LEADING, Choices
from opgen.cases.strided.survey import Survey
from opgen.hardware import Chip
from opgen.ir.inference.dims import most_after_leading
from opgen.ir.operator import Operator

_RANKS = (0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 8)
_PLAIN_RANKS = (2, 2, 3)
_FIRST_ATTEMPTS = 400  # until ranks are known that fit a branch
_ATTEMPTS = 12
_SLACK = 4  # times the wanted length, beyond which another family is tried
_SMALL = 64  # elements, which any wanted length allows for


class Drawn(NamedTuple):
    case: Case
    extent: int  # the elements of its largest tensor or value
    terms: int  # of its longest reduction


class CallDrawer:
    """It learns which ranks fit, so later draws are quicker. The same calls on the same seed give the same cases."""

    def __init__(self, op: Operator, chip: Chip, rng: random.Random) -> None:
        assert op.formula is not None
        self._op, self._graph, self._chip, self._rng = op, op.formula, chip, rng
        self._free = [tensor.name for tensor in op.inputs if tensor.shape is None]
        self._free += [] if most_after_leading(op) is None else [LEADING]
        self._fitting: dict[object, list[dict[str, int]]] = {}

    def draw(
        self,
        row: Row,
        length: float,
        attrs: Mapping[str, AttrValue],
        absent: Collection[str] = (),
        *,
        plain: bool = False,
    ) -> Case | None:
        """A valid call whose largest tensor has about `length` elements, or as few as it can. None if none is found.

        `attrs` has every attribute. Those that are axes or sizes are chosen anew, and the others kept. `absent` names
        optional tensors. A length of 0 asks for an empty tensor. A `plain` call is one for an example: it has few
        dims, which are powers of two, no needless broadcast, and the defaults of its attributes where they fit.
        """
        found = self.draw_measured(row, length, attrs, absent, plain=plain)
        return found.case if found else None

    def draw_measured(
        self,
        row: Row,
        length: float,
        attrs: Mapping[str, AttrValue],
        absent: Collection[str] = (),
        *,
        plain: bool = False,
    ) -> Drawn | None:
        op, rng = self._op, self._rng
        base = without(op, Case(self._chip, row, {t.name: () for t in op.inputs}, attrs_for(op, row, attrs)), absent)
        key = (frozenset(absent), *(attrs[a.name] for a in op.attrs if a.type == "bool" or a.choices))
        attempts = _ATTEMPTS if key in self._fitting else _FIRST_ATTEMPTS
        fitting = self._fitting.setdefault(key, [])
        ranks, furthest, found = self._fresh_ranks(plain), 0, list[tuple[int, Drawn]]()
        trial = ranks
        for attempt in range(attempts):
            broadcasts = 0.0 if plain and attempt < attempts // 2 else rng.choice([0, 0, 0.15, 0.4])
            survey = Survey(op, base, Choices(rng, trial, broadcasts, plain))
            try:
                family = survey.family()
            except MisfitError:
                family = None
            if family and (drawn := self._sized(family, length, plain)):
                fitting += [] if trial in fitting else [trial]
                found.append((self._miss(drawn.case, drawn.extent, length), drawn))
                if found[-1][0] == 0 or len(found) == _ATTEMPTS // 2:
                    break
            if len(survey.shapes) >= furthest or rng.random() < 0.1:
                ranks, furthest = trial, len(survey.shapes)
            trial = rng.choice(fitting) if fitting and attempt % 2 else self._changed(ranks, survey.reached, plain)
        return min(found, key=lambda each: each[0])[1] if found else None

    def _sized(self, family: Family, length: float, plain: bool) -> Drawn | None:
        sizes = family.draw(length, self._rng, plain)
        if sizes is None or (case := family.call(sizes)) is None or not fits_rules(self._op, case):
            return None
        return Drawn(case, family.extent(sizes), family.longest_sum(sizes))

    def _miss(self, case: Case, extent: int, length: float) -> int:
        """How far a call is from what was asked for."""
        empty = any(0 in shape for name, shape in case.shapes.items() if name not in case.values)
        if not length:
            return extent * (not empty)
        too_large = extent > max(_SLACK * length, _SMALL)
        return extent + 2 if too_large else 2 if empty else int(extent * _SLACK**2 < length)

    def _fresh_ranks(self, plain: bool) -> dict[str, int]:
        rng = self._rng
        first = rng.choice(_PLAIN_RANKS if plain else _RANKS)
        ranks = {tensor.name: first for tensor in self._op.inputs}
        for name in () if plain or rng.random() < 0.3 else self._free[1:]:
            ranks[name] = rng.choice([first, first, 1, rng.randint(0, first), rng.randint(0, first + 1)])
        return ranks | {LEADING: max(min(first, 6) - 1, 0)}

    def _changed(self, ranks: dict[str, int], node: int, plain: bool) -> dict[str, int]:
        """With another rank for one input, most often one of those that the node at fault depends on."""
        rng, behind = self._rng, self._graph.inputs_of([node])
        near = [name for name in self._free if name in behind or name == LEADING]
        if not self._free or rng.random() < 0.1:
            return self._fresh_ranks(plain)
        name = rng.choice(near if near and rng.random() < 0.8 else self._free)
        beside = [ranks[other] + step for other in near for step in (-1, 0, 0, 1) if 0 <= ranks[other] + step <= 8]
        return ranks | {name: rng.choice([*beside, 1, 1, 2, 3, 4, rng.choice(_RANKS)])}
