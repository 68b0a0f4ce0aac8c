"""Shapes for an operator that broadcasts or reduces. Those that are run are picked for the paths that they take."""

from __future__ import annotations

import contextlib
import math
import random
from collections.abc import Iterator, Mapping, Sequence

from opgen.errors import RefusalError
from opgen.hardware import Chip
from opgen.plan import Plan
from opgen.shapes.arguments import Arguments, reduced_axes
from opgen.shapes.dims import evaluate_dim
from opgen.shapes.intervals import bounds_of
from opgen.shapes.rules import Dims, Same, is_computed
from opgen.signature import Attr, AttrValue, Row, Shape
from opgen.spec.operator import Tensor
from opgen.tiling.box_cut import GATHER
from opgen.tiling.box_reduce import MAX_STRIP_PITCH, MAX_STRIP_ROWS, columns_by_row, worth_strips
from opgen.tiling.boxes import BoxTiling, find_space, tile_space
from opgen.verify.cases import Case, attr_sets, attrs_for

CANDIDATES = 120
MAX_RUN_LENGTH = 2**21
_AWKWARD = ((), (1,), (2, 9), (4, 64), (5, 126), (3, 1, 7), (2, 120_000), (2, 3) * 4, (0,), (3, 0), (0, 5), (2, 0, 4))
_REFUSED = ((2,) * 9, (-1, 4), (-2,), (2**32, 2**32), (2**61,), (2**62, 4, 0), (3, 0, 2**62))


class BoxCases:
    def __init__(self, plan: Plan) -> None:
        assert plan.schedule is not None
        self._plan, self._schedule = plan, plan.schedule
        self._attr_sets = attr_sets(plan.op)

    def for_tiling(self, chip: Chip, count: int) -> Iterator[Case]:
        """Random shapes of up to 2^40 elements, and those that tiling must refuse."""
        rng, rows = random.Random(f"boxes {chip.family.name} {chip.cores}"), self._plan.rows[chip.family]
        for number in range(count):
            yield self._case(chip, rows[number % len(rows)], _dims(2 ** rng.uniform(0, rng.choice([24, 40])), rng), rng)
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
                found = self._cover(chip, own[0], first)
                # Rows whose elements have the same sizes take the same paths, so they share the cases out.
                layouts: dict[object, list[Row]] = {}
                for row in own if first else own[:1]:
                    layouts.setdefault(tuple(dtype.size for dtype in row.dtypes), []).append(row)
                for alike in layouts.values():
                    turns = range(max(len(found), 4 * len(alike)) if found else 0)
                    cases += [self._in_row(found[i % len(found)], alike[i % len(alike)]) for i in turns]
        return cases

    def _in_row(self, case: Case, row: Row) -> Case:
        return case._replace(row=row, attrs=attrs_for(self._plan.op, row, case.attrs))

    def _cover(self, chip: Chip, row: Row, thorough: bool) -> list[Case]:
        """The smallest cases among seeded candidates that together take every path that any of them takes."""
        rng = random.Random(f"values {chip.cores}")
        most = min(MAX_RUN_LENGTH, chip.cores * 2**17)
        sizes = [most / 2 ** (rng.random() ** 2 * 12) for _ in range(CANDIDATES if thorough else CANDIDATES // 6)]
        candidates = [self._case(chip, row, _dims(size, rng), rng) for size in sizes]
        # Each set of attributes gets its turn on the awkward shapes.
        awkward = [
            self._case(chip, row, _AWKWARD[i % len(_AWKWARD)], rng, attrs=self._attr_sets[i % len(self._attr_sets)])
            for i in range(max(len(_AWKWARD), len(self._attr_sets)) if thorough else 0)
        ]
        chosen = []
        seen: set[object] = set()
        for number, case in enumerate(awkward + sorted(candidates, key=lambda case: case.length)):
            with contextlib.suppress(RefusalError):
                space = find_space(self._plan, row, case.shapes, case.attrs, case.values)
                if space.work(space.all) <= 2 * most:
                    paths = _paths(tile_space(self._plan, row, chip, space))
                    chosen += [case] * (number < len(awkward) or not paths <= seen)
                    seen |= paths
        return chosen if thorough else chosen[-3:]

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


def _dims(length: float, rng: random.Random) -> Shape:
    """About `length` elements, in narrow, aligned, odd and wide dims. One dim takes up the rest."""
    dims: list[int] = []
    for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3, 5])):
        size = rng.choice(
            [1, rng.randint(2, 11), rng.randint(2, 11), 2 ** rng.randint(3, 11), int(2 ** rng.uniform(4, 15))]
        )
        dims.append(size if math.prod(dims) * size <= length else rng.randint(1, 3))
    dims.insert(rng.randint(0, len(dims)), math.ceil(length / math.prod(dims)))
    return tuple(dims)


def _paths(tiling: BoxTiling) -> set[object]:
    """The branches of the kernel that a tiling takes."""
    cut, space = tiling.cut, tiling.space
    short = sum(1 << k for k, dim in enumerate(cut.dims) if dim % cut.extents[k])
    loops = (cut.members > 1, cut.steps > 2, cut.rounds > 1)
    results, width = cut.reach(cut.result_strides), cut.count(space.reduced)
    by_row = cut.by_rows and columns_by_row(results, width, cut.pitch) > 0
    paths: set[object] = {
        ("loops", loops),
        ("layout", cut.packed, cut.steps > 1, cut.members > 1),
        ("buffers", cut.buffers),
        ("uneven teams", cut.members > 1 and cut.groups % cut.teams > 0),
        ("short boxes", cut.packed, bool(short & space.reduced), bool(short & ~space.reduced)),
        ("wide rows", by_row, by_row and cut.pitch > MAX_STRIP_PITCH, results > 1),
        (
            "strips",
            not cut.by_rows and worth_strips(min(width // 2, MAX_STRIP_ROWS), cut.pitch),
            width > MAX_STRIP_ROWS,
        ),
    }
    for tensor, placed in zip(space.tensors, cut.tensors, strict=True):
        calls = cut.count(tensor.spans & ~placed.run_dims & ~placed.burst_dim)
        paths.add((tensor.size, tensor.is_output, placed.route == GATHER, bool(placed.burst_dim), calls > 1))
        paths.add((tensor.name, placed.route, placed.reused, tensor.spans == space.all))
        paths.add((tensor.name, placed.route, placed.reused, cut.count(tensor.outer) > 1, placed.piece_stride > 0))
    return {(tiling.key, path) for path in paths}
