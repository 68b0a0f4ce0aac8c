"""The functions that put a tensor together from several parts."""

from __future__ import annotations

from opgen.ir.formula.views import DimsAlong, DimsOf, Given, Size, Sizes
from opgen.spec.formula import lists
from opgen.spec.formula.builder import Term
from opgen.spec.formula.dtypes import filled_like
from opgen.spec.formula.functions.calls import Call
from opgen.spec.formula.functions.reshaping import flat, with_dim
from opgen.spec.formula.measures import calculate, dim
from opgen.spec.formula.subscripts import sliced
from opgen.spec.formula.values import Listing, Value

_Widths = list[tuple[int, Size, Size]]  # an axis, and how much comes before and after along it
_NUMPY_MODES = ("constant", "edge", "reflect", "symmetric", "wrap")
_TORCH_MODES = {"constant": "constant", "replicate": "edge", "reflect": "reflect", "circular": "wrap"}


def concat(call: Call) -> Term:
    parts = call.terms("tensors")
    return call.reader.view("concat", list(map(flat, parts)) if "axis" in call.nones else parts, call.axis())


def stack(call: Call) -> Term:
    parts, axis = call.terms("tensors"), call.axis()
    return call.reader.view("concat", [part.view("unsqueeze", axis) for part in parts], axis)


def roll(call: Call) -> Term:
    x = call.term()
    shifts, axes = _single(call, call.sizes("shift"), "shift"), _single(call, call.sizes("axis"), "axis") or [0]
    shifts = shifts * len(axes) if len(shifts) == 1 else shifts
    if len(shifts) != len(axes):
        raise call.error("roll() takes one shift, or one for each axis")
    rolled = x if "axis" in call else flat(x)
    for shift, axis in zip(shifts, axes, strict=True):
        cut = calculate("%", calculate("-", 0, shift), calculate("max", dim(rolled, axis), 1))
        rolled = call.reader.view("concat", [sliced(rolled, axis, cut, None), sliced(rolled, axis, None, cut)], axis)
    return rolled if "axis" in call else rolled.view("reshape", (x.dims(),))


def _single(call: Call, sizes: Sizes, parameter: str) -> list[Size]:
    singles = [size for size in sizes if not isinstance(size, DimsOf | DimsAlong | Given)]
    if len(singles) < len(sizes):
        message = f"the spec does not tell how many entries {call.reader.quoted(call.given[parameter])} has"
        raise call.error(message, "Write them out, as in [sizes[0], sizes[1]]", parameter)
    return singles


def numpy_pad(call: Call) -> Term:
    x, tree, reader = call.term(), call.given["pad_width"], call.reader

    def pair(value: Value) -> tuple[Size, Size]:
        given = lists.entries(reader, value, tree, 2) if isinstance(value, Listing) else [value]
        if len(given) not in (1, 2):
            hint = "As in pad(x, ((0, 0), (1, 2))). F.pad takes a flat list that starts at the last axis"
            raise call.error("NumPy's pad() takes a pair of widths for each axis", hint, "pad_width")
        return reader.as_size(given[0], tree), reader.as_size(given[-1], tree)

    value, rank = call.value("pad_width"), reader.rank(x)
    rows = value.fixed if isinstance(value, Listing) else None
    nested = rows if rows and all(isinstance(row, Listing) for row in rows) else [value]
    pairs = list(map(pair, nested))
    if len(pairs) == 1 and rank is None:
        message = f"this pads every axis, and the spec does not tell how many `{x.label}` has"
        raise call.error(message, "Give its `shape`, or write F.pad(x, (1, 1)) for the last axis", "pad_width")
    pairs = pairs * (rank or 0) if len(pairs) == 1 else pairs
    if rank not in (None, len(pairs)):
        raise call.error(f"`{x.label}` has {rank} dims, and there are widths for {len(pairs)}", "", "pad_width")
    if any(isinstance(width, int) and width < 0 for widths in pairs for width in widths):
        raise call.error("a width cannot be negative", "To take elements away, slice", "pad_width")
    x = x.view("permute", tuple(range(len(pairs)))) if rank is None else x  # a call of another rank fails
    return _padded(call, x, [(axis, *widths) for axis, widths in enumerate(pairs)], call.word("mode", *_NUMPY_MODES))


def torch_pad(call: Call) -> Term:
    x, sizes = call.term(), _single(call, call.sizes("pad"), "pad")
    if len(sizes) % 2:
        raise call.error("F.pad() takes two widths for each axis, from the last axis on", parameter="pad")
    widths = [(-1 - at // 2, sizes[at], sizes[at + 1]) for at in range(0, len(sizes), 2)]
    return _padded(call, x, widths, _TORCH_MODES[call.word("mode", *_TORCH_MODES)])


def _padded(call: Call, x: Term, widths: _Widths, mode: str) -> Term:
    for axis, before, after in widths:
        ends = [_margin(call, x, axis, mode, width, at_end) for at_end, width in enumerate((before, after))]
        start, stop = (width if isinstance(width, int) and width < 0 else None for width in (before, after))
        parts = [part for part in (ends[0], sliced(x, axis, start and -start, stop), ends[1]) if part]
        x = call.reader.view("concat", parts, axis) if len(parts) > 1 else parts[0]
    return x


def _margin(call: Call, x: Term, axis: int, mode: str, width: Size, at_end: int) -> Term | None:
    if isinstance(width, int) and width <= 0:
        return None
    dims = with_dim(x, axis, (width,))
    if mode == "constant":
        return filled_like(x, call.term("value", 0), dims, alone=False)
    if mode == "edge":
        return (sliced(x, axis, -1, None) if at_end else sliced(x, axis, None, 1)).view("broadcast_to", dims)
    skipped = int(mode == "reflect")
    if bool(at_end) == (mode == "wrap"):
        part = sliced(x, axis, skipped, calculate("+", width, skipped))
    else:
        stop = calculate("-", dim(x, axis), skipped)
        part = sliced(x, axis, calculate("max", calculate("-", stop, width), 0), stop)
    part = part if mode == "wrap" else part.view("flip", (axis,))
    return part.view("reshape", dims)  # which refuses a margin that is wider than the tensor can fill
