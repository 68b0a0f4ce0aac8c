"""The kernel's template parameters, and `if constexpr` conditions that pick dtype rows by them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from opgen.base.signature import Row
from opgen.emit.names import Names
from opgen.emit.row_cover import RowCover
from opgen.hardware import DType
from opgen.hardware.dtypes import BOOL
from opgen.ir.names import camel_case
from opgen.vector.plan import Plan


class TypeParameter(NamedTuple):
    id: str
    stored: str  # the type that its tensors are declared with
    macro: str
    column: int


class Block(NamedTuple):
    """Statements for some dtype rows."""

    condition: str  # empty for all that are left
    lines: Sequence[str]


class Alias(NamedTuple):
    """Stands for a DTYPE macro that is not always a C++ type."""

    id: str
    macro: str
    choices: list[tuple[str, str]]  # a preprocessor condition, and the type under it


def _stand_ins(macro: str, column: Sequence[DType], optional: bool) -> list[tuple[str, str]]:
    tests: dict[str, list[str]] = {}
    for dtype in dict.fromkeys(dtype for dtype in column if dtype.kind == "other"):
        tests.setdefault(dtype.cpp, []).append(f"ORIG_{macro} == {dtype.code} /* {dtype} */")
    absent = [(f"!defined({macro})", column[0].cpp)] if optional else []
    return absent + [(" || \\\n    ".join(each), cpp) for cpp, each in tests.items()]


class RowTypes:
    """One parameter serves all the tensors whose dtypes vary together."""

    def __init__(self, plan: Plan, names: Names, *, macros: bool = True) -> None:
        """Without `macros`, the entry is a template with these parameters, and so their ids stand for the macros."""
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
                    tensor.type_variable or (f"T{camel_case(tensor.name)}" if len(varying) > 1 else "T")
                )
                known[column] = f"Stored{name}" if BOOL in column else name
                peers = (t for t, own in zip(plan.op.tensors, columns, strict=True) if own == column and not t.optional)
                source = next(peers, tensor)
                macro = f"DTYPE_{source.name.upper()}" if macros else name
                if choices := _stand_ins(macro, column, source.optional) if macros else []:
                    self.aliases.append(Alias(names.type_parameter(f"{source.name}_element"), macro, choices))
                self.parameters.append(
                    TypeParameter(name, known[column], self.aliases[-1].id if choices else macro, index)
                )
            self.of_tensor[tensor.name] = known.get(column) or column[0].stored_as
        self._cover = RowCover(self.rows, [parameter.column for parameter in self.parameters])

    def instance(self, template: str, *more: str) -> str:
        """A kernel's class, with its arguments."""
        arguments = [*(parameter.macro for parameter in self.parameters), *more]
        return f"{template}<{', '.join(arguments)}>" if arguments else template

    def condition(self, wanted: Collection[Row], among: Sequence[Row]) -> str:
        """True for the wanted rows and false for the others of `among`. Empty if there are no others."""

        def test(axis: int, dtype: DType, holds: bool) -> str:
            return f"{'' if holds else '!'}IsSameType<{self.parameters[axis].id}, {dtype.cpp}>::value"

        return self._cover.condition(wanted, among, test)
