"""C++ expressions that read a shape rule's arguments from `context`, in any of the host's functions."""

from __future__ import annotations

from opgen.base.signature import Attr
from opgen.emit import cpp
from opgen.ir.operator import Operator
from opgen.ir.shapes.rules import Flag, Ints


def ints_expression(op: Operator, ints: Ints) -> str:
    """An `Ints`, of shape_arguments.h. A literal is a braced list."""
    if isinstance(ints, str):
        return f"ConstantInput(context, {op.tensor_names.index(ints)})"
    if isinstance(ints, Attr):
        return f"{'IntAttr' if ints.type == 'int' else 'ListAttr'}(context, {op.attrs.index(ints)})"
    return "{" + ", ".join(map(cpp.integer, ints)) + "}"


def flag_expression(op: Operator, flag: Flag) -> str:
    return f"BoolAttr(context, {op.attrs.index(flag)})" if isinstance(flag, Attr) else str(flag).lower()


def axes_expression(op: Operator, axes: Ints | None, variable: str = "") -> str:
    """An `Axes`, of shape_reduce.h. `variable` is an `Ints` that already holds them."""
    listed = variable or ints_expression(op, () if axes is None else axes)
    if (isinstance(axes, tuple) and axes) or (isinstance(axes, Attr) and axes.type == "int"):
        return f"Axes({listed})"
    return f"Axes({listed}, EmptyAxes::{'ALL' if axes is None or op.empty_axes_reduce_all else 'NONE'})"
