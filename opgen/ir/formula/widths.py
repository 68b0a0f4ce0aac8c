"""Gives integers the width that NumPy gives them, wherever the kernel's int32 would make a difference."""

from __future__ import annotations

import math

from opgen.hardware.dtypes import INT32, INT64
from opgen.ir.formula.drafts import Draft
from opgen.ir.formula.holders import common_holder, integer_holders
from opgen.ir.formula.operations import ROUNDINGS, SEARCHES, SELECTIONS
from opgen.ir.formula.views import VIEWS

_BITWISE = ("bitand", "bitor", "xor", "invert")
_TOTALS = ("sum", "prod", "cumsum", "cumprod")
_KEEP_WIDTH = ("scatter_add", "scatter_mul", "matmul", "argtopk")
# The low 32 bits of their result depend on the low 32 bits of their operands alone.
_MODULAR = ("add", "sub", "mul", "neg", *_BITWISE, *_TOTALS, "where", "choose", *ROUNDINGS, *VIEWS)
_NEVER_GROW = (*SELECTIONS, *ROUNDINGS, *VIEWS, "relu", "sign", "mod", "shr", *_BITWISE, *_KEEP_WIDTH)
_MAX_INDEX = 2**31 - 2


def widen_integers(draft: Draft) -> None:
    """In NumPy a sum or product of integers is int64, as is what is made of counts, indices or scaled conditions.

    The first goes into int64 unless only its low word is used. The second does where it may pass int32 on its way to an
    int64 value.
    """
    high, long = _uses(draft)
    bounds = untyped_bounds(draft)
    promoted = {index for index in bounds if draft.kind(index) == "int" and not draft.nodes[index].on_host}

    def change(index: int, args: tuple[int, ...]) -> int:
        node = draft.nodes[index]
        if draft.kind(index) == "int" and node.op != "cast" and promoted.intersection(node.operands):
            promoted.add(index)
        if draft.kind(index) == "int" and not node.on_host and _is_variable_power(draft, index):
            return draft.with_args(index, tuple(draft.cast(a, INT32) if draft.kind(a) == "long" else a for a in args))
        if node.op == "prod" and index not in high and draft.kind(args[0]) == "long":  # the kernel has it in int32 only
            return draft.with_args(index, (draft.cast(args[0], INT32),))
        if node.on_host or not node.args or draft.kind(draft.with_args(index, args)) != "int" or index not in high:
            return draft.with_args(index, args)
        counts = node.op in _TOTALS and bounds.get(node.args[0], math.inf) <= 1
        grows = node.op not in _NEVER_GROW
        outgrows = grows and index in long and index in promoted and bounds.get(index, math.inf) >= 2**31
        if outgrows or (node.op in _TOTALS and not counts):
            at = len(node.args) - len(node.operands)
            args = (*args[:at], draft.cast(args[at], INT64), *args[at + 1 :])
        return draft.with_args(index, args)

    draft.rewrite(change)


def _is_variable_power(draft: Draft, index: int) -> bool:
    """The kernel has such a power in int32 only."""
    return draft.nodes[index].op == "pow" and draft.nodes[draft.nodes[index].args[1]].op != "const"


def _uses(draft: Draft) -> tuple[set[int], set[int]]:
    """The nodes of which more than the low word is used, and those that go into an int64 value."""
    long = {index for name, index in draft.graph.outputs.items() if draft.dtypes[name] == INT64}
    high = long | {index for name, index in draft.graph.outputs.items() if draft.dtypes[name].kind != "int"}
    for index in reversed(draft.graph.live()):
        node, kind = draft.nodes[index], draft.kind(index)
        if _is_variable_power(draft, index) and kind == "int":
            continue
        modular = node.operands if node.op in _MODULAR else node.args[:1] if node.op in ("shl", "pow", "cast") else ()
        narrows = index not in high or (node.op == "cast" and kind == "int")
        high.update(arg for arg in node.args if not (arg in modular and kind in ("int", "long") and narrows))
        meets = () if node.op in VIEWS else node.operands if node.has_indices else node.args
        if "long" in map(draft.kind, (index, *meets)) or (index in long and kind == "int" and node.op != "cast"):
            long.update(node.operands)
    return high, long


def untyped_bounds(draft: Draft) -> dict[int, float]:
    """For each integer to which no tensor gives a dtype, the largest size that it can have."""
    bounds: dict[int, float] = {}
    for index in draft.graph.live():
        node, kind = draft.nodes[index], draft.kind(index)
        if kind == "bool":
            bounds[index] = 1
        elif kind != "int":
            continue
        elif node.on_host:
            bounds[index] = abs(node.value) if node.op == "const" else math.inf
        elif node.op in (*SEARCHES, "arange"):
            bounds[index] = _MAX_INDEX
        elif node.op not in ("input", "cast") and all(arg in bounds for arg in node.operands):
            bounds[index] = min(_bound(node.op, [bounds[arg] for arg in node.operands]), 2**64)
    return bounds


def _bound(op: str, sizes: list[float]) -> float:
    if op in (*SELECTIONS, *VIEWS, *ROUNDINGS, "neg", "abs", "relu", "sign", "floordiv", "mod", "shr"):
        return max(sizes)
    if op == "gcd" or (op == "prod" and sizes[0] <= 1):
        return max(1, *sizes)
    if op in ("add", "sub"):
        return sum(sizes)
    return math.prod(sizes) if op == "mul" and all(sizes) else math.inf


def wrap_bytes(draft: Draft) -> None:
    """Bytes and int16 are computed in int32, but `~` and `<<` are about bits, so their result stays as narrow."""
    live = draft.graph.live()
    if not any(draft.nodes[index].op in ("invert", "shl") for index in live):
        return
    holders = integer_holders(draft.graph)
    operands = {arg for index in live for arg in draft.nodes[index].args}

    def change(index: int, args: tuple[int, ...]) -> int:
        node, new = draft.nodes[index], draft.with_args(index, args)
        holder = common_holder(holders.get(index, ()), draft.dtypes) if node.op in ("invert", "shl") else None
        if holder is None or (dtype := draft.dtype(holder)).size > 2:
            return new
        if node.op == "invert" and dtype.name in ("int8", "int16"):  # the sign fills the upper bits either way
            return new
        stored_as = {draft.dtypes[name] for name, output in draft.graph.outputs.items() if output == index}
        return new if index not in operands and stored_as == {dtype} else draft.instead(index, draft.cast(new, dtype))

    draft.rewrite(change)
