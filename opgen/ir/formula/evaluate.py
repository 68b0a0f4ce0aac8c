"""Evaluates a formula with NumPy. This is the oracle: it knows nothing of lowering."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.base.signature import Attr
from opgen.hardware import DType
from opgen.hardware.dtypes import FLOAT16, INT32, INT64
from opgen.ir.formula.access import Access
from opgen.ir.formula.anchors import PRODUCTS, SUMS
from opgen.ir.formula.detours import integer_outputs
from opgen.ir.formula.graph import Graph, Node, Reduction
from opgen.ir.formula.holders import dtype_of
from opgen.ir.formula.kinds import WHOLE, find_kinds, kinds_of, widest
from opgen.ir.formula.meanings import NUMPY
from opgen.ir.formula.operations import MAX_QUOTIENT, OPERATIONS
from opgen.ir.formula.resolve import resolve
from opgen.ir.formula.scalars import Scalars
from opgen.ir.formula.sizes import is_shape_condition
from opgen.ir.formula.view_meanings import Views
from opgen.ir.formula.views import View

Observer = Callable[[Node, list[Array], Array], Array]

QUIRKS = frozenset({"saturating_half", "flushes_subnormals"})  # the traits in which a chip departs from NumPy
_LARGEST_HALF = 65504
_INDICES: dict[str, Callable[..., Any]] = {"argmax": np.argmax, "argmin": np.argmin}


def as_rows(x: Array, axes: Sequence[int]) -> Array:
    """With the axes at the end, as one, flattened in order."""
    kept = [size for axis, size in enumerate(x.shape) if axis not in axes]
    return np.moveaxis(x, axes, range(len(kept), x.ndim)).reshape(*kept, math.prod(x.shape[axis] for axis in axes))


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
        self.graph = resolve(graph, dtypes)
        self._saturates, self._flushes = "saturating_half" in traits, "flushes_subnormals" in traits
        self._attrs = attrs
        self._empty_axes_reduce_all = empty_axes_reduce_all
        self.dtypes = dtypes
        self.kinds = find_kinds(self.graph, kinds_of(dtypes))
        self.integer_outputs = integer_outputs(self.graph, self.kinds, dtypes)
        self._computed = computed = Scalars(self.graph, dtypes, attrs).values
        self.scalars = {index: computed[index] for index in self.graph.live() if index in computed}

    def outputs(
        self, inputs: Mapping[str, Array], real: type = np.float64, observe: Observer | None = None
    ) -> dict[str, Array]:
        """Each output, rounded to its dtype. With `real=np.float32`, every step is rounded to float32.

        `observe` sees each library function's operands and unrounded result, and gives the result to go on with. Of a
        sum or a mean it sees that of the absolute values, in place of the operand, and of a product the like.

        An integer of integers has one right value, so neither `real` nor `observe` changes it.
        """
        outputs = self.graph.outputs
        exact = [outputs[name] for name in self.integer_outputs]
        others = [index for name, index in outputs.items() if name not in self.integer_outputs]
        integers, values = self.values(exact, inputs), self.values(others, inputs, real, observe)
        with np.errstate(all="ignore"):
            found = {
                name: integers[i] if name in self.integer_outputs else _as_kind(values[i], self.kinds[i], real)
                for name, i in outputs.items()
            }
        return {name: self._convert(value, self.dtypes[name]) for name, value in found.items()}

    def values(
        self,
        roots: Iterable[int],
        inputs: Mapping[str, Array],
        real: type = np.float64,
        observe: Observer | None = None,
    ) -> dict[int, Array]:
        """Of these nodes, and of all that they need."""
        values, views = dict(self.scalars), self.views(inputs)
        with np.errstate(all="ignore"):
            for index in self.needed(roots):
                node = self.graph.nodes[index]
                if node.op == "input":
                    values[index] = _as_kind(self._input(node.value, inputs), self.kinds[index], real)
                elif isinstance(node.value, Reduction):
                    kind = self.kinds[node.args[0] if node.op in _INDICES else index]
                    operand = _as_kind(values[node.args[0]], kind, real)
                    values[index] = self._reduce(node, operand, inputs, observe)
                elif isinstance(node.value, View):
                    kind = self.kinds[node.args[0] if node.op == "argtopk" else index]
                    moved = [_as_kind(values[arg], kind, real) for arg in node.operands]
                    operands = node.with_operands([values[arg] for arg in node.args], moved)
                    rounds = kind == "float" and node.op in (*SUMS, *PRODUCTS)
                    values[index] = _total(node, operands, views, observe) if rounds else views.apply(node, operands)
                elif not node.on_host and len(args := self.arguments(node)) < len(node.args):
                    values[index] = _as_kind(values[args[-1]], self.kinds[index], real)
                elif not node.on_host:
                    values[index] = self._step(index, node, [values[arg] for arg in node.args], real, observe)
                views.shapes[index] = () if node.on_host else values[index].shape
        return values

    def views(self, inputs: Mapping[str, Array]) -> Views:
        return Views(self.graph, inputs, self._attrs, self.arguments, partial(self.reduced_axes, inputs=inputs))

    def arguments(self, node: Node) -> tuple[int, ...]:
        """Those that count in this call: a shape condition leaves its chosen side alone."""
        if node.op == "choose" and self.graph.strided and is_shape_condition(self.graph.nodes, node.args[0]):
            return node.args[0], node.args[1 if self._computed[node.args[0]] else 2]
        return node.args

    def needed(self, roots: Iterable[int]) -> list[int]:
        """The nodes that the roots depend on in this call, themselves included, in order."""
        needed = set(roots)
        for index in range(max(needed, default=-1), -1, -1):
            if index in needed:
                needed.update(self.arguments(self.graph.nodes[index]))
        return sorted(needed)

    def _input(self, access: Access, inputs: Mapping[str, Array]) -> Array:
        if access.split is None:
            return inputs[access.tensor]
        pieces, axis = access.split
        index = self._attrs[axis.name] if isinstance(axis, Attr) else axis[0]
        return np.split(inputs[access.tensor], pieces, index)[access.piece]

    def _convert(self, value: Array, dtype: DType) -> Array:
        if self._saturates and dtype == FLOAT16:
            value = np.where(value != value, 0, np.clip(value, -_LARGEST_HALF, _LARGEST_HALF))
        return convert(value, dtype)

    def reduced_axes(self, node: Node, rank: int, inputs: Mapping[str, Array]) -> tuple[tuple[int, ...], bool]:
        """Those of a reduction's operand, in order, and whether its result keeps them."""
        axes, keep = (self._attrs[given.name] if isinstance(given, Attr) else given for given in node.value)
        listed = [] if axes is None else np.ravel(inputs[axes] if isinstance(node.value.axes, str) else axes).tolist()
        if axes is None or (not listed and self._empty_axes_reduce_all):
            return tuple(range(rank)), keep
        return tuple(sorted({axis + rank if axis < 0 else axis for axis in listed})), keep

    def _reduce(self, node: Node, operand: Array, inputs: Mapping[str, Array], observe: Observer | None) -> Array:
        """Sums are exact and rounded once, since the order of their terms is the kernel's choice."""
        axes, keep = self.reduced_axes(node, operand.ndim, inputs)
        if node.op in _INDICES:
            indices = np.asarray(_INDICES[node.op](as_rows(operand, axes), -1), np.int32)
            return np.expand_dims(indices, axes) if keep else indices
        if node.op in ("max", "min"):
            return np.asarray((np.max if node.op == "max" else np.min)(operand, axes, keepdims=keep))
        if operand.dtype.kind != "f":
            return np.asarray((np.prod if node.op == "prod" else np.sum)(operand, axes, operand.dtype, keepdims=keep))
        if node.op == "prod":
            result = np.asarray(np.prod(operand, axes, np.float64, keepdims=keep))
            add = partial(np.sum, axis=axes, keepdims=keep)
            result = observe(node, [_product_scale([operand], add, result)], result) if observe else result
            return np.asarray(result, operand.dtype)

        def total(terms: Array) -> Array:
            summed = np.asarray(np.sum(terms, axes, np.float64, keepdims=keep))
            return summed / (terms.size / max(summed.size, 1)) if node.op == "mean" else summed

        result = observe(node, [total(np.abs(operand))], total(operand)) if observe else total(operand)
        return np.asarray(result, operand.dtype)

    def _step(self, index: int, node: Node, args: list[Array], real: type, observe: Observer | None) -> Array:
        operation, kind = OPERATIONS[node.op], self.kinds[index]
        kinds = [self.kinds[arg] for arg in node.args]
        if operation.typing == "cast":
            dtype = dtype_of(node.value, self.dtypes)
            return _as_kind(self._convert(_as_kind(args[0], kinds[0], real), dtype), kind, real)
        if operation.typing == "select":
            return np.where(args[0] != 0, _as_kind(args[1], kind, real), _as_kind(args[2], kind, real))
        if kind == "bool" and operation.on_bools:
            return np.asarray(NUMPY[operation.on_bools](*args))
        if operation.typing == "compare" and "float" in kinds and set(kinds).intersection(WHOLE):
            return _compare_exactly(node.op, *map(_as_kind, args, kinds, (real, real)))
        common = "float" if operation.typing in ("real", "test") else widest(kinds)
        operands = [_as_kind(arg, common, real) for arg in args]
        function = NUMPY[node.op]
        exponent = self.graph.nodes[node.args[-1]]
        if node.op == "pow" and exponent.op == "const" and exponent.value == 0.5:
            function, operands = np.sqrt, operands[:1]  # as NumPy's ** does
        if common != "float":
            return np.asarray(function(*operands))
        flushes = self._flushes and real is np.float32 and operation.flushes
        operands = [_flush(x) if flushes and (node.op, i) != ("pow", 1) else x for i, x in enumerate(operands)]
        # A library function goes through float64, so that it is correctly rounded on every platform.
        result = np.asarray(function(*(x.astype(np.float64) if operation.ulps else x for x in operands)))
        if kind != "float":
            return result
        if node.op == "mod":
            result = np.where(np.abs(operands[0] / operands[1]) >= MAX_QUOTIENT, np.nan, result)
        result = _flush(result) if flushes else result
        return np.asarray(observe(node, operands, result) if observe and operation.ulps else result, real)


