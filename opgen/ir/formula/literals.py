"""A scalar in a comparison takes the precision of the other side, as in NumPy: in float16, `h == 0.1` can hold."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping

from opgen.hardware import DType
from opgen.hardware.dtypes import FLOAT32
from opgen.ir.formula.drafts import Draft
from opgen.ir.formula.graph import Graph
from opgen.ir.formula.holders import Holder, common_holder, fits_16_bits, unrounded_holders
from opgen.ir.formula.kinds import WHOLE
from opgen.ir.formula.operations import OPERATIONS, ROUNDINGS
from opgen.ir.formula.rounding import round_to

_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


def attribute_types(graph: Graph) -> dict[int, set[str]]:
    """For each node that the host computes, the types of the attributes that it depends on."""
    types: dict[int, set[str]] = {}
    for index in graph.live():
        node = graph.nodes[index]
        if node.on_host:
            types[index] = (
                {node.value.type} if node.op == "attr" else set().union(*map(types.__getitem__, node.operands))
            )
    return types


def with_float32_attributes(graph: Graph) -> Graph:
    """A float attribute has only the digits of float32, so nothing that is decided from it may look at more.

    With p = 0.1, `p == 0.1` then holds, and `ceil(p * 10)` is 1.
    """
    draft, types = Draft(graph, {}), attribute_types(graph)

    def change(index: int, args: tuple[int, ...]) -> int:
        node = draft.nodes[index]
        if node.on_host and node.args and "float" in types[index]:
            truncates = node.op in ROUNDINGS or (node.op == "cast" and node.value.kind == "int")
            if OPERATIONS[node.op].typing == "compare" or (truncates and "int" not in types[index]):
                args = tuple(_in_float32(draft, arg) for arg in args)
        return draft.with_args(index, args)

    if any("float" in own for own in types.values()):
        draft.rewrite(change)
    return draft.graph


def _in_float32(draft: Draft, index: int) -> int:
    node = draft.nodes[index]
    if draft.kind(index) != "float" or node.op in ("attr", "cast"):
        return index
    return draft.constant(index, round_to(node.value, FLOAT32)) if node.op == "const" else draft.cast(index, FLOAT32)


def match_scalars(draft: Draft, columns: Mapping[str, Collection[DType]]) -> None:
    """Rewrites each comparison of a tensor with a scalar. `columns` has the dtypes of each name in all the rows."""
    holders, types = unrounded_holders(draft.graph), attribute_types(draft.graph)

    def change(index: int, args: tuple[int, ...]) -> int:
        node = draft.nodes[index]
        scalars = [side for side, arg in enumerate(node.args) if draft.nodes[arg].on_host]
        if len(scalars) != 1 or OPERATIONS[node.op].typing != "compare":
            return draft.with_args(index, args)
        (side,) = scalars
        scalar, tensor = args[side], args[1 - side]
        if draft.kind(tensor) in WHOLE and draft.kind(scalar) == "float":
            if draft.nodes[scalar].op == "const":
                relation = _MIRRORED.get(node.op, node.op) if side == 0 else node.op
                if (exact := _compare_with_whole(draft, index, relation, tensor, scalar)) is not None:
                    return draft.instead(index, exact)
            elif "float" in types[node.args[side]]:
                scalar = _in_float32(draft, scalar)
        elif draft.kind(tensor) == "float" and draft.kind(scalar) != "bool":
            holder = common_holder(holders.get(node.args[1 - side], ()), draft.dtypes)
            if holder and draft.dtype(holder).kind == "float":
                scalar = _stored(draft, scalar, holder, columns[holder] if isinstance(holder, str) else [holder])
        return draft.with_args(index, (scalar, tensor) if side == 0 else (tensor, scalar))

    draft.rewrite(change)


def _stored(draft: Draft, scalar: int, holder: Holder, column: Collection[DType]) -> int:
    """Where the dtype differs from row to row the host rounds, so that all the rows share one kernel."""
    node, floats = draft.nodes[scalar], {dtype for dtype in column if dtype.kind == "float"}
    if node.op == "const" and (fits_16_bits(node.value) or len(floats) == 1):
        rounded = round_to(node.value, draft.dtype(holder))
        return scalar if rounded == node.value else draft.constant(scalar, rounded)
    if floats == {FLOAT32}:
        return scalar
    target = holder if len(floats) > 1 else draft.dtype(holder)
    return draft.add(scalar, "stored", scalar, value=target, text=f"{node.text} as {target}")


def _compare_with_whole(draft: Draft, index: int, relation: str, tensor: int, scalar: int) -> int | None:
    """The same test against whole numbers, where float32 would move the constant onto or past one."""
    value, limit = draft.nodes[scalar].value, 2 ** (63 if draft.kind(tensor) == "long" else 31)
    rounded = round_to(value, FLOAT32)
    if not -limit <= value <= limit - 1 or not rounded.is_integer() or (rounded == value and abs(value) < 2**24):
        return None
    below, above = (draft.constant(scalar, whole) for whole in (math.floor(value), math.ceil(value)))
    if relation in _MIRRORED or below == above:
        return draft.add(index, relation, tensor, below if relation in ("gt", "le") else above)
    return draft.add(index, "ne" if relation == "eq" else "eq", tensor, tensor)  # no integer equals it
