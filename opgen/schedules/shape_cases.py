"""Shapes for an operator that broadcasts or reduces. Those that are run are picked for the paths that they take."""

from __future__ import annotations

import contextlib
import math
import random
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import repeat
from typing import NamedTuple

from opgen.base.errors import RefusalError
from opgen.base.signature import Attr, AttrValue, Row, Shape
from opgen.cases.attributes import Attrs, choose_attrs
from opgen.cases.case import Case, attrs_for, in_row
from opgen.cases.effort import Effort
from opgen.cases.extremes import SHORT_SUM, long_sum
from opgen.cases.refused import OVERFLOWING_SHAPES
from opgen.cases.shapes import size_of, tie_shapes, with_dim
from opgen.hardware import Chip
from opgen.ir.inference.arguments import Arguments, reduced_axes
from opgen.ir.inference.dims import input_dims, most_after_leading
from opgen.ir.operator import Tensor
from opgen.ir.shapes.rules import Dims
from opgen.schedules.case_maker import CaseMaker, Load, Scope
from opgen.schedules.flat.cases import FlatCases
from opgen.vector.plan import Plan

TILES_PER_SYNC = 8  # as the model's time goes
_TILING_DRAWS = 400  # on each chip
_REDUCTION_DRAWS = 120  # whose cuts are slower to find
_CANDIDATES = 120
_SMALL_CANDIDATES = 120  # of each of two kinds
_AWKWARD = ((), (1,), (2, 9), (4, 64), (5, 126), (3, 1, 7), (2, 120_000), (2, 3) * 4, (0,), (3, 0), (0, 5), (2, 0, 4))
_MOST_DIMS = ((2, 3) * 4, (3, 2, 3, 2, 3, 2, 5, 70))  # for one box, and for several
_REFUSED = ((2,) * 9, (-1, 4), (-2,), *OVERFLOWING_SHAPES)


class Probe(NamedTuple):
    """What a launch would try of the kernel."""

    load: Load
    elements: int  # that it walks over
    terms: int  # of each reduction
    loops: tuple[bool, ...]  # whether each of the kernel's goes round
    deep: bool  # several cores take three tiles each, so that a buffer meets what an earlier tile left in it
    paths: Set[object]  # the branches that it takes


class _Candidate(NamedTuple):
    """The dims and the seed give the case again, under other attributes or in another row."""

    dims: Shape
    seed: int
    case: Case
    probe: Probe


