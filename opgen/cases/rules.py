"""Chooses inputs by an operator's shape rules: ones that fit, and ones that are unknown or just wrong."""

from __future__ import annotations

import contextlib
import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from opgen.base.errors import RefusalError
from opgen.base.signature import (
    INT64_MAX,
    MAX_RANK,
    UNKNOWN_DIM,
    UNKNOWN_RANK,
    Attr,
    Row,
    Shape,
    ShapeRange,
    members,
)
from opgen.cases.attributes import choose_attrs
from opgen.cases.bounded import draw_between
from opgen.cases.case import Case, absences, attrs_for, without
from opgen.cases.shapes import tie_shapes, with_dim
from opgen.cases.spoiling import Spoiler, to_int32
from opgen.cases.strided import CallDrawer
from opgen.cases.strided.operands import shaping_attrs
from opgen.hardware import Chip
from opgen.ir.inference.arguments import Arguments
from opgen.ir.inference.dims import input_dims, most_after_leading
from opgen.ir.inference.reference import Inference, infer_shapes
from opgen.ir.inference.value_ranges import value_ranges
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import (
    Broadcast,
    Concat,
    Dims,
    Ints,
    Operand,
    Reduce,
    Reshape,
    Same,
    Slice,
    Split,
    Transpose,
    arguments,
    terms,
    walk,
)
from opgen.vector.plan import Plan

SMALL_SIZES = (0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 6, 7, 8, 12, 24, 60)
HUGE_SIZES = (*SMALL_SIZES, 720, 2**20, 2**31, 2**32 + 2, 2**40, 2**62, 2**62)
_ATTEMPTS = 30
_MAX_VALUES = 256
_SPOILED = 3  # cases that are made of each valid call of a strided formula
_DRAWS = ((SMALL_SIZES, _ATTEMPTS), (HUGE_SIZES, _ATTEMPTS), (SMALL_SIZES, 1), ((1, 2, 2**62), 1))
_LENGTHS = (0, 1, 8, 60, 60, 500, 500, 5000, 2**20, 2**40, 2**62)  # of a strided formula's largest value


def shape_cases(plan: Plan, chip: Chip, count: int) -> Iterator[Case]:
    """Inputs for InferShape: `count` of them where shapes are only passed on, and twice that for any other rule."""
    op, rng = plan.op, random.Random(2)
    if op.is_strided:
        yield from strided_cases(op, chip, plan.rows[chip.family], 2 * count, rng)
        return
    plain = all(isinstance(rule, Same) for rule in op.rules) and not any(tensor.shape for tensor in op.inputs)
    drawer = Drawer(op.of_one_member if op.is_foreach else op, chip, rng)
    for row in itertools.islice(itertools.cycle(plan.rows[chip.family]), count if plain else 2 * count):
        sizes, attempts = rng.choices(_DRAWS, (15, 3, 1, 1))[0]
        case = drawer.draw(row, sizes, attempts)
        for _ in range(rng.choice([0, 0, 1, 1, 1, 2, 3])):
            case = drawer.spoil(case)
        yield _as_lists(op, case, drawer, rng) if op.is_foreach else case


def strided_cases(op: Operator, chip: Chip, rows: Sequence[Row], count: int, rng: random.Random) -> Iterator[Case]:
    """Valid calls, each followed by some that have things unknown, changed or left out."""
    assert op.formula is not None
    drawer, sets, patterns = CallDrawer(op, chip, rng), choose_attrs(op).sets, absences(op)
    spoiler = Spoiler(op, rng, HUGE_SIZES, [*shaping_attrs(op.formula), *op.constants])
    for turn in range(0, count, _SPOILED + 1):
        row, attrs, absent = rng.choice(rows), rng.choice(sets), rng.choice(patterns)
        case = drawer.draw(row, rng.choice(_LENGTHS), attrs, absent if turn else ())
        if case is None:
            shapes = {t.name: tuple(rng.choices(SMALL_SIZES, k=rng.randint(0, 3))) for t in op.inputs}
            case = without(op, Case(chip, row, shapes, attrs_for(op, row, attrs)), absent)
        yield case
        for _ in range(min(_SPOILED, count - turn - 1)):
            spoiled = without(op, case, rng.choice(patterns)) if rng.random() < 0.15 else case
            for _ in range(rng.choice([1, 1, 1, 2, 3])):
                spoiled = spoiler.spoil(spoiled)
            yield spoiled


