"""The Python reference of format selection, the support check and the workspace size."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from enum import IntEnum

from opgen.base.callbacks import Support
from opgen.base.errors import RefusalError
from opgen.base.signature import INT64_MAX, AttrValue, Row, Shape
from opgen.hardware import DType
from opgen.ir.inference.arguments import Arguments
from opgen.ir.inference.dims import evaluate_dim
from opgen.ir.inference.intervals import Interval, bounds_of
from opgen.ir.operator import Operator
from opgen.ir.shapes.conditions import AttrIs, Compare, Condition, DtypeIs, Logic
from opgen.ir.shapes.rules import Dim

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Truth(IntEnum):
    NO = 0
    MAYBE = 1  # it depends on a dim that is not known
    YES = 2


class Facts:
    """One call. An attribute that is left out takes its default."""

    def __init__(
        self, op: Operator, shapes: Mapping[str, Shape], dtypes: Mapping[str, DType], attrs: Mapping[str, AttrValue]
    ) -> None:
        self._op, self._dtypes, self._given = op, dtypes, Arguments(op, attrs)
        self._bounds = {name: bounds_of(shape) for name, shape in shapes.items()}

    def offered(self) -> tuple[Row, ...]:
        """A rule applies only where its condition is sure to hold."""
        rules = self._op.selection
        return next(rule.rows for rule in rules if rule.condition is None or self.truth(rule.condition) == Truth.YES)

    def support(self) -> Support:
        """A demand fails only where its condition is sure to."""
        reasons = (reason for condition, reason in self._op.support if self.truth(condition) == Truth.NO)
        return next((Support(False, reason) for reason in reasons), Support(True))

    def workspace_bytes(self) -> int:
        """Without the system's share. Raises RefusalError."""
        return self.fixed_size(self._op.workspace or 0, "the workspace")

    def fixed_size(self, size: Dim, what: str) -> int:
        """Raises RefusalError."""
        least, most = self._size(size)
        if least != most or not 0 <= least <= INT64_MAX // 8:
            raise RefusalError(f"[{self._op.name}] the size of {what} is unknown, negative or too large")
        return least

    def _size(self, dim: Dim) -> Interval:
        return evaluate_dim(dim, self._bounds, self._given)

    def truth(self, condition: Condition) -> Truth:
        match condition:
            case Logic("not", (part,)):
                return Truth(Truth.YES - self.truth(part))
            case Logic(word, parts):
                return (min if word == "and" else max)(map(self.truth, parts))
            case Compare(sign, left, right):
                return _compare(sign, self._size(left), self._size(right))
            case AttrIs(sign, attr, value):
                return Truth.YES if _COMPARISONS[sign](self._given.attr(attr), value) else Truth.NO
            case DtypeIs(sign, source, dtype):
                return Truth.YES if _COMPARISONS[sign](self._dtypes[source], dtype) else Truth.NO


def _compare(sign: str, a: Interval, b: Interval) -> Truth:
    """Tries the least and the most difference, and 0 if it lies between. What has no size compares false."""
    if a.is_empty or b.is_empty:
        return Truth.NO
    low, high = a.least - b.most, a.most - b.least
    results = {_COMPARISONS[sign](difference, 0) for difference in (low, high, min(max(low, 0), high))}
    return Truth.MAYBE if len(results) > 1 else Truth.YES if results.pop() else Truth.NO
