"""The shapes and sizes of a strided formula in one call: the reference of the host's `Shapes`."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

from opgen.base.errors import RefusalError
from opgen.base.signature import INT64_MAX, MAX_RANK, UNKNOWN_RANK, Attr, AttrValue, Shape, ShapeRange, format_shape
from opgen.ir.formula import views
from opgen.ir.inference import anchor_bounds as anchors_
from opgen.ir.inference import shape_bounds as shapes_
from opgen.ir.inference import size_bounds as sizes_
from opgen.ir.inference import view_bounds as views_
from opgen.ir.inference.arguments import Arguments, Values
from opgen.ir.inference.input_checks import check_inputs
from opgen.ir.inference.program import OPERANDS, Term, needed, program_of
from opgen.ir.inference.size_bounds import ANY_DIM, ANY_NUMBER, ONE, ZERO, Failure, Size, Sizes, exactly
from opgen.ir.operator import Operator

_NOTHING: Mapping[str, Any] = MappingProxyType({})


def _chosen(condition: Size | Failure, a: shapes_.Shape | Failure, b: shapes_.Shape | Failure) -> Sizes | Failure:
    shape = sizes_.choose(condition, a, b, shapes_.either_shape)
    return shape if isinstance(shape, Failure) else shape.dims


# These are given arguments that have failed. Any other function fails as its first such argument does.
_CHOICES: dict[str, Callable[..., Any]] = {
    "Choose": _chosen,
    "ChooseSize": lambda condition, a, b: sizes_.choose(condition, a, b, sizes_.either),
    "&&": lambda a, b: sizes_.choose(a, b, ZERO, sizes_.either),
    "||": lambda a, b: sizes_.choose(a, ONE, b, sizes_.either),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Literal": exactly, "+": sizes_.add, "-": sizes_.subtract, "*": sizes_.multiply, "/": sizes_.divide,
    "%": sizes_.remainder, "Smaller": sizes_.smaller, "Larger": sizes_.larger,
    "<": sizes_.less, ">": lambda a, b: sizes_.less(b, a), "==": sizes_.equal, "!": sizes_.negation,
    "<=": lambda a, b: sizes_.negation(sizes_.less(b, a)), ">=": lambda a, b: sizes_.negation(sizes_.less(a, b)),
    "!=": lambda a, b: sizes_.negation(sizes_.equal(a, b)),
    "List": lambda *sizes: sizes, "Join": sizes_.joined,
    "Item": sizes_.item, "Product": sizes_.product, "Length": sizes_.length,
    "DimOf": shapes_.dim_of, "SizesOf": shapes_.sizes_of, "SizesAlong": shapes_.sizes_along,
    "AllAxes": shapes_.all_axes, "OrAllAxes": shapes_.or_all_axes, "AxesOf": shapes_.axes_of,
    "Scalar": lambda *_: (), "Shaped": shapes_.shaped, "MustBe": shapes_.must_be,
    "Broadcast": shapes_.broadcast, "Reduce": shapes_.reduce, "Extreme": shapes_.extreme,
    "Slice": views_.slice_, "Window": views_.window, "Piece": views_.piece, "Select": views_.select,
    "Unsqueeze": views_.unsqueeze, "Squeeze": views_.squeeze, "Reshape": views_.reshape,
    "Permute": views_.permute, "ReverseAxes": views_.reverse_axes, "SwapAxes": views_.swap_axes,
    "MoveAxis": views_.move_axis, "Flip": views_.flip,
    "BroadcastTo": views_.broadcast_to, "Repeat": views_.repeat, "Tile": views_.tile, "Arange": views_.arange,
    "Concat": views_.concat, "Crop": views_.crop, "Take": views_.take, "TakeAlong": views_.take_along,
    "Scan": anchors_.scan, "TopK": anchors_.top_k, "Scatter": anchors_.scatter, "Matmul": anchors_.matmul,
}  # fmt: skip


class Evaluation:
    """The value of each term, or its Failure. `operand` gives those that come from the call."""

    def __init__(self, operand: Callable[[Term, list[Any]], Any]) -> None:
        self._operand = operand
        self._values: dict[Term, Any] = {}

    def __getitem__(self, term: Term) -> Any:
        if term not in self._values:
            self.run(needed([term], self._values))
        return self._values[term]

    def run(self, terms: list[Term]) -> None:
        """They are in order, and all that they are made of is among them or known."""
        values = self._values
        for term in terms:
            function, args = term.function, [values[arg] if type(arg) is Term else arg for arg in term.args]
            try:
                if function in _CHOICES:
                    value = _CHOICES[function](*args)
                elif failures := [arg for arg in args if type(arg) is Failure]:
                    value = failures[0]
                elif function in OPERANDS:
                    value = self._operand(term, args)
                else:
                    value = _FUNCTIONS[function](*args)
                if term.label and type(value) is not Failure:
                    value = shapes_.named(term.label, value)
                elif function in ("Scalar", "Choose") and type(value) is not Failure:
                    value = shapes_.Shape("a scalar", value)
            except Failure as failure:
                value = failure.with_traceback(None)
            values[term] = value


def unknown_entries(constant: shapes_.Shape) -> Sizes:
    """Of a constant input whose value is not there yet. Its shape may tell how many they are."""
    count = ANY_DIM if constant.dims is None else sizes_.count(constant.dims)
    return (ANY_NUMBER,) * count.least if count.fixed and count.least <= MAX_RANK else None


class FormulaBounds:
    """Raises RefusalError if no call within the bounds is accepted. The inputs' own rules are not checked."""

    def __init__(
        self,
        op: Operator,
        inputs: Mapping[str, Sizes],
        attrs: Mapping[str, AttrValue] | None,
        values: Values | None,
        counts: Mapping[str, int] | None,
    ) -> None:
        self._op, self._inputs, self._program = op, inputs, program_of(op)
        self._given, self._constants, self._counts = Arguments(op, attrs), values or {}, counts or {}
        self._values = Evaluation(self._operand)
        self._values.run(self._program.terms)
        for check in self._program.checks:
            if isinstance(failure := self._values[check], Failure):
                raise RefusalError(f"[{op.name}] {failure}")

    def _operand(self, term: Term, args: list[Any]) -> Any:
        source = args[0]
        match term.function:
            case "Input" if source in self._inputs:
                return shapes_.Shape(source, self._inputs[source])
            case "Input":
                return Failure(f"{source} is absent")
            case "Present":
                return ONE if self.has(source) else ZERO
            case "Constant" if source in self._constants:
                return tuple(exactly(int(entry)) for entry in self._constants[source])
            case "Constant":
                return unknown_entries(args[1])
            case "TextIs":
                a, b = (self._given.attr(each) if isinstance(each, Attr) else each for each in args)
                return ONE if a == b else ZERO
        value = self._given.attr(source)
        return tuple(map(exactly, value)) if isinstance(value, tuple) else exactly(int(value))

    def has(self, tensor: str) -> bool:
        return self._counts.get(tensor, 1) > 0 if tensor in self._program.outputs else tensor in self._inputs

    def output(self, name: str) -> shapes_.Shape | Failure:
        shape: shapes_.Shape | Failure = self._values[self._program.outputs[name]]
        return shape

    def _dims(self, term: Term) -> Sizes:
        shape = self._values[term]
        dims: Sizes = (ZERO,) if isinstance(shape, Failure) else shape.dims
        return dims

    def ranges(self) -> dict[str, ShapeRange]:
        return {name: _range(self._dims(term)) for name, term in self._program.outputs.items()}


