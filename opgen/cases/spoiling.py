"""Makes one thing of a valid case unknown, or wrong."""

from __future__ import annotations

import random
from collections.abc import Container, Sequence
from typing import NamedTuple

from opgen.base.signature import INT64_MAX, MAX_RANK, UNKNOWN_DIM, UNKNOWN_RANK, Attr, owner
from opgen.cases.case import Case
from opgen.cases.shapes import with_dim
from opgen.ir.inference.arguments import Arguments
from opgen.ir.operator import Operator

_WILD_NUMBERS = (-2, -1, 0, 1, 2, 3, 5, -7, 64, 2**31 - 1, 2**32, -(2**32), 2**62, INT64_MAX, -INT64_MAX - 1)


class Spoiler(NamedTuple):
    op: Operator
    rng: random.Random
    sizes: Sequence[int]  # that a dim may get
    arguments: Sequence[Attr | str]  # the attributes and constant inputs that shapes depend on
    kept: Container[str] = ()  # the inputs that it leaves alone

    def spoil(self, case: Case) -> Case:
        rng = self.rng
        if self.arguments and rng.random() < 0.45:
            return self._spoil_argument(case, rng.choice(self.arguments))
        if not case.shapes:
            return case
        name = rng.choice(list(case.shapes))
        if name in self.kept:
            return case
        if owner(name) in case.values:
            return self._spoil_argument(case, name)
        dims = [dim for dim in case.shapes[name] if dim >= UNKNOWN_DIM]
        axis = self._place(len(dims))
        options = [UNKNOWN_RANK, tuple(dims[1:]), (3, *dims)[:MAX_RANK], tuple(rng.choice([d, -1]) for d in dims)]
        if dims:
            longer, other = min(dims[axis] + 1, INT64_MAX), rng.choice(self.sizes)
            wrong = (UNKNOWN_DIM, UNKNOWN_DIM, UNKNOWN_DIM, 0, 1, longer, other, 2**32 - 1, 2**62)
            options += [with_dim(dims, axis, size) for size in wrong]
        return case._replace(shapes={**case.shapes, name: rng.choice(options)})

    def _place(self, count: int) -> int:
        return self.rng.randrange(-count, count) if count else 0

    def _spoil_argument(self, case: Case, argument: Attr | str) -> Case:
        rng = self.rng
        if isinstance(argument, str) and (argument not in case.values or rng.random() < 0.4):
            return case._replace(values={name: value for name, value in case.values.items() if name != argument})
        numbers = list(Arguments(self.op, case.attrs, case.values).ints(argument) or ())
        rank, index = len(rng.choice(list(case.shapes.values()) or [()])), self._place(len(numbers))
        near = [n + step for n in numbers[index:][:1] for step in (-1, 1, 1) if abs(n) < INT64_MAX]
        number = rng.choice([*near, *numbers[:1], rank, -rank - 1, -1, 0, *rng.sample(_WILD_NUMBERS, 2)])
        changed = with_dim(numbers, index, number) if numbers else (number,)
        changed = rng.choice([changed] * 6 + [(*numbers, number), tuple(numbers[:-1]), (*numbers, *[1] * MAX_RANK)])
        if isinstance(argument, Attr):
            return case._replace(
                attrs={**case.attrs, argument.name: changed if argument.type == "list_int" else number}
            )
        changed = tuple(map(to_int32, changed)) if self.op.dtypes(case.row)[argument].size < 8 else changed
        return case._replace(
            shapes={**case.shapes, argument: (len(changed),)}, values={**case.values, argument: changed}
        )


def to_int32(number: int) -> int:
    return max(-(2**31), min(number, 2**31 - 1))