def _as_lists(op: Operator, case: Case, drawer: Drawer, rng: random.Random) -> Case:
    """The case as one member among a few others. Now and then, one list is longer."""
    calls = [case.shapes, *(drawer.draw(case.row, SMALL_SIZES).shapes for _ in range(rng.randint(0, 2)))]
    rng.shuffle(calls)
    shapes: dict[str, Shape] = {}
    for tensor in op.inputs:
        own = [*calls, calls[0]] if tensor.name in op.lists[1:] and rng.random() < 0.02 else calls
        listed = {f"{tensor.name}[{i}]": call[tensor.name] for i, call in enumerate(own)}
        shapes |= listed if tensor.is_list else {tensor.name: rng.choice([case.shapes[tensor.name], (), (1,)])}
    return case._replace(shapes=shapes, counts=dict.fromkeys(op.counted_outputs[0], len(calls)))


def ranges_around(case: Case, constants: Sequence[str]) -> dict[str, ShapeRange]:
    """Ranges that hold the case's shapes. They depend on nothing else, so a repeated case meets the same ones."""
    rng = random.Random(repr(sorted(case.shapes.items())))

    def widen(dim: int) -> tuple[int, int]:
        centre = rng.randint(0, 6) if dim == UNKNOWN_DIM else dim
        least = rng.choice([0, min(centre, 1), centre, max(centre - rng.randint(1, 3), 0)])
        most = rng.choice([UNKNOWN_DIM, centre, *(min(n, INT64_MAX - 1) for n in (centre + 1, 3 * centre + 2))])
        return (dim, dim) if dim >= 0 and rng.random() < 0.4 else (least, most)

    ranges = {}
    for name, shape in sorted(case.shapes.items()):
        if name in constants or shape == UNKNOWN_RANK:
            ranges[name] = ShapeRange.of(shape)
        else:
            pairs = [widen(dim) for dim in shape]
            ranges[name] = ShapeRange(tuple(least for least, _ in pairs), tuple(most for _, most in pairs))
    return ranges


