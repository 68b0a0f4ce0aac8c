"""`x[...]` as views along one axis each."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from opgen.base.signature import MAX_RANK
from opgen.hardware.dtypes import INT32
from opgen.ir.formula.kinds import WHOLE
from opgen.ir.formula.views import Product, Size
from opgen.spec.formula.builder import Term
from opgen.spec.formula.measures import as_size, dim, measure
from opgen.spec.formula.reader import Reader
from opgen.spec.formula.source import is_none
from opgen.spec.formula.values import Listing, Value


def subscript(reader: Reader, x: Term, tree: ast.Subscript) -> Term:
    items = tree.slice.elts if isinstance(tree.slice, ast.Tuple) else [tree.slice]
    dots = [at for at, item in enumerate(items) if isinstance(item, ast.Constant) and item.value is ...]
    if len(dots) > 1:
        raise reader.error("a subscript has at most one `...`", tree=items[dots[1]])
    if len(items) > MAX_RANK:
        raise reader.error(f"a subscript has at most {MAX_RANK} entries")
    rank, used = reader.rank(x), len(items) - len(dots) - sum(map(_is_new_axis, items))
    if rank is not None and used > rank:
        raise reader.error(f"`{x.label}` has {rank} dims, and {reader.quoted()} indexes {used}")
    split = dots[0] if dots else len(items)
    indices: dict[int, tuple[int, Term]] = {}  # by place among the items: its axis once the others are applied
    numbers = []
    for places, axis, direction in ((range(split), 0, 1), (range(len(items) - 1, split, -1), -1, -1)):
        for at in places:
            item = items[at]
            if isinstance(item, ast.Slice):
                ends = (item.lower, item.upper, item.step)
                x = sliced(x, axis, *(None if end is None or is_none(end) else reader.size(end) for end in ends))
            elif _is_new_axis(item):
                x = x.view("unsqueeze", axis)
            elif (index := as_index(reader, reader.value(item), item)).node.on_host:
                x = x.view("select", axis, reader.as_size(index, item))
                numbers.append(at)
                continue
            else:
                indices[at] = axis, index
            axis += direction
    if indices and _are_adjacent(list(indices)) and not _are_adjacent([*indices, *numbers]):
        axes = [axis for _, (axis, _) in sorted(indices.items())]
        if axes[0] != 0:
            message = f"NumPy and PyTorch order the dims of {reader.quoted()} differently"
            raise reader.error(message, "Apply the number first, as in x[0][:, ids]")
    return _indexed(x, [indices[at] for at in sorted(indices)], _are_adjacent(list(indices))) if indices else x


def sliced(x: Term, axis: Size, start: Size | None, stop: Size | None, step: Size | None = None) -> Term:
    if step == 0:
        raise x.builder.error("the step of a slice cannot be 0")
    step = 1 if step is None else step
    return x if (start or None, stop, step) == (None, None, 1) else x.view("slice", axis, start, stop, step)


def merged(x: Term, first: int, last: int) -> Term:
    """With the axes from `first` to `last` as one."""
    after = (x.dims(last + 1),) if last != -1 else ()
    before = (x.dims(0, first),) if first != 0 else ()
    return x.view("reshape", (*before, Product((x.dims(first, last + 1 or None),)), *after))


def as_index(reader: Reader, value: Value, tree: ast.expr) -> Term:
    """A list of numbers becomes a tensor."""
    if isinstance(value, Listing) and value.fixed and not value.of:
        members = [reader.as_term(each, tree) for each in value.fixed]
        value = reader.view("concat", [each.view("broadcast_to", (1,)) for each in members], 0)
    index = reader.as_term(value, tree)
    kinds = reader.kinds(index)
    if "bool" in kinds:
        message = f"a condition as an index, as in {reader.quoted()}, would give a shape that depends on the data"
        raise reader.error(message, "Keep the shape, as in where(c, x, 0)", tree)
    if not kinds.issubset(WHOLE) and as_size(index) is None:
        message = f"{reader.quoted(tree)} is an index, so it must be an integer"
        raise reader.error(message, "Convert it, as in cast(i, int32)", tree)
    return index


def _is_new_axis(item: ast.expr) -> bool:
    return is_none(item) or (isinstance(item, ast.Attribute) and item.attr == "newaxis")


def _are_adjacent(places: Sequence[int]) -> bool:
    return max(places) - min(places) < len(places)


def _indexed(x: Term, indices: Sequence[tuple[int, Term]], adjacent: bool) -> Term:
    """Several indices are one into their axes merged. Where those lie apart, the result's dims come first."""
    axes = [axis for axis, _ in indices]
    if len(indices) == 1:
        return x.builder.view("take", [x, indices[0][1]], axes[0])
    flat = None
    for axis, index in indices:
        size = measure(x.builder, dim(x, axis))
        wrapped = index if index.node.op == "arange" else index.apply("lt", 0).apply("where", index + size, index)
        inside = wrapped.apply("maximum", 0).apply("minimum", size - 1)
        inside = x.builder.apply("cast", inside, value=INT32) if "long" in x.builder.kinds(inside) else inside
        flat = inside if flat is None else flat * size + inside
    if not adjacent:
        for place, axis in enumerate(axes):
            x = x if axis == place else x.view("move_axis", axis, place)
        axes = list(range(len(axes)))
    x = merged(x, axes[0], axes[-1])
    axis = axes[0] if axes[0] >= 0 else axes[-1]
    assert flat is not None
    # Tiling refuses a bound that int32 cannot hold, so the sum never wraps.
    return x.builder.view("take", [x, flat.apply("minimum", measure(x.builder, dim(x, axis)) - 1)], axis)
