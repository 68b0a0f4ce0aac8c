"""The shapes of one call's outputs, in sizes that may be PyTorch's symbolic ones.

It is `torch_shapes.h` in Python. A size is only ever compared or computed with, never hashed or read as an int.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from opgen.base.errors import RefusalError
from opgen.base.signature import Attr
from opgen.ir.inference.program import Term

Size = Any
Shape = list[Size]


def _axis(axis: Size, rank: int) -> int:
    if not -rank <= axis < rank:
        raise RefusalError(f"{axis} is out of range for {rank} dims")
    return int(axis) % rank


def _item(sizes: Shape, index: Size) -> Size:
    return sizes[_axis(index, len(sizes))]


def _divide(a: Size, b: Size) -> Size:
    if b == 0:
        raise RefusalError("a size is divided by zero")
    return a // b


def _spliced(x: Shape, axis: Size, dims: Shape) -> Shape:
    at = _axis(axis, len(x))
    return [*x[:at], *dims, *x[at + 1 :]]


def _listed(x: Shape, axes: Shape) -> list[int]:
    return sorted({_axis(axis, len(x)) for axis in axes})


def _reduce(x: Shape, axes: Shape, keep: bool) -> Shape:
    reduced = _listed(x, axes)
    return [1 if at in reduced else dim for at, dim in enumerate(x) if keep or at not in reduced]


def _slice(x: Shape, axis: Size, start: Size, stop: Size, step: Size) -> Shape:
    dim, lowest = _item(x, axis), 0 if step > 0 else -1

    def place(index: Size) -> Size:
        counted = index + dim if index < 0 else index
        return lowest if counted < lowest else dim + lowest if counted > dim + lowest else counted

    span = place(stop) - place(start) if step > 0 else place(start) - place(stop)
    return _spliced(x, axis, [_divide(span - 1, abs(step)) + 1 if span > 0 else 0])


def _window(x: Shape, begins: Shape, sizes: Shape, steps: Shape) -> Shape:
    padded = ([*given, *[whole] * len(x)] for given, whole in ((begins, 0), (sizes, -1), (steps, 1)))
    return [
        _divide((size if size != -1 else -begin if begin < 0 else dim - begin) - 1, abs(step)) + 1
        for dim, begin, size, step in zip(x, *padded, strict=False)
    ]


def _unsqueeze(x: Shape, axis: Size, dim: Size = 1) -> Shape:
    at = _axis(axis, len(x) + 1)
    return [*x[:at], dim, *x[at:]]


def _reshape(x: Shape, dims: Shape) -> Shape:
    given = math.prod(dim for dim in dims if dim != -1)
    return [_divide(math.prod(x), given) if dim == -1 else dim for dim in dims]


def _aligned(a: Shape, b: Shape) -> list[tuple[Size, Size]]:
    return list(zip([1] * (len(b) - len(a)) + a, [1] * (len(a) - len(b)) + b, strict=True))


def _broadcast(*shapes: Shape) -> Shape:
    result: Shape = []
    for shape in shapes:
        pairs = _aligned(result, shape)
        if any(a != 1 and b != 1 and a != b for a, b in pairs):
            raise RefusalError(f"{result} and {shape} do not broadcast")
        result = [b if a == 1 else a for a, b in pairs]
    return result


def _concat(axis: Size, *shapes: Shape) -> Shape:
    if not shapes:
        raise RefusalError("there is nothing to concatenate")
    return _spliced(shapes[0], axis, [sum(_item(shape, axis) for shape in shapes)])


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Literal": lambda value: value, "+": operator.add, "-": operator.sub, "*": operator.mul, "/": _divide,
    "%": lambda a, b: a - _divide(a, b) * b, "Smaller": min, "Larger": max, "!": operator.not_, "TextIs": operator.eq,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
    "List": lambda *sizes: list(sizes), "Join": operator.add, "Item": _item, "DimOf": _item,
    "Product": math.prod, "Length": len, "SizesOf": lambda x, start=0, stop=None: x[start:stop],
    "AllAxes": lambda x: list(range(len(x))), "OrAllAxes": lambda x, axes: axes or list(range(len(x))),
    "SizesAlong": lambda x, axes: [x[at] for at in _listed(x, axes)],
    "Scalar": lambda *_: [], "Shaped": list, "Broadcast": _broadcast, "Reduce": _reduce, "Extreme": _reduce,
    "Slice": _slice, "Window": _window, "Reshape": _reshape, "Unsqueeze": _unsqueeze, "Concat": _concat,
    "Piece": lambda x, axis, pieces: _spliced(x, axis, [_divide(_item(x, axis), pieces)]),
    "Squeeze": lambda x, axis: _spliced(x, axis, []), "Select": lambda x, axis, _: _spliced(x, axis, []),
    "Permute": lambda x, axes: [_item(x, axis) for axis in axes], "ReverseAxes": lambda x: x[::-1],
    "SwapAxes": lambda x, a, b: _spliced(_spliced(x, a, [_item(x, b)]), b, [_item(x, a)]),
    "MoveAxis": lambda x, a, b: _unsqueeze(_spliced(x, a, []), b, _item(x, a)), "Flip": lambda x, _: x,
    "BroadcastTo": lambda _, dims: dims, "Tile": lambda x, copies: [a * b for a, b in _aligned(x, copies)],
    "Repeat": lambda x, axis, copies: _spliced(x, axis, [_item(x, axis) * copies]),
    "Arange": lambda count: [count if count > 0 else 0],
    "Crop": lambda x, axis, dims: _spliced(dims, axis, [_item(x, axis)]),
    "Take": lambda x, indices, axis: _spliced(x, axis, indices),
    "TakeAlong": lambda x, indices, axis: _broadcast(_spliced(x, axis, [1]), indices),
    "Scan": lambda x, _: x, "TopK": lambda x, count: _spliced(x, -1, [count]), "Scatter": lambda x, *_: x,
    "Matmul": lambda a, b: [*_broadcast(a[:-2], b[:-2]), *a[-2:-1], *b[1:][-1:]],
}  # fmt: skip


class SymbolicCall:
    """`shapes` has those of each input: one, several for a list, or none where it is absent.

    `values` has the attributes and the constant inputs. Every optional output counts as present.
    """

    def __init__(self, shapes: Mapping[str, Sequence[Shape]], values: Mapping[str, Any]) -> None:
        self._shapes, self._values = shapes, values
        self._known: dict[Term, Any] = {}

    def __getitem__(self, term: Term) -> Any:
        """Raises RefusalError."""
        if term not in self._known:
            self._known[term] = self._evaluate(term)
        return self._known[term]

    def _evaluate(self, term: Term) -> Any:
        args = term.args
        match term.function:
            case "Input" if not self._shapes[args[0]]:
                raise RefusalError(f"{args[0]} is absent")
            case "Input":
                return self._shapes[args[0]][0]
            case "Present":
                return args[0] not in self._shapes or bool(self._shapes[args[0]])
            case "Attr" | "Constant":
                value = self._values[getattr(args[0], "name", args[0])]
                return list(value) if isinstance(value, tuple | list) else value
            case "Choose" | "ChooseSize":
                return self[args[1] if self[args[0]] else args[2]]
            case "&&" | "||":
                return (all if term.function == "&&" else any)(self[arg] for arg in args)
            case "Concat" if len(args) == 2 and args[1].function == "Input":
                return _concat(self[args[0]], *self._shapes[args[1].args[0]])
        return _FUNCTIONS[term.function](*map(self._argument, args))

    def _argument(self, arg: object) -> Any:
        return self[arg] if isinstance(arg, Term) else self._values[arg.name] if isinstance(arg, Attr) else arg