class ShapeCases(CaseMaker):
    simpler: Sequence[ShapeCases] = ()  # those of the schedules that tiling tries first
    flat_draws = 0  # of random lengths that all inputs share

    def __init__(self, plan: Plan, effort: Effort) -> None:
        super().__init__(plan, effort)
        self._stage, self._attrs = plan.stage, choose_attrs(plan.op)

    def for_tiling(self, chip: Chip, accepts: Callable[[Case], bool]) -> list[Case]:
        """The cases of one shape bring the bad dtypes and attributes along."""
        flat = FlatCases(self.plan, self.effort).of_one_shape(chip, self.effort.draws(self.flat_draws))
        count = self.effort.draws(_REDUCTION_DRAWS if self._stage.reduces else _TILING_DRAWS)
        return [*self._of_any_shapes(chip, count), *flat]

    def _of_any_shapes(self, chip: Chip, count: int) -> Iterator[Case]:
        """Random shapes of up to 2^59 elements, and those that tiling must refuse."""
        rng, rows = random.Random(f"boxes {chip.family.name} {chip.cores}"), self.plan.rows[chip.family]
        for number in range(count):
            yield self._case(chip, rows[number % len(rows)], _dims(2 ** rng.uniform(0, rng.choice([24, 40])), rng), rng)
        for _ in range(count // 4):  # where a count of boxes, or a stride, outgrows 32 bits
            dims = _dims(2 ** rng.uniform(40, 59), rng)
            yield self._case(chip, rows[0], rng.choice([dims, (*dims[:3], 2 ** rng.randint(32, 34) + 3)]), rng)
        for dims in _AWKWARD + _REFUSED:
            yield from (self._case(chip, rows[0], dims, rng, broadcasts) for broadcasts in (0, 0.5, 1))
        for name in self._stage.inputs:
            case = self._case(chip, rows[0], (6, 7, 8), rng, 0)
            for other in ((6, 5, 8), (6, 7, 1), (2**31, 1, 1, 1), (1, 2) * 4 + (1,)):
                yield case._replace(shapes={**case.shapes, name: other})
        many = [_dims(2 ** rng.uniform(16, 30), rng, rng.randint(2, 4)) for _ in range(count // 3)]
        for dims in (*_MOST_DIMS, (37, 50) * 4, *many):
            yield self._case(chip, rows[0], dims, rng, alternating=True)
        for _ in range(count // 4):  # powers of two, whose product is 0 in 32 bits, with one long dim among short ones
            powers = [rng.randint(1, 8) for _ in range(rng.randint(0, 2))]
            powers.insert(rng.randint(0, len(powers)), rng.randint(32, 35) - rng.choice([0, sum(powers)]))
            yield self._case(chip, rows[0], tuple(2**power for power in powers), rng)

    def for_values(self, scope: Scope) -> list[Case]:
        """The first chip of each architecture runs every path in every row. The others run each mode once."""
        cases: list[Case] = []
        architectures = set()
        for chip in scope.chips:
            own = [row for row in scope.rows if row in self.plan.rows[chip.family]]
            first = chip.family.arch not in architectures
            architectures.add(chip.family.arch)
            # Rows whose elements have the same sizes take the same paths, so they share the cases out.
            by_sizes: dict[object, list[Row]] = {}
            for row in own if first else own[:1]:
                by_sizes.setdefault(tuple(dtype.size for dtype in row.dtypes), []).append(row)
            groups = list(by_sizes.values())
            candidates = [self._candidates(chip, alike[0], first) for alike in groups]
            for alike, choice in zip(groups, candidates, strict=True):
                found = self._cover(chip, alike[0], choice, first)
                turns = range(max(len(found), 4 * len(alike)) if found else 0)
                cases += [in_row(self.op, found[i % len(found)], alike[i % len(alike)]) for i in turns]
            if first and own and candidates[0]:
                cases += self._for_attrs(candidates[0], groups) + self._for_sums(candidates[0], own)
        return cases

    @abstractmethod
    def probe(self, case: Case) -> Probe | None:
        """None where it leaves the case to another schedule. Raises RefusalError where tiling must refuse it."""

    def _probe(self, case: Case) -> Probe:
        return next(filter(None, (maker.probe(case) for maker in (*self.simpler, self))))

    def load(self, case: Case) -> Load:
        return self._probe(case).load

    def rare_dims(self, chip: Chip) -> Sequence[Shape]:
        """Further candidates, for paths that random shapes seldom take."""
        return ()

    def _most(self, chip: Chip) -> int:
        return min(self.effort.longest_run, chip.cores * 2**17)

    def _runnable(self, case: Case) -> Probe | None:
        """None where the case is refused, or too much work."""
        try:
            probe = self._probe(case)
        except RefusalError:
            return None
        return probe if probe.elements <= 2 * self._most(case.chip) else None

    def _candidates(self, chip: Chip, row: Row, thorough: bool) -> list[_Candidate]:
        """Seeded cases, smallest first. None has an attribute under which a term vanishes."""
        rng, found = random.Random(f"values {chip.cores}"), []
        sets = [self._attrs.without_neutrals(branch) for branch in self._attrs.branches]
        sizes = [self._most(chip) / 2 ** (rng.random() ** 2 * 12) for _ in range(_CANDIDATES // (1 if thorough else 6))]
        shapes = [_dims(size, rng) for size in sizes]
        # Small shapes are quick to tile and to run, and take paths of their own.
        small = self.effort.draws(_SMALL_CANDIDATES) if thorough else 0
        for _ in range(small):
            shapes += [_dims(2 ** rng.uniform(3, 16), rng), _short_dims(2**16, rng)]
        if not self._stage.reduces:  # without a reduction, large ones are quick to tile too
            shapes += [_dims(self._most(chip) / rng.uniform(1, 8), rng, rng.randint(3, 4)) for _ in range(4 * small)]
        shapes += [dims for maker in (self, *self.simpler) if thorough for dims in maker.rare_dims(chip)]
        for dims in shapes:
            seed = rng.getrandbits(32)
            case = self._seeded(chip, row, dims, seed, rng.choice(sets))
            if probe := self._runnable(case):
                found.append(_Candidate(dims, seed, case, probe))
        return sorted(found, key=lambda candidate: candidate.case.length)

    def _seeded(self, chip: Chip, row: Row, dims: Shape, seed: int, attrs: Attrs) -> Case:
        """Many dims merge into few unless an operand is broadcast along some of them."""
        return self._case(chip, row, dims, random.Random(seed), 1 if len(dims) > 3 else 0.5, attrs)

    def _again(self, candidate: _Candidate, row: Row, attrs: Attrs) -> list[Case]:
        case = self._seeded(candidate.case.chip, row, candidate.dims, candidate.seed, attrs)
        return [case] if case.shapes == candidate.case.shapes or self._runnable(case) else []

    def _cover(self, chip: Chip, row: Row, candidates: Sequence[_Candidate], thorough: bool) -> list[Case]:
        """The awkward shapes, and the smallest candidates that together take every path that any of them takes."""
        rng, chosen = random.Random(f"awkward {chip.cores}"), []
        seen: set[object] = set()
        usual = self._attrs.without_neutrals(self._attrs.defaults)
        for dims, alternating in [*zip(_AWKWARD, repeat(False)), *zip(_MOST_DIMS, repeat(True))] if thorough else ():
            case = self._case(chip, row, dims, rng, attrs=usual, alternating=alternating)
            if probe := self._runnable(case):
                chosen.append(case)
                seen |= probe.paths
        for candidate in candidates:
            paths = candidate.probe.paths
            if not paths <= seen:
                chosen.append(candidate.case)
            seen |= paths
        return chosen if thorough else chosen[-3:]

    def _for_attrs(self, candidates: Sequence[_Candidate], by_sizes: Sequence[Sequence[Row]]) -> list[Case]:
        """Each branch goes round each loop of each mode. Each variation takes cores through several boxes."""
        looping: dict[object, _Candidate] = {}
        for candidate in candidates:
            repeating = (*candidate.probe.loops, candidate.probe.deep)
            for index in (index for index, repeats in enumerate(repeating) if repeats):
                looping.setdefault((candidate.probe.load.key, index), candidate)
        deep = list({each.seed: each for each in looping.values()}.values()) or [candidates[-1]]
        cases = []
        for attrs in map(self._attrs.without_neutrals, self._attrs.branches if len(self._attrs.branches) > 1 else ()):
            for alike in by_sizes:
                for turn in range(max(len(deep), len(alike))):
                    cases += self._again(deep[turn % len(deep)], alike[turn % len(alike)], attrs)
        several = [each for each in deep if each.probe.deep] or deep
        small = [each for each in candidates if each.case.length >= 256][:8] or deep
        rows = [row for alike in by_sizes for row in alike]
        for turn, attrs in enumerate(self._attrs.variations):
            cases += self._again(several[turn % len(several)], rows[turn % len(rows)], attrs)
            for row in rows:
                cases += self._again(small[turn % len(small)], row, attrs)
        return cases

    def _for_sums(self, candidates: Sequence[_Candidate], rows: Sequence[Row]) -> list[Case]:
        """A short and a long sum of each mode, in each row and branch. The value check gives them extreme data."""
        cases = []
        for row in rows if self._stage.along_axes else ():
            picked: dict[object, _Candidate] = {}
            for terms in (SHORT_SUM, long_sum(row.dtypes)):
                for each in candidates:
                    if each.case.length >= 256 and (each.probe.terms >= terms or not self._stage.reduces):
                        picked.setdefault((each.probe.load.key, terms), each)
            for each in {each.seed: each for each in picked.values()}.values():
                cases += [case for branch in self._attrs.branches for case in self._again(each, row, branch)]
        return cases

    def _case(
        self,
        chip: Chip,
        row: Row,
        dims: Shape,
        rng: random.Random,
        broadcasts: float = 0.5,
        attrs: Mapping[str, AttrValue] | None = None,
        alternating: bool = False,
    ) -> Case:
        """Inputs whose broadcast is about `dims`. Each is itself broadcast with the chance given.

        With `alternating`, every other dim is reduced or broadcast where the spec allows it, so that none merge.
        """
        op, axes = self.op, self._stage.axes
        attrs = attrs_for(op, row, attrs or rng.choice(self._attrs.sets))
        full = self._fit_rules(dims, rng)
        rank = len(full)
        listed = tuple(axis - rank * rng.randint(0, 1) for axis in rng.sample(range(rank), rng.randint(0, rank)))
        listed = tuple(range(0, rank, 2)) if alternating else listed[: rng.choice([1, 1, 2, rank])]
        values = {axes: listed} if isinstance(axes, str) else {}
        if isinstance(axes, Attr) and not axes.choices:
            attrs[axes.name] = listed if axes.type == "list_int" else rng.randint(-rank, max(rank - 1, 0))
        for _, axis in self._stage.splits.values():
            if isinstance(axis, Attr) and not axis.choices and axis != axes:
                attrs[axis.name] = rng.choice([-1, rng.randint(-rank, max(rank - 1, 0))])
        result = full
        with contextlib.suppress(RefusalError):
            gone = reduced_axes(op, axes, rank, attrs, values)
            result = tuple(size for axis, size in enumerate(full) if axis not in gone)

        leading = {operand.inputs[0] for operand in self._stage.operands}.union(op.updates.values())
        shapes: dict[str, Shape] = {name: (len(numbers),) for name, numbers in values.items()}
        named: dict[str, int] = {}
        patterns = input_dims(op, rank - (most_after_leading(op) or 0))
        for tensor in (tensor for tensor in op.inputs if tensor.name not in shapes):
            keep = self._stage.inputs.get(tensor.name, True)
            own = full if (attrs[keep.name] if isinstance(keep, Attr) else keep) else result
            if (pattern := patterns.get(tensor.name)) is not None:
                padded = ((1,) * len(pattern) + own)[len(own) :]
                own = tuple(size_of(dim, size, named) for dim, size in zip(pattern, padded, strict=True))
            elif tensor.name not in leading and alternating:
                own = tuple(size if (axis + len(shapes)) % 2 else 1 for axis, size in enumerate(own))
            elif tensor.name not in leading and rng.random() < broadcasts:
                own = tuple(rng.choice([size, 1]) for size in own[rng.choice([0, 0, rng.randint(0, len(own))]) :])
            shapes[tensor.name] = self._unsplit(tensor, own, attrs)
        tie_shapes(op, shapes, values)
        return Case(chip, row, {tensor.name: shapes[tensor.name] for tensor in op.inputs}, attrs, values)

    def _unsplit(self, tensor: Tensor, piece: Shape, attrs: Mapping[str, AttrValue]) -> Shape:
        """The shape whose pieces have this one, where the input is split."""
        pieces, axis = self._stage.splits.get(tensor.name, (1, (0,)))
        (index,) = Arguments(self.op, attrs).ints(axis) or (0,)
        if not -len(piece) <= index < len(piece) or not 0 <= piece[index] < 2**58:
            return piece
        fixed = (
            tensor.shape.written_out(len(piece) - len(tensor.shape.dims))[index]
            if isinstance(tensor.shape, Dims)
            else None
        )
        size = piece[index] if fixed == piece[index] else piece[index] * pieces
        return with_dim(piece, index, size)

    def _fit_rules(self, dims: Shape, rng: random.Random) -> Shape:
        """Gives the dims the rank and the sizes that the inputs' rules and the literal axes call for."""
        patterns = [tensor.shape.dims for tensor in self.op.inputs if isinstance(tensor.shape, Dims)]
        axes = self._stage.axes
        needed = [max(axis + 1, -axis) for axis in axes] if isinstance(axes, tuple) else []
        cuts = [axis for _, axis in self._stage.splits.values() if isinstance(axis, tuple)]
        needed += [max(axis + 1, -axis) for (axis,) in cuts]
        rank = max([len(dims), *needed, *map(len, patterns)])
        if isinstance(self.op.inputs[0].shape, Dims) and most_after_leading(self.op) is None:
            rank = max(map(len, patterns))
        full = list(dims)
        while len(full) > rank:
            full[:2] = [full[0] * full[1]] if rank else []
        while len(full) < rank:
            full.insert(0, rng.randint(1, 3))
        for pattern in patterns:
            for back, dim in enumerate(reversed(pattern), 1):
                full[-back] = dim if isinstance(dim, int) and dim not in (-1, 1) else full[-back]
        return tuple(full)


def _dims(length: float, rng: random.Random, others: int | None = None) -> Shape:
    """About `length` elements, in narrow, aligned, odd and wide dims. One dim takes up the rest."""
    dims: list[int] = []
    for _ in range(others or rng.choice([0, 1, 1, 1, 2, 2, 3, 5])):
        size = rng.choice(
            [1, rng.randint(2, 11), rng.randint(2, 11), 2 ** rng.randint(3, 11), int(2 ** rng.uniform(4, 15))]
        )
        dims.append(size if math.prod(dims) * size <= length else rng.randint(1, 3))
    dims.insert(rng.randint(0, len(dims)), math.ceil(length / math.prod(dims)))
    return tuple(dims)


def _short_dims(most: int, rng: random.Random) -> Shape:
    """Up to 8 dims, whose copies take loops, and of which some fill whole repeats."""
    dims: list[int] = []
    for _ in range(rng.randint(3, 8)):
        size = rng.choice([2, 2, 3, 3, 5, 7, 8, 16, 33, 64])
        dims.append(size if math.prod(dims) * size <= most else 2)
    return tuple(rng.sample(dims, len(dims)))
