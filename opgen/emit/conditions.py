"""The kernel's template parameters, and `if constexpr` conditions that pick dtype rows by them."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from typing import NamedTuple

from opgen.emit.names import Names
from opgen.hardware import DType
from opgen.hardware.dtypes import BOOL
from opgen.plan import Plan
from opgen.signature import Row
from opgen.spec.names import camel_case


class TypeParameter(NamedTuple):
    id: str
    stored: str  # the type that its tensors are declared with
    macro: str
    column: int


class Alias(NamedTuple):
    """Stands for a DTYPE macro that is not always a C++ type."""

    id: str
    macro: str
    choices: list[tuple[str, str]]  # a preprocessor condition, and the type under it


def _stand_ins(macro: str, column: Sequence[DType], optional: bool) -> list[tuple[str, str]]:
    tests: dict[str, list[str]] = {}
    for dtype in dict.fromkeys(dtype for dtype in column if dtype.kind == "other"):
        tests.setdefault(dtype.cpp, []).append(f"ORIG_{macro} == {dtype.code} /* {dtype} */")
    absent = [(f"!defined({macro})", column[0].cpp)] * optional
    return absent + [(" || \\\n    ".join(each), cpp) for cpp, each in tests.items()]


class RowTypes:
    """One parameter serves all the tensors whose dtypes vary together."""

    def __init__(self, plan: Plan, names: Names) -> None:
        self.rows = list(plan.variants)
        self.parameters: list[TypeParameter] = []
        self.aliases: list[Alias] = []
        self.of_tensor: dict[str, str] = {}
        known: dict[tuple[DType, ...], str] = {}
        columns = [tuple(row.dtypes[index] for row in self.rows) for index in range(len(plan.op.tensors))]
        varying = {column for column in columns if len(set(column)) > 1}
        for index, (tensor, column) in enumerate(zip(plan.op.tensors, columns, strict=True)):
            if column in varying and column not in known:
                name = names.type_parameter(
                    tensor.type_variable or ("T" + camel_case(tensor.name) * (len(varying) > 1))
                )
                known[column] = f"Stored{name}" if BOOL in column else name
                peers = (t for t, own in zip(plan.op.tensors, columns, strict=True) if own == column and not t.optional)
                source = next(peers, tensor)
                macro = f"DTYPE_{source.name.upper()}"
                if choices := _stand_ins(macro, column, source.optional):
                    self.aliases.append(Alias(names.type_parameter(f"{source.name}_element"), macro, choices))
                self.parameters.append(
                    TypeParameter(name, known[column], self.aliases[-1].id if choices else macro, index)
                )
            self.of_tensor[tensor.name] = known.get(column) or column[0].stored_as

    def _key(self, row: Row) -> tuple[DType, ...]:
        return tuple(row.dtypes[parameter.column] for parameter in self.parameters)

    def condition(self, wanted: Collection[Row], among: Sequence[Row]) -> str:
        """True for the wanted rows and false for the others of `among`. Empty if there are no others."""
        inside = list(dict.fromkeys(self._key(row) for row in among if row in wanted))
        outside = list(dict.fromkeys(self._key(row) for row in among if row not in wanted))
        if not outside:
            return ""
        # Cover the wanted rows with boxes, each grown one dtype at a time while it keeps the others out.
        boxes: list[list[list[DType]]] = []
        domains = [list(dict.fromkeys(column)) for column in zip(*inside, *outside, strict=True)]
        for key in inside:
            if not any(_contains(box, key) for box in boxes):
                box = [[dtype] for dtype in key]
                for axis, dtype in ((axis, d) for axis, domain in enumerate(domains) for d in domain if d != key[axis]):
                    box[axis].append(dtype)
                    if any(_contains(box, other) for other in outside):
                        box[axis].pop()
                boxes.append(box)
        terms = [
            [
                self._test(*side)
                for side in zip(self.parameters, box, domains, strict=True)
                if len(side[1]) < len(side[2])
            ]
            for box in boxes
        ]
        return _join(" || ", [_join(" && ", term) for term in terms])

    @staticmethod
    def _test(parameter: TypeParameter, dtypes: list[DType], domain: list[DType]) -> str:
        others = list(itertools.filterfalse(dtypes.__contains__, domain))
        if len(others) == 1 < len(dtypes):
            return f"!IsSameType<{parameter.id}, {others[0].cpp}>::value"
        return " || ".join(f"IsSameType<{parameter.id}, {dtype.cpp}>::value" for dtype in dtypes)


def _contains(box: list[list[DType]], key: tuple[DType, ...]) -> bool:
    return all(dtype in side for dtype, side in zip(key, box, strict=True))


def _join(operator: str, terms: list[str]) -> str:
    other = " && " if operator == " || " else " || "
    return operator.join(f"({term})" if other in term and len(terms) > 1 else term for term in terms)
