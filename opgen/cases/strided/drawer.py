"""Draws calls that a formula with views accepts."""

from __future__ import annotations

import random
from collections.abc import Collection, Mapping
from typing import NamedTuple

from opgen.base.signature import AttrValue, Row
from opgen.cases.case import Case, attrs_for, without
from opgen.cases.facts import fits_rules
from opgen.cases.strided.equations import MisfitError
from opgen.cases.strided.operands import LEADING, Choices, shaping_attrs
from opgen.cases.strided.survey import Survey
from opgen.cases.strided.terms import unknowns
from opgen.hardware import Chip
from opgen.ir.inference.dims import most_after_leading
from opgen.ir.operator import Operator

_RANKS = (0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 8)
_LOW_RANKS = (2, 2, 3, 3, 4)
_MOST_SURVEYS = 400  # to find ranks that fit a branch
_LOW_SURVEYS = 30  # of the first branch, to find the usual ones
_ATTEMPTS = 12
_SLACK = 4  # times the wanted length, beyond which another call is tried
_SMALL = 64  # elements, which any wanted length allows for

Ranks = tuple[int, ...]  # of the inputs that state no shape, and of `...`


class Drawn(NamedTuple):
    case: Case
    extent: int  # the elements of its largest tensor or value
    terms: int  # of its longest reduction


class _Attempt(NamedTuple):
    survey: Survey
    drawn: Drawn | None = None
    oddness: int = 0  # of its ranks: 0 for those that the formula's author is likely to mean