def _total(node: Node, operands: Sequence[Array], views: Views, observe: Observer | None) -> Array:
    """Of a scan, a scatter or a matrix product that adds or multiplies floats. It is rounded once, as a sum is."""

    def of(op: str, *terms: Array) -> Array:
        return views.apply(node._replace(op=op), node.with_operands(operands, terms))

    wide = [each.astype(np.float64) for each in operands[: len(node.operands)]]
    result = of(node.op, *wide)
    if observe and node.op in SUMS:
        result = observe(node, [of(node.op, *map(np.abs, wide))], result)
    elif observe:
        add = partial(of, "cumsum" if node.op == "cumprod" else "scatter_add")
        result = observe(node, [_product_scale(wide, add, result)], result)
    return np.asarray(result, operands[0].dtype)


def _product_scale(factors: Sequence[Array], add: Callable[..., Array], product: Array) -> Array:
    """What its rounding errors are relative to. Infinite where the factors' order decides if it leaves float32.

    `add` sums what the product multiplies.
    """
    bits = [np.log2(np.abs(each.astype(np.float64))) for each in factors]
    grows, shrinks = (add(*(1.0 * (sign * each > 0) for each in bits)) > 0 for sign in (1, -1))
    up, down = (add(*(np.nan_to_num(sign * each, posinf=0).clip(0) for each in bits)) for sign in (1, -1))
    scale = np.nan_to_num(np.abs(product)) * add(*map(np.ones_like, bits)) / 8  # each factor rounds once
    return np.where(grows & shrinks & (np.maximum(up, down) > 126), np.inf, scale)


def _compare_exactly(relation: str, a: Array, b: Array) -> Array:
    """An integer with a float. Where float64 holds them equal, their digits decide."""
    tied = (a.astype(np.float64) == b.astype(np.float64)) & (np.abs(a if a.dtype.kind == "f" else b) < 2.0**63)
    wide = [np.minimum(x.astype(np.float64), np.inf if x.dtype.kind == "f" else 2.0**63 - 1024) for x in (a, b)]
    return np.asarray(np.where(tied, NUMPY[relation](convert(a, INT64), convert(b, INT64)), NUMPY[relation](*wide)))


def _flush(x: Array) -> Array:
    return np.where(np.abs(x) < 2.0**-126, np.copysign(0, x), x).astype(x.dtype)


def _as_kind(value: Array, kind: str, real: type) -> Array:
    if kind in ("int", "long"):
        return convert(value, INT32 if kind == "int" else INT64)
    return np.asarray(value, real if kind == "float" else np.bool_)
