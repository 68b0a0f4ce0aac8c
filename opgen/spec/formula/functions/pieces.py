"""The functions that cut a tensor into pieces."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Sequence

from opgen.base.signature import Attr
from opgen.ir.formula.access import Access, Splitting
from opgen.ir.formula.views import Size
from opgen.spec.formula import lists
from opgen.spec.formula.builder import Term
from opgen.spec.formula.functions.calls import Call
from opgen.spec.formula.measures import as_size, calculate, constant_input
from opgen.spec.formula.source import bare_name, whole_number
from opgen.spec.formula.subscripts import sliced
from opgen.spec.formula.values import Listing

MAX_PIECES = 16


def split(call: Call) -> Listing:
    """NumPy's: a number of equal pieces, or the places to cut at."""
    cuts = _listed(call, "pieces", call.count - 1 if call.count else None)
    if cuts is None:
        return chunk(call)
    return _cut(call, zip([None, *cuts], [*cuts, None], strict=True))


def torch_split(call: Call) -> Listing:
    """The size of every piece, or of each."""
    sizes = _listed(call, "pieces", call.count)
    if sizes is None and call.count is None:
        message = "the number of pieces of one size follows from the names that they get"
        raise call.error(message, "Write `a, b = torch.split(x, n, dim=-1)`, or take one piece as x[..., :n]")
    sizes = [call.size("pieces")] * (call.count or 0) if sizes is None else sizes
    ends = itertools.accumulate([0, *sizes], functools.partial(calculate, "+"))
    return _cut(call, itertools.pairwise(ends))


def chunk(call: Call) -> Listing:
    count = call.size("pieces") if whole_number(call.given["pieces"]) is not None else as_size(call.term("pieces"))
    if not isinstance(count, int) or not 2 <= count <= MAX_PIECES:
        message = f"the number of equal pieces is written out, from 2 to {MAX_PIECES}"
        raise call.error(message, "For more of them, reshape, as in x.reshape(n, -1)", "pieces")
    return _pieces(call, _equal_pieces(call, count, 0))


def _equal_pieces(call: Call, count: int, default_axis: int) -> list[Term]:
    """An input that is split in one way is read in pieces, which needs no view."""
    reader, name, x = call.reader, bare_name(call.given["x"]), None
    if name not in reader.scope.inputs or name in reader.bound:
        x = call.term()
        name = x.node.value.tensor if x.node.op == "input" and not x.node.is_piece else ""
    axis = call.axis(default=default_axis)
    if name and not reader.strided and isinstance(axis, int | Attr):
        own = Splitting(count, axis if isinstance(axis, Attr) else (axis,))
        if reader.splits.setdefault(name, own) == own:
            return [reader.written("input", value=Access(name, own, at)) for at in range(count)]
    x = x or call.term()
    return [x.view("piece", axis, count, at) for at in range(count)]


def glu(call: Call) -> Term:
    a, b = _equal_pieces(call, 2, -1)
    return a * b.apply("sigmoid")


def diff(call: Call) -> Term:
    x, axis = call.term(), call.axis(default=-1)
    return sliced(x, axis, 1, None) - sliced(x, axis, None, -1)


def unbind(call: Call) -> Listing:
    if call.count is None:
        message = "the number of pieces of unbind() follows from the names that they get"
        raise call.error(message, "Write `a, b = unbind(x, dim=-1)`, or take one piece as x[..., 0]")
    x, axis = call.term(), call.axis()
    return _pieces(call, [x.view("piece", axis, call.count, at).view("squeeze", axis) for at in range(call.count)])


def _listed(call: Call, parameter: str, count: int | None) -> Sequence[Size] | None:
    """None for one number."""
    reader, tree = call.reader, call.given[parameter]
    value = None if whole_number(tree) is not None else reader.value(tree)
    if isinstance(value, Term) and (given := constant_input(value)):
        value = Listing((given,))
    if not isinstance(value, Listing):
        return None
    return [reader.as_size(entry, tree) for entry in lists.entries(reader, value, tree, count)]


def _cut(call: Call, ends: Iterable[tuple[Size | None, Size | None]]) -> Listing:
    x, axis = call.term(), call.axis()
    return _pieces(call, [sliced(x, axis, start, stop) for start, stop in ends])


def _pieces(call: Call, terms: Sequence[Term]) -> Listing:
    reader = call.reader
    for at, term in enumerate(terms):
        if term.node.position == reader.source.at(reader.tree) and term.node.text.startswith(term.node.op + "("):
            reader.nodes[term.index] = term.node._replace(text=f"{reader.source.text(reader.tree)}[{at}]")
    return Listing(tuple(terms), "pieces")
