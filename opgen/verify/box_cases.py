"""Shapes for an operator that broadcasts or reduces. Those that are run are picked for the paths that they take."""

from __future__ import annotations

import contextlib
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from opgen.base.errors import RefusalError
from opgen.base.signature import Attr, AttrValue, Row, Shape
from opgen.hardware import Chip
from opgen.ir.inference.arguments import Arguments, reduced_axes
from opgen.ir.inference.dims import evaluate_dim
from opgen.ir.inference.intervals import bounds_of
from opgen.ir.operator import Tensor
from opgen.ir.shapes.rules import Dims, Same, is_computed
from opgen.schedules.general.cut import GATHER, Cut
from opgen.schedules.general.reduce import LANES, MAX_STRIP_PITCH, MAX_STRIP_ROWS, columns_by_row, worth_strips
from opgen.schedules.general.space import MAX_DIMS, dims_in
from opgen.schedules.general.tiling import BoxTiling, find_space, tile_space
from opgen.vector.plan import Plan
from opgen.verify.attributes import Attrs, choose_attrs
from opgen.verify.cases import Case, attrs_for
from opgen.verify.extremes import SHORT_SUM, long_sum

CANDIDATES = 120
SMALL_CANDIDATES = 120  # of each of two kinds
MAX_RUN_LENGTH = 2**21
_AWKWARD = ((), (1,), (2, 9), (4, 64), (5, 126), (3, 1, 7), (2, 120_000), (2, 3) * 4, (0,), (3, 0), (0, 5), (2, 0, 4))
_REFUSED = ((2,) * 9, (-1, 4), (-2,), (2**32, 2**32), (2**61,), (2**62, 4, 0), (3, 0, 2**62))


class _Candidate(NamedTuple):
    """The dims and the seed give the case again, under other attributes or in another row."""

    dims: Shape
    seed: int
    case: Case
    tiling: BoxTiling