class Drawer:
    """Builds a case rule by rule, and fits each rule's arguments to the shape that reaches it."""

    def __init__(self, op: Operator, chip: Chip, rng: random.Random) -> None:
        self._op, self._chip, self._rng = op, chip, rng
        self._sets = choose_attrs(op).sets
        self._rules = list(dict.fromkeys(rule for rule in walk(op.rules) if not isinstance(rule, str | Same)))
        self._free = {tensor.name for tensor in op.inputs if tensor.shape is None}
        self._patterns = input_dims(op, 0)
        dims = [dim for rule in self._rules if isinstance(rule, Dims) for dim in rule.dims]
        self._size_attrs = list(dict.fromkeys(term for term in terms(dims) if isinstance(term, Attr)))
        literals = terms([*dims, *(dim for pattern in self._patterns.values() for dim in pattern)])
        self._landmarks = [n for n in dict.fromkeys(literals) if isinstance(n, int) and 4 < n < 2**31]
        in_rules = {argument for rule in self._rules for argument in arguments(rule)}
        self._loose = [name for name in op.constants if name not in in_rules]  # the spec does not say what they mean
        # The attributes that a draw chooses to suit the shapes.
        self.shaping = {attr.name for attr in (*in_rules, *self._size_attrs) if isinstance(attr, Attr)}
        self._sizes: Sequence[int] = ()
        self._shapes: dict[str, Shape] = {}
        self._attrs = dict(self._sets[0])
        self._values: dict[str, tuple[int, ...]] = {}
        self._narrow: set[str] = set()
        self._chosen: dict[Attr | str, None] = {}

    def draw(self, row: Row, sizes: Sequence[int], attempts: int = _ATTEMPTS) -> Case:
        """A case that the rules accept, if one turns up within the attempts."""
        self._sizes = [*sizes, *self._landmarks, *(2 * n for n in self._landmarks)]
        for _ in range(attempts):
            try:
                self._attempt(row)
                infer_shapes(self._op, self._shapes, self._attrs, self._values)
                break
            except RefusalError:
                continue
        return self._case(row)

    def _case(self, row: Row) -> Case:
        shapes = {name: self._shapes[name] for t in self._op.inputs for name in members(t.name, self._shapes)}
        op, rng = self._op, self._rng
        absent = [tensor.name for tensor in op.tensors if tensor.optional and rng.random() < 0.35]
        shapes = {name: shape for name, shape in shapes.items() if name not in absent}
        counts = {t.name: 0 if t.optional else rng.randint(1, 3) for t in op.outputs if t.is_list or t.name in absent}
        values = dict(self._values)
        for name in (name for name in self._loose if name in shapes and math.prod(shapes[name]) <= _MAX_VALUES):
            most = 1 if op.dtypes(row)[name].kind == "bool" else 4
            values[name] = tuple(rng.randint(1, most) for _ in range(math.prod(shapes[name])))
        with contextlib.suppress(RefusalError):
            for name, ends in value_ranges(op, op.dtypes(row), shapes, self._attrs).items():
                if name in self._loose and name in values:
                    random_numbers = np.random.default_rng(rng.getrandbits(32))
                    values[name] = tuple(
                        draw_between(ends, op.dtypes(row)[name], len(values[name]), random_numbers).tolist()
                    )
        return Case(self._chip, row, shapes, attrs_for(op, row, self._attrs), values, counts)

    def _size(self) -> int:
        return self._rng.choice(self._sizes)

    def _attempt(self, row: Row) -> None:
        op, rng = self._op, self._rng
        self._attrs, self._values, self._chosen = dict(rng.choice(self._sets)), {}, {}
        self._narrow = {name for name, dtype in op.dtypes(row).items() if dtype.size < 8}
        if (after := most_after_leading(op)) is not None:
            room = MAX_RANK - after
            self._patterns = input_dims(op, min(rng.choice([0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 7, room]), room))
        sizes = {dim: self._size() for dims in self._patterns.values() for dim in dims if isinstance(dim, str)}
        leading = [name for name in sizes if name.startswith("...")]
        sizes |= {name: rng.choice([1, 1, 2]) for name in leading[4:]}  # or the count would overflow
        self._shapes = {
            name: tuple(
                sizes[d] if isinstance(d, str) else d if isinstance(d, int) and d >= 0 else self._size() for d in dims
            )
            for name, dims in self._patterns.items()
        }
        rank = rng.choice([0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 8, rng.randint(0, MAX_RANK)])
        base = tuple(self._size() if axis < 6 else rng.choice([1, 1, 2]) for axis in range(rank))
        base = rng.choice([base, *self._shapes.values(), *self._shapes.values()])
        for tensor in op.inputs:
            names = [f"{tensor.name}[{i}]" for i in range(rng.randint(1, 4))] if tensor.is_list else [tensor.name]
            shape = base if rng.random() < 0.9 else tuple(self._size() for _ in range(rng.randint(0, 3)))
            self._shapes = dict.fromkeys(names, shape) | self._shapes
        for name in self._loose:
            self._shapes[name] = self._shapes[name] if name in self._patterns else (rng.randint(1, 4),)
        for attr in self._size_attrs:
            self._choose(attr, lambda: (rng.choice([0, 1, 1, 2, 2, 3, 4, -1]),))
        tie_shapes(op, self._shapes, self._values)
        for rule in self._rules:
            self._suit(rule)
            tie_shapes(op, self._shapes, self._values)

    def _shape(self, operand: Operand) -> Shape:
        shape = Inference(self._shapes, self._given()).shape(operand)
        return () if shape == UNKNOWN_RANK else shape

    def _given(self) -> Arguments:
        return Arguments(self._op, self._attrs, self._values)

    def _change(self, operand: Operand, change: Callable[[Shape], Sequence[int]]) -> None:
        """Changes the shape of an input that is free to have any, and of each member of a list."""
        if isinstance(operand, str) and operand in self._free and operand not in self._values:
            for name in members(operand, self._shapes):
                self._shapes[name] = tuple(change(self._shapes[name]))

    def _choose(self, argument: Ints | None, choose: Callable[[], Sequence[int]]) -> tuple[int, ...]:
        """The argument's value, which is chosen now unless it is a literal or an earlier rule has chosen it."""
        if isinstance(argument, Attr | str) and argument not in self._chosen:
            self._chosen[argument] = None
            numbers = tuple(choose())
            if isinstance(argument, str):
                numbers = tuple(to_int32(n) for n in numbers) if argument in self._narrow else numbers
                self._values[argument] = numbers
                self._shapes[argument] = () if len(numbers) == 1 and self._rng.random() < 0.3 else (len(numbers),)
            elif argument.choices:
                self._attrs[argument.name] = self._rng.choice(argument.choices)
            else:
                self._attrs[argument.name] = numbers if argument.type == "list_int" else (*numbers, 0)[0]
        return () if argument is None else self._given().ints(argument) or ()

    def _axis(self, rank: int) -> int:
        return self._rng.randrange(-rank, rank) if rank else 0

    def _suit(self, rule: Operand) -> None:
        rng = self._rng
        match rule:
            case Broadcast(sources):
                for source in sources if rng.random() < 0.8 else ():
                    self._change(source, lambda s: [rng.choice([d, d, 1]) for d in s[rng.choice([0, 0, 1, 2]) :]])
            case Reduce(source, axes, keep):
                rank = len(self._shape(source))
                self._choose(axes, lambda: [self._axis(rank) for _ in range(rng.choice([0, 1, 1, 2, 2, 3, rank]))])
                if isinstance(keep, Attr) and not keep.choices:
                    self._attrs[keep.name] = rng.random() < 0.5
            case Concat(sources, axis):
                model = self._shape(next((each for each in sources if each not in self._free), sources[0]))
                joined, *_ = (*self._choose(axis, lambda: [self._axis(len(model))]), 0)
                for source in sources if -len(model) <= joined < len(model) else ():
                    self._change(source, lambda _: with_dim(model, joined, self._size()))
            case Transpose(source, perm):
                if isinstance(perm, tuple):
                    self._change(source, lambda _: [self._size() for _ in perm])
                rank = len(self._shape(source))
                self._choose(perm, lambda: [axis - rng.choice([0, 0, rank]) for axis in rng.sample(range(rank), rank)])
            case Slice():
                self._suit_slice(rule)
            case Split(source, pieces, axis):
                rank = len(self._shape(source))
                (cut,) = self._choose(axis, lambda: [self._axis(rank)])
                if -rank <= cut < rank and rng.random() < 0.95:
                    self._change(source, lambda s: with_dim(s, cut, min(s[cut], 2**62 // pieces) * pieces))
            case Reshape(source, dims):
                if isinstance(dims, tuple):
                    self._change(source, lambda _: rng.sample([self._size() if d < 0 else d for d in dims], len(dims)))
                shape = self._shape(source)
                self._choose(dims, lambda: _regrouped(shape, rng))

    def _suit_slice(self, rule: Slice) -> None:
        rng = self._rng
        literals = [each for each in (rule.begin, rule.size, rule.step) if isinstance(each, tuple)]
        room = [sum(map(abs, column)) for column in itertools.zip_longest(*literals, fillvalue=0)]
        self._change(rule.source, lambda s: [min(a + b, 2**62) for a, b in itertools.zip_longest(s, room, fillvalue=0)])
        shape = self._shape(rule.source)
        dims = [max(dim, 0) for dim in shape[: rng.choice([len(shape)] * 3 + [rng.randint(0, len(shape))])]]
        begin = self._choose(rule.begin, lambda: [rng.choice([0, rng.randint(-dim, dim)]) for dim in dims])
        rests = [max(-start if start < 0 else dim - start, 0) for dim, start in zip(dims, begin, strict=False)]
        self._choose(rule.size, lambda: [rng.choice([-1, rest, rng.randint(0, rest)]) for rest in rests])
        self._choose(rule.step, lambda: [rng.choice([1, 1, 2, 3, 7, -1, -2]) for _ in dims])

    def spoil(self, case: Case) -> Case:
        """The case that was last drawn, with one thing unknown or changed."""
        return Spoiler(self._op, self._rng, self._sizes, list(self._chosen), self._loose).spoil(case)


def _regrouped(shape: Shape, rng: random.Random) -> list[int]:
    """Other dims with as many elements, one of which may be left as -1."""
    dims = rng.sample(shape, len(shape))
    cut = rng.randint(0, len(dims))
    dims = rng.choice([dims, [*dims[:cut], min(abs(math.prod(dims[cut:])), 2**62)], [1, *dims][:MAX_RANK]])
    return list(with_dim(dims, rng.randrange(len(dims)), -1)) if dims and rng.random() < 0.6 else dims
