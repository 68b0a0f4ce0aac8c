"""Chooses the calls that an aclnn example makes: for each dtype row, a small ragged shape and one for many cores."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import operator
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from opgen.base.errors import OpgenError
from opgen.base.signature import Attr, Row, Shape, members, named_dtype, owner
from opgen.cases.case import Case as Launch
from opgen.cases.case import absences
from opgen.cases.facts import all_shapes, facts_of, unless_refused
from opgen.cases.strided import CallDrawer
from opgen.hardware import CHIPS, DTYPES, Chip
from opgen.ir.inference.arguments import Arguments
from opgen.ir.inference.dims import evaluate_dim, input_dims, most_after_leading
from opgen.ir.inference.intervals import bounds_of
from opgen.ir.inference.ranges import largest_shapes
from opgen.ir.inference.value_ranges import value_ranges
from opgen.ir.shapes.ends import Ends
from opgen.ir.shapes.rules import Dims, Same, arguments, is_computed, walk
from opgen.layouts.calling.parameters import FORMAT_BY_CODE, PLAIN_FORMATS
from opgen.layouts.calling.reference import literal
from opgen.schedules.schedule import Schedule
from opgen.spec import Operator, Tensor

MAX_ROWS = 16
_MAX_ELEMENTS = 1 << 24
_LIST_LENGTH = 2  # of a skeleton's lists
# Sizes from the last axis backwards. The even ones serve rules that divide or reshape, and conditions on the last dim.
_SMALL = ((37, 3, 5, 2), (48, 6, 4, 2), (128, 4, 3, 2))
_LARGE = ((1031, 67, 3, 2), (1200, 72, 4, 2), (128, 24, 96, 2))
_LENGTHS = (500, 200_000)  # about so many elements, where the calls are drawn
_DRAWS = 8  # of which the support check may refuse some
_STAND_INS = {"float": 0.5, "bool": True, "str": "", "list_float": (0.5,), "list_bool": (True,)}


class Case(NamedTuple):
    """The Python text of the entries of three dicts."""

    inputs: list[str]
    outputs: list[str]
    values: list[str]


class _Call(NamedTuple):
    shapes: Mapping[str, Shape]  # of inputs and outputs; a formula's lists go by `x[0]`, `x[1]` and so on
    values: Mapping[str, Any]
    given: Mapping[str, Shape]  # of the inputs, with each member of a list


class Example(NamedTuple):
    """A call that the operator takes."""

    launch: Launch
    shapes: Mapping[str, Shape]  # of inputs and outputs; a formula's lists go by `x[0]`, `x[1]` and so on
    values: Mapping[str, Any]  # of attributes and constant inputs
    ranges: Mapping[str, Ends]  # of the inputs whose data has one

    def tensors(self, tensor: Tensor) -> list[Shape]:
        """One for each member of a list, and none for a tensor that is left out."""
        if tensor.name in self.shapes:
            return [self.shapes[tensor.name]] * (_LIST_LENGTH if tensor.is_list else 1)
        return [self.shapes[name] for name in members(tensor.name, self.shapes)]


def choose_cases(schedule: Schedule) -> list[Case]:
    cases = [_describe(schedule.op, example) for example in choose_examples(schedule)]
    return [case for index, case in enumerate(cases) if case not in cases[:index]]


def choose_examples(schedule: Schedule) -> list[Example]:
    """For each row a small one, a large one, and for a strided formula one without its optional tensors."""
    op = schedule.op
    first, *others = schedule.plan.rows.values()
    rows = [row for row in first if all(row in rows for rows in others)] or first
    rows = [row for row in rows if _is_plain(op, row)]
    calls: dict[tuple[int, ...], list[_Call]] = {}
    examples = []
    for row in rows[:MAX_ROWS]:
        if row.formats not in calls:
            taken = functools.partial(_is_taken, schedule, row)
            kinds = _drawn_calls(op, row) if op.is_strided else (_calls(op, row, sizes) for sizes in (_SMALL, _LARGE))
            found = (next(filter(taken, kind), None) for kind in kinds)
            calls[row.formats] = [call for call in found if call]
        for call in calls[row.formats]:
            with contextlib.suppress(OpgenError):  # an input's range holds nothing of this dtype
                examples.append(_example(schedule, row, call))
    return examples


def _example(schedule: Schedule, row: Row, call: _Call) -> Example:
    op, values = schedule.op, dict(call.values)
    ranges = value_ranges(op, op.dtypes(row), call.given, values)
    for tensor, dtype in zip(op.tensors, row.dtypes, strict=True):
        if attr := tensor.dtype_attr:
            values[attr.name] = next(choice for choice in attr.choices if named_dtype(choice) == dtype)
    return Example(_launch(schedule, row, call._replace(values=values)), call.shapes, values, ranges)


def _is_plain(op: Operator, row: Row) -> bool:
    """Whether NumPy can make its tensors, and aclnn can pass its constants."""
    constants = [dtype for tensor, dtype in zip(op.tensors, row.dtypes, strict=True) if tensor.constant]
    return (
        all(dtype.name in DTYPES for dtype in row.dtypes)
        and all(code in FORMAT_BY_CODE for code in row.formats)
        and all(dtype.name in ("int64", "float32", "bool") for dtype in constants)
    )


def _chip(op: Operator) -> Chip:
    return next(chip for chip in CHIPS.values() if chip.family in op.families)


def _launch(schedule: Schedule, row: Row, call: _Call) -> Launch:
    op = schedule.op
    return Launch(
        _chip(op),
        row,
        call.given,
        call.values,
        {name: call.values[name] for name in op.constants},
        {tensor.name: 0 for tensor in op.outputs if tensor.optional and tensor.name not in call.shapes},
        outputs={name: call.shapes[name] for name in schedule.plan.stored if name in call.shapes},
    )


def _is_taken(schedule: Schedule, row: Row, call: _Call) -> bool:
    """Whether the support check passes it, and its rows fit a skeleton that takes whole ones."""
    op, launch = schedule.op, _launch(schedule, row, call)
    if op.support and not facts_of(op, launch).support().supported:
        return False
    return not schedule.limits_sizes or unless_refused(schedule.tiler().tile, launch) is not None


def _calls(op: Operator, row: Row, patterns: tuple[Shape, ...]) -> Iterator[_Call]:
    """Those among a few guesses that the shape rules accept."""
    ranks = [PLAIN_FORMATS[FORMAT_BY_CODE[code]] for code in row.formats]
    in_rules = {argument for rule in walk(op.rules) for argument in arguments(rule)}
    for sizes, rank, guess in itertools.product(patterns, (2, 3, 4, 1, 5), range(5)):
        values = {attr.name: _attr_value(attr, rank, guess) for attr in op.attrs}
        constants: dict[str, tuple[Any, ...]] = {name: _ints(rank, guess) for name in op.constants}
        with contextlib.suppress(OpgenError):
            chosen = [own or rank for own in ranks]
            shapes = _member_shapes(op, chosen, sizes) if op.is_foreach else _input_shapes(op, chosen, sizes, values)
            shapes |= {name: (len(value),) for name, value in constants.items()}
            alike = [name for name in op.lists if name in shapes]
            listed = {f"{name}[{index}]": shapes[name] for name in alike for index in range(_LIST_LENGTH)}
            given = {name: shape for name, shape in shapes.items() if name not in alike} | listed
            outputs = largest_shapes(op, given, values, constants)
            shapes |= {name: shape for name, shape in outputs.items() if min(shape, default=0) >= 0}
            complete = set(map(owner, shapes)) >= set(op.tensor_names)
            if complete and max(map(math.prod, shapes.values())) <= _MAX_ELEMENTS:
                for name, (least, most) in value_ranges(op, op.dtypes(row), given, values).items():
                    if name in constants and name not in in_rules:
                        constants[name] = tuple(min(max(number, least), most) for number in constants[name])
                yield _Call(shapes, constants | values, given)


def _drawn_calls(op: Operator, row: Row) -> Iterator[Iterator[_Call]]:
    """Of a strided formula: small ones, large ones, and small ones without the optional tensors."""
    drawer = CallDrawer(op, _chip(op), random.Random(0))
    attrs = {attr.name: _attr_value(attr, 2, 0) for attr in op.attrs}

    def draws(length: int, absences: Iterable[Sequence[str]]) -> Iterator[_Call]:
        for absent in absences:
            case = drawer.draw(row, length, attrs, absent, plain=True)
            if case is not None and not case.has_empty_input:
                yield _Call(
                    all_shapes(op, case), {**{k: tuple(v) for k, v in case.values.items()}, **case.attrs}, case.shapes
                )

    some_or_none = absences(op)
    yield from (draws(length, some_or_none[:1] * _DRAWS + some_or_none[1:]) for length in _LENGTHS)
    yield draws(_LENGTHS[0], some_or_none[:0:-1])


def _ints(rank: int, guess: int) -> tuple[int, ...]:
    """In turn what suits axes, a permutation, a window, and the dims of a reshape."""
    return ((rank - 1,), tuple(reversed(range(rank))), (1,) * rank, (-1,), (0,) * rank)[guess]


def _attr_value(attr: Attr, rank: int, guess: int) -> Any:
    if attr.default is not None or attr.choices:
        return attr.choices[0] if attr.default is None else attr.default
    if attr.type == "int":
        return (1, 2, 0, -1, 3)[guess]
    return _ints(rank, guess) if attr.type == "list_int" else _STAND_INS[attr.type]


def _input_shapes(op: Operator, ranks: list[int], sizes: Shape, attrs: Mapping[str, Any]) -> dict[str, Shape]:
    """Of an input that is split, it is the pieces that get these sizes."""

    def size(from_end: int) -> int:
        return sizes[from_end - 1] if from_end <= len(sizes) else 1

    def pieces(name: str, rank: int) -> list[int]:
        """Into how many each axis is split, in this input or in one that must have its shape."""
        counts = [1] * rank
        for tensor in op.inputs:
            if op.formula and tensor.name in op.formula.splits and (tensor.name == name or tensor.shape == Same(name)):
                count, given = op.formula.splits[tensor.name]
                axis = attrs[given.name] if isinstance(given, Attr) else given[0]
                if -rank <= axis < rank:  # the shape rules refuse any other
                    counts[axis] = math.lcm(counts[axis], count)
        return counts

    leading = max(max(ranks) - (most_after_leading(op) or 0), 1)
    ruled = sorted(input_dims(op, leading).items(), key=lambda pair: -len(pair[1]))
    keys = {name: [d if isinstance(d, str) else (name, axis) for axis, d in enumerate(dims)] for name, dims in ruled}
    factors: dict[object, int] = {}
    for name, own in keys.items():
        for key, count in zip(own, pieces(name, len(own)), strict=True):
            factors[key] = math.lcm(factors.get(key, 1), count)
    named: dict[object, int] = {}
    shapes: dict[str, Shape] = {}
    for name, dims in ruled:
        shapes[name] = tuple(
            dim if isinstance(dim, int) and dim >= 0 else named.setdefault(key, size(len(dims) - axis) * factors[key])
            for axis, (dim, key) in enumerate(zip(dims, keys[name], strict=True))
        )
    for tensor, rank in zip(op.inputs, ranks, strict=False):
        shapes.setdefault(tensor.name, tuple(size(rank - axis) for axis in range(rank)))
    bounds = {name: bounds_of(shape) for name, shape in shapes.items()}
    for name, dims in ruled:
        shapes[name] = tuple(
            evaluate_dim(dim, bounds, Arguments(op)).dim if is_computed(dim) else chosen
            for dim, chosen in zip(dims, shapes[name], strict=True)
        )
    widest: Shape = ()  # the other inputs of a formula must broadcast with it
    if ruled and op.formula:
        name, dims = ruled[0]
        widest = tuple(map(operator.floordiv, shapes[name], pieces(name, len(dims))))
    for name in shapes.keys() - keys.keys():
        piece = widest if math.prod(widest) > 1 else shapes[name]
        shapes[name] = tuple(map(operator.mul, piece, pieces(name, len(piece))))
    for tensor in op.inputs * 2:  # a second pass for an input that follows a later one
        if isinstance(tensor.shape, Same):
            shapes[tensor.name] = shapes[tensor.shape.source]
    return shapes


def _member_shapes(op: Operator, ranks: list[int], sizes: Shape) -> dict[str, Shape]:
    """For a formula on lists. The members differ in size, so that none can be taken for another."""
    rank = next(rank for tensor, rank in zip(op.inputs, ranks, strict=False) if tensor.is_list)
    fixed = (*sizes, 1)[:rank][::-1]
    own = [fixed, (1,) * (rank - 1) + fixed[-1:], (sizes[2] * fixed[0], *fixed[1:])]
    shapes: dict[str, Shape] = {}
    for tensor in op.inputs:
        if tensor.is_list:
            shapes |= {f"{tensor.name}[{index}]": shape for index, shape in enumerate(own)}
        else:
            shapes[tensor.name] = (1,) * (len(tensor.shape.dims) if isinstance(tensor.shape, Dims) else 1)
    return shapes


def _describe(op: Operator, call: Example) -> Case:
    row, values, ranges = call.launch.row, call.values, call.ranges
    entries = []
    for tensor, dtype, code in zip(op.tensors, row.dtypes, row.formats, strict=True):
        if tensor.optional and tensor.name not in call.shapes:
            entries.append("")
            continue
        layout = "" if FORMAT_BY_CODE[code] == "ND" else f', "{FORMAT_BY_CODE[code]}"'
        if tensor.name in ranges:
            layout += f", values=({', '.join(map(literal, ranges[tensor.name]))})"
        if tensor.name in call.shapes:
            text = f'Tensor("{dtype}", {call.shapes[tensor.name]}{layout})'
            text = f"[{text}] * {_LIST_LENGTH}" if tensor.is_list else text
        else:
            text = f'harness.tensor_list("{dtype}", {call.tensors(tensor)}{layout})'
        entries.append("" if tensor.constant else f'"{tensor.declared}": {text}')
    return Case(
        inputs=list(filter(None, entries[: len(op.inputs)])),
        outputs=list(filter(None, entries[len(op.inputs) :])),
        values=[f'"{name}": {literal(value)}' for name, value in values.items()],
    )
