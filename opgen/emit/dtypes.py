"""Host code that infers and checks dtypes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from opgen.base.signature import Attr, Row, named_dtype
from opgen.emit import cpp
from opgen.emit.names import Names
from opgen.ir.operator import Operator

_MAX_LISTED_ROWS = 8

ReadDtype = Callable[[int], str]  # gives the expression for the dtype of the input at a position


class DtypeFunction(NamedTuple):
    """Gives the dtype that an attribute chooses."""

    name: str
    id: str
    attr: str
    position: int
    cpp: str
    getter: str
    choices: Sequence[tuple[str, str]]  # a test, and the dtype where it holds
    refusal: str


def dtype_function(attr: Attr | None, names: Names) -> str:
    return "" if attr is None else f"DtypeFrom{names.attrs[attr.name][0].upper()}{names.attrs[attr.name][1:]}"


def dtype_functions(op: Operator, names: Names) -> list[DtypeFunction]:
    return [
        DtypeFunction(
            name=dtype_function(attr, names),
            id=names.attrs[attr.name],
            attr=attr.name,
            position=op.attrs.index(attr),
            cpp="char" if attr.type == "str" else "int64_t",
            getter="GetStr" if attr.type == "str" else "GetInt",
            choices=[
                (
                    f"std::string(value) == {cpp.string(c)}" if attr.type == "str" else f"*value == ge::{d.enum}",
                    f"ge::{d.enum}",
                )
                for c in attr.choices
                if (d := named_dtype(c))
            ],
            refusal=cpp.string(f"{attr.name} must be one of: {', '.join(map(str, attr.choices))}"),
        )
        for attr in dict.fromkeys(tensor.dtype_attr for tensor in op.outputs if tensor.dtype_attr)
    ]


def output_dtypes(op: Operator, rows: Sequence[Row], names: Names, read: ReadDtype) -> list[str]:
    """Empty unless each output has a fixed dtype, or follows one input or an attribute."""
    columns = list(zip(*(row.dtypes for row in rows), strict=True))
    inputs, expressions = [None if t.optional else c for t, c in zip(op.inputs, columns, strict=False)], []
    for tensor, column in zip(op.outputs, columns[len(op.inputs) :], strict=True):
        if tensor.dtype_attr:
            expressions.append(names.attrs[tensor.dtype_attr.name])
        elif len(set(column)) == 1:
            expressions.append(f"ge::{column[0].enum}")
        elif column in inputs:
            expressions.append(read(inputs.index(column)))
        else:
            return []
    return expressions


def row_conditions(op: Operator, names: Names, read: ReadDtype) -> list[str]:
    ids = names.tensors
    conditions = [
        f"AbsentOr(row.{ids[t.name]}, {read(i)})" if t.optional else f"row.{ids[t.name]} == {read(i)}"
        for i, t in enumerate(op.inputs)
    ]
    return conditions + [f"row.{ids[t.name]} == {names.attrs[t.dtype_attr.name]}" for t in op.outputs if t.dtype_attr]


def dtype_refusal(op: Operator, rows: Sequence[Row]) -> str:
    combinations = list(dict.fromkeys(row.dtypes for row in rows))
    if all(len(set(dtypes)) == 1 for dtypes in combinations):
        return "all tensors must have the same dtype, one of: " + ", ".join(dtypes[0].name for dtypes in combinations)
    listed = [f"({', '.join(map(str, dtypes))})" for dtypes in combinations[:_MAX_LISTED_ROWS]]
    more = f" and {len(combinations) - len(listed)} more" if len(combinations) > len(listed) else ""
    return f"the dtypes of ({', '.join(op.tensor_names)}) must be one of: {', '.join(listed)}{more}"


def dtype_demands(op: Operator) -> str:
    demands = [f"{t.name} must have the dtype that {t.dtype_attr.name} names" for t in op.outputs if t.dtype_attr]
    return "".join(f"; {demand}" for demand in demands + [f"all of {name} must have one dtype" for name in op.lists])
