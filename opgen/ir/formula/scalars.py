"""Evaluates the part of a formula that the host computes from the attributes."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from typing import Any

import numpy as np

from opgen.base.arrays import Array, convert
from opgen.hardware import DType
from opgen.hardware.dtypes import FLOAT32
from opgen.ir.formula.graph import Graph, Node
from opgen.ir.formula.holders import dtype_of
from opgen.ir.formula.kinds import WHOLE, find_kinds
from opgen.ir.formula.meanings import NUMPY
from opgen.ir.formula.operations import OPERATIONS
from opgen.ir.formula.rounding import round_to
from opgen.ir.formula.views import HasDtype, Measured, Present

_TOO_LARGE = 2**64


def _power(base: int, exponent: int) -> int:
    return _TOO_LARGE if exponent < 0 or (exponent > 64 and abs(base) > 1) else int(base**exponent)


# The others fold as literals do.
_ON_INTEGERS: dict[str, Callable[..., int]] = {
    "floordiv": lambda a, b: a // b if b else 0,
    "mod": lambda a, b: a % b if b else 0,
    "shl": lambda a, n: a << min(n, 64) if n >= 0 else 0,
    "shr": lambda a, n: a >> (n if n >= 0 else 64),
    "pow": _power,
    "whole_pow": _power,
    "relu": lambda a: max(a, 0),
    "sign": lambda a: (a > 0) - (a < 0),
    "maximum": max,
    "minimum": min,
}


class Scalars:
    """Integers are exact as far as int64 goes. With `exact`, only those nodes are, and the others are doubles."""

    def __init__(
        self, graph: Graph, dtypes: Mapping[str, DType], attrs: Mapping[str, Any], exact: Container[int] | None = None
    ) -> None:
        self._dtypes, self._attrs = dtypes, attrs
        self._kinds = find_kinds(graph, {})
        self.values: dict[int, Array] = {}  # doubles, but for an integer that a double would round
        self.integers: dict[int, int] = {}  # it lacks those that are undefined, or leave int64 on the way
        with np.errstate(all="ignore"):
            for index, node in enumerate(graph.nodes):
                unknown = isinstance(node.value, Measured | Present) and node.value.name not in attrs
                if node.on_host and not unknown and self._can_evaluate(node):
                    self._evaluate(index, node, exact is None or index in exact)

    def _can_evaluate(self, node: Node) -> bool:
        """A size that the call does not need may be missing from the attributes."""
        if node.op == "choose" and node.args[0] in self.values:
            return node.args[1 if self.values[node.args[0]] else 2] in self.values
        return all(arg in self.values for arg in node.args)

    def _evaluate(self, index: int, node: Node, exact: bool) -> None:
        kind = self._kinds[index]
        if kind in WHOLE and exact and -(2**63) <= (whole := self._integer(node)) < 2**63:
            self.integers[index] = whole
            self.values[index] = np.asarray(whole, np.float64 if abs(whole) <= 2**53 else np.int64)
            return
        value: Array = np.asarray(self._number(node, kind), {"bool": np.bool_, "str": np.str_}.get(kind, np.float64))
        self.values[index] = np.asarray(value + 0.0) if kind in WHOLE else value  # an integer has no -0
        if kind == "bool":
            self.integers[index] = int(value)

    def _integer(self, node: Node) -> int:
        if node.op in ("attr", "const"):
            return int(self._attrs[node.value.name] if node.op == "attr" else node.value)
        if node.op == "cast" and self._kinds[node.args[0]] == "float":
            return int(convert(self.values[node.args[0]], node.value))
        if OPERATIONS[node.op].typing == "select":
            return self.integers.get(node.args[1 if self.values[node.args[0]] else 2], _TOO_LARGE)
        if not all(arg in self.integers for arg in node.args):
            return _TOO_LARGE
        args = [self.integers[arg] for arg in node.args]
        if node.op == "cast":  # which saturates
            return int(min(max(args[0], np.iinfo(node.value.name).min), np.iinfo(node.value.name).max))
        function = _ON_INTEGERS.get(node.op) or OPERATIONS[node.op].fold
        assert function is not None
        return int(function(*args))

    def _number(self, node: Node, kind: str) -> Any:
        if isinstance(node.value, HasDtype):
            return dtype_of(node.value.holder, self._dtypes) == node.value.dtype
        if node.op in ("attr", "const"):
            return self._attrs[node.value.name] if node.op == "attr" else node.value
        operation = OPERATIONS[node.op]
        if operation.typing == "select":
            return self.values[node.args[1 if self.values[node.args[0]] else 2]]
        args = [self.values[arg] for arg in node.args]
        if operation.typing == "compare" and all(arg in self.integers for arg in node.args):
            return NUMPY[node.op](*(np.int64(self.integers[arg]) for arg in node.args))
        args = [arg if arg.dtype.kind == "U" else arg.astype(np.float64) for arg in args]
        if node.op == "cast":
            return convert(args[0], node.value)
        if node.op == "stored":
            dtype = dtype_of(node.value, self._dtypes)
            return round_to(float(args[0]), dtype if dtype.kind == "float" else FLOAT32)
        if kind == "bool" and operation.on_bools:
            return NUMPY[operation.on_bools](*args)
        return 0 if operation.typing == "bits" else NUMPY[node.op](*args)  # tiling refuses bits of no int64
