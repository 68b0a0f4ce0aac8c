"""Tuples, lists and shapes: their entries, their slices and their lengths."""

from __future__ import annotations

import ast

from opgen.ir.formula.views import DimsOf, Given, Item, Length
from opgen.spec.formula.builder import Term
from opgen.spec.formula.measures import measure
from opgen.spec.formula.reader import Reader
from opgen.spec.formula.source import is_none
from opgen.spec.formula.values import Listing, Value

MAX_ENTRIES = 256


def listing(reader: Reader, entries: tuple[Value | DimsOf | Given, ...]) -> Listing:
    if _weight(Listing(entries)) > MAX_ENTRIES + 1:
        raise reader.error(f"a list in a formula has at most {MAX_ENTRIES} entries, with those of the lists in it")
    return Listing(entries)


def _weight(value: object) -> int:
    return 1 + (sum(map(_weight, value.entries)) if isinstance(value, Listing) else 0)


def shape_of(term: Term) -> Listing:
    return Listing(() if term.node.on_host else (term.dims(),))


def length(reader: Reader, given: Listing, tree: ast.expr) -> Term:
    count = _known_length(reader, given)
    return measure(reader, Length(reader.as_sizes(given, tree)) if count is None else count)


def entries(reader: Reader, given: Listing, tree: ast.expr, count: int | None = None) -> list[Value]:
    """One by one. Where the spec does not tell how many there are, `count` must."""
    if given.fixed is not None:
        return given.fixed
    known, first = _known_length(reader, given), given.entries[0]
    if known is not None:
        count = known
    elif count is None:
        message = f"the spec does not tell how many entries {reader.quoted(tree)} has"
        raise reader.error(message, "Write them out, as in [sizes[0], sizes[1]]", tree)
    elif len(given.entries) == 1 and isinstance(first, DimsOf) and first == DimsOf(first.node):
        # As in Python, a call of another rank fails.
        ranked = Term(reader, first.node).view("permute", tuple(range(count)))
        reader.table.variables.setdefault(ranked.index, Term(reader, first.node).label)
        given = shape_of(ranked)
    return [entry(reader, given, index, tree) for index in range(count)]


def entry(reader: Reader, given: Listing, index: int, tree: ast.expr) -> Value:
    count = _known_length(reader, given)
    if count is not None and not -count <= index < count:
        noun = "pieces" if given.of == "pieces" else f"entries of {reader.quoted(tree)}"
        raise reader.error(f"the {noun} are numbered from 0 to {count - 1}" if count else f"there are no {noun}")
    passed = Listing(given.entries[: index + 1] if index >= 0 else given.entries[index:]).fixed
    if passed is not None:
        return passed[-1 if index >= 0 else 0]
    return measure(reader, Item(reader.as_sizes(given, tree), index))


def subscript(reader: Reader, given: Listing, tree: ast.Subscript) -> Value:
    if isinstance(tree.slice, ast.Slice):
        return _part(reader, given, tree.value, tree.slice)
    index = reader.size(tree.slice)
    if isinstance(index, int):
        return entry(reader, given, index, tree.value)
    if given.of:
        raise reader.error(f"the pieces are numbered from 0 to {len(given.entries) - 1}", tree=tree.slice)
    return measure(reader, Item(reader.as_sizes(given, tree.value), index))


def _part(reader: Reader, given: Listing, tree: ast.expr, cut: ast.Slice) -> Listing:
    ends = [None if end is None or is_none(end) else reader.size(end) for end in (cut.lower, cut.upper, cut.step)]
    start, stop, step = (end if isinstance(end, int) else None for end in ends)
    if [start, stop, step] != ends or step == 0:
        raise reader.error("a list is sliced by numbers that are written out", "As in x.shape[:-1]", cut)
    first = given.entries[0] if len(given.entries) == 1 else None
    if isinstance(first, DimsOf) and first == DimsOf(first.node) and step in (None, 1):
        return Listing((DimsOf(first.node, start or None, stop),))
    from_start = stop is not None and min(start or 0, stop, step or 1) >= 0 and stop <= MAX_ENTRIES
    if _known_length(reader, given) is None and from_start:
        return Listing(tuple(entry(reader, given, at, tree) for at in range(start or 0, stop or 0, step or 1)))
    return Listing(tuple(entries(reader, given, tree)[start:stop:step]))


def _known_length(reader: Reader, given: Listing) -> int | None:
    total = 0
    for each in given.entries:
        rank = reader.rank(Term(reader, each.node)) if isinstance(each, DimsOf) else None
        if isinstance(each, DimsOf) and rank is not None:
            total += len(range(rank)[each.start : each.stop])
        elif isinstance(each, DimsOf | Given):
            return None
        else:
            total += 1
    return total


def count_from_the_end(reader: Reader, given: Listing, tree: ast.expr) -> int:
    """How many trailing dims it lists. `x.shape[-2:]` has two, whatever the rank."""
    first = given.entries[0] if len(given.entries) == 1 else None
    if isinstance(first, DimsOf) and first.start is not None and first.start < 0 and first.stop is None:
        return -first.start
    return len(entries(reader, given, tree))
