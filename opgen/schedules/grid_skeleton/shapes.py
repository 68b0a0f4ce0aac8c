"""What a spec says of each tensor's dims, in a form in which they can be compared one by one."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Arithmetic, Custom, Operand
from opgen.ir.shapes.symbolic import LEADING, Run, Size, SymbolicShape, Unknown, symbolic_shape
from opgen.schedules.grid_skeleton.placing import Span

Symbols = tuple[Run | Size, ...]  # only the first may be a run

SMALL_LENGTH = 4096  # up to which an input of a fixed size stays in UB
SMALL_ROWS = 4  # and one that is as long as so many rows


class Shapes:
    def __init__(self, op: Operator, least_rank: int = 1) -> None:
        """Where the first output has an open shape, its last `least_rank` dims get symbols of their own."""
        self._rules = {tensor.name: tensor.shape for tensor in op.inputs}
        self.inputs = [tensor.name for tensor in op.inputs if not (tensor.constant or tensor.is_list)]
        self.outputs = [tensor.name for tensor in op.outputs if not tensor.is_list]
        self.optional = {tensor.name for tensor in op.tensors if tensor.optional}
        shapes = {name: self.of_rule(name) for name in self.inputs}
        for tensor in (tensor for tensor in op.outputs if not tensor.is_list):
            stated = tensor.shape is not None and not isinstance(tensor.shape, Custom)
            shapes[tensor.name] = self.of_rule(tensor.shape if tensor.shape and stated else tensor.name)
        taken: dict[Operand, int] = {}
        for run in (shape.run for shape in shapes.values() if shape.run):
            taken[run.rule] = max(taken.get(run.rule, 0), run.but_last)
        first, dims = shapes[(self.outputs or self.inputs)[0]] if shapes else (None, ())
        if first and first != LEADING and not taken[first.rule]:  # `...` is the spec's own choice of what leads
            taken[first.rule] = max(least_rank - len(dims), 0)
        self.symbols = {name: _symbols(shape, taken) for name, shape in shapes.items()}

    def of_rule(self, rule: Operand) -> SymbolicShape:
        return symbolic_shape(rule, self._rules)

    def span(self, name: str, begin: int, end: int) -> Span:
        """Of these symbols of a tensor. After a run, only a count from the end finds a dim."""
        symbols = self.symbols[name]

        def bound(place: int) -> int:
            return place - len(symbols) if place and isinstance(symbols[0], Run) else place

        return Span(name, bound(begin), None if end == len(symbols) else bound(end)) if begin < end else Span()


def _symbols(shape: SymbolicShape, taken: dict[Operand, int]) -> Symbols:
    run, dims = shape
    if run is None:
        return dims
    return (
        Run(run.rule, taken[run.rule]),
        *(Unknown(run.rule, k) for k in range(-taken[run.rule], -run.but_last)),
        *dims,
    )


def shared_start(a: Symbols, b: Symbols) -> int:
    """How many of their first symbols are the same."""
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def without_ones(symbols: Symbols) -> Symbols:
    return tuple(symbol for symbol in symbols if symbol != 1)


def is_small(symbols: Symbols, rows: Sequence[Symbols]) -> bool:
    """Whether it has a small fixed size, or is no longer than a few of one of these rows."""
    count, names = _factors(symbols)
    if not names and count <= SMALL_LENGTH:
        return True
    return any(names <= own and count <= SMALL_ROWS * fixed for fixed, own in map(_factors, rows))


def _factors(symbols: Sequence[Run | Size]) -> tuple[int, Counter[Run | Size]]:
    """An upper bound of their product, as a number and the sizes that only a call tells."""
    numbers, names = [], Counter[Run | Size]()
    for symbol in symbols:
        if isinstance(symbol, int):
            numbers.append(symbol)
        elif isinstance(symbol, Arithmetic) and symbol.operator in ("*", "/", "//", "ceil_div"):
            count, own = _factors([symbol.left, symbol.right] if symbol.operator == "*" else [symbol.left])
            numbers.append(count)
            names += own
        else:
            names[symbol] += 1
    return math.prod(numbers), names
