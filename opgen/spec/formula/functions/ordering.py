"""Scans, and the functions that put elements in order."""

from __future__ import annotations

from opgen.base.signature import Attr
from opgen.ir.formula.anchors import SORTS
from opgen.ir.formula.views import Length, Size
from opgen.spec.formula.builder import Term
from opgen.spec.formula.conditions import choose
from opgen.spec.formula.functions.calls import Call
from opgen.spec.formula.functions.making import counting
from opgen.spec.formula.functions.reshaping import flat, laid_along
from opgen.spec.formula.measures import calculate, dim, measure
from opgen.spec.formula.values import Listing, Value


def running_total(call: Call) -> Term:
    """`cumsum` and `cumprod`. Without an axis they flatten."""
    x = call.converted(_operand(call))
    return call.reader.anchor(call.name, [x if "axis" in call else flat(x)], call.axis())


def running_extreme(call: Call) -> Listing:
    """As in PyTorch, the index is that of the last element which equals the extreme, or of the last NaN."""
    reader, x, axis = call.reader, call.numbers(_operand(call)), call.axis()
    values = reader.anchor(call.name, [x], axis)
    reached = x.apply("eq", values)
    if "float" in reader.kinds(x):
        reached = reached.apply("bitor", x.apply("isnan"))
    numbers = laid_along(counting(reader, dim(x, axis)), x, axis)
    places = reader.apply("where", reached, numbers, 0, text=f"where({x.label} reaches its {call.name}, place, 0)")
    return Listing((values, reader.anchor("cummax", [places], axis)), "extremes")


def top(call: Call) -> Listing:
    largest = call.reader.flag(call.given["largest"], "largest") if "largest" in call else True
    return _first(call, _operand(call), call.size("k"), largest)


def sort(call: Call, with_indices: bool = False) -> Value:
    """NumPy's gives the values, and PyTorch's the indices too. With `axis=None` they flatten."""
    x = flat(_operand(call)) if "axis" in call.nones else _operand(call)
    both = _first(call, x, None, call.reader.flag(call.given.get("descending"), "descending"))
    assert both.fixed is not None
    values, indices = both.fixed
    return indices if call.name == "argsort" else both if with_indices or call.count == 2 else values


def _operand(call: Call) -> Term:
    if (x := call.term()).node.on_host:
        raise call.error(f"{call.name}() goes along a tensor, and this depends on no input", parameter="x")
    return x


def _first(call: Call, x: Term, count: Size | None, largest: bool | Attr) -> Listing:
    """The sorting calls take runs that lie together, so any other axis is moved to the end and back."""
    reader, x, axis = call.reader, call.numbers(x), call.axis(default=-1)

    def along_last(x: Term) -> list[Term]:
        flag = largest if isinstance(largest, Attr) else int(largest)
        return [reader.anchor(op, [x], dim(x, -1) if count is None else count, flag) for op in SORTS]

    rank = reader.rank(x)
    if axis == -1 or (rank and axis == rank - 1):
        return Listing(tuple(along_last(x)), "extremes")
    moved = [each.view("move_axis", -1, axis) for each in along_last(x.view("move_axis", axis, -1))]
    if not isinstance(axis, int):
        last = measure(reader, calculate("-", Length((x.dims(),)), 1) if rank is None else rank - 1)
        is_last = measure(reader, axis).apply("eq", -1).apply("or", measure(reader, axis).apply("eq", last))
        return Listing(tuple(choose(is_last, *pair) for pair in zip(along_last(x), moved, strict=True)), "extremes")
    return Listing(tuple(moved), "extremes")
