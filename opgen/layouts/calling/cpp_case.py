"""One call of an operator as a C++ struct, with its data and what must come out, for a program that checks itself."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from opgen.base.signature import Attr, Shape
from opgen.emit import cpp
from opgen.emit.templates import Templates
from opgen.ir.operator import Operator, Tensor
from opgen.layouts.calling.cases import Example, choose_examples
from opgen.layouts.calling.cpp_reference import CppReference
from opgen.layouts.calling.reference import data_range
from opgen.layouts.layout import Role
from opgen.schedules.schedule import Schedule

CASE = "example_case"  # the role of its header
_DTYPES = ("float16", "bfloat16", "float32", "float64", "int8", "uint8", "int16", "int32", "int64", "bool")  # array.h's
ATTR_TYPES = {
    "int": "int64_t",
    "float": "float",
    "bool": "bool",
    "str": "std::string",
    "list_int": "std::vector<int64_t>",
    "list_float": "std::vector<float>",
    "list_bool": "std::vector<bool>",
    "list_list_int": "std::vector<std::vector<int64_t>>",
}


class CppCase(NamedTuple):
    op: Operator
    example: Example  # with the first row of dtypes
    columns: list[str]  # the members of `Dtypes`
    rows: list[list[str]]
    members: list[str]
    functions: dict[str, tuple[list[str], str]]
    lines: list[str]
    lists: str  # the list over whose members the lines go, for a formula on lists
    checked: list[tuple[str, str]]  # the name and the member of each tensor that the kernel writes


def cpp_case(schedule: Schedule, *, large: bool) -> CppCase | None:
    """None if opgen finds no call that the operator takes."""
    op, names = schedule.op, schedule.names()
    examples = [each for each in choose_examples(schedule) if all(d.name in _DTYPES for d in each.launch.row.dtypes)]
    if not examples:
        return None
    first = [each for each in examples if each.launch.row == examples[0].launch.row]
    example = first[1] if large and first[1:] and first[1].shapes.keys() == first[0].shapes.keys() else first[0]
    alike = [
        each
        for each in examples
        if each.shapes == example.shapes and each.launch.row.formats == first[0].launch.row.formats
    ]
    ids = {t.name: names.tensors[t.declared] for t in op.tensors} | {a.name: names.attrs[a.name] for a in op.attrs}
    tensors = [tensor for tensor in op.tensors if not tensor.in_place]
    by_row = list(dict.fromkeys(tensor.dtype_attr for tensor in op.outputs if tensor.dtype_attr))
    rows = [
        [f"Dtype::{op.dtypes(each.launch.row)[tensor.name].name.upper()}" for tensor in tensors]
        + [cpp.attr_value(attr.type, each.values[attr.name]) for attr in by_row]
        for each in alike
    ]
    columns = [f"Dtype {ids[tensor.name]}" for tensor in tensors]
    columns += [f"{'const char*' if attr.type == 'str' else 'int64_t'} {ids[attr.name]}" for attr in by_row]
    members = [_attr(attr, example, ids[attr.name], attr in by_row) for attr in op.attrs]
    members += [_tensor(op, tensor, example, ids[tensor.name], seed) for seed, tensor in enumerate(tensors, 1)]
    reference = CppReference(schedule.plan, op.maths, example, ids) if op.maths else None
    return CppCase(
        op=op,
        example=example,
        columns=columns,
        rows=[row for index, row in enumerate(rows) if row not in rows[:index]],
        members=members,
        functions=reference.functions if reference else {},
        lines=_formula(op, reference, ids) if reference else [],
        lists=ids[op.lists[0]] if op.is_foreach and reference else "",
        checked=[(tensor.declared, ids[tensor.name]) for tensor in op.outputs if example.tensors(tensor)],
    )


def case_files(case: CppCase, templates: Templates) -> dict[Role, str]:
    shared = {Role(f"examples/{name}"): templates.render(f"layouts/calling/{name}") for name in ("array.h", "tensor.h")}
    return {Role(CASE, case.op.name): templates.render("layouts/calling/case.h", case)} | shared


def _attr(attr: Attr, example: Example, name: str, by_row: bool) -> str:
    value = f"row.{name}" if by_row else cpp.attr_value(attr.type, example.values[attr.name])
    return f"{ATTR_TYPES[attr.type]} {name} = {value};"


def _tensor(op: Operator, tensor: Tensor, example: Example, name: str, seed: int) -> str:
    shapes = example.tensors(tensor)
    if not shapes:
        return f"Tensor {name}; // left out"

    def made(shape: Shape, member: int) -> str:
        head = f"row.{name}, {cpp.braced(shape)}"
        if tensor.constant:
            return f"Constant(row.{name}, {_doubles(example.values[tensor.name])})"
        if tensor in op.outputs:
            return f"Output({head})"
        low, high = example.ranges.get(tensor.name) or _usual_range(op, example, tensor)
        low, high = min(high, 0) - 4 if math.isinf(low) else low, max(low, 0) + 4 if math.isinf(high) else high
        return f"Random({head}, {_doubles([low, high])[1:-1]}, /* seed: */ {seed + 100 * member})"

    if tensor.is_list:
        return f"std::vector<Tensor> {name} = {{{', '.join(made(shape, at) for at, shape in enumerate(shapes))}}};"
    return f"Tensor {name} = {made(shapes[0], 0)};"


def _usual_range(op: Operator, example: Example, tensor: Tensor) -> tuple[float, float]:
    low, high = data_range(op.formula)
    return (low, high) if op.dtypes(example.launch.row)[tensor.name].kind == "float" else (2 * low, 2 * high)


def _doubles(numbers: Sequence[float]) -> str:
    """Those beyond 2^53 are brought within it, where a double holds every integer."""
    within = (max(-(2**53), min(number, 2**53)) for number in numbers)
    return "{" + ", ".join(str(int(each)) if each == int(each) else repr(float(each)) for each in within) + "}"


def _formula(op: Operator, reference: CppReference, ids: dict[str, str]) -> list[str]:
    lines = list(reference.lines)
    for tensor in (tensor for tensor in op.outputs if tensor.name in reference.results):
        is_whole = any(op.dtypes(row)[tensor.name].kind == "int" for row in op.rows)
        slack = ", /* offByOne: */ true" * (is_whole and reference.rounds(tensor.name))
        lines.append(
            f"{ids[tensor.name]}{'[member]' * tensor.is_list}.Expect({reference.results[tensor.name]}{slack});"
        )
    return lines
