"""Finds a spec's tables: an integer input with `values: [0, V - 1]` indexes the other inputs that have the dim V."""

from __future__ import annotations

from typing import NamedTuple

from opgen.base.errors import problem
from opgen.ir.operator import Operator, Tensor
from opgen.ir.shapes.rules import Arithmetic, Dims, Same
from opgen.schedules.strided.outline_nodes import Nodes


class Lookup(NamedTuple):
    table: Tensor
    ids: Tensor
    axis: int  # of the table, from its end


def find_lookups(op: Operator) -> list[Lookup]:
    """Raises InputError for a table that would be indexed along several axes."""
    indices = [(tensor, dim) for tensor in op.inputs if (dim := _counted_dim(op, tensor))]
    lookups = []
    for table in (tensor for tensor in op.inputs if not tensor.constant and tensor not in dict(indices)):
        dims = _declared_dims(op, table)
        own = [Lookup(table, i, axis) for i, dim in indices for axis in range(-len(dims), 0) if dims[axis] == dim]
        if len({lookup.axis for lookup in own}) > 1:
            message = f"'{table.name}' would be indexed along several axes, and a skeleton looks up along one"
            raise problem(table.position, message, "Give only that axis the index's dim, or write a formula")
        lookups += own
    return lookups


def looked_up(nodes: Nodes, lookup: Lookup) -> int:
    """Where the indices start with the dims that the table has before the axis, each batch has a table of its own."""
    table, index, axis = nodes.input(lookup.table.name), nodes.input(lookup.ids.name), lookup.axis
    text = f"{lookup.table.name}[{lookup.ids.name}]"
    (run, dims), (index_run, index_dims) = nodes.shape(table).pattern, nodes.shape(index).pattern
    batch = dims[:axis]
    spare = len(index_dims) - len(batch)
    if not ((run or batch) and run == index_run and index_dims[: len(batch)] == batch and spare <= 1):
        return nodes.view("take", [table, index], axis if run else len(batch), text=text)
    for _ in range(-axis - spare):
        index = nodes.view("unsqueeze", [index], -1)
    taken = nodes.view("take_along", [table, index], axis, text=text)
    return taken if spare else nodes.view("squeeze", [taken], axis)


def _counted_dim(op: Operator, tensor: Tensor) -> str | None:
    """The named dim that its values run over. They may start below 0, since a negative index counts from the end."""
    if tensor.values is None or tensor.constant or any(op.dtypes(row)[tensor.name].kind != "int" for row in op.rows):
        return None
    match tensor.values.most:
        case Arithmetic("-", str() as dim, 1):
            return dim
    return None


def _declared_dims(op: Operator, tensor: Tensor) -> tuple[object, ...]:
    shapes, rule = {each.name: each.shape for each in op.inputs}, tensor.shape
    while isinstance(rule, Same):
        rule = shapes.pop(rule.source, None)
    return rule.dims if isinstance(rule, Dims) else ()
