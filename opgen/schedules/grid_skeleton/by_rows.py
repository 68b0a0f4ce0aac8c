"""Cuts a skeleton's work by the leading dims of its outputs."""

from __future__ import annotations

from dataclasses import replace

from opgen.base.signature import Attr
from opgen.ir.operator import Operator, Tensor
from opgen.ir.shapes.rules import Reduce
from opgen.ir.shapes.symbolic import LEADING, Run, Unknown
from opgen.schedules.grid_skeleton.placing import (
    COLUMN_VALUES,
    ELEMENTS,
    IN_GM,
    KEPT,
    ROW_VALUES,
    SCALAR,
    Axis,
    Operand,
    Placing,
    Span,
)
from opgen.schedules.grid_skeleton.shapes import Shapes, Symbols, is_small, shared_start, without_ones


def place_in_rows(op: Operator, *, whole: bool) -> Placing | None:
    """`whole` rows may differ in length between the tensors. None if no required tensor has the leading dims."""
    axis = _open_axis(op)
    op = op if axis is None else _along_the_last(op, axis)
    shapes = Shapes(op)
    leading = _leading_dims(op, shapes)
    tellers = (name for name in (*shapes.inputs, *shapes.outputs) if name not in shapes.optional)
    leader = next((name for name in tellers if shapes.symbols[name][: len(leading)] == leading), None)
    return None if leader is None else _Rows(shapes, leader, len(leading), whole).placing()._replace(axis=axis)


def _open_axis(op: Operator) -> Axis | None:
    """The first that an attribute gives a reduction of an input."""
    plain = [tensor.name for tensor in op.inputs if not (tensor.is_list or tensor.optional or tensor.constant)]
    for rule in (tensor.shape for tensor in op.outputs):
        if isinstance(rule, Reduce) and isinstance(rule.axes, Attr) and rule.source in plain:
            return Axis(rule.axes, str(rule.source), must_be_last=True)
    return None


def _along_the_last(op: Operator, axis: Axis) -> Operator:
    """Whether an output keeps that axis as a dim of 1 changes nothing in GM."""
    last = Reduce(axis.tensor, (-1,))

    def fixed(tensor: Tensor) -> Tensor:
        rule = tensor.shape
        is_open = isinstance(rule, Reduce) and (rule.source, rule.axes) == (axis.tensor, axis.attr)
        return tensor._replace(shape=last) if is_open else tensor

    return replace(op, outputs=tuple(map(fixed, op.outputs)))


class _Rows:
    def __init__(self, shapes: Shapes, leader: str, count: int, whole: bool) -> None:
        """The first `count` symbols of the leader are the leading dims."""
        self.shapes, self.leader, self.count, self.whole = shapes, leader, count, whole
        leading = shapes.symbols[leader][:count]
        self.shared = {name: shared_start(symbols, leading) for name, symbols in shapes.symbols.items()}
        self.rests = {name: without_ones(symbols[self.shared[name] :]) for name, symbols in shapes.symbols.items()}
        having = [name for name, rest in self.rests.items() if rest and self.shared[name] == count]
        # Without leading dims there is one row, and only the tensors of its shape are taken for it.
        self.having_rows = [name for name in having if count or self.rests[name] == self.rests[having[0]]]
        required = [name for name in self.having_rows if name not in shapes.optional]
        self.owners = {self.rests[name]: name for name in reversed(required)}  # that tell each length of a row
        self.main = self.rests[required[0]] if required else ()
        self.held = [name for name in shapes.inputs if name not in self.having_rows and self._can_hold(name)]
        self.batch = max((self.shared[name] for name in self.held if self.shared[name] < count), default=0)

    def placing(self) -> Placing:
        return Placing(
            self.shapes.span(self.leader, 0, self.batch),
            self.shapes.span(self.leader, self.batch, self.count),
            self._rest(self.owners[self.main]) if self.main else Span(),
            {name: self._operand(name) for name in self.shapes.symbols},
        )

    def _rest(self, name: str) -> Span:
        return self.shapes.span(name, self.shared[name], len(self.shapes.symbols[name]))

    def _can_hold(self, name: str) -> bool:
        """Beside rows whose length the spec does not name, one named dim is taken to be like it."""
        rest, rows = self.rests[name], list(self.owners)
        if not self.whole:
            return rest == self.main or is_small(rest, [])
        is_vector = len(rest) == 1 and not isinstance(rest[0], Run)
        return is_small(rest, rows) or (is_vector and any(isinstance(row[-1], Unknown) for row in rows))

    def _operand(self, name: str) -> Operand:
        rest, shared = self.rests[name], self.shared[name]
        if name in self.having_rows and (self.whole or rest == self.main):
            return Operand(ELEMENTS, True, None if rest == self.main else self._rest(self.owners.get(rest, name)))
        if shared == self.count and not rest and (self.count or name in self.shapes.outputs):
            return Operand(ROW_VALUES, True)
        if name not in self.held or shared not in (0, self.batch):
            return Operand(IN_GM)
        if not rest:
            return Operand(SCALAR, shared > 0)
        if rest == self.main and not self.whole:
            return Operand(COLUMN_VALUES, shared > 0)
        return Operand(KEPT, shared > 0, self._rest(name))


def _leading_dims(op: Operator, shapes: Shapes) -> Symbols:
    if index := _scattering_index(op, shapes):
        return shapes.symbols[index]
    leaders = sorted(shapes.outputs or shapes.inputs, key=shapes.optional.__contains__)
    own = shapes.symbols[leaders[0]] if leaders else ()
    peers = [shapes.symbols[name] for name in shapes.outputs if shared_start(shapes.symbols[name], own)] or [own]
    common = own[: min(shared_start(peer, own) for peer in peers)]
    if any(without_ones(peer[len(common) :]) for peer in peers):
        return common
    # The outputs have one shape. Each element is a row's result if an input has more dims, as under `reduce`.
    bare = _trimmed(common)
    source = next((shapes.symbols[name] for name in shapes.inputs if shared_start(shapes.symbols[name], own)), ())
    is_reduced = len(bare) < len(own) or (source[: len(own)] == own and without_ones(source[len(own) :]))
    # So is each element of `...` alone, and of a vector whose shape the spec writes out, as in a look-up.
    is_written = any(tensor.has_own_rule for tensor in op.outputs) or bare == (LEADING,)
    return bare if is_reduced or (len(bare) == 1 and is_written) else bare[:-1]


def _trimmed(symbols: Symbols) -> Symbols:
    return _trimmed(symbols[:-1]) if symbols and symbols[-1] == 1 else symbols


def _scattering_index(op: Operator, shapes: Shapes) -> str:
    """Where all outputs are tables that are updated in place, the input that says where each row of another goes."""
    tables = [tensor.in_place for tensor in op.outputs]
    others = {name: shapes.symbols[name] for name in shapes.inputs if name not in tables}
    if not all(tables) or any(shared_start(own, shapes.symbols[n]) for own in others.values() for n in shapes.outputs):
        return ""
    for name, dims in others.items():
        is_index = dims and all(op.dtypes(row)[name].kind == "int" for row in op.rows)
        if is_index and any(own[: len(dims)] == dims != own for own in others.values()):
            return name
    return ""
