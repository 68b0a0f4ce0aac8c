"""Chooses the calls that an aclnn example makes: for each dtype row, a small ragged shape and one for many cores."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from opgen.emit.calling.parameters import FORMAT_BY_CODE, PLAIN_FORMATS
from opgen.emit.calling.reference import literal
from opgen.errors import OpgenError
from opgen.hardware import DTYPES
from opgen.plan import Plan
from opgen.shapes.arguments import Arguments
from opgen.shapes.dims import evaluate_dim
from opgen.shapes.intervals import bounds_of
from opgen.shapes.ranges import largest_shapes
from opgen.shapes.rules import Dims, Same, is_computed
from opgen.signature import Attr, Row, Shape, named_dtype
from opgen.spec import Operator

MAX_ROWS = 16
_MAX_ELEMENTS = 1 << 24
_LIST_LENGTH = 2
# Sizes from the last axis backwards. The even ones serve rules that divide or reshape.
_SMALL = ((37, 3, 5, 2), (48, 6, 4, 2))
_LARGE = ((1031, 67, 3, 2), (1200, 72, 4, 2))
_STAND_INS = {"float": 0.5, "bool": True, "str": "", "list_float": (0.5,), "list_bool": (True,)}


class _Call(NamedTuple):
    shapes: Mapping[str, Shape]  # of inputs and outputs
    values: Mapping[str, Any]


def choose_cases(plan: Plan) -> list[dict[str, list[str]]]:
    """Each case as the Python text of the entries of its `inputs`, `outputs` and `values`."""
    op = plan.op
    first, *others = plan.rows.values()
    rows = [row for row in first if all(row in rows for rows in others)] or first
    rows = [row for row in rows if _is_plain(op, row)]
    calls: dict[tuple[int, ...], list[_Call]] = {}
    cases = []
    for row in rows[:MAX_ROWS]:
        if row.formats not in calls:
            found = (next(_calls(op, row, sizes), None) for sizes in (_SMALL, _LARGE))
            calls[row.formats] = [call for call in found if call]
        cases += [case for call in calls[row.formats] if (case := _describe(op, row, call)) not in cases]
    return cases


def _is_plain(op: Operator, row: Row) -> bool:
    """Whether NumPy can make its tensors, and aclnn can pass its constants."""
    constants = [dtype for tensor, dtype in zip(op.tensors, row.dtypes, strict=True) if tensor.constant]
    return (
        all(dtype.name in DTYPES for dtype in row.dtypes)
        and all(code in FORMAT_BY_CODE for code in row.formats)
        and all(dtype.name in ("int64", "float32", "bool") for dtype in constants)
    )


def _calls(op: Operator, row: Row, patterns: tuple[Shape, ...]) -> Iterator[_Call]:
    """Those among a few guesses that the shape rules accept."""
    ranks = [PLAIN_FORMATS[FORMAT_BY_CODE[code]] for code in row.formats]
    for sizes, rank, guess in itertools.product(patterns, (2, 3, 4, 1, 5), range(5)):
        values = {attr.name: _attr_value(attr, rank, guess) for attr in op.attrs}
        constants = {name: _ints(rank, guess) for name in op.constants}
        with contextlib.suppress(OpgenError):
            shapes = _input_shapes(op, [own or rank for own in ranks], sizes)
            shapes |= {name: (len(value),) for name, value in constants.items()}
            listed = {f"{name}[{index}]": shapes[name] for name in op.lists for index in range(_LIST_LENGTH)}
            given = {name: shape for name, shape in shapes.items() if name not in op.lists} | listed
            outputs = largest_shapes(op, given, values, constants)
            shapes |= {name: shape for name, shape in outputs.items() if min(shape, default=0) >= 0}
            if shapes.keys() >= set(op.tensor_names) and max(map(math.prod, shapes.values())) <= _MAX_ELEMENTS:
                yield _Call(shapes, constants | values)


def _ints(rank: int, guess: int) -> tuple[int, ...]:
    """In turn what suits axes, a permutation, a window, and the dims of a reshape."""
    return ((rank - 1,), tuple(reversed(range(rank))), (1,) * rank, (-1,), (0,) * rank)[guess]


def _attr_value(attr: Attr, rank: int, guess: int) -> Any:
    if attr.default is not None or attr.choices:
        return attr.choices[0] if attr.default is None else attr.default
    if attr.type == "int":
        return (1, 2, 0, -1, 3)[guess]
    return _ints(rank, guess) if attr.type == "list_int" else _STAND_INS[attr.type]


def _input_shapes(op: Operator, ranks: list[int], sizes: Shape) -> dict[str, Shape]:
    def size(from_end: int) -> int:
        return sizes[from_end - 1] if from_end <= len(sizes) else 1

    named: dict[object, int] = {}
    shapes: dict[str, Shape] = {}
    ruled = [(tensor.name, tensor.shape.dims) for tensor in op.inputs if isinstance(tensor.shape, Dims)]
    for name, dims in sorted(ruled, key=lambda pair: -len(pair[1])):
        shapes[name] = tuple(
            dim if isinstance(dim, int) and dim >= 0 else named.setdefault(key, size(len(dims) - axis))
            for axis, dim in enumerate(dims)
            for key in [dim if isinstance(dim, str) else (name, axis)]
        )
    widest = next(iter(shapes.values()), None) if op.formula else None  # so that the other inputs broadcast with it
    for tensor, rank in zip(op.inputs, ranks, strict=False):
        shapes.setdefault(tensor.name, widest or tuple(size(rank - axis) for axis in range(rank)))
    bounds = {name: bounds_of(shape) for name, shape in shapes.items()}
    for name, dims in ruled:
        shapes[name] = tuple(
            evaluate_dim(dim, bounds, Arguments(op)).dim if is_computed(dim) else chosen
            for dim, chosen in zip(dims, shapes[name], strict=True)
        )
    for tensor in op.inputs * 2:  # a second pass for an input that follows a later one
        if isinstance(tensor.shape, Same):
            shapes[tensor.name] = shapes[tensor.shape.source]
    return shapes


def _describe(op: Operator, row: Row, call: _Call) -> dict[str, list[str]]:
    values = dict(call.values)
    entries = []
    for tensor, dtype, code in zip(op.tensors, row.dtypes, row.formats, strict=True):
        if attr := tensor.dtype_attr:
            values[attr.name] = next(choice for choice in attr.choices if named_dtype(choice) == dtype)
        layout = "" if FORMAT_BY_CODE[code] == "ND" else f', "{FORMAT_BY_CODE[code]}"'
        text = f'Tensor("{dtype}", {call.shapes[tensor.name]}{layout})'
        text = f"[{text}] * {_LIST_LENGTH}" if tensor.is_list else text
        entries.append("" if tensor.constant else f'"{tensor.declared}": {text}')
    return {
        "inputs": list(filter(None, entries[: len(op.inputs)])),
        "outputs": entries[len(op.inputs) :],
        "values": [f'"{name}": {literal(value)}' for name, value in values.items()],
    }
