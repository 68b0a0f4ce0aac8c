"""Cuts a skeleton's work by the leading dims of its outputs."""

from __future__ import annotations

from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Dims
from opgen.ir.shapes.symbolic import Unknown
from opgen.schedules.grid_skeleton.placing import (
    COLUMN_VALUES,
    ELEMENTS,
    IN_GM,
    KEPT,
    ROW_VALUES,
    SCALAR,
    Operand,
    Placing,
    Span,
)
from opgen.schedules.grid_skeleton.shapes import Shapes, Symbols, is_small, shared_start, without_ones


def place_in_rows(op: Operator, *, whole: bool) -> Placing | None:
    """`whole` rows may differ in length between the tensors. None if no tensor has dims to go by."""
    shapes = Shapes(op)
    if not (shapes.outputs or shapes.inputs):
        return None
    leader, count = _leading(op, shapes)
    leading = shapes.symbols[leader][:count]
    shared = {name: shared_start(symbols, leading) for name, symbols in shapes.symbols.items()}
    rests = {name: without_ones(symbols[shared[name] :]) for name, symbols in shapes.symbols.items()}
    having_rows = [name for name in shapes.symbols if shared[name] == count and rests[name]]
    # Without leading dims every tensor shares them all, and only those of the leader's shape are its row.
    if not count:
        first = next(iter(rests[name] for name in (leader, *shapes.inputs) if rests[name]), ())
        having_rows = [name for name in having_rows if rests[name] == first]
    rows = [rests[name] for name in having_rows]
    optional = {tensor.name for tensor in op.tensors if tensor.optional}
    owners = {rests[name]: name for name in sorted(having_rows, key=optional.__contains__)[::-1]}
    main = min(owners, key=lambda rest: (owners[rest] in optional, having_rows.index(owners[rest])), default=())

    def rest_of(name: str) -> Span:
        return shapes.span(name, shared[name], len(shapes.symbols[name]))

    def can_keep(name: str) -> bool:
        beside_open_rows = len(rests[name]) == 1 and any(isinstance(row[-1], Unknown) for row in rows)
        tensor = next(tensor for tensor in op.tensors if tensor.name == name)
        return is_small(rests[name], rows if whole else []) or (
            whole and beside_open_rows and isinstance(tensor.shape, Dims)
        )

    held = [n for n in shapes.inputs if n not in having_rows and (can_keep(n) or (rests[n] == main and not whole))]
    batch = max((shared[name] for name in held if shared[name] < count), default=0)

    def operand(name: str) -> Operand:
        rest, batched = rests[name], shared[name] > 0
        if name in having_rows and (whole or rest == main):
            return Operand(ELEMENTS, True, None if rest == main else rest_of(owners[rest]))
        if shared[name] == count and not rest and (count or name in shapes.outputs):
            return Operand(ROW_VALUES, True)
        if name not in held or shared[name] not in (0, batch):
            return Operand(IN_GM)
        if not rest:
            return Operand(SCALAR, batched)
        return Operand(COLUMN_VALUES, batched) if rest == main and not whole else Operand(KEPT, batched, rest_of(name))

    return Placing(
        shapes.span(leader, 0, batch),
        shapes.span(leader, batch, count),
        rest_of(owners[main]) if main else Span(),
        {name: operand(name) for name in shapes.symbols},
    )


def _leading(op: Operator, shapes: Shapes) -> tuple[str, int]:
    """A tensor, and how many of its symbols are the leading dims."""
    if index := _scattering_index(op, shapes):
        return index, len(shapes.symbols[index])
    required = [tensor.name for tensor in op.tensors if not tensor.optional]
    leader = min(shapes.outputs or shapes.inputs, key=lambda name: name not in required)
    own = shapes.symbols[leader]
    peers = [shapes.symbols[name] for name in shapes.outputs if shared_start(shapes.symbols[name], own)] or [own]
    count = min(shared_start(peer, own) for peer in peers)
    if any(without_ones(peer[count:]) for peer in peers) or not own:
        return leader, count
    # The outputs have one shape. Each element is a row's result if an input has more dims, as under `reduce`.
    bare = _trimmed(own[:count])
    source = next((shapes.symbols[name] for name in shapes.inputs if shared_start(shapes.symbols[name], own)), ())
    if len(bare) <= 1 or len(bare) < len(own) or (source[:count] == own and without_ones(source[count:])):
        return leader, len(bare)
    return leader, count - 1


def _trimmed(symbols: Symbols) -> Symbols:
    return _trimmed(symbols[:-1]) if symbols and symbols[-1] == 1 else symbols


def _scattering_index(op: Operator, shapes: Shapes) -> str:
    """Where all outputs are tables that are updated in place, the input that says where each row of another goes."""
    tables = [tensor.in_place for tensor in op.outputs]
    others = {name: shapes.symbols[name] for name in shapes.inputs if name not in tables}
    if not all(tables) or any(shared_start(own, shapes.symbols[n]) for own in others.values() for n in shapes.outputs):
        return ""
    indexes = (name for name in others if all(op.dtypes(row)[name].kind == "int" for row in op.rows))
    return next(
        (
            n
            for n in indexes
            if any(0 < shared_start(own, others[n]) == len(others[n]) < len(own) for own in others.values())
        ),
        "",
    )
