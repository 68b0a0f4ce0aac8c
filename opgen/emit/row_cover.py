"""A short C++ condition on dtypes that holds for some dtype rows and not for others."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Collection, Iterable, Sequence

from opgen.base.signature import Row
from opgen.hardware import DType

Test = Callable[[int, DType, bool], str]  # spells that the column at this place has the dtype, or has not
_Box = list[list[DType]]  # for each column, the dtypes that it may have


class RowCover:
    """Sets of rows are integers with a bit for each row, since an operator may have a thousand."""

    def __init__(self, rows: Sequence[Row], columns: Sequence[int]) -> None:
        self._bits = {row: 1 << number for number, row in enumerate(rows)}
        self._keys = [[row.dtypes[column] for column in columns] for row in rows]
        self._having: list[dict[DType, int]] = [{} for _ in columns]
        for number, key in enumerate(self._keys):
            for having, dtype in zip(self._having, key, strict=True):
                having[dtype] = having.get(dtype, 0) | 1 << number

    def condition(self, wanted: Collection[Row], among: Sequence[Row], test: Test) -> str:
        """Empty if all of `among` are wanted."""
        everything = self._set(among)
        inside = self._set(wanted) & everything
        outside = everything & ~inside
        if not outside:
            return ""
        domains = [_domain(having, inside, outside) for having in self._having]
        terms = []
        while inside:
            box = self._grown(self._keys[_first(inside)], domains, outside)
            inside &= ~self._within(box)
            sides = enumerate(zip(box, domains, strict=True))
            terms.append([_side(axis, side, domain, test) for axis, (side, domain) in sides if len(side) < len(domain)])
        return _join(" || ", [_join(" && ", term) for term in terms])

    def _set(self, rows: Iterable[Row]) -> int:
        return functools.reduce(operator.or_, map(self._bits.__getitem__, rows), 0)

    def _within(self, box: _Box) -> int:
        sides = (sum(having[dtype] for dtype in side) for having, side in zip(self._having, box, strict=True))
        return functools.reduce(operator.and_, sides, -1)

    def _grown(self, key: Sequence[DType], domains: _Box, outside: int) -> _Box:
        """A box around one row, grown one dtype at a time while it keeps the others out."""
        box = [[dtype] for dtype in key]
        for side, domain, own in zip(box, domains, key, strict=True):
            for dtype in (dtype for dtype in domain if dtype != own):
                side.append(dtype)
                if self._within(box) & outside:
                    side.pop()
        return box


def _first(rows: int) -> int:
    return (rows & -rows).bit_length() - 1


def _domain(having: dict[DType, int], inside: int, outside: int) -> list[DType]:
    """The dtypes that a column has in these rows, those of the wanted rows first."""
    ordered: list[DType] = []
    for rows in (inside, outside):
        ordered += sorted((dtype for dtype in having if having[dtype] & rows), key=lambda d: _first(having[d] & rows))
    return list(dict.fromkeys(ordered))


def _side(axis: int, dtypes: list[DType], domain: list[DType], test: Test) -> str:
    others = [dtype for dtype in domain if dtype not in dtypes]
    if len(others) == 1 < len(dtypes):
        return test(axis, others[0], False)
    return " || ".join(test(axis, dtype, True) for dtype in dtypes)


def _join(joint: str, terms: list[str]) -> str:
    other = " && " if joint == " || " else " || "
    return joint.join(f"({term})" if other in term and len(terms) > 1 else term for term in terms)