class BoxCases:
    def __init__(self, plan: Plan) -> None:
        assert plan.schedule is not None
        self._plan, self._schedule = plan, plan.schedule
        self._attrs = choose_attrs(plan.op)
        self._attr_sets = self._attrs.sets

    def for_tiling(self, chip: Chip, count: int) -> Iterator[Case]:
        """Random shapes of up to 2^59 elements, and those that tiling must refuse."""
        rng, rows = random.Random(f"boxes {chip.family.name} {chip.cores}"), self._plan.rows[chip.family]
        for number in range(count):
            yield self._case(chip, rows[number % len(rows)], _dims(2 ** rng.uniform(0, rng.choice([24, 40])), rng), rng)
        for _ in range(count // 4):  # where a count of boxes, or a stride, outgrows 32 bits
            dims = _dims(2 ** rng.uniform(40, 59), rng)
            yield self._case(chip, rows[0], rng.choice([dims, (*dims[:3], 2 ** rng.randint(32, 34) + 3)]), rng)
        for dims in _AWKWARD + _REFUSED:
            yield from (self._case(chip, rows[0], dims, rng, broadcasts) for broadcasts in (0, 0.5, 1))
        for name in self._schedule.inputs:
            case = self._case(chip, rows[0], (6, 7, 8), rng, 0)
            for other in ((6, 5, 8), (6, 7, 1), (2**31, 1, 1, 1), (1, 2) * 4 + (1,)):
                yield case._replace(shapes={**case.shapes, name: other})

    def for_values(self, chips: Sequence[Chip], rows: Sequence[Row]) -> list[Case]:
        """The first chip of each architecture runs every path in every row. The others run each schedule once."""
        cases: list[Case] = []
        architectures = set()
        for chip in chips:
            own = [row for row in rows if row in self._plan.rows[chip.family]]
            first = chip.family.arch not in architectures
            architectures.add(chip.family.arch)
            if own:
                candidates = self._candidates(chip, own[0], first)
                found = self._cover(chip, own[0], candidates, first)
                # Rows whose elements have the same sizes take the same paths, so they share the cases out.
                layouts: dict[object, list[Row]] = {}
                for row in own if first else own[:1]:
                    layouts.setdefault(tuple(dtype.size for dtype in row.dtypes), []).append(row)
                for alike in layouts.values():
                    turns = range(max(len(found), 4 * len(alike)) if found else 0)
                    cases += [self._in_row(found[i % len(found)], alike[i % len(alike)]) for i in turns]
                if first and candidates:
                    cases += self._for_attrs(candidates, list(layouts.values())) + self._for_sums(candidates, own)
        return cases

    def _in_row(self, case: Case, row: Row) -> Case:
        return case._replace(row=row, attrs=attrs_for(self._plan.op, row, case.attrs))

    def _most(self, chip: Chip) -> int:
        return min(MAX_RUN_LENGTH, chip.cores * 2**17)

    def _tiling(self, case: Case) -> BoxTiling | None:
        """None where the case is refused, or too much work."""
        try:
            space = find_space(self._plan, case)
            small = space.work(space.all) <= 2 * self._most(case.chip)
            return tile_space(self._plan, case.row, case.chip, space) if small else None
        except RefusalError:
            return None

    def _candidates(self, chip: Chip, row: Row, thorough: bool) -> list[_Candidate]:
        """Seeded cases, smallest first. None has an attribute under which a term vanishes."""
        rng, found = random.Random(f"values {chip.cores}"), []
        sets = [self._attrs.lively(branch) for branch in self._attrs.branches]
        sizes = [self._most(chip) / 2 ** (rng.random() ** 2 * 12) for _ in range(CANDIDATES // (1 if thorough else 6))]
        shapes = [_dims(size, rng) for size in sizes]
        # Small shapes are quick to tile and to run, and take paths of their own.
        for _ in range(SMALL_CANDIDATES * thorough):
            shapes += [_dims(2 ** rng.uniform(3, 16), rng), _short_dims(2**16, rng)]
        if thorough and not self._schedule.reduces:  # without a reduction, large ones are quick to tile too
            shapes += [
                _dims(self._most(chip) / rng.uniform(1, 8), rng, rng.randint(3, 4)) for _ in range(4 * SMALL_CANDIDATES)
            ]
        for dims in shapes:
            seed = rng.getrandbits(32)
            case = self._seeded(chip, row, dims, seed, rng.choice(sets))
            if tiling := self._tiling(case):
                found.append(_Candidate(dims, seed, case, tiling))
        return sorted(found, key=lambda candidate: candidate.case.length)

    def _seeded(self, chip: Chip, row: Row, dims: Shape, seed: int, attrs: Attrs) -> Case:
        """Many dims merge into few unless an operand is broadcast along some of them."""
        return self._case(chip, row, dims, random.Random(seed), 1 if len(dims) > 3 else 0.5, attrs)

    def _again(self, candidate: _Candidate, row: Row, attrs: Attrs) -> list[Case]:
        case = self._seeded(candidate.case.chip, row, candidate.dims, candidate.seed, attrs)
        return [case] if case.shapes == candidate.case.shapes or self._tiling(case) else []

    def _cover(self, chip: Chip, row: Row, candidates: Sequence[_Candidate], thorough: bool) -> list[Case]:
        """The awkward shapes, and the smallest candidates that together take every path that any of them takes."""
        rng, chosen = random.Random(f"awkward {chip.cores}"), []
        seen: set[object] = set()
        plain = self._attrs.lively(self._attrs.defaults)
        for dims in _AWKWARD if thorough else ():
            case = self._case(chip, row, dims, rng, attrs=plain)
            if tiling := self._tiling(case):
                chosen.append(case)
                seen |= _paths(tiling)
        for candidate in candidates:
            paths = _paths(candidate.tiling)
            chosen += [candidate.case] * (not paths <= seen)
            seen |= paths
        return chosen if thorough else chosen[-3:]

    def _for_attrs(self, candidates: Sequence[_Candidate], layouts: Sequence[Sequence[Row]]) -> list[Case]:
        """Each branch goes round each loop of each schedule. Each variation takes cores through several boxes."""
        looping: dict[object, _Candidate] = {}
        for candidate in candidates:
            loops = (*_loops(candidate.tiling), _is_deep(candidate.tiling))
            for index in (index for index, repeats in enumerate(loops) if repeats):
                looping.setdefault((candidate.tiling.key, index), candidate)
        deep = list({each.seed: each for each in looping.values()}.values()) or [candidates[-1]]
        cases = []
        for attrs in map(self._attrs.lively, self._attrs.branches if len(self._attrs.branches) > 1 else ()):
            for alike in layouts:
                for turn in range(max(len(deep), len(alike))):
                    cases += self._again(deep[turn % len(deep)], alike[turn % len(alike)], attrs)
        several = [each for each in deep if _is_deep(each.tiling)] or deep
        small = [each for each in candidates if each.case.length >= 256][:8] or deep
        rows = [row for alike in layouts for row in alike]
        for turn, attrs in enumerate(self._attrs.variations):
            cases += self._again(several[turn % len(several)], rows[turn % len(rows)], attrs)
            for row in rows:
                cases += self._again(small[turn % len(small)], row, attrs)
        return cases

    def _for_sums(self, candidates: Sequence[_Candidate], rows: Sequence[Row]) -> list[Case]:
        """A short and a long sum of each schedule, in each row and branch. The value check gives them extreme data."""
        cases = []
        for row in rows if self._schedule.needs_boxes else ():
            picked: dict[object, _Candidate] = {}
            for terms in (SHORT_SUM, long_sum(row.dtypes)):
                for each in candidates:
                    space = each.tiling.space
                    if each.case.length >= 256 and (space.count(space.reduced) >= terms or not self._schedule.reduces):
                        picked.setdefault((each.tiling.key, terms), each)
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
    ) -> Case:
        """Inputs whose broadcast is about `dims`. Each is itself broadcast with the chance given."""
        op, axes = self._plan.op, self._schedule.axes
        attrs = attrs_for(op, row, attrs or rng.choice(self._attr_sets))
        full = self._fit_rules(dims, rng)
        rank = len(full)
        listed = tuple(axis - rank * rng.randint(0, 1) for axis in rng.sample(range(rank), rng.randint(0, rank)))
        listed = listed[: rng.choice([1, 1, 2, rank])]
        values = {axes: listed} if isinstance(axes, str) else {}
        if isinstance(axes, Attr) and not axes.choices:
            attrs[axes.name] = listed if axes.type == "list_int" else rng.randint(-rank, max(rank - 1, 0))
        for _, axis in self._schedule.splits.values():
            if isinstance(axis, Attr) and not axis.choices and axis != axes:
                attrs[axis.name] = rng.choice([-1, rng.randint(-rank, max(rank - 1, 0))])
        result = full
        with contextlib.suppress(RefusalError):
            gone = reduced_axes(op, axes, rank, attrs, values)
            result = tuple(size for axis, size in enumerate(full) if axis not in gone)

        leading = {operand.inputs[0] for operand in self._schedule.operands}
        shapes: dict[str, Shape] = {name: (len(numbers),) for name, numbers in values.items()}
        named: dict[str, int] = {}
        for tensor in (tensor for tensor in op.inputs if tensor.name not in shapes):
            keep = self._schedule.inputs.get(tensor.name, True)
            own = full if (attrs[keep.name] if isinstance(keep, Attr) else keep) else result
            if isinstance(tensor.shape, Dims):
                padded = ((1,) * len(tensor.shape.dims) + own)[len(own) :]
                own = tuple(
                    named.setdefault(dim, size)
                    if isinstance(dim, str)
                    else dim
                    if isinstance(dim, int) and dim >= 0
                    else size
                    for dim, size in zip(tensor.shape.dims, padded, strict=True)
                )
            elif tensor.name not in leading and rng.random() < broadcasts:
                own = tuple(rng.choice([size, 1]) for size in own[rng.choice([0, 0, rng.randint(0, len(own))]) :])
            shapes[tensor.name] = self._unsplit(tensor, own, attrs)
        return Case(chip, row, self._follow_rules(shapes, attrs), attrs, values)

    def _unsplit(self, tensor: Tensor, piece: Shape, attrs: Mapping[str, AttrValue]) -> Shape:
        """The shape whose pieces have this one, where the input is split."""
        pieces, axis = self._schedule.splits.get(tensor.name, (1, (0,)))
        (index,) = Arguments(self._plan.op, attrs).ints(axis) or (0,)
        if not -len(piece) <= index < len(piece) or not 0 <= piece[index] < 2**58:
            return piece
        fixed = tensor.shape.dims[index] if isinstance(tensor.shape, Dims) else None
        size = piece[index] if fixed == piece[index] else piece[index] * pieces
        return (*piece[:index], size, *piece[index:][1:])

    def _fit_rules(self, dims: Shape, rng: random.Random) -> Shape:
        """Gives the dims the rank and the sizes that the inputs' rules and the literal axes call for."""
        patterns = [tensor.shape.dims for tensor in self._plan.op.inputs if isinstance(tensor.shape, Dims)]
        axes = self._schedule.axes
        needed = [max(axis + 1, -axis) for axis in axes] if isinstance(axes, tuple) else []
        cuts = [axis for _, axis in self._schedule.splits.values() if isinstance(axis, tuple)]
        needed += [max(axis + 1, -axis) for (axis,) in cuts]
        rank = max([len(dims), *needed, *map(len, patterns)])
        if isinstance(self._plan.op.inputs[0].shape, Dims):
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

    def _follow_rules(self, shapes: dict[str, Shape], attrs: Mapping[str, AttrValue]) -> dict[str, Shape]:
        op = self._plan.op
        for tensor in op.inputs * 2:  # twice, for a rule that names a later input
            if isinstance(tensor.shape, Same):
                shapes[tensor.name] = shapes[tensor.shape.source]
            elif isinstance(tensor.shape, Dims):
                bounds = {name: bounds_of(shape) for name, shape in shapes.items()}
                shapes[tensor.name] = tuple(
                    max(evaluate_dim(dim, bounds, Arguments(op, attrs)).least, 0) if is_computed(dim) else size
                    for dim, size in zip(tensor.shape.dims, shapes[tensor.name], strict=True)
                )
        return {tensor.name: shapes[tensor.name] for tensor in op.inputs}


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
    for _ in range(rng.randint(3, MAX_DIMS)):
        size = rng.choice([2, 2, 3, 3, 5, 7, 8, 16, 33, 64])
        dims.append(size if math.prod(dims) * size <= most else 2)
    return tuple(rng.sample(dims, len(dims)))


def _loops(tiling: BoxTiling) -> tuple[bool, bool, bool]:
    """Whether cores share a group, whether a core takes several boxes of one, and whether it takes several groups."""
    return tiling.cut.team_size > 1, tiling.cut.steps > 2, tiling.cut.rounds > 1


def _is_deep(tiling: BoxTiling) -> bool:
    """Whether several cores take three boxes each, so that a buffer meets what an earlier box left in it."""
    return tiling.block_dim > 1 and tiling.cut.rounds * tiling.cut.steps > 2


def _kept_for_a_longer_box(cut: Cut, spans: int) -> bool:
    """Whether a core starts with a short box, and its next one needs the same part of a tensor with these dims."""

    def place(group: int) -> dict[int, int]:
        indices = {}
        for k in (k for k in cut.order if not cut.reduced_dims >> k & 1):
            group, indices[k] = divmod(group, cut.boxes_along(k))
        return indices

    for team in range(cut.teams if cut.rounds > 1 else 0):
        first, second = (place(cut.groups * team // cut.teams + step) for step in (0, 1))
        moved = [k for k in first if first[k] != second[k]]
        if not any(spans >> k & 1 for k in moved) and any((first[k] + 1) * cut.extents[k] > cut.dims[k] for k in moved):
            return True
    return False


def _paths(tiling: BoxTiling) -> set[object]:
    """The branches of the kernel that a tiling takes."""
    cut, space = tiling.cut, tiling.space
    short = sum(1 << k for k, dim in enumerate(cut.dims) if dim % cut.extents[k])
    results, width = cut.reach(cut.result_strides), cut.count(space.reduced)
    by_row = cut.by_rows and columns_by_row(results, width, cut.pitch) > 0
    paths: set[object] = {
        ("loops", _loops(tiling)),
        ("layout", cut.packed, cut.steps > 1, cut.team_size > 1),
        ("buffers", cut.buffers),
        ("deep", _is_deep(tiling)),
        ("no padding after the results", results % LANES == 0 and bool(space.reduced), cut.steps > 1),
        ("uneven teams", cut.team_size > 1 and cut.groups % cut.teams > 0),
        ("short boxes", cut.packed, bool(short & space.reduced), bool(short & ~space.reduced)),
        ("wide rows", by_row, by_row and cut.pitch > MAX_STRIP_PITCH, results > 1),
        (
            "strips",
            not cut.by_rows and worth_strips(min(width // 2, MAX_STRIP_ROWS), cut.pitch),
            width > MAX_STRIP_ROWS,
        ),
    }
    for tensor, placed in zip(space.tensors, cut.tensors, strict=True):
        loop_dims = tensor.spans & ~placed.run_dims & ~placed.burst_dim
        calls = cut.count(loop_dims)
        paths.add(("loops of copies", tensor.is_output, min(sum(cut.extents[k] > 1 for k in dims_in(loop_dims)), 2)))
        paths.add(("kept", placed.route, placed.reused and _kept_for_a_longer_box(cut, tensor.spans)))
        paths.add(("gathers", placed.route == GATHER, placed.reused, bool(short), len(cut.dims) == MAX_DIMS))
        paths.add((tensor.size, tensor.is_output, placed.route == GATHER, bool(placed.burst_dim), calls > 1))
        paths.add((tensor.name, placed.route, placed.reused, tensor.spans == space.all))
        paths.add((tensor.name, placed.route, placed.reused, cut.count(tensor.outer) > 1, placed.piece_stride > 0))
    return {(tiling.key, path) for path in paths}