class CallDrawer:
    """It learns which ranks fit, so later draws are quicker. The same calls on the same seed give the same cases."""

    def __init__(self, op: Operator, chip: Chip, rng: random.Random) -> None:
        assert op.formula is not None
        self._op, self._graph, self._chip, self._rng = op, op.formula, chip, rng
        self._free = [tensor.name for tensor in op.inputs if tensor.shape is None]
        self._free += [] if most_after_leading(op) is None else [LEADING]
        shaping = shaping_attrs(op.formula)
        self._switches = [attr.name for attr in op.attrs if attr.type in ("int", "bool", "str") and attr not in shaping]
        self._fitting: dict[object, dict[Ranks, int]] = {}  # by branch, each with its oddness

    def draw(
        self,
        row: Row,
        length: float,
        attrs: Mapping[str, AttrValue],
        absent: Collection[str] = (),
        *,
        plain: bool = False,
    ) -> Case | None:
        """A valid call whose largest value has about `length` elements, or as near as it can. None if none is found.

        `attrs` has every attribute. Those that are axes or sizes are chosen anew, and the others kept. `absent` names
        optional tensors. A length of 0 asks for an empty tensor. A `plain` call is one for an example: as far as the
        formula allows, it has few dims, which are powers of two, no needless broadcast, and its attributes' defaults.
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
        op = self._op
        base = without(op, Case(self._chip, row, {t.name: () for t in op.inputs}, attrs_for(op, row, attrs)), absent)
        key = (frozenset(absent), *(attrs[name] for name in self._switches))
        if key not in self._fitting:
            self._fitting[key] = self._explore(base)
        fitting, found = self._fitting[key], list[Drawn]()
        for turn in range(_ATTEMPTS if fitting else 0):
            is_plain = plain and turn < _ATTEMPTS // 2
            ranks = self._choose_ranks(fitting, is_plain)
            _, drawn, oddness = self._attempt(base, ranks, length, is_plain)
            if drawn:
                fitting.setdefault(ranks, oddness)
                found.append(drawn)
                if not _miss(drawn, length) or len(found) == _ATTEMPTS // 2:
                    break
        return min(found, key=lambda drawn: _miss(drawn, length), default=None)

    def _attempt(self, base: Case, ranks: Ranks, length: float, plain: bool) -> _Attempt:
        by_name = dict.fromkeys((*base.shapes, LEADING), 1) | dict(zip(self._free, ranks, strict=True))
        broadcasts = 0 if plain else self._rng.choice([0, 0, 0.15, 0.4])
        survey = Survey(self._op, base, Choices(self._rng, by_name, broadcasts, plain))
        try:
            family = survey.family()
        except MisfitError:
            return _Attempt(survey)
        sizes = family.draw(length, self._rng, plain)
        if sizes is None or (case := family.call(sizes)) is None or not fits_rules(self._op, case):
            return _Attempt(survey)
        own = [dims for name, dims in family.shapes.items() if name in self._free and name not in case.values]
        tied = sum(not dims or len(unknowns(*dims)) < sum(not isinstance(dim, int) for dim in dims) for dims in own)
        drawn = Drawn(case, family.extent(sizes), family.longest_sum(sizes))
        return _Attempt(survey, drawn, survey.oddness + tied + any(len(dims) > len(own[0]) for dims in own))

    def _explore(self, base: Case) -> dict[Ranks, int]:
        """Ranks that fit. It starts with those of other branches, and changes those that got furthest."""
        rng, found = self._rng, dict[Ranks, int]()
        known = sorted({pair for own in self._fitting.values() for pair in own.items()}, key=lambda pair: pair[::-1])
        low = (self._fresh_ranks(low=True) for _ in range(4 * _LOW_SURVEYS))
        pending = [ranks for ranks, _ in known[:4]] or list(dict.fromkeys(low))[:_LOW_SURVEYS]
        least = len(pending) + (0 if known else 3 * len(self._free))
        best, furthest, at_fault = pending[0], 0, 0
        for turn in range(_MOST_SURVEYS):
            if found and turn >= least:
                break
            ranks = pending.pop(0) if pending else self._changed(best, at_fault)
            survey, drawn, oddness = self._attempt(base, ranks, _SMALL**2, plain=turn < least or turn % 2 == 0)
            if drawn:
                found.setdefault(ranks, oddness)
                best, furthest = min(found, key=found.__getitem__), len(survey.shapes)
            elif len(survey.shapes) >= furthest or rng.random() < 0.1:
                best, furthest, at_fault = ranks, len(survey.shapes), survey.reached
        return found

    def _choose_ranks(self, fitting: Mapping[Ranks, int], plain: bool) -> Ranks:
        rng, least = self._rng, min(fitting.values())
        usual = [ranks for ranks, oddness in fitting.items() if oddness == least]
        if plain:
            return min(usual, key=lambda ranks: (abs(2.4 - max(ranks, default=0)), sum(ranks)))
        if (chance := rng.random()) < 0.4:
            return min(rng.choices(usual, k=2), key=lambda ranks: sum(ranks) - 1.5 * max(ranks, default=0))
        return self._changed(rng.choice(list(fitting)), 0) if chance < 0.6 else self._fresh_ranks(low=chance < 0.7)

    def _fresh_ranks(self, low: bool) -> Ranks:
        rng = self._rng
        first = rng.choice(_LOW_RANKS if low else _RANKS)
        options = [first] if rng.random() < 0.3 else [first, 1, 1, 2] if low else [first, 1, rng.randint(0, first + 1)]
        others = (rng.choice(options) if place else first for place in range(len(self._free)))
        return tuple(min(n, 6) - (n > 0) if name == LEADING else n for name, n in zip(self._free, others, strict=True))

    def _changed(self, ranks: Ranks, node: int) -> Ranks:
        """With another rank for one input, most often one of those that the node at fault depends on."""
        rng, behind = self._rng, self._graph.inputs_of([node])
        near = [place for place, name in enumerate(self._free) if name in behind or name == LEADING]
        if not ranks or rng.random() < 0.1:
            return self._fresh_ranks(low=False)
        place = rng.choice(near if len(near) > 1 and rng.random() < 0.8 else range(len(ranks)))
        beside = [rank + step for rank in rng.choices(ranks, k=2) for step in (-1, 0, 1) if 0 <= rank + step <= 8]
        return (*ranks[:place], rng.choice([*beside, 1, 1, 2, 2, 3, 4, rng.choice(_RANKS)]), *ranks[place + 1 :])


def _miss(drawn: Drawn, length: float) -> int:
    """How far a call is from what was asked for."""
    case, extent, _ = drawn
    empty = any(0 in shape for name, shape in case.shapes.items() if name not in case.values)
    if not length:
        return extent * (not empty)
    too_large = extent > max(_SLACK * length, _SMALL)
    return extent + 2 if too_large else 2 if empty else int(extent * _SLACK**2 < length)
