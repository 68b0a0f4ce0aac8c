"""Evaluates a formula as it was written, with NumPy. This is the oracle: it knows nothing of lowering."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from opgen.arrays import Array, convert
from opgen.formula.graph import Graph, Node, Reduction, piece_index, source_of
from opgen.formula.kinds import find_kinds, kinds_of, widest
from opgen.formula.operations import OPERATIONS
from opgen.hardware import DType
from opgen.hardware.dtypes import FLOAT16, INT32, INT64
from opgen.signature import Attr

Observer = Callable[[Node, list[Array], Array], Array]

QUIRKS = frozenset({"saturating_half", "flushes_subnormals"})  # the traits in which a chip departs from NumPy
_LARGEST_HALF = 65504
_FLUSHING = ("div", "exp", "log", "sqrt", "rsqrt", "sigmoid", "pow")
_INDICES: dict[str, Callable[..., Any]] = {"argmax": np.argmax, "argmin": np.argmin}
_erf = np.frompyfunc(math.erf, 1, 1)


def _maximum(a: Array, b: Array) -> Array:
    # NumPy leaves the sign of maximum(0.0, -0.0) to the platform. The chip puts -0 below +0.
    return np.where((a == 0) & (b == 0), a + b, np.maximum(a, b))


def _minimum(a: Array, b: Array) -> Array:
    return np.where((a == 0) & (b == 0), -(-a - b), np.minimum(a, b))


def _index_of(function: Callable[..., Any], x: Array, axes: list[int], keep: bool) -> Array:
    """Several axes count as one, flattened in order."""
    kept = [size for axis, size in enumerate(x.shape) if axis not in axes]
    rows = np.moveaxis(x, axes, range(len(kept), x.ndim)).reshape(*kept, math.prod(x.shape[axis] for axis in axes))
    indices = np.asarray(function(rows, -1), np.int32)
    return np.expand_dims(indices, tuple(axes)) if keep else indices


def _power(base: Array, exponent: Array) -> Array:
    if base.dtype.kind == "f":
        # An exponent of full shape keeps NumPy from its shortcuts, which differ between its versions.
        return np.asarray(np.power(base, exponent + np.zeros_like(base)))
    # NumPy refuses negative exponents of integers. The exact power, truncated, is 0 unless the base is 1 or -1.
    result = np.power(base, np.where(exponent < 0, exponent & 1, exponent))
    return np.where((exponent < 0) & (base != 1) & (base != -1), np.int32(0), result)


def _whole(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda x: function(x) if x.dtype.kind == "f" else x


_NUMPY: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "eq": np.equal,
    "ne": np.not_equal,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "abs": np.abs,
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "erf": lambda x: np.asarray(_erf(x), np.float64),
    "sin": np.sin,
    "cos": np.cos,
    "relu": lambda x: _maximum(x, np.zeros_like(x)),
    "sign": np.sign,
    "floor": _whole(np.floor),
    "ceil": _whole(np.ceil),
    "round": _whole(np.rint),
    "isnan": np.isnan,
    "isinf": np.isinf,
    "pow": _power,
    "maximum": _maximum,
    "minimum": _minimum,
}


class Evaluator:
    """One formula with its dtypes and attribute values."""

    def __init__(
        self,
        graph: Graph,
        dtypes: Mapping[str, DType],
        attrs: Mapping[str, Any],
        empty_axes_reduce_all: bool = True,
        traits: Collection[str] = (),
    ) -> None:
        self.graph = graph
        self._saturates, self._flushes = "saturating_half" in traits, "flushes_subnormals" in traits
        self._attrs = attrs
        self._empty_axes_reduce_all = empty_axes_reduce_all
        self.dtypes = dtypes
        self.kinds = find_kinds(graph, kinds_of(dtypes))
        self.scalars: dict[int, Array] = {}  # what the host computes, in doubles even for integers
        with np.errstate(all="ignore"):
            for index, node in enumerate(graph.nodes):
                if node.on_host:
                    self.scalars[index] = self._scalar(index, node, attrs)

    def _scalar(self, index: int, node: Node, attrs: Mapping[str, Any]) -> Array:
        args = [self.scalars[arg] for arg in node.args]
        if node.op in ("attr", "const"):
            value = attrs[node.value.name] if node.op == "attr" else node.value
        elif node.op == "cast":
            value = convert(args[0], node.value)
        elif OPERATIONS[node.op].typing == "select":
            value = args[1] if args[0] else args[2]
        else:
            value = _NUMPY[node.op](*(arg if arg.dtype.kind == "U" else arg.astype(np.float64) for arg in args))
        kind = self.kinds[index]
        result: Array = np.asarray(value, {"bool": np.bool_, "str": np.str_}.get(kind, np.float64))
        return np.asarray(result + 0.0) if kind == "int" else result  # an integer has no -0

    def outputs(
        self, inputs: Mapping[str, Array], real: type = np.float64, observe: Observer | None = None
    ) -> dict[str, Array]:
        """Each output, rounded to its dtype. With `real=np.float32`, every step is rounded to float32.

        `observe` sees each library function's operands and unrounded result, and gives the result to go on with. Of a
        sum or a mean it sees that of the absolute values, in place of the operand.
        """
        values = dict(self.scalars)
        with np.errstate(all="ignore"):
            for index in self.graph.live():
                node = self.graph.nodes[index]
                if node.op == "input":
                    values[index] = _as_kind(self._input(node.value, inputs), self.kinds[index], real)
                elif isinstance(node.value, Reduction):
                    kind = self.kinds[node.args[0] if node.op in _INDICES else index]
                    operand = _as_kind(values[node.args[0]], kind, real)
                    values[index] = self._reduce(node, operand, inputs, observe)
                elif node.op == "const" and type(node.value) is int and 2**53 < abs(node.value) < 2**63:
                    values[index] = np.asarray(node.value, np.int64)  # a double would round it
                elif not node.on_host:
                    values[index] = self._step(index, node, [values[arg] for arg in node.args], real, observe)
            rounded = {name: _as_kind(values[i], self.kinds[i], real) for name, i in self.graph.outputs.items()}
        return {name: self._convert(value, self.dtypes[name]) for name, value in rounded.items()}

    def _input(self, name: str, inputs: Mapping[str, Array]) -> Array:
        if name in inputs:
            return inputs[name]
        pieces, axis = self.graph.splits[source_of(name)]
        index = self._attrs[axis.name] if isinstance(axis, Attr) else axis[0]
        return np.split(inputs[source_of(name)], pieces, index)[piece_index(name)]

    def _convert(self, value: Array, dtype: DType) -> Array:
        if self._saturates and dtype == FLOAT16:
            value = np.where(value != value, 0, np.clip(value, -_LARGEST_HALF, _LARGEST_HALF))
        return convert(value, dtype)

    def _reduce(self, node: Node, operand: Array, inputs: Mapping[str, Array], observe: Observer | None) -> Array:
        """Sums are exact and rounded once, since the order of their terms is the kernel's choice."""
        axes, keep = (self._attrs[given.name] if isinstance(given, Attr) else given for given in node.value)
        if axes is not None:
            listed = np.ravel(inputs[axes] if isinstance(node.value.axes, str) else axes).tolist()
            axes = tuple({axis + operand.ndim * (axis < 0) for axis in listed})
            axes = None if not axes and self._empty_axes_reduce_all else axes
        if node.op in _INDICES:
            return _index_of(_INDICES[node.op], operand, sorted(range(operand.ndim) if axes is None else axes), keep)
        if node.op in ("max", "min"):
            return np.asarray((np.max if node.op == "max" else np.min)(operand, axes, keepdims=keep))
        if operand.dtype.kind != "f":
            return np.asarray(np.sum(operand, axes, operand.dtype, keepdims=keep))

        def total(terms: Array) -> Array:
            summed = np.asarray(np.sum(terms, axes, np.float64, keepdims=keep))
            return summed / (terms.size / max(summed.size, 1)) if node.op == "mean" else summed

        result = observe(node, [total(np.abs(operand))], total(operand)) if observe else total(operand)
        return np.asarray(result, operand.dtype)

    def _step(self, index: int, node: Node, args: list[Array], real: type, observe: Observer | None) -> Array:
        operation, kind = OPERATIONS[node.op], self.kinds[index]
        kinds = [self.kinds[arg] for arg in node.args]
        if operation.typing == "cast":
            dtype = self.dtypes[node.value] if isinstance(node.value, str) else node.value
            return _as_kind(self._convert(_as_kind(args[0], kinds[0], real), dtype), kind, real)
        if operation.typing == "select":
            return np.where(args[0] != 0, _as_kind(args[1], kind, real), _as_kind(args[2], kind, real))
        if kind == "bool" and operation.on_bools:
            return np.asarray(_NUMPY[operation.on_bools](*args))
        common = "float" if operation.typing in ("real", "test") else widest(kinds)
        operands = [_as_kind(arg, common, real) for arg in args]
        function = _NUMPY[node.op]
        exponent = self.graph.nodes[node.args[-1]]
        if node.op == "pow" and exponent.op == "const" and exponent.value == 0.5:
            function, operands = np.sqrt, operands[:1]  # as NumPy's ** does
        if common != "float":
            return np.asarray(function(*operands))
        flushes = self._flushes and real is np.float32 and node.op in _FLUSHING
        operands = [_flush(x) if flushes and (node.op, i) != ("pow", 1) else x for i, x in enumerate(operands)]
        # A library function goes through float64, so that it is correctly rounded on every platform.
        result = np.asarray(function(*(x.astype(np.float64) if operation.ulps else x for x in operands)))
        if kind != "float":
            return result
        result = _flush(result) if flushes else result
        return np.asarray(observe(node, operands, result) if observe and operation.ulps else result, real)


def _flush(x: Array) -> Array:
    return np.where(np.abs(x) < 2.0**-126, np.copysign(0, x), x).astype(x.dtype)


def _as_kind(value: Array, kind: str, real: type) -> Array:
    if kind in ("int", "long"):
        return convert(value, INT32 if kind == "int" else INT64)
    return np.asarray(value, real if kind == "float" else np.bool_)
