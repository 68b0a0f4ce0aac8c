"""The values of a rule's arguments in one call of an operator."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from opgen.base.errors import RefusalError
from opgen.base.signature import Attr, AttrValue, Shape, bind_attrs
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Flag, Ints

Values = Mapping[str, Sequence[int]]  # of the constant inputs that are known


class Arguments:
    """An attribute that is left out takes its default."""

    def __init__(
        self,
        op: Operator,
        attrs: Mapping[str, AttrValue] | None = None,
        values: Values | None = None,
        shapes: Mapping[str, Shape] | None = None,
    ) -> None:
        self.op = op
        self._attrs, self._values, self._shapes = attrs or {}, values or {}, shapes or {}

    def attr(self, attr: Attr) -> AttrValue:
        value = self._attrs[attr.name] if attr.name in self._attrs else bind_attrs(self.op.name, [attr], {})[attr.name]
        return tuple(value) if isinstance(value, list) else value

    def flag(self, flag: Flag) -> bool:
        return flag if isinstance(flag, bool) else bool(self.attr(flag))

    def ints(self, ints: Ints) -> tuple[int, ...] | None:
        """None for a constant input whose value is not there yet."""
        if isinstance(ints, str):
            if ints in self._values:
                return tuple(map(int, self._values[ints]))
            return () if 0 in self._shapes.get(ints, ()) else None
        value = self.attr(ints) if isinstance(ints, Attr) else ints
        return value if isinstance(value, tuple) else (value,)

    def axes(self, axes: Ints | None, rank: int) -> tuple[int, ...] | None:
        """What a reduction lists, with `empty_axes` applied. They may be negative, repeated or out of range."""
        listed = () if axes is None else self.ints(axes)
        return tuple(range(rank)) if listed == () and (axes is None or self.op.empty_axes_reduce_all) else listed


def resolve_axis(axis: int, rank: int, subject: str) -> int:
    if not -rank <= axis < rank:
        raise RefusalError(f"{subject}: axis {axis} is out of range for rank {rank}")
    return axis % rank


def reduced_axes(
    op: Operator,
    axes: Ints | None,
    rank: int,
    attrs: Mapping[str, AttrValue] | None = None,
    values: Values | None = None,
) -> frozenset[int]:
    """The axes that a reduction covers, from 0. Raises RefusalError if one is out of range, or they are not known."""
    listed = Arguments(op, attrs, values).axes(axes, rank)
    if listed is None:
        raise RefusalError(f"[{op.name}] the value of {axes} is not known")
    return frozenset(resolve_axis(axis, rank, f"[{op.name}] the operand") for axis in listed)