def range_bounds(given: ShapeRange) -> Sizes:
    if given.most == UNKNOWN_RANK:
        return None
    return tuple(Size(max(least, 0), INT64_MAX if most < 0 else most) for least, most in zip(*given, strict=True))


def _range(dims: Sizes) -> ShapeRange:
    if dims is None:
        return ShapeRange(UNKNOWN_RANK, UNKNOWN_RANK)
    most = (-1 if dim.most == INT64_MAX and not dim.fixed else dim.most for dim in dims)
    return ShapeRange(tuple(dim.least for dim in dims), tuple(most))


@functools.lru_cache(maxsize=4096)
def _bounds(shape: Shape) -> Sizes:
    return None if shape == UNKNOWN_RANK else tuple(ANY_DIM if dim < 0 else Size(dim, dim) for dim in shape)


def _shape(dims: Sizes) -> Shape:
    return UNKNOWN_RANK if dims is None else tuple(dim.dim for dim in dims)


class FormulaCall(FormulaBounds):
    """One call. Raises RefusalError as InferShape does.

    An absent input is missing from `shapes`, and an absent output has the count 0. What is absent, or undefined on a
    side that is not taken, has the shape [0], and as a number is 0.
    """

    def __init__(
        self,
        op: Operator,
        shapes: Mapping[str, Shape],
        attrs: Mapping[str, AttrValue] | None = None,
        values: Values | None = _NOTHING,
        counts: Mapping[str, int] | None = _NOTHING,
    ) -> None:
        check_inputs(op, shapes)
        self._shapes, self._attrs = shapes, attrs or {}
        super().__init__(op, {name: _bounds(tuple(shape)) for name, shape in shapes.items()}, attrs, values, counts)

    def outputs(self) -> dict[str, Shape]:
        return {name: _shape(self._dims(term)) for name, term in self._program.outputs.items()}

    def shape(self, node: int) -> Shape:
        return _shape(self._dims(self._program.shape(node)))

    def number(self, size: views.Size) -> int:
        return self._number(self._program.size(size))

    def numbers(self, sizes: views.Sizes) -> tuple[int, ...]:
        return self._numbers(self._program.sizes(sizes))

    def holds(self, condition: int) -> bool:
        return self._number(self._program.condition(condition)) != 0

    def reduced(self, reduction: int) -> tuple[int, ...]:
        """Its operand's axes, from 0 and in order."""
        return self._numbers(self._program.reduced(reduction))

    @functools.cached_property
    def attrs(self) -> dict[str, AttrValue]:
        """With the value of every Measured and Present."""
        given = {attr.name: attr.default for attr in self._op.attrs if attr.default is not None} | dict(self._attrs)
        for name, term in self._program.numbers.items():
            given[name] = bool(self._number(term)) if term.function == "Present" else self._number(term)
        return given

    def check_tiling(self, outputs: Mapping[str, Shape] = _NOTHING) -> None:
        """Raises RefusalError for what only TilingFunc refuses. `outputs` are the given shapes."""
        op = self._op
        for name, shape in ((t.name, self._shapes[t.name]) for t in op.inputs if t.name in self._shapes):
            if min(shape, default=0) < 0 or math.prod(dim or 1 for dim in shape) > shapes_.MAX_LENGTH:
                raise RefusalError(f"[{op.name}] {name} {format_shape(shape)} has an unknown dim or too many elements")
        for name in (name for name in op.constants if name not in self._constants and 0 not in self._shapes[name]):
            raise RefusalError(f"[{op.name}] the value of {name} is not known")
        inferred = self.outputs()
        for tensor in (tensor for tensor in op.outputs if tensor.name in outputs and self.has(tensor.name)):
            given, wanted = outputs[tensor.name], inferred[tensor.name]
            if min(given, default=0) < 0 or math.prod(given) != math.prod(wanted):
                subject = f"[{op.name}] {tensor.declared} {format_shape(given)}"
                raise RefusalError(f"{subject} must have as many elements as {format_shape(wanted)}")

    def _number(self, term: Term) -> int:
        size = self._values[term]
        return 0 if isinstance(size, Failure) else int(size.dim)

    def _numbers(self, term: Term) -> tuple[int, ...]:
        sizes = self._values[term]
        return () if isinstance(sizes, Failure) or sizes is None else _shape(sizes)
