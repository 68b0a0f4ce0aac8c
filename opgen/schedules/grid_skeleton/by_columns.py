"""Cuts a skeleton's work into strips of columns, across the axis that its shape rules reduce."""

from __future__ import annotations

from opgen.base.signature import Attr
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Reduce
from opgen.ir.shapes.symbolic import Run
from opgen.schedules.grid.runs import AtAxis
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
from opgen.schedules.grid_skeleton.shapes import Shapes, is_small, without_ones


def place_in_columns(op: Operator) -> Placing | None:
    """Where no shape shows a reduction, the rows are the last dim but one. None if no tensor has that."""
    if placing := reduced_columns(op):
        return placing
    shapes = Shapes(op, least_rank=2)
    for name in (name for name in (*shapes.outputs, *shapes.inputs) if name not in shapes.optional):
        symbols = shapes.symbols[name]
        if len(symbols) > 1 and not isinstance(symbols[-2], Run):
            return _along(shapes, name, len(symbols) - 2, len(symbols) - 1)
    return None


def reduced_columns(op: Operator) -> Placing | None:
    """None unless an output lacks neighbouring dims of an input that need not be its last."""
    shapes = Shapes(op)
    sources = [name for name in shapes.inputs if name not in shapes.optional]
    for output in (tensor for tensor in op.outputs if tensor.name in shapes.outputs):
        rule = output.shape
        if isinstance(rule, Reduce) and isinstance(rule.source, str) and rule.source in sources:
            if placing := _by_rule(op, shapes, rule.source, rule):
                return placing
            continue
        kept = without_ones(shapes.symbols[output.name])
        for source in sources:
            symbols = shapes.symbols[source]
            for end in range(1, len(symbols)):
                for begin in range(end):
                    dropped, inner = without_ones(symbols[begin:end]), without_ones(symbols[end:])
                    if dropped and inner and without_ones(symbols[:begin]) + inner == kept:
                        return _along(shapes, source, begin, end)
    return None


def _by_rule(op: Operator, shapes: Shapes, source: str, rule: Reduce) -> Placing | None:
    symbols, axes = shapes.symbols[source], rule.axes
    if isinstance(axes, Attr) and axes.type == "int":
        return _by_bounds(op, shapes, source, rule, AtAxis(), AtAxis(after=True))._replace(axis=Axis(axes, source))
    if not isinstance(axes, tuple) or not axes:
        return None
    is_open = bool(symbols) and isinstance(symbols[0], Run)
    if not is_open and not all(-len(symbols) <= axis < len(symbols) for axis in axes):
        return None
    own = sorted({axis if is_open else axis % len(symbols) - len(symbols) for axis in axes})
    if own != list(range(own[0], own[-1] + 1)) or -1 in own:
        return None
    if own[0] >= 0 or len(symbols) + own[0] < is_open:
        return _by_bounds(op, shapes, source, rule, own[0], own[-1] + 1)
    placing = _along(shapes, source, len(symbols) + own[0], len(symbols) + own[-1] + 1)
    return placing._replace(operands={**placing.operands, **_results(op, shapes, rule)})


def _results(op: Operator, shapes: Shapes, rule: Reduce) -> dict[str, Operand]:
    """The outputs with this rule, whether or not they keep the axes."""
    return {
        tensor.name: Operand(COLUMN_VALUES, True)
        for tensor in op.outputs
        if tensor.name in shapes.outputs and isinstance(own := tensor.shape, Reduce) and own.axes == rule.axes
        if shapes.of_rule(own.source) == shapes.of_rule(rule.source)
    }


def _by_bounds(
    op: Operator, shapes: Shapes, source: str, rule: Reduce, begin: int | AtAxis, end: int | AtAxis
) -> Placing:
    """For axes that only a call can find among the dims, so that only the rules relate the tensors."""
    alike = {name: Operand(ELEMENTS, True) for name, own in shapes.symbols.items() if own == shapes.symbols[source]}
    operands = {name: _apart(shapes, name) for name in shapes.symbols} | alike | _results(op, shapes, rule)
    batches = Span(source, 0, begin) if begin != 0 else Span()
    return Placing(batches, Span(source, begin, end), Span(source, end, None), operands)


def _along(shapes: Shapes, source: str, begin: int, end: int) -> Placing:
    symbols = shapes.symbols[source]
    outer, rows, inner = (without_ones(part) for part in (symbols[:begin], symbols[begin:end], symbols[end:]))
    of_outputs = [(outer + rows + inner, Operand(ELEMENTS, True)), (outer + inner, Operand(COLUMN_VALUES, True))]
    of_inputs = [
        *of_outputs,
        (inner, Operand(COLUMN_VALUES)),
        (outer + rows, Operand(ROW_VALUES, True)),
        (rows, Operand(ROW_VALUES)),
        (outer, Operand(SCALAR, bool(outer))),
    ]

    def operand(name: str) -> Operand:
        own, known = without_ones(shapes.symbols[name]), of_inputs if name in shapes.inputs else of_outputs
        return next((operand for dims, operand in known if dims == own), _apart(shapes, name))

    spans = (shapes.span(source, *bounds) for bounds in ((0, begin), (begin, end), (end, len(symbols))))
    return Placing(next(spans), next(spans), next(spans), {name: operand(name) for name in shapes.symbols})


def _apart(shapes: Shapes, name: str) -> Operand:
    """Of a tensor that has none of the grid's dims."""
    symbols = shapes.symbols[name]
    if name not in shapes.inputs or not is_small(symbols, []):
        return Operand(IN_GM)
    return Operand(KEPT, False, shapes.span(name, 0, len(symbols))) if without_ones(symbols) else Operand(SCALAR)
